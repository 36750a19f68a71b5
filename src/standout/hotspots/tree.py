"""A decision tree that tells the clusters apart, in which every node is a description.

It is CART with the Gini index, grown best first. It splits on the search's own conditions, so a category
needs no coding, and missing cells get a branch of their own, where scikit-learn's "x < 5 or missing"
could not be said as a rule.
"""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats, Ints
from standout.execution.kernel import lean_kernel, step
from standout.patterns.conditions import Condition, Differs, Equals, Missing, OneOf, Range
from standout.patterns.values import roundest, to_value
from standout.search.axis import Axis
from standout.search.choices import EQUAL, THRESHOLD, unpack
from standout.search.counting import choice_sums
from standout.search.space import Space
from standout.stats.binning import find_bins
from standout.table.column import Column

_TUNED_COLUMNS = 3
# A rounder cut may give up this share of the best cut's gain.
_SLACK = 0.01
_BLOCK_COLUMNS = 64


@dataclass
class Node:
    """`counts` has the node's rows in each cluster."""

    conditions: tuple[Condition, ...]
    counts: Ints
    children: list["Node"] = field(default_factory=list)

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def leaves(self) -> list["Node"]:
        return [node for node in self.walk() if not node.children]

    @property
    def errors(self) -> int:
        return int(self.counts.sum() - self.counts.max())


class _Split(NamedTuple):
    """One of the search's choices, for the column in some place, or else any cut `between` two values."""

    gain: float
    place: int
    choice: int
    between: tuple[float, float] | None = None


def prune(node: Node, price: float) -> float:
    """Cut each branch that saves no more than `price` misplaced rows a split. Return what the rest costs."""
    if node.children:
        cost = price + sum(prune(child, price) for child in node.children)
        if cost < node.errors:
            return cost
    node.children = []
    return node.errors


class TreeGrower:
    """`codes` is the columns' code matrix, and `clusters` has each row's cluster."""

    def __init__(
        self,
        space: Space,
        columns: Sequence[Column],
        codes: NDArray[np.unsignedinteger],
        clusters: NDArray[np.int32],
        min_size: int,
    ) -> None:
        self.space, self.columns, self.codes, self.min_size = space, columns, codes, min_size
        self.clusters, self.width = clusters, int(clusters.max()) + 1
        choices, _ = space.joined([axis.listed for axis in space.axes])
        column, form, low, _ = unpack(choices)
        # The others are the far sides of these.
        splits = (form == EQUAL) | ((form == THRESHOLD) & (low == 0))
        self.choices, self.column_of = choices[splits], column[splits]
        present = np.array([axis.present for axis in space.axes])[self.column_of]
        has_missing = np.array([axis.has_missing for axis in space.axes])[self.column_of]
        # The bin of the missing cells, for each choice that gives them a third branch, and else -1.
        has_third = has_missing & (low[splits] != present)
        self.missing_bins = np.where(has_third, space.offsets[self.column_of] + present, -1)
        self.is_threshold = form[splits] == THRESHOLD
        self._fine_bins: dict[int, NDArray[np.intp]] = {}

    def grow(self, leaves: int) -> Node:
        """A tree of up to so many leaves, or one more if the last split has missing cells."""
        root, order = Node((), self._counts(self.clusters)), count()
        queue: list[tuple[float, int, Node, NDArray[np.intp], _Split]] = []

        def consider(node: Node, members: NDArray[np.intp]) -> None:
            if node.errors and (split := self._best_split(node, members)):
                heapq.heappush(queue, (-split.gain, next(order), node, members, split))

        consider(root, np.arange(len(self.clusters)))
        while queue and leaves > 1:
            _, _, node, members, split = heapq.heappop(queue)
            whole, axis = self.columns[split.place], self.space.axes[split.place]
            column = whole.take(members)
            for condition in _branches(self._condition(split)):
                own = members[condition.mask(column)]
                if len(own):
                    path = _narrowed(node.conditions, condition, whole, axis)
                    node.children.append(Node(path, self._counts(self.clusters[own])))
                    consider(node.children[-1], own)
            leaves -= len(node.children) - 1
        return root

    def _counts(self, clusters: NDArray[np.int32]) -> Ints:
        return np.bincount(clusters, minlength=self.width)

    def _condition(self, split: _Split) -> Condition:
        if split.between is None:
            return self.space.condition(split.choice)
        axis = self.space.axes[split.place]
        return axis.between(None, to_value(axis.column, roundest(axis.column, *split.between)))

    def _best_split(self, node: Node, members: NDArray[np.intp]) -> _Split | None:
        space = self.space
        histogram = cluster_histogram(self.codes, space.offsets, self.clusters, members, self.width)
        inside, gains = (
            choice_sums(histogram[None], space.offsets, self.choices)[0],
            np.empty(len(self.choices)),
        )
        _gains(node.counts, inside, histogram, self.missing_bins, self.min_size, gains)
        splits: list[_Split] = []
        while len(splits) < _TUNED_COLUMNS and gains.any():
            best = int(gains.argmax())
            split = _Split(float(gains[best]), int(self.column_of[best]), int(self.choices[best]))
            is_tunable = self.is_threshold[best] and space.axes[split.place].fine
            splits.append(self._tuned(node, members, split) if is_tunable else split)
            gains[self.column_of == split.place] = 0
        return max(splits, key=lambda split: split.gain, default=None)

    def _tuned(self, node: Node, members: NDArray[np.intp], split: _Split) -> _Split:
        """The best cut among the column's real values, and the stretch in which a cut is nearly as good."""
        fine = self.space.axes[split.place].fine
        assert fine
        below, above = fine
        if split.place not in self._fine_bins:
            self._fine_bins[split.place] = np.empty(len(self.clusters), np.intp)
            find_bins(self.columns[split.place].values, above, self._fine_bins[split.place])
        bins = self._fine_bins[split.place][members]
        memory = (
            np.zeros(len(above) + 2, np.int64),
            np.zeros((min(len(above), len(bins)) + 2, self.width), np.int64),
        )
        figures = node.counts, np.empty(len(memory[1])), self.min_size
        gain, first, last = _best_cut(bins, self.clusters[members], memory, figures)
        return split._replace(gain=gain, between=(below[first], above[last - 1]))


