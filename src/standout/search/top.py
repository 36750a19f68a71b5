"""The k best subgroups so far, with one description for each set of rows.

The order is total: a higher rank first, then fewer conditions, high before low, more rows, and the
earlier choices. Ranks are rounded to 30 bits first, so those within about a relative 1e-9 tie.
"""

import math
from typing import NamedTuple

import numpy as np

from standout.execution.arrays import Floats, Ints
from standout.execution.kernel import lean_kernel, step
from standout.search.choices import Path, path_cost
from standout.search.counting import NONE
from standout.search.ranking import Ranking, plain_needed, rank

# An entry's fields. From _LENGTH on, they are the keys that break a tie, lowest first.
_FINGERPRINT, _TOTAL, _LENGTH, _IS_LOW, _MINUS_SIZE, _PATH = range(6)


class Hit(NamedTuple):
    path: Path
    rank: float
    size: int


class Top(NamedTuple):
    """Entries in order, with a spare last one in which a newcomer is assembled."""

    ranks: Floats
    entries: Ints
    filled: Ints
    floor: Floats  # No lower rank can get in. The lists of a search's threads share it.
    costs: Floats
    max_size: int
    total: int  # The population's size if a group and its complement count as one, else 0.
    whole: int  # The population's fingerprint.

    @classmethod
    def empty(cls, k: int, depth: int, costs: Floats, max_size: int, floor: float = -math.inf) -> "Top":
        entries = np.zeros((k + 1, _PATH + depth), np.int64)
        return cls(np.zeros(k + 1), entries, np.zeros(1, np.int64), np.array([floor]), costs, max_size, 0, 0)

    def lowest(self) -> float:
        """A finite rank below which nothing can get in, before rounding."""
        return max(float(self.floor[0] - 1e-8 * abs(self.floor[0])), -1e300)

    def fork(self) -> "Top":
        """An empty list for another thread."""
        return self._replace(
            ranks=np.zeros_like(self.ranks), entries=np.zeros_like(self.entries), filled=np.zeros(1, np.int64)
        )

    def merge(self, other: "Top") -> None:
        entries = other.entries[: other.filled[0]]
        paths = np.where(
            np.arange(entries.shape[1] - _PATH) < entries[:, [_LENGTH]], entries[:, _PATH:], NONE
        )
        _admit(self, other.ranks, entries[:, :_LENGTH].copy(), -entries[:, _MINUS_SIZE], paths)

    def admit(self, ranks: Floats, sums: Ints, sizes: Ints, paths: Ints) -> None:
        """Offer subgroups of known rank. sums[i] starts with a tally and a sum, and paths are padded."""
        _admit(self, ranks, sums, sizes, paths)

    def hits(self) -> list[Hit]:
        return [
            Hit(tuple(entry[_PATH : _PATH + entry[_LENGTH]]), rank, -entry[_MINUS_SIZE])
            for rank, entry in zip(self.ranks.tolist(), self.entries[: self.filled[0]].tolist(), strict=False)
        ]


def rounded(rank: float) -> float:
    """To 30 bits, by Veltkamp's split."""
    spread = rank * (2.0**23 + 1)
    return spread - (spread - rank)


_rounded = step(rounded)


@step
def _precedes(top: Top, one: int, other: int) -> bool:
    if top.ranks[one] != top.ranks[other]:
        return bool(top.ranks[one] > top.ranks[other])
    for field in range(_LENGTH, _PATH + top.entries[one, _LENGTH]):
        if top.entries[one, field] != top.entries[other, field]:
            return bool(top.entries[one, field] < top.entries[other, field])
    return False


@step
def _insert(top: Top, score: float, size: int, total: int, fingerprint: int, path: Ints, length: int) -> None:
    score = _rounded(score)
    if not score >= top.floor[0] or size > top.max_size:
        return
    entries, new, count = top.entries, len(top.ranks) - 1, top.filled[0]
    top.ranks[new] = score
    entry = entries[new]
    entry[_FINGERPRINT], entry[_TOTAL], entry[_LENGTH] = fingerprint, total, length
    entry[_IS_LOW], entry[_MINUS_SIZE] = total < 0, -size
    for i in range(length):
        place = _PATH
        for j in range(length):
            place += path[j] < path[i]
        entry[place] = path[i]

    # It takes the place of another description of its rows, or else a free place, or else the last.
    place = min(count, new - 1)
    for i in range(count):
        other, other_size = entries[i, _FINGERPRINT], -entries[i, _MINUS_SIZE]
        same = other == fingerprint and other_size == size and entries[i, _TOTAL] == total
        if same or (other_size + size == top.total and other + fingerprint == top.whole):
            place = i
            break
    if place == count:
        top.filled[0] = count + 1
    elif not _precedes(top, new, place):
        return
    source = place
    while source != new:
        source = place - 1 if place > 0 and _precedes(top, new, place - 1) else new
        top.ranks[place] = top.ranks[source]
        for field in range(len(entry)):
            entries[place, field] = entries[source, field]
        place -= 1
    if top.filled[0] == new:
        top.floor[0] = max(top.floor[0], top.ranks[new - 1])


@step
def offer(ranking: Ranking, top: Top, sums: tuple[int, int, int, int], path: Ints, length: int) -> None:
    """Rank a subgroup from its (size, sum, positives, fingerprint), and list it if it is good enough."""
    size, total, positives, fingerprint = sums
    score = rank(ranking, size, total, positives, path_cost(top.costs, path, length))
    _insert(top, score, size, total, fingerprint, path, length)


@step
def bar(ranking: Ranking, top: Top, cost: float, length: int) -> float:
    """The plain quality that a description of at least this cost and length needs to get in."""
    floor, last = top.floor[0], len(top.ranks) - 2
    if not math.isfinite(floor):
        return float(floor)
    # Ranks within half a step of the floor round to it.
    half_step = math.ldexp(1.0, math.frexp(floor)[1] - 31) if floor != 0 else 0.0
    loses_ties = top.filled[0] > last and top.ranks[last] == floor and top.entries[last, _LENGTH] < length
    return plain_needed(ranking, floor + (0.49 if loses_ties else -1.01) * half_step, cost)


@lean_kernel
def _admit(top: Top, ranks: Floats, sums: Ints, sizes: Ints, paths: Ints) -> None:
    for i in range(len(sums)):
        length = 0
        while length < paths.shape[1] and paths[i, length] != NONE:
            length += 1
        _insert(top, ranks[i], sizes[i], sums[i, 1], sums[i, 0], paths[i], length)


@lean_kernel
def needed_for(ranking: Ranking, top: Top, length: int) -> float:
    """`bar` for Python, with no cost known."""
    return bar(ranking, top, 0.0, length)
