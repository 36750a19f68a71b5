"""Rules for the cores of a cluster: the rows in which its most marked traits are strongest."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations, pairwise, product

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats, Ints
from standout.hotspots.rule_sets import RuleSet, sums_under
from standout.hotspots.tree import cluster_histogram
from standout.patterns.conditions import Condition, Equals, Missing, Range
from standout.patterns.values import roundest, to_value
from standout.rows.partitions import Partition
from standout.search.axis import Axis, FlagAxis
from standout.search.counting import NONE, Codes

# Hot clusters often adjoin, and the hottest rows may lie where two or three of them meet.
LEAST_PRECISION = 1 / 3
_TRAITS = 6
_LONGEST = 3
# A trait's cuts leave out these shares of the cluster, give or take the leeway for a round number.
_LEFT_OUT = (0.1, 0.4, 0.7)
_LEEWAY = 0.07
# A condition must keep out this share of the rows that the others let in.
_USEFUL = 0.05
# Of many words, some are always a little commoner in a cluster by chance.
_MARKED_TERM = 0.15
# A trait is one code of an axis, or else its low or its high values.
_LOW, _HIGH = -1, -2


class Cores:
    """`codes` is the sample's code matrix for the `axes`, and `clusters` has each row's cluster."""

    def __init__(
        self,
        sample: Partition,
        codes: Codes,
        axes: Sequence[Axis],
        clusters: NDArray[np.int32],
        min_size: int,
    ) -> None:
        self.sample, self.axes, self.clusters, self.min_size = sample, axes, clusters, min_size
        sizes, starts = np.bincount(clusters), np.cumsum([0, *(axis.present + 1 for axis in axes)])
        counts = cluster_histogram(codes, starts, clusters, np.arange(len(clusters)), len(sizes))
        excess = counts / np.maximum(sizes, 1) - counts.sum(axis=1, keepdims=True) / len(clusters)
        marks = [
            _marks(axis, excess[start:end]) for axis, (start, end) in zip(axes, pairwise(starts), strict=True)
        ]
        self.excess, self.marks = (np.array(each) for each in zip(*marks, strict=True))

    def of(self, code: int, depth: int) -> RuleSet:
        """Every combination of a cluster's traits whose rows are its members often enough."""
        is_member, excess = self.clusters == code, self.excess[:, code]
        members = is_member.nonzero()[0]
        places = np.sort((-excess).argsort(kind="stable")[: min(_TRAITS, np.count_nonzero(excess > 0))])
        traits = [self._conditions(place, int(self.marks[place, code]), members) for place in places]
        conditions = [condition for trait in traits for condition in trait]
        if not conditions:
            return RuleSet.of([])
        rules = _combinations(tuple(map(len, traits)), min(depth, _LONGEST))
        sizes, hits, _ = sums_under(np.array(list(map(self.sample.bits, conditions))), rules, is_member, True)
        # The size of each rule whose conditions are all useful, by their positions. NONE is the last place.
        useful = np.zeros((len(conditions) + 1,) * rules.shape[1])
        useful[(NONE,) * rules.shape[1]] = len(is_member)
        for length in range(1, rules.shape[1] + 1):
            own = (rules != NONE).sum(axis=1) == length
            columns, size = list(rules[own].T), sizes[own]
            shorter = [useful[(*columns[:at], *columns[at + 1 :], NONE)] for at in range(length)]
            useful[tuple(columns)] = size * (
                (self.min_size <= size) & (size <= (1 - _USEFUL) * np.min(shorter, 0))
            )
        kept = rules[(useful[tuple(rules.T)] > 0) & (hits >= LEAST_PRECISION * sizes)]
        return RuleSet(conditions, kept, np.full(len(kept), code))

    def _conditions(self, place: int, mark: int, members: NDArray[np.intp]) -> list[Condition]:
        axis = self.axes[place]
        if isinstance(axis, FlagAxis):
            return [axis.flag]
        if mark == axis.present:
            return [Missing(axis.name)]
        if mark >= 0:
            return [Equals(axis.name, to_value(axis.column, axis.starts[mark]))]
        column = self.sample.columns[axis.name]
        own = np.sort(column.values[members][~column.take(members).missing()])
        conditions: list[Condition] = []
        for share in _LEFT_OUT if len(own) else ():
            middle = share if mark == _HIGH else 1 - share
            below, above = (own[int((middle + side * _LEEWAY) * len(own))] for side in (-1, 1))
            if below == above or column.coded:
                # The cut goes beside this value, on the side that keeps it in unless that keeps everything.
                cells = column.values[~column.missing()]
                lower, higher = cells[cells < below], cells[cells > below]
                if len(lower) and (mark == _HIGH or not len(higher)):
                    below, above = lower.max(), below
                elif len(higher):
                    above = higher.min()
            cut = to_value(column, roundest(column, below, above))
            span: Range = axis.between(cut, None) if mark == _HIGH else axis.between(None, cut)
            conditions.append(span)
        return list(dict.fromkeys(conditions))


def _marks(axis: Axis, excess: Floats) -> tuple[Floats, Ints]:
    """For each cluster, the most by which one condition is commoner in it than overall, and which that is.

    `excess` has that difference for each [code, cluster], with the missing cells last.
    """
    if isinstance(axis, FlagAxis):
        options, marks = excess[1:2] * (excess[1:2] > _MARKED_TERM), [1]
    elif axis.is_derived:
        options, marks = excess[-1:], [axis.present]  # One hour or one day would be too small a core.
    elif axis.column.kind in ("category", "boolean") or axis.present <= 2:
        marks = [axis.present, *range(len(axis.starts))]
        options = excess[marks]
    else:
        low, high = excess[:-2].cumsum(axis=0).max(axis=0), excess[-2:0:-1].cumsum(axis=0).max(axis=0)
        options, marks = np.array([excess[-1], low, high]), [axis.present, _LOW, _HIGH]
    return options.max(axis=0), np.array(marks)[options.argmax(axis=0)]


@lru_cache(64)
def _combinations(trait_sizes: tuple[int, ...], longest: int) -> Ints:
    """Every way to take a condition from each of a few traits, whose conditions are numbered in turn."""
    numbered = [range(*ends) for ends in pairwise(np.cumsum([0, *trait_sizes]).tolist())]
    some = (traits for length in range(1, longest + 1) for traits in combinations(numbered, length))
    return np.array([rule + (NONE,) * (longest - len(rule)) for traits in some for rule in product(*traits)])