def cluster_histogram(
    codes: NDArray[np.unsignedinteger], starts: Ints, clusters: NDArray[np.int32], rows: Ints, width: int
) -> Ints:
    """[bin, cluster] for some rows of a code matrix. The bins of column c begin at `starts[c]`."""
    histogram = np.zeros((starts[-1], width), np.int64)
    _fill_histogram(codes, starts, clusters, rows, histogram)
    return histogram


@lean_kernel
def _fill_histogram(
    codes: NDArray[np.unsignedinteger], starts: Ints, clusters: NDArray[np.int32], rows: Ints, histogram: Ints
) -> None:
    # A few columns at a time, so that in a wide table their bins stay in the processor's cache.
    for first in range(0, len(starts) - 1, _BLOCK_COLUMNS):
        for row in rows:
            for column in range(first, min(first + _BLOCK_COLUMNS, len(starts) - 1)):
                histogram[starts[column] + codes[row, column], clusters[row]] += 1


@step
def _gain(total: Ints, inside: Ints, missing: Ints, has_missing: bool, min_size: int) -> float:
    """The fall in Gini impurity, from the rows in each cluster. It is 0 where a side would be too small."""
    n_all = n_in = n_missing = all_squares = in_squares = out_squares = missing_squares = 0
    for cluster in range(len(total)):
        lacking = missing[cluster] * has_missing
        n_all, n_in, n_missing = n_all + total[cluster], n_in + inside[cluster], n_missing + lacking
        all_squares += total[cluster] ** 2
        in_squares += inside[cluster] ** 2
        out_squares += (total[cluster] - inside[cluster] - lacking) ** 2
        missing_squares += lacking**2
    n_out = n_all - n_in - n_missing
    if min(n_in, n_out) < min_size:
        return 0.0
    gain = in_squares / n_in + out_squares / n_out + missing_squares / max(n_missing, 1) - all_squares / n_all
    return gain if gain > 1e-9 else 0.0


@lean_kernel
def _gains(
    total: Ints, inside: Ints, histogram: Ints, missing_bins: Ints, min_size: int, gains: Floats
) -> None:
    for choice in range(len(gains)):
        missing = missing_bins[choice]
        gains[choice] = _gain(total, inside[choice], histogram[missing], missing >= 0, min_size)


@lean_kernel
def _best_cut(
    bins: Ints, clusters: NDArray[np.int32], memory: tuple[Ints, Ints], figures: tuple[Ints, Floats, int]
) -> tuple[float, int, int]:
    """The highest gain, and the two occupied bins between which any cut is nearly as good.

    The last bin has the missing cells.
    """
    (places, counts), (total, gains, min_size) = memory, figures
    for own in bins:
        places[own] = 1
    places[-1], n_used = 1, 0
    for own in range(len(places)):
        is_used = places[own]
        places[own] = n_used if is_used else -1
        n_used += is_used
    for row in range(len(bins)):
        counts[places[bins[row]], clusters[row]] += 1
    best = 0
    for cut in range(n_used - 2):
        for cluster in range(len(total) if cut else 0):
            counts[cut, cluster] += counts[cut - 1, cluster]
        gains[cut] = _gain(total, counts[cut], counts[n_used - 1], True, min_size)
        best = cut if gains[cut] > gains[best] else best
    first = last = best
    while first and gains[first - 1] >= (1 - _SLACK) * gains[best]:
        first -= 1
    while last < n_used - 3 and gains[last + 1] >= (1 - _SLACK) * gains[best]:
        last += 1
    low = high = 0
    for own in range(len(places)):
        low, high = own if places[own] == first else low, own if places[own] == last + 1 else high
    return gains[best], low, high


def _branches(split: Condition) -> list[Condition]:
    missing = Missing(split.column)
    match split:
        case Range():
            return [split, replace(split, low=split.high, high=None), missing]
        case Equals():
            return [split, Differs(split.column, split.value), missing]
    return [missing, Range(split.column)]


def _narrowed(
    path: tuple[Condition, ...], new: Condition, column: Column, axis: Axis
) -> tuple[Condition, ...]:
    """A path and one more step down it, with the steps on that column said as briefly as they can be."""
    earlier = [each for each in path if each.column == new.column and each != Range(new.column)]
    own = [new]
    if isinstance(new, Range) and earlier and isinstance(span := earlier[0], Range):
        own = [replace(span, high=new.high) if new.low is None else replace(span, low=new.low)]
    elif isinstance(new, Differs):
        own = [*earlier, new]
        distinct = replace(column, values=np.arange(len(column.levels)) if column.coded else axis.starts)
        left = distinct.values[np.all([each.mask(distinct) for each in own], axis=0)]
        if len(left) <= len(own) + (len(own) > 1) or isinstance(own[0], OneOf):
            named = tuple(to_value(column, each) for each in left)
            own = [Equals(new.column, named[0]) if len(named) == 1 else OneOf(new.column, named)]
    at = next((at for at, each in enumerate(path) if each.column == new.column), len(path))
    return (*path[:at], *own, *(each for each in path[at:] if each.column != new.column))
