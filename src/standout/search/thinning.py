"""Search a tall table on a sample of its rows first. What stands out there is then tested on them all."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats, Ints
from standout.rows.partitions import Derived, Partition
from standout.search.problem import Objective, Problem
from standout.search.statistics import Statistics

SAMPLE_ROWS = 50_000

_LEAST_STRIDE = 4
# The other rows' sums are the whole table's less the sample's, which is too rough where they are few.
_LARGEST_SHARE = 0.7


@dataclass(frozen=True)
class Thinned:
    """Each sampled row stands for `stride` rows. That multiplies the evidence, so this divides it again."""

    objective: Objective
    statistics: Statistics
    stride: int
    slack = 0.0

    @property
    def max_size(self) -> int:
        return self.objective.max_size

    def rank(self, sums: Ints, costs: Floats) -> Floats:
        ranks, rows = self.objective.rank(sums, costs * self.stride) / self.stride, self.statistics.rows
        return np.where(rows.sizes(sums) <= _LARGEST_SHARE * rows.size, ranks, -np.inf)


def thinned(problem: Problem) -> Problem | None:
    """The problem on a sample. None if a sample would not serve."""
    rows, objective = problem.rows, problem.objective
    stride = rows.height // SAMPLE_ROWS
    # A sample does not serve a named quality (no `slack`), whose rank does not grow in step with the rows;
    # nor rows with counts, which may be few and heavy; nor sets of levels, which the kernels cannot count.
    if stride < _LEAST_STRIDE or not objective.slack or rows.size > rows.height or problem.space.set_columns:
        return None
    encoded = replace(problem.encoded, codes=rows.derive(_sampled, problem.encoded.codes, stride, 1))
    statistics = replace(
        objective.statistics, array=rows.derive(_sampled, objective.statistics.array, stride, stride)
    )
    return replace(problem, encoded=encoded, objective=Thinned(objective, statistics, stride))


def _sampled(partition: Partition, values: Derived, stride: int, factor: int) -> NDArray[np.integer]:
    own = values(partition)[partition.sample(stride)]
    return own * factor if factor > 1 else own
