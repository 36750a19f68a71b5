"""Other descriptions of nearly the same rows, so that no column gets credit that another could claim."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from standout.patterns.conditions import Condition
from standout.patterns.subgroup import Alternative, Subgroup
from standout.rows.partitions import Partition
from standout.search.choices import column_of
from standout.search.encoded import Encoded
from standout.search.statistics import Statistics, load_statistics

MIN_OVERLAP = 0.8
_MOST = 3
# With so many of a subgroup's rows in the sample, the slack is four standard errors of an overlap.
_SAMPLE_ROWS, _LEAST_SAMPLED, _SLACK = 100_000, 1000, 0.05


def with_alternatives(subgroups: Sequence[Subgroup], encoded: Encoded) -> list[Subgroup]:
    rows, tallies = encoded.rows, load_statistics(encoded.rows, _no_terms)
    stride = rows.height // _SAMPLE_ROWS if rows.size == rows.height else 0
    exact, rough = _Rephraser(encoded, tallies), _Rephraser(encoded, replace(tallies, stride=stride), _SLACK)

    def alternatives(subgroup: Subgroup) -> tuple[Alternative, ...]:
        # Most subgroups have none, which a sample of a tall table is enough to show.
        if (
            stride > 1
            and subgroup.size > stride * _LEAST_SAMPLED
            and not rough.alternatives(subgroup.conditions)
        ):
            return ()
        return exact.alternatives(subgroup.conditions)

    return [replace(each, alternatives=alternatives(each)) for each in subgroups]


class _Rephraser:
    """Tries a condition on another column in place of each of a subgroup's own, and of them all.

    An overlap may fall short of what is asked by `slack`.
    """

    def __init__(self, encoded: Encoded, tallies: Statistics, slack: float = 0.0) -> None:
        self.encoded, self.space, self.choices = encoded, encoded.space, encoded.space.families[0]
        self.tallies, self.slack = tallies, slack

    @cached_property
    def everyone(self) -> tuple[NDArray[np.int64], int]:
        return self._sizes(())

    def alternatives(self, conditions: tuple[Condition, ...]) -> tuple[Alternative, ...]:
        shared, size = self._sizes(conditions)
        owners = column_of(self.choices)
        used = {condition.column for condition in conditions}
        is_new = np.array([axis.name not in used for axis in self.space.axes])[owners]
        found = []
        for kept in dict.fromkeys(
            [(), *(conditions[:i] + conditions[i + 1 :] for i in range(len(conditions)))]
        ):
            # No replacement can help unless it keeps most of the subgroup.
            if not (shared[is_new] >= (MIN_OVERLAP - self.slack) * size).any():
                break
            sizes, whole = self._sizes(kept) if kept else self.everyone
            overlaps = np.where(is_new, shared / (sizes + size - shared), 0)
            # A replacement must make up most of what dropping the condition loses.
            good = np.flatnonzero(overlaps >= max(MIN_OVERLAP, (1 + size / whole) / 2) - self.slack)
            good = good[np.lexsort([self.choices[good], -overlaps[good]])]
            for place in good[np.unique(owners[good], return_index=True)[1]]:
                choice = int(self.choices[place])
                other = (*kept, self.space.axis(choice).shown(self.space.condition(choice)))
                found.append(Alternative(other, int(sizes[place]), float(overlaps[place])))
        return tuple(sorted(found, key=lambda each: (-each.overlap, len(each.conditions)))[:_MOST])

    def _sizes(self, conditions: Sequence[Condition]) -> tuple[NDArray[np.int64], int]:
        """The rows that meet the conditions and each choice, and those that meet the conditions."""
        histogram, rows = self.encoded.histogram(self.tallies, conditions), self.encoded.rows
        sizes = self.encoded.figures(histogram, self.choices, lambda sums, _: rows.sizes(sums))
        return sizes, int(rows.sizes(histogram[: self.space.sizes[0]]).sum())


def _no_terms(partition: Partition) -> NDArray[np.int8]:
    return np.zeros((1, len(partition)), np.int8)
