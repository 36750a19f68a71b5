"""The exact top 20 by each named formula, as a multiple of the CPU time by z. A star means inexact."""

import sys
from functools import partial

import exact
import tables
from growth import cpu_seconds

import standout

OF_SHARES = ["information-gain", "jaccard", "f1", "laplace", "sensitivity", "specificity"]
OF_ANY = ["total", "mann-whitney", "t", "median", "ga-bin", "ga-ps"]
# A table, its kind of target, the depth, and whether its numbers are cut into five bins first.
TASKS = [
    ("credit", "binary", 5, True),
    ("churn", "binary", 3, False),
    ("adult", "binary", 4, True),
    ("lending", "binary", 2, False),
    ("credit", "numeric", 3, False),
    ("churn", "numeric", 4, True),
    ("adult", "numeric", 3, False),
    ("diamonds", "numeric", 4, True),
    ("attrition", "numeric", 4, True),
]


def main() -> None:
    names = sys.argv[1:] or [*OF_SHARES, *OF_ANY]
    print(f"| table | target | depth | z, ms | {' | '.join(names)} |\n|---|---|--:|--:|{'--:|' * len(names)}")
    for table, kind, depth, is_binned in TASKS:
        target, value = tables.target(table, kind)
        frame = (
            exact.binned(tables.load(table), target, kind == "numeric") if is_binned else tables.load(table)
        )
        options = {"depth": depth, "k": 20, "nominal": "values" if is_binned else "negations", "threads": 1}
        search = partial(standout.find_subgroups, frame, target, value, **options, diverse=False, alpha=None)
        seconds, stars = {}, {}
        for name in ["z", *(name for name in names if kind == "binary" or name not in OF_SHARES)]:
            stars[name] = "" if search(quality=name).exact else "*"
            seconds[name] = cpu_seconds(partial(search, quality=name))
        cells = [
            f"{seconds[name] / seconds['z']:.1f}{stars[name]}" if name in seconds else "" for name in names
        ]
        by_z = f"{seconds['z'] * 1000:.0f}{stars['z']}"
        print(f"| {table} | {kind} | {depth} | {by_z} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
