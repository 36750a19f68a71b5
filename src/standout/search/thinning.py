"""Search a tall table on a sample of its rows first. What stands out there is then tested on them all."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats, Ints
from standout.rows.partitions import Derived, Partition
from standout.search.problem import Objective, Problem, Rescoring
from standout.search.statistics import Statistics

SAMPLE_ROWS = 50_000

_LEAST_STRIDE = 4
# The other rows' sums are the whole table's less the sample's, which is too rough where they are few.
_LARGEST_SHARE, _LARGEST_TUNED = 0.7, 0.6
_TUNING_ROWS, _TUNING_Z = 100_000, 30.0  # The least that a sample for tuning keeps.


@dataclass(frozen=True)
class Thinned:
    """Each sampled row stands for `stride` rows. That multiplies the evidence, so this divides it again."""

    objective: Objective
    statistics: Statistics
    stride: int

    @property
    def slack(self) -> float:
        return self.objective.slack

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
    # The kernels cannot count sets of levels.
    if stride < _LEAST_STRIDE or not _can_thin(objective) or problem.space.set_columns:
        return None
    encoded = replace(problem.encoded, codes=rows.derive(_sampled, problem.encoded.codes, stride, 1))
    statistics = replace(
        objective.statistics, array=rows.derive(_sampled, objective.statistics.array, stride, stride)
    )
    return replace(problem, encoded=encoded, objective=Thinned(objective, statistics, stride))


def for_tuning(objective: Objective, size: int, z: float) -> Objective:
    """The objective on a sample, if a group's deviate is so high that a sample places its cuts as well."""
    rows = objective.statistics.rows
    stride = min(rows.height // _TUNING_ROWS, int((z / _TUNING_Z) ** 2))
    # A size limit must be met exactly.
    is_free = objective.max_size >= rows.size - 1 and size < _LARGEST_TUNED * rows.size
    if stride < 2 or not (is_free and _can_thin(objective)) or isinstance(objective, Rescoring):
        return objective
    return Thinned(objective, replace(objective.statistics, stride=stride), stride)


def _can_thin(objective: Objective) -> bool:
    """A named quality (no `slack`) does not grow in step with the rows, and rows with counts may be few."""
    rows = objective.statistics.rows
    return bool(objective.slack) and rows.size == rows.height


def _sampled(partition: Partition, values: Derived, stride: int, factor: int) -> NDArray[np.integer]:
    own = values(partition).take(np.asarray(partition.sample(stride)), axis=0)
    return own * factor if factor > 1 else own
