"""Rows that repeat more than chance explains.

Rows also repeat by nature, as the Titanic's do. But a row that chance gives twice is a likely one, and so
are its neighbours, which differ from it in one cell. A repeated row that has no neighbour is a copy.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Ints, Words

Cells = Sequence[NDArray[Any]]

_ROWS_LOOKED_AT, _MANY_VALUES = 2000, 100
_FEWEST_COPIED = 5
_LEAST_SHARE = 0.025  # Of the rows. Fewer copies add too little to any variance to matter.
_FEWEST_DISTINCT = 40
_FEWEST_EVEN = 16  # So many counts are all even by chance once in 65,000 tables.
_MOST_DISAGREEING = 0.2
_HARDLY_EVER = 0.04


class DistinctRows(NamedTuple):
    """`codes` has each row's place among the distinct rows, and `cells` a row of each of those."""

    codes: Ints
    counts: Ints
    cells: Cells

    @classmethod
    def of(cls, cells: Cells) -> Self:
        _, codes, counts = np.unique(row_hashes(cells), return_inverse=True, return_counts=True)
        examples = np.empty(len(counts), np.intp)
        examples[codes] = np.arange(len(codes))
        return cls(codes, counts, [each[examples] for each in cells])

    def isolated(self) -> NDArray[np.bool_]:
        """Which of them differ from every other in two cells or more.

        A column whose values chance hardly ever repeats makes no neighbours.
        """
        whole, isolated = row_hashes(self.cells), np.ones(len(self.counts), np.bool_)
        for part in _parts(self.cells):
            some = np.sort(part[:_ROWS_LOOKED_AT])
            if len(some) >= _FEWEST_DISTINCT and np.mean(some[1:] == some[:-1]) < _HARDLY_EVER:
                continue
            others = whole - part
            order = others.argsort()
            (same,) = (np.diff(others[order]) == 0).nonzero()
            isolated[order[same]] = isolated[order[same + 1]] = False
            if not isolated.any():
                break
        return isolated

    def ranks(self) -> Ints:
        """For each row, how many equal ones come before it."""
        ranks = np.empty(len(self.codes), np.int64)
        starts = (self.counts.cumsum() - self.counts).repeat(self.counts)
        ranks[self.codes.argsort(kind="stable")] = np.arange(len(ranks)) - starts
        return ranks


def row_hashes(cells: Cells) -> Words:
    """A number for each row, which only equal rows share."""
    hashes = np.zeros(len(cells[0]), np.uint64)
    for part in _parts(cells):
        hashes += part
    return hashes


def copies(cells: Cells, outcomes: Cells, sample: Cells) -> Ints | None:
    """A code for each row, which it shares with its copies. None if there are too few of those.

    `sample` has the cells of some random rows, which are enough to rule copies out.
    """
    if _all_counts_divide(outcomes) and (codes := _multiples([*cells, *outcomes])) is not None:
        return codes
    seen = len(sample[0]) / len(cells[0])
    hashes = np.sort(row_hashes(sample))
    if np.count_nonzero(hashes[1:] == hashes[:-1]) < max(_LEAST_SHARE * seen * len(hashes), _FEWEST_COPIED):
        return None
    # Two rows with one value of a measurement agree by no chance, however few the other columns are.
    is_measured = len(np.unique(outcomes[0][:_ROWS_LOOKED_AT])) > _MANY_VALUES
    if seen < 1 and not is_measured and not _copied(DistinctRows.of(sample), seen).any():
        return None
    rows = DistinctRows.of([*cells, *outcomes] if is_measured else cells)
    if not (copied := _copied(rows, 1.0)).any():
        return None
    if not is_measured and not _outcomes_agree(rows, copied, outcomes):
        return None
    # A likely row may have been copied too, but most of its repeats are its own.
    usual = round(rows.counts[rows.isolated()].mean())
    lengths = np.where(rows.counts <= rows.counts[copied].max(), rows.counts, usual)
    return _in_runs(rows, lengths[rows.codes])


def _parts(cells: Cells) -> Iterator[Words]:
    """Each column's part of the rows' hashes, by SplitMix64's mixing."""
    for place, own in enumerate(cells, 1):
        bits = (own + 0.0).view(np.uint64) + np.uint64(place * 0x9E3779B97F4A7C15 % 2**64)
        bits ^= bits >> np.uint64(30)
        bits *= np.uint64(0xBF58476D1CE4E5B9)
        bits ^= bits >> np.uint64(27)
        bits *= np.uint64(0x94D049BB133111EB)
        yield bits ^ (bits >> np.uint64(31))


def _copied(rows: DistinctRows, seen: float) -> NDArray[np.bool_]:
    """The isolated rows that repeat, or none if they are few. `seen` is the share of the table in `rows`."""
    if len(rows.counts) < _FEWEST_DISTINCT:
        return np.zeros(len(rows.counts), np.bool_)
    isolated = rows.isolated()
    copied = isolated & (rows.counts > 1)
    extra, total = (rows.counts[copied] - 1).sum(), rows.counts[isolated].sum()
    return np.asarray(copied & (copied.sum() >= _FEWEST_COPIED and extra >= _LEAST_SHARE * seen * total))


def _outcomes_agree(rows: DistinctRows, copied: NDArray[np.bool_], outcomes: Cells) -> bool:
    """Copies share their target too, unlike the trials of one condition in an experiment."""
    (members,) = copied[rows.codes].nonzero()
    members = members[rows.codes[members].argsort(kind="stable")]
    hashes, is_pair = row_hashes([each[members] for each in outcomes]), np.diff(rows.codes[members]) == 0
    by_chance = np.mean(hashes != np.roll(hashes, len(hashes) // 2))
    return bool(np.mean((hashes[1:] != hashes[:-1])[is_pair]) <= _MOST_DISAGREEING * by_chance)


def _all_counts_divide(outcomes: Cells) -> bool:
    """A quick look at a few of the target's values."""
    cells = outcomes[0]
    counts = [np.count_nonzero(cells == each) for each in set(cells[:: len(cells) // 7 + 1].tolist())]
    return math.gcd(len(cells), *counts) > 1


def _multiples(cells: Cells) -> Ints | None:
    """The copies in a table whose every row is there twice, or some other number of times."""
    # A table with an odd count in one column is ruled out for less than the price of hashing it.
    if not all(_all_counts_divide([each]) for each in cells):
        return None
    rows = DistinctRows.of(cells)
    times = int(np.gcd.reduce(rows.counts))
    return _in_runs(rows, times) if times > 1 and len(rows.counts) >= _FEWEST_EVEN else None


def _in_runs(rows: DistinctRows, lengths: Ints | int) -> Ints:
    """Deal the equal rows out into runs of these lengths."""
    return np.unique(rows.codes * len(rows.codes) + rows.ranks() // lengths, return_inverse=True)[1]
