"""Time basket mining against arulesNBMiner and pyfim, and print Markdown tables.

    python benchmarks/baskets.py [FOLDER]

FOLDER holds the data sets as NAME.tsv.gz. arulesNBMiner is not on PyPI, so its recorded times are
scaled to this machine by how pyfim's times here compare with those recorded beside them.
"""

import gzip
import json
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from statistics import geometric_mean

from peers import python_for

import standout

DATA = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parents[2] / "shared/data/baskets"
THREADS = 2

# Data, trim, max_length, whether rules, and the best seconds of arulesNBMiner 0.1.9's search on a warm JVM.
NB_ROWS = [
    ("Epub", 0.04, 5, False, 0.34),
    ("Epub", 0.04, 5, True, 0.22),
    ("Groceries", 0.1, 5, False, 0.043),
    ("Groceries", 0.01, 5, False, 0.12),
    ("Agrawal.db", 0, 5, False, 0.15),
    ("Agrawal.db", 0, 5, True, 0.16),
    ("T10I4D100K", 0, 5, False, 2.1),
    ("BMS-WebView-1", 0.025, 3, False, 1.4),
    ("BMS-WebView-1", 0.025, 4, False, 2.4),
    ("Adult", 0.1, 3, False, 8.2),
    ("retail", 0.025, 2, True, 9.2),
    ("retail", 0.025, 2, False, None),
]
# Data, least count, max_length, whether rules, and pyfim's best seconds on the machine of the times above.
CLASSIC_ROWS = [
    ("retail", 20, 20, False, 0.33),
    ("T10I4D100K", 50, 20, False, 0.31),
    ("retail", 20, 20, True, 0.58),
    ("T10I4D100K", 50, 20, True, 0.49),
    ("Groceries", 5, 20, False, None),
    ("BMS-WebView-1", 40, 20, False, None),
    ("Adult", 500, 5, False, None),
    ("Adult", 500, 20, False, None),
]
PYFIM = """
import fim, gzip, json, sys, time
path, count, length, rules = json.loads(sys.argv[1])
baskets = [line.rstrip("\\n").split("\\t") for line in gzip.open(path, "rt")]
# Mode "o" has a rule's support count both its sides.
options = dict(target="r", conf=50, zmin=2, mode="o") if rules else {}
runs = []
for miner in [fim.eclat, fim.fpgrowth] * 3:
    if runs[1:] and miner is fim.eclat and runs[0][0] > 2 * runs[1][0]:
        continue
    start = time.perf_counter()
    found = miner(baskets, supp=-count, zmax=length, **options)
    runs.append((time.perf_counter() - start, len(found)))
    del found
print(json.dumps(min(runs)))
"""


@cache
def lists(name: str) -> list[list[str]]:
    with gzip.open(DATA / f"{name}.tsv.gz", "rt") as lines:
        return [line.rstrip("\n").split("\t") for line in lines]


@cache
def baskets(name: str) -> standout.Baskets:
    return standout.read_baskets(lists(name))


def best(call: Callable[[], object]) -> float:
    """The best of at least three runs, and of as many as fit in 0.3 seconds, after one to warm up."""
    call()
    seconds: list[float] = []
    while len(seconds) < 3 or sum(seconds) < 0.3:
        start = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - start)
    return min(seconds)


def finder(rules: bool, **options: object) -> Callable[..., standout.Itemsets | standout.Rules]:
    return partial(standout.find_rules if rules else standout.find_itemsets, threads=THREADS, **options)


def table(title: str, *columns: str) -> None:
    print(f"\n### {title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}")


def row(*cells: object) -> None:
    texts = (f"{c:,}" if isinstance(c, int) else f"{c:.3g}" if isinstance(c, float) else c for c in cells)
    print("|", " | ".join(map(str, texts)), "|", flush=True)


