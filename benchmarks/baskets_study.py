"""Measure what each way of mining finds: Agrawal's generating patterns, and nothing in shuffled data.

    python benchmarks/baskets_study.py [FOLDER]

FOLDER holds the data sets as NAME.tsv.gz. The tables are those of docs/baskets.md.
"""

from itertools import combinations
from typing import Any

import numpy as np
from baskets import baskets, lists, row, table
from scipy.sparse import coo_array

import standout

DATA_SETS = ("Groceries", "Epub", "Agrawal.db", "T10I4D100K", "BMS-WebView-1", "retail", "Adult")
SEEDS = range(5)


def recovery() -> None:
    """Hahsler's experiment: an itemset is true if it is part of a pattern that the generator used."""
    patterns = [sorted(pattern) for pattern in lists("Agrawal.pat")]
    true = {part for pattern in patterns for size in range(2, 6) for part in combinations(pattern, size)}
    table(f"Recovery of {len(true):,} true itemsets", "method", "itemsets", "precision", "recall")

    def score(method: str, **options: Any) -> None:
        found = standout.find_itemsets(baskets("Agrawal.db"), **options).to_polars()["items"].to_list()
        hits = len(true.intersection(map(tuple, found)))
        row(method, len(found), f"{hits / len(found):.3f}", f"{hits / len(true):.3f}")

    score("default call")
    for variant in ("adjusted", "paper", "arulesNBMiner"):
        for pi in (0.999, 0.99, 0.9, 0.7):
            score(f"{variant}, trim 0, pi {pi}", variant=variant, trim=0, pi=pi)
    for count in (100, 50, 30, 20):
        score(f"min_support={count}", min_support=count)


def shuffled(data: standout.Baskets, seed: int, keep_sizes: bool) -> coo_array:
    """Baskets with no association: each item dealt out afresh, or all incidences into the same baskets."""
    random = np.random.default_rng(seed)
    item = np.repeat(np.arange(len(data.frequency)), data.frequency)
    if keep_sizes:
        transaction = random.permutation(np.repeat(np.arange(len(data)), np.diff(data.starts)))
    else:
        transaction = np.concatenate([random.choice(len(data), n, replace=False) for n in data.frequency])
    return coo_array((np.ones(len(item)), (transaction, item)), shape=(len(data), len(data.frequency)))


def shuffles() -> None:
    def span(name: str, keep_sizes: bool, **options: Any) -> str:
        data = (shuffled(baskets(name), seed, keep_sizes) for seed in SEEDS)
        counts = [len(standout.find_itemsets(each, **options)) for each in data]
        return f"{min(counts):,}" + (f" to {max(counts):,}" if max(counts) > min(counts) else "")

    title = f"Itemsets in the real data and in {len(SEEDS)} shuffles"
    table(title, "data", "options", "real", "items shuffled", "shuffled, sizes kept")
    others = [
        {"variant": variant, "trim": trim} for variant in ("paper", "arulesNBMiner") for trim in (0.01, 0.1)
    ]
    for name, options in [*((name, {}) for name in DATA_SETS), *(("Groceries", each) for each in others)]:
        label = "{variant}, trim {trim}".format(**options) if options else "default"
        real = len(standout.find_itemsets(baskets(name), **options))
        row(name, label, real, span(name, False, **options), span(name, True, **options))


if __name__ == "__main__":
    recovery()
    shuffles()
