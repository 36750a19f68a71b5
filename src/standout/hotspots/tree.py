"""A decision tree that tells the clusters apart, in which every node is a description.

It is CART with the Gini index, grown best first. It splits on the search's own conditions, so a category
needs no coding, and missing cells get a branch of their own, where scikit-learn's "x < 5 or missing"
could not be said as a rule.
"""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats, Ints
from standout.patterns.conditions import Condition, Differs, Equals, Missing, OneOf, Range
from standout.patterns.mask import condition_mask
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
_BLOCK_CELLS = 500_000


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


def prune(node: Node, price: float) -> float:
    """Cut each branch that saves no more than `price` misplaced rows a split. Return what the rest costs."""
    if node.children:
        cost = price + sum(prune(child, price) for child in node.children)
        if cost < node.errors:
            return cost
    node.children = []
    return node.errors


class Grower:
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
        self.has_third = has_missing & (low[splits] != present)
        self.missing_bins = (space.offsets[self.column_of] + present)[self.has_third]

    def grow(self, leaves: int) -> Node:
        """A tree of up to so many leaves, or one more if the last split has missing cells."""
        root, order = Node((), self._counts(self.clusters)), count()
        queue: list[tuple[float, int, Node, NDArray[np.intp], int, Condition]] = []

        def consider(node: Node, members: NDArray[np.intp]) -> None:
            if node.errors and (split := self._best_split(node, members)):
                heapq.heappush(queue, (-split[0], next(order), node, members, *split[1:]))

        consider(root, np.arange(len(self.clusters)))
        while queue and leaves > 1:
            _, _, node, members, place, split = heapq.heappop(queue)
            column = self.columns[place].take(members)
            for condition in _branches(split):
                own = members[condition_mask(condition, column)]
                if len(own):
                    path = _narrowed(node.conditions, condition, self.columns[place], self.space.axes[place])
                    node.children.append(Node(path, self._counts(self.clusters[own])))
                    consider(node.children[-1], own)
            leaves -= len(node.children) - 1
        return root

    def _counts(self, clusters: NDArray[np.int32]) -> Ints:
        return np.bincount(clusters, minlength=self.width)

    def _best_split(self, node: Node, members: NDArray[np.intp]) -> tuple[float, int, Condition] | None:
        space, histogram = self.space, self._histogram(members)
        missing = np.zeros((len(self.choices), self.width), np.int64)
        missing[self.has_third] = histogram[self.missing_bins]
        gains = self._gains(node, choice_sums(histogram[None], space.offsets, self.choices)[0], missing)
        ranked = (-gains).argsort(kind="stable")[: np.count_nonzero(gains)]
        firsts = np.sort(np.unique(self.column_of[ranked], return_index=True)[1])
        splits = []
        for best in ranked[firsts[:_TUNED_COLUMNS]]:
            place, split = int(self.column_of[best]), space.condition(int(self.choices[best]))
            gain = float(gains[best])
            if space.axes[place].fine and isinstance(split, Range):
                gain, split = self._tuned(node, members, place)
            splits.append((gain, place, split))
        return max(splits, key=lambda split: split[0], default=None)

    def _histogram(self, members: NDArray[np.intp]) -> Ints:
        """[bin, cluster], with the bins of all columns end to end."""
        offsets, step = self.space.offsets, max(_BLOCK_CELLS // len(self.columns), 1)
        histogram = np.zeros(offsets[-1] * self.width, np.int64)
        for start in range(0, len(members), step):
            block = members[start : start + step]
            cells = self.codes.take(block, axis=0)[:, : len(self.columns)] + offsets[:-1]
            cells *= self.width
            cells += self.clusters[block, None]
            histogram += np.bincount(cells.ravel(), minlength=len(histogram))
        return histogram.reshape(-1, self.width)

    def _gains(self, node: Node, inside: Ints, missing: Ints) -> Floats:
        """The fall in Gini impurity for each row of counts, or 0 where a side would be too small."""
        outside = node.counts - inside - missing
        gains = _purity(inside) + _purity(outside) + _purity(missing) - _purity(node.counts)
        smaller = np.minimum(inside.sum(axis=-1), outside.sum(axis=-1))
        return np.where((smaller >= self.min_size) & (gains > 1e-9), gains, 0.0)

    def _tuned(self, node: Node, members: NDArray[np.intp], place: int) -> tuple[float, Range]:
        """The best cut among the column's real values, moved to the roundest that is nearly as good."""
        axis, bins = self.space.axes[place], np.empty(len(members), np.intp)
        assert axis.fine
        below, above = axis.fine
        find_bins(self.columns[place].values.take(members), above, bins)
        occupied = np.bincount(bins, minlength=len(above) + 2) > 0
        occupied[-1] = True  # The missing cells'.
        used = occupied.nonzero()[0]
        cells = (occupied.cumsum() - 1)[bins] * self.width + self.clusters[members]
        counts = np.bincount(cells, minlength=len(used) * self.width).reshape(-1, self.width)
        gains = self._gains(node, counts[:-2].cumsum(axis=0), counts[-1])
        best = int(gains.argmax())
        poor = np.concatenate([[-1], (gains < (1 - _SLACK) * gains[best]).nonzero()[0], [len(gains)]])
        first, last = poor[poor < best][-1] + 1, poor[poor > best][0] - 1
        cut = roundest(axis.column, below[used[first]], above[used[last + 1] - 1])
        return float(gains[best]), axis.between(None, to_value(axis.column, cut))


def _purity(counts: Ints) -> Floats:
    return np.asarray(np.einsum("...i,...i", counts, counts) / np.maximum(counts.sum(axis=-1), 1))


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
        left = distinct.values[np.all([condition_mask(each, distinct) for each in own], axis=0)]
        if len(left) <= len(own) + (len(own) > 1) or isinstance(own[0], OneOf):
            named = tuple(to_value(column, each) for each in left)
            own = [Equals(new.column, named[0]) if len(named) == 1 else OneOf(new.column, named)]
    at = next((at for at, each in enumerate(path) if each.column == new.column), len(path))
    return (*path[:at], *own, *(each for each in path[at:] if each.column != new.column))