def classic() -> float:
    """Return how many times as long pyfim takes here as on the machine of the recorded times."""
    python, slowdowns = python_for("pyfim", ["pyfim==6.28"]), []
    title = "Minimum support, in seconds, with the table of results built (rules at confidence 0.5)"
    table(title, "data", "count", "length", "results", "pyfim", "standout", "ratio", "from lists", "ratio")
    for name, count, length, rules, recorded in CLASSIC_ROWS:
        job = json.dumps([str(DATA / f"{name}.tsv.gz"), count, length, rules])
        peer, n_peer = json.loads(subprocess.check_output([python, "-c", PYFIM, job]))
        shape = {"min_confidence": 0.5} if rules else {"min_length": 1}
        find = finder(rules, min_support=count, max_length=length, **shape)
        n_found = len(find(baskets(name)))
        own, whole = (best(lambda: find(data).to_polars()) for data in (baskets(name), lists(name)))  # noqa: B023
        results = n_found if n_found == n_peer else f"{n_found:,} (pyfim: {n_peer:,})"
        row(name + ", rules" * rules, count, length, results, peer, own, peer / own, whole, peer / whole)
        slowdowns += [peer / recorded] if recorded else []
    return geometric_mean(slowdowns)


def negative_binomial(slowdown: float) -> None:
    title = f"The arulesNBMiner variant, in seconds (the package's recorded times × {slowdown:.2f})"
    table(
        title, "data", "trim", "length", "results", "Java", "search", "ratio", "with labelled table", "ratio"
    )
    ratios = []
    for name, trim, length, rules, recorded in NB_ROWS:
        model = standout.fit_nb(baskets(name), trim=trim, variant="arulesNBMiner")
        find = partial(finder(rules, min_length=1, max_length=length), baskets(name), model)
        search, whole = best(find), best(lambda: find().to_polars())  # noqa: B023
        start = name + ", rules" * rules, trim, length, len(find())
        if recorded:
            java = recorded * slowdown
            ratios.append((java / search, java / whole))
            row(*start, java, search, java / search, whole, java / whole)
        else:
            row(*start, "stopped at 89", search, "", whole, "")
    searches, wholes = zip(*ratios, strict=True)
    row("geometric mean", "", "", "", "", "", geometric_mean(searches), "", geometric_mean(wholes))


def default(slowdown: float) -> None:
    title = "The default variant: seconds, and microseconds for each itemset expanded"
    table(title, "data", "results", "seconds", "adjusted", "arulesNBMiner variant", "Java")
    for name, trim, length, rules, recorded in NB_ROWS:
        if rules:
            continue
        cells = []
        for variant in ("adjusted", "arulesNBMiner"):
            model = standout.fit_nb(baskets(name), trim=trim, variant=variant)
            find = partial(finder(False, min_length=1, max_length=length), baskets(name), model)
            lengths, seconds = find().to_polars()["items"].list.len(), best(find)
            cells.append((len(lengths), seconds, 1e6 * seconds / (lengths < length).sum()))
        # The package expands the longest itemsets too.
        java = 1e6 * recorded * slowdown / cells[1][0] if recorded else ""
        row(f"{name}, trim {trim}, length {length}", *cells[0], cells[1][2], java)


def asking() -> None:
    title = "The default rules, in milliseconds: all, one item's, and one recommendation"
    table(title, "data", "all rules", "lhs", "rhs", "recommend")
    for name in ("Groceries", "Epub", "T10I4D100K", "BMS-WebView-1", "retail"):
        data, find = baskets(name), finder(True)
        item, rules = data.labels[len(data.labels) * 3 // 4], find(data)
        calls = [partial(find, data, **side) for side in ({}, {"lhs": item}, {"rhs": item})]
        row(name, *(1000 * best(call) for call in [*calls, partial(rules.recommend, lists(name)[0])]))


def growth() -> None:
    table("Ten times the transactions, read and mined", "T10I4D100K", "transactions", "seconds", "peak MB")
    for label, options in (("default, pairs", {"max_length": 2}), ("support 0.001", {"min_support": 0.001})):
        for data in (lists("T10I4D100K"), lists("T10I4D100K") * 10):
            find = partial(finder(False, **options), data)
            seconds = best(find)
            tracemalloc.start()
            find()
            row(label, len(data), seconds, tracemalloc.get_traced_memory()[1] // 10**6)
            tracemalloc.stop()


if __name__ == "__main__":
    machine = classic()
    negative_binomial(machine)
    default(machine)
    asking()
    growth()
