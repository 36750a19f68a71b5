"""The time and peak memory of reading a CSV file, beside polars and pandas, and of searching it.

python benchmarks/reading.py [--quick]

Each call runs in a process of its own. Memory is the peak beyond that of the same call on the file's first
rows, as a multiple of the file's size.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

CALLS = {
    "read_table": ("standout", "standout.read_table(path)"),
    "polars": ("polars", "polars.read_csv(path)"),
    "pandas": ("pandas", "pandas.read_csv(path)"),
    "find_subgroups": ("standout", "standout.find_subgroups(path, 'y')"),
    "the command": ("standout.cli", "standout.cli.main(['subgroups', path, '--target', 'y'])"),
}
# The peak in /proc starts afresh with the program, whereas getrusage would count the parent's.
MEASURE = """
import re, sys, time, {library}
def peak():
    return 1024 * int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
for path in sys.argv[1:]:
    before, start = peak(), time.process_time()
    {call}
print(time.process_time() - start, peak() - before)
"""


def tables(cells):
    random = np.random.default_rng(0)
    yield "wide numbers", pl.DataFrame(random.normal(size=(1000, cells // 1000)).round(3))
    yield "long numbers", pl.DataFrame(random.normal(size=(cells // 20, 20)).round(3))
    rows = cells // 8
    towns = pl.Series([f"town number {n}" for n in range(500)])
    yield (
        "mixed",
        pl.DataFrame(
            {
                "id": np.arange(rows),
                "day": np.datetime64("2020-01-01") + random.integers(0, 999, rows),
                "town": towns.gather(random.integers(0, 500, rows)),
                "plan": pl.Series(["basic", "premium", "trial"]).gather(random.integers(0, 3, rows)),
                "age": random.integers(18, 90, rows),
                "bill": random.gamma(2, 300, rows).round(2),
                "score": pl.Series(
                    np.where(random.random(rows) < 0.1, np.nan, random.random(rows).round(4))
                ).fill_nan(None),
                "lost": random.random(rows) < 0.2,
            }
        ),
    )
    words = pl.Series([f"word{n}" for n in range(3000)]).gather(random.integers(0, 3000, cells // 40 * 28))
    yield "free text", pl.DataFrame({"comment": words.reshape((-1, 28)).arr.join(" ")})


def main():
    with tempfile.TemporaryDirectory() as folder:
        tiny, path = Path(folder, "tiny.csv"), Path(folder, "table.csv")
        for name, frame in tables(6_000_000 if "--quick" in sys.argv else 15_000_000):
            frame = frame.with_columns(y=np.random.default_rng(1).random(len(frame)) < 0.3)
            frame[:1000, -9:].write_csv(tiny)
            frame.write_csv(path)
            size = path.stat().st_size
            print(f"{name}: {frame.height:,} rows, {frame.width:,} columns, {size / 1e6:.0f} MB")
            for label, (library, call) in CALLS.items():
                command = [sys.executable, "-c", MEASURE.format(library=library, call=call), tiny, path]
                output = subprocess.run(command, check=True, capture_output=True).stdout
                seconds, peak = map(float, output.split()[-2:])
                print(f"  {label:15} {seconds:5.1f} CPU s  {peak / size:4.1f} × the file", flush=True)


if __name__ == "__main__":
    main()
