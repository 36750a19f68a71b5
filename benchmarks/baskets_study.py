"""Measure what each way of mining finds: Agrawal's generating patterns, and nothing in noise.

    python benchmarks/baskets_study.py [FOLDER]

FOLDER holds the data sets as NAME.tsv.gz. The tables are those of docs/baskets.md.
"""

from typing import Any

import numpy as np
from baskets import baskets, lists, row, table
from quest import generate, true_itemsets
from scipy.sparse import coo_array

import standout

DATA_SETS = ("Groceries", "Epub", "Agrawal.db", "T10I4D100K", "BMS-WebView-1", "retail", "Adult")
SEEDS = range(5)


def recovery() -> None:
    """Hahsler's experiment: an itemset is true if it is part of a pattern that the generator used."""
    true = true_itemsets(lists("Agrawal.pat"))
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


def fresh_recovery() -> None:
    """The same on newly generated data, with seeds that played no part in the design."""
    table("Recovery on new data, by the default", "mean pattern size", "true itemsets", "precision", "recall")
    for size in (2, 3, 4):
        figures = []
        for seed in range(100, 105):
            data, patterns = generate(seed, pattern_size=size)
            found, true = standout.find_itemsets(data).to_polars()["items"].to_list(), true_itemsets(patterns)
            hits = len(true.intersection(map(tuple, found)))
            figures.append((len(true), hits / len(found), hits / len(true)))
        n_true, precision, recall = np.mean(figures, axis=0)
        row(size, round(n_true), f"{precision:.3f}", f"{recall:.3f}")


def copies(runs: int = 200) -> None:
    """Shuffled Epub and Groceries, of which some baskets are then copied."""
    kinds = {
        "none": lambda random, n: np.ones(n, int),
        "all twice": lambda random, n: np.full(n, 2),
        "a third twice": lambda random, n: 1 + (random.random(n) < 1 / 3),
        "one to three times": lambda random, n: random.integers(1, 4, n),
    }
    table(f"Runs of {runs} with a false itemset", "data", "copies", "default", "groups=False")
    for name in ("Epub", "Groceries"):
        noise = [shuffled(baskets(name), seed, True).tocsr() for seed in range(runs)]
        for kind, times in kinds.items():
            random, false = np.random.default_rng(1000), np.zeros(2, int)
            for each in noise:
                data = standout.read_baskets(
                    each[np.arange(each.shape[0]).repeat(times(random, each.shape[0]))]
                )
                false += [len(standout.find_itemsets(data, groups=groups)) > 0 for groups in (None, False)]
            row(name, kind, *false.tolist())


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
    fresh_recovery()
    shuffles()
    copies()
