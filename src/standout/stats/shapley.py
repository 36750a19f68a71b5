"""Each condition's part in a subgroup's difference from the population: its Shapley value.

That needs the figure of every subset of its conditions. A description's subsets are numbered by their bits,
so the empty one comes first and the whole last. Of more than `MOST_CONDITIONS` only the whole is listed.
"""

from collections.abc import Sequence
from itertools import accumulate, chain, pairwise
from typing import Generic, TypeVar

import numpy as np

from standout.execution.arrays import Floats, Ints
from standout.execution.kernel import lean_kernel
from standout.execution.machine import popcount

Item = TypeVar("Item")

MOST_CONDITIONS = 10


def numbered(descriptions: Sequence[Sequence[Item]]) -> tuple[list[Item], Ints]:
    """The items of some descriptions, and the position among those of each one in turn.

    They are told apart by identity, since hashing a condition takes long. An equal copy only repeats work.
    """
    flat = list(chain.from_iterable(descriptions))
    known: dict[int, int] = {}
    positions = [known.setdefault(key, len(known)) for key in map(id, flat)]
    return list(dict(zip(positions, flat, strict=True)).values()), np.array(positions, np.int64)


class Subsets(Generic[Item]):
    """The distinct subsets of some descriptions, of which the first is empty.

    A row of `members` has a subset's positions in `items`, padded with -1. Description i has the subsets
    places[starts[i] : starts[i + 1]].
    """

    def __init__(self, descriptions: Sequence[Sequence[Item]]) -> None:
        self.items, flat = numbered(descriptions)
        self._lengths = list(map(len, descriptions))
        counts = [1 << length if length <= MOST_CONDITIONS else 1 for length in self._lengths]
        self.starts = np.array([0, *accumulate(counts)])
        self.places, most = np.empty(self.starts[-1], np.int64), sum(counts) + len(flat) + 1
        links, slots = np.empty((most, 2), np.int64), np.zeros(2 << most.bit_length(), np.int64)
        count = _number(flat, np.array(self._lengths), slots, links, self.places)
        self.members = np.full((count, max(self._lengths) + 1), -1)
        _spell_out(links, self.members)

    @property
    def wholes(self) -> Ints:
        """Each description's own place among the subsets."""
        return np.asarray(self.places[self.starts[1:] - 1])

    def shapley_values(self, gains: Floats) -> list[tuple[float, ...]]:
        """For each description, from each subset's difference from the population."""
        lengths = [length * (length <= MOST_CONDITIONS) for length in self._lengths]
        values = np.zeros(sum(lengths))
        _share_out(gains[self.places], self.starts, values)
        flat = tuple(values.tolist())
        return [flat[first:last] for first, last in pairwise(accumulate(lengths, initial=0))]


@lean_kernel
def _number(items: Ints, lengths: Ints, slots: Ints, links: Ints, places: Ints) -> int:
    """Fill `places`, and return how many distinct subsets there are.

    A subset's link is the subset that lacks its last item, and that item. `slots` is a hash table of subsets.
    """
    count, first, start = 1, 0, 0
    for length in lengths:
        places[start], is_long = 0, length > MOST_CONDITIONS
        for position in range(length):
            item, shorter = items[first + position], 1 if is_long else 1 << position
            for at in range(start, start + shorter):
                slot = ((places[at] << 20) + item) * 0x2545F4914F6CDD1D >> 20 & len(slots) - 1
                while slots[slot] and (links[slots[slot], 0], links[slots[slot], 1]) != (places[at], item):
                    slot = slot + 1 & len(slots) - 1
                if not slots[slot]:
                    slots[slot], links[count, 0], links[count, 1] = count, places[at], item
                    count += 1
                places[at if is_long else at + shorter] = slots[slot]
        first, start = first + length, start + (1 if is_long else 1 << length)
    return count


@lean_kernel
def _spell_out(links: Ints, members: Ints) -> None:
    for subset in range(1, len(members)):
        shorter, length = members[links[subset, 0]], 0
        while shorter[length] >= 0:
            members[subset, length] = shorter[length]
            length += 1
        members[subset, length] = links[subset, 1]


@lean_kernel
def _share_out(gains: Floats, starts: Ints, values: Floats) -> None:
    first = 0
    for description in range(len(starts) - 1):
        own = gains[starts[description] : starts[description + 1]]
        length = popcount(np.uint64(len(own) - 1))
        for subset in range(len(own) - 1):
            # The share of all orders of the conditions in which a given other one follows just this subset.
            share = 1 / length
            for taken in range(popcount(np.uint64(subset))):
                share *= (taken + 1) / (length - 1 - taken)
            for condition in range(length):
                values[first + condition] += share * (own[subset | 1 << condition] - own[subset])
        first += length
