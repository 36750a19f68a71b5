"""Baskets for the tests: made up, or public."""

import gzip
from functools import cache

import numpy as np
from scipy.sparse import coo_array

import standout


def planted(seed, n_baskets=300, n_items=30, size=3, bundle=4):
    """Items of very different popularity, and three bundles that are often bought nearly whole."""
    random = np.random.default_rng(seed)
    popularity = random.gamma(1, size=n_items)
    drawn = [
        random.choice(n_items, n, p=popularity / popularity.sum()) for n in random.poisson(size, n_baskets)
    ]
    baskets = [basket.tolist() for basket in drawn]
    for _ in range(3):
        items = random.choice(n_items, bundle, replace=False)
        for row in random.choice(n_baskets, random.integers(3, 25)):
            baskets[row] += items[random.random(bundle) < 0.9].tolist()
    return baskets


def lines(shared, name):
    with gzip.open(shared / f"data/baskets/{name}.tsv.gz", "rt") as file:
        return [line.rstrip("\n").split("\t") for line in file]


@cache
def public(shared, name):
    """A public data set with its items numbered as in the reference, unused ones included."""
    labels = (shared / f"data/baskets/{name}.items.txt").read_text().splitlines()
    number, rows = {label: place for place, label in enumerate(labels)}, lines(shared, name)
    cells = (
        np.repeat(np.arange(len(rows)), list(map(len, rows))),
        [number[item] for row in rows for item in row],
    )
    return standout.read_baskets(coo_array((np.ones(len(cells[0])), cells), shape=(len(rows), len(labels))))


def contents(baskets):
    """What was read, as a set of labels for each transaction."""
    labels = baskets.labels.gather(baskets.items).to_list()
    return [set(labels[start:end]) for start, end in zip(baskets.starts, baskets.starts[1:], strict=False)]


def by_key(found, column):
    """A column by itemset, or by (left side, right side)."""
    rows = found.to_polars().to_dicts()
    return {
        frozenset(r["items"]) if "items" in r else (frozenset(r["lhs"]), r["rhs"]): r[column] for r in rows
    }
