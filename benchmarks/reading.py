"""The time and peak memory of reading a CSV file, beside polars and pandas.

python benchmarks/reading.py [--quick]

Each reader runs in a process of its own. Memory is the peak beyond that of reading a tiny file, as a
multiple of the file's size.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

READERS = {"standout": "read_table", "polars": "read_csv", "pandas": "read_csv"}
# The peak in /proc starts afresh with the program, whereas getrusage would count the parent's.
MEASURE = """
import re, sys, time, {library}
def peak():
    return 1024 * int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
{library}.{function}(sys.argv[1])
before, start = peak(), time.process_time()
table = {library}.{function}(sys.argv[2])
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


def main():
    with tempfile.TemporaryDirectory() as folder:
        tiny, path = Path(folder, "tiny.csv"), Path(folder, "table.csv")
        for name, frame in tables(5_000_000 if "--quick" in sys.argv else 18_000_000):
            frame[:9, :8].write_csv(tiny)
            frame.write_csv(path)
            size = path.stat().st_size
            print(f"{name}: {frame.height:,} rows, {frame.width:,} columns, {size / 1e6:.0f} MB")
            for library, function in READERS.items():
                code = MEASURE.format(library=library, function=function)
                seconds, peak = map(
                    float, subprocess.check_output([sys.executable, "-c", code, tiny, path]).split()
                )
                print(f"  {library:9} {seconds:5.1f} CPU s  {peak / size:4.1f} × the file")


if __name__ == "__main__":
    main()
