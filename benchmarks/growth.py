"""What ten times the input costs, in CPU seconds on one thread. Name some rows to run only those."""

import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import standout

TEXTBOOK = {"diverse": False, "alpha": None}


def search(frame: object, **options: object) -> Callable[[], object]:
    return partial(standout.find_subgroups, frame, "y", threads=1, **options)


def wide(columns: int, rows: int = 1000) -> pl.DataFrame:
    random = np.random.default_rng(0)
    cells = random.normal(size=(columns, rows)).round(2)
    target = random.normal(size=rows) + 1.5 * ((cells[0] > 0.5) & (cells[1] < 0))
    return pl.DataFrame({f"x{place}": own for place, own in enumerate(cells)} | {"y": target})


def many_levels(rows: int) -> pl.DataFrame:
    """One column has over half as many levels as there are rows, and a few of them are common."""
    random = np.random.default_rng(0)
    codes = np.where(random.random(rows) < 0.2, random.integers(0, 5, rows), random.integers(0, rows, rows))
    frame = wide(3, rows).with_columns(shop=pl.Series(codes).cast(pl.String))
    return frame.with_columns(shop="s" + pl.col("shop"), y=pl.col("y") + pl.Series(codes == 3))


def csv_file(columns: int, folder: Path) -> Callable[[], object]:
    wide(columns, 300).write_csv(path := folder / f"{columns}.csv")
    return partial(standout.read_table, path)


def cases(folder: Path) -> dict[str, tuple[int, Callable[[int], Callable[[], object]]]]:
    return {
        "columns, default": (2000, lambda count: search(wide(count))),
        "columns, textbook": (2000, lambda count: search(wide(count), **TEXTBOOK)),
        "columns, hot spots": (
            2000,
            lambda count: partial(standout.find_hotspots, wide(count), "y", threads=1),
        ),
        "columns, reading a CSV": (2000, partial(csv_file, folder=folder)),
        "known drivers": (
            10,
            lambda count: search(wide(120, 5000), adjust_for=[f"x{2 + each}" for each in range(count)]),
        ),
        "levels and rows": (100_000, lambda count: search(many_levels(count))),
        "top k": (1000, lambda count: search(wide(10, 5000), **TEXTBOOK, k=count)),
    }


def cpu_seconds(call: Callable[[], object]) -> float:
    start = time.process_time()
    call()
    return time.process_time() - start


def main() -> None:
    print("| tenfold | from | seconds | ratio |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for name, (count, make) in cases(Path(folder)).items():
            if len(sys.argv) == 1 or any(word in name for word in sys.argv[1:]):
                small = min(map(cpu_seconds, [make(count)] * 2))  # The first call loads the kernels.
                large = cpu_seconds(make(10 * count))
                print(
                    f"| {name} | {count:,} | {small:.2f} to {large:.2f} | {large / small:.1f} |", flush=True
                )


if __name__ == "__main__":
    main()
