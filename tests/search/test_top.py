"""The heap of the k best against a sorted list."""

import numpy as np
import pytest

from standout.search.counting import NONE
from standout.search.top import Hit, Top


@pytest.mark.parametrize("k", [1, 2, 7, 60, 1000])
@pytest.mark.parametrize("merges", [False, True])
def test_it_keeps_the_best_description_of_the_best_sets(k, merges):
    random, count, rows, whole = np.random.default_rng(k), 3000, 100, 12345
    prints, sizes = random.integers(-(2**62), 2**62, 400), random.integers(1, rows, 400)
    sets, is_rest = random.integers(0, 400, count), random.random(count) < 0.5
    prints = np.where(is_rest, whole - prints[sets], prints[sets])
    sizes = np.where(is_rest, rows - sizes[sets], sizes[sets])
    ranks = (sets % 37 + random.integers(0, 3, count)).astype(float)
    paths = np.column_stack([random.permutation(count), np.where(random.random(count) < 0.5, count, NONE)])
    top = Top.empty(k, 2, np.zeros((1, 2)), rows)._replace(total=rows * merges, whole=whole)
    other = top.fork()
    for own, part in ((top, slice(2000)), (other, slice(2000, None))):
        own.admit(ranks[part], np.column_stack([prints, sizes])[part], sizes[part], paths[part])
    top.merge(other)

    hits = [
        Hit(tuple(path[path != NONE].tolist()), rank, size)
        for path, rank, size in zip(paths, ranks.tolist(), sizes.tolist(), strict=True)
    ]
    best = {}
    for at in sorted(range(count), key=lambda i: (-ranks[i], len(hits[i].path), -sizes[i], hits[i].path)):
        best.setdefault(sets[at] if merges else prints[at], hits[at])
    assert top.hits() == list(best.values())[:k]
