"""The exact top 20 by each named quality, as a multiple of the CPU time by z. A star means inexact."""

import sys
from functools import partial

import exact
import tables
from growth import cpu_seconds

import standout

OF_SHARES = ["information-gain", "jaccard", "f1", "laplace", "sensitivity", "specificity"]
POWERS = ["ps", "wracc", "cortana", "bin", "gain", "lift", "relgain", "chi2", "explained-variance"]
OF_ANY = ["total", "mann-whitney", "t", "median", "ga-z", "ga-ps", "ga-wracc", "ga-bin", "ga-gain"]
REPEATS = 3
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
    names = sys.argv[1:] or [*POWERS, *OF_SHARES, *OF_ANY]
    columns = [measured(*task, names) for task in TASKS]
    heads = [f"{table}, {kind}, depth {depth}" for table, kind, depth, _ in TASKS]
    print(f"| quality | {' | '.join(heads)} |\n|---|{'--:|' * len(heads)}")
    for name in ["z", *names]:
        cells = [column.get(name, "") for column in columns]
        print(f"| {'z, ms' if name == 'z' else name} | {' | '.join(cells)} |")


def measured(table: str, kind: str, depth: int, is_binned: bool, names: list[str]) -> dict[str, str]:
    target, value = tables.target(table, kind)
    frame = exact.binned(tables.load(table), target, kind == "numeric") if is_binned else tables.load(table)
    options = {"depth": depth, "k": 20, "nominal": "values" if is_binned else "negations", "threads": 1}
    search = partial(standout.find_subgroups, frame, target, value, **options, diverse=False, alpha=None)
    seconds, cells = {}, {}
    for name in ["z", *(name for name in names if kind == "binary" or name not in OF_SHARES)]:
        star = "" if search(quality=name).exact else "*"
        seconds[name] = min(map(cpu_seconds, [partial(search, quality=name)] * REPEATS))
        figure = seconds[name] * 1000 if name == "z" else seconds[name] / seconds["z"]
        cells[name] = f"{figure:.1f}{star}"
    return cells


if __name__ == "__main__":
    main()
