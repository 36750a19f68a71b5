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
# Entries stay where they are put. Row i also holds place i of a heap of them, which has the worst first, and
# bucket i of a hash table by fingerprint. Buckets and their chains hold an entry's number plus one.
_FINGERPRINT, _TOTAL, _HEAP, _PLACE, _BUCKET, _CHAIN, _LENGTH, _IS_LOW, _MINUS_SIZE, _PATH = range(10)
_EXPONENT_BITS = 0x7FF << 52


class Hit(NamedTuple):
    path: Path
    rank: float
    size: int


class Top(NamedTuple):
    """Entries in no order, with a spare last one in which a newcomer is assembled."""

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
        _admit(self, other.ranks, entries[:, :_HEAP].copy(), -entries[:, _MINUS_SIZE], paths)

    def admit(self, ranks: Floats, sums: Ints, sizes: Ints, paths: Ints) -> None:
        """Offer subgroups of known rank. sums[i] starts with a tally and a sum, and paths are padded."""
        _admit(self, ranks, sums, sizes, paths)

    def hits(self) -> list[Hit]:
        """The best first."""
        count = self.filled[0]
        # No two paths are equal, so whatever lies beyond their ends never decides.
        listed = zip((-self.ranks[:count]).tolist(), self.entries[:count, _LENGTH:].tolist(), strict=True)
        return [Hit(tuple(keys[3 : 3 + keys[0]]), -rank, -keys[2]) for rank, keys in sorted(listed)]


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
def _bucket(top: Top, fingerprint: int) -> int:
    """A group that counts as one with its complement shares its bucket."""
    key = np.uint64(fingerprint)
    if top.total:
        key = min(key, np.uint64(top.whole) - key)
    mixed = key * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32)
    return int(np.int64(mixed * np.uint64(len(top.ranks)) >> np.uint64(32)))


@step
def _settle(top: Top, entry: int) -> None:
    """Move an entry that is new, or has become better, to its place in the heap."""
    entries, place = top.entries, top.entries[entry, _PLACE]
    while True:
        to, child = (place - 1) >> 1, 2 * place + 1
        if place == 0 or not _precedes(top, entries[to, _HEAP], entry):
            if child >= top.filled[0]:
                break
            is_first = child + 1 == top.filled[0]
            to = child + (not is_first and _precedes(top, entries[child, _HEAP], entries[child + 1, _HEAP]))
            if not _precedes(top, entry, entries[to, _HEAP]):
                break
        other = entries[to, _HEAP]
        entries[place, _HEAP], entries[other, _PLACE] = other, place
        place = to
        entries[place, _HEAP] = entry
    entries[place, _HEAP], entries[entry, _PLACE] = entry, place


@step
def insert(top: Top, score: float, size: int, total: int, fingerprint: int, path: Ints, length: int) -> None:
    score = _rounded(score)
    if not score >= top.floor[0] or size > top.max_size:
        return
    entries, new, count = top.entries, len(top.ranks) - 1, top.filled[0]
    top.ranks[new] = score
    entry = entries[new]
    entry[_LENGTH] = length
    entry[_IS_LOW], entry[_MINUS_SIZE] = total < 0, -size
    for i in range(length):
        place = _PATH
        for j in range(length):
            place += path[j] < path[i]
        entry[place] = path[i]

    # It takes the place of another description of its rows, or else a free place, or else the worst.
    bucket = _bucket(top, fingerprint)
    at = entries[bucket, _BUCKET] - 1
    while at >= 0:
        other, other_size = entries[at, _FINGERPRINT], -entries[at, _MINUS_SIZE]
        same = other == fingerprint and other_size == size and entries[at, _TOTAL] == total
        if same or (other_size + size == top.total and other + fingerprint == top.whole):
            break
        at = entries[at, _CHAIN] - 1
    is_known = at >= 0
    if not is_known:
        at = count if count < new else entries[0, _HEAP]
    if at == count:
        top.filled[0], entries[at, _PLACE] = count + 1, count
    elif not _precedes(top, new, at):
        return
    elif not is_known:
        row, link = _bucket(top, entries[at, _FINGERPRINT]), _BUCKET
        while entries[row, link] != at + 1:
            row, link = entries[row, link] - 1, _CHAIN
        entries[row, link] = entries[at, _CHAIN]
    if not is_known:
        entries[at, _CHAIN], entries[bucket, _BUCKET] = entries[bucket, _BUCKET], at + 1
    top.ranks[at], entries[at, _FINGERPRINT], entries[at, _TOTAL] = score, fingerprint, total
    for field in range(_LENGTH, len(entry)):
        entries[at, field] = entry[field]
    _settle(top, at)
    if top.filled[0] == new:
        top.floor[0] = max(top.floor[0], top.ranks[entries[0, _HEAP]])


@step
def offer(ranking: Ranking, top: Top, sums: tuple[int, int, int, int], path: Ints, length: int) -> None:
    """Rank a subgroup from its (size, sum, positives, fingerprint), and list it if it is good enough."""
    size, total, positives, fingerprint = sums
    score = rank(ranking, size, total, positives, path_cost(top.costs, path, length))
    insert(top, score, size, total, fingerprint, path, length)


@step
def rank_needed(top: Top, length: int) -> float:
    """The rank that a description of at least this length needs to get in."""
    floor, last = top.floor[0], top.entries[0, _HEAP]
    if not math.isfinite(floor):
        return float(floor)
    # Ranks within half a step of the floor round to it. Any step will do for a floor of 0.
    half_step = np.int64(np.float64(floor).view(np.int64) & _EXPONENT_BITS).view(np.float64) * 2.0**-30
    is_full = top.filled[0] == len(top.ranks) - 1
    loses_ties = is_full and top.ranks[last] == floor and top.entries[last, _LENGTH] < length
    return float(floor + (0.49 if loses_ties else -1.01) * max(half_step, 1e-300))


@step
def bar(ranking: Ranking, top: Top, cost: float, length: int) -> float:
    """The plain quality that a description of at least this cost and length needs to get in."""
    needed = rank_needed(top, length)
    return plain_needed(ranking, needed, cost) if math.isfinite(needed) else needed


@lean_kernel
def _admit(top: Top, ranks: Floats, sums: Ints, sizes: Ints, paths: Ints) -> None:
    for i in range(len(sums)):
        length = 0
        while length < paths.shape[1] and paths[i, length] != NONE:
            length += 1
        insert(top, ranks[i], sizes[i], sums[i, 1], sums[i, 0], paths[i], length)


@lean_kernel
def needed_for(ranking: Ranking, top: Top, length: int) -> float:
    """`bar` for Python, with no cost known."""
    return bar(ranking, top, 0.0, length)
