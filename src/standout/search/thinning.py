"""Search a tall table on a sample of its rows first. What stands out there is then tested on them all."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats, Ints
from standout.rows.partitions import Derived, Partition
from standout.search.encoded import Encoded
from standout.search.problem import Objective, Problem, Rescoring
from standout.search.statistics import Statistics

SAMPLE_ROWS = 50_000

_LEAST_STRIDE = 4
# The other rows' sums are the whole table's less the sample's, which is too rough where they are few.
_LARGEST_SHARE, _LARGEST_TUNED = 0.7, 0.6
_TUNING_ROWS, _TUNING_Z = 100_000, 30.0  # The least that a sample for tuning keeps.
_LEAST_HASHED = 10_000  # Rows. Fewer are seldom sampled.
_MOST_HASHED, _MOST_ALIKE = 20, 10  # Columns in a hash, and rows that share it.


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


def hash_rows(encoded: Encoded) -> None:
    """Have samples choose rows by their cells and not by their places, so that their order does not matter.

    Rows with the same hash are sampled together, so columns are mixed in until few rows share one.
    """
    rows = encoded.rows
    if not rows.partitions or rows.height < _LEAST_HASHED:
        return
    kinds = {axis.name: axis.distinct or axis.size for axis in encoded.space.axes if not axis.is_derived}
    hashes = np.zeros(rows.height, np.uint64)
    for name in sorted(kinds, key=lambda name: -kinds[name])[:_MOST_HASHED]:
        for partition in rows.partitions:
            _mix(hashes[partition.span], partition.columns[name].values)
        short = (hashes >> 48).astype(np.uint16)
        counts = np.bincount(short >> 6, minlength=2**10)
        # The counts' variance over their mean is the number of rows that share a typical row's hash.
        if counts.var() < _MOST_ALIKE * counts.mean():
            for partition in rows.partitions:
                partition.hashes = short[partition.span]
            return


def _mix(hashes: NDArray[np.uint64], cells: NDArray[Any]) -> None:
    hashes ^= cells.view(f"u{cells.itemsize}")
    for _ in range(2):
        hashes ^= hashes >> 32
        hashes *= 0x9E3779B97F4A7C15  # 2^64 over the golden ratio, which spreads near values far apart.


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
    is_free = not rows.is_limit(objective.max_size) and size < _LARGEST_TUNED * rows.size
    if stride < 2 or not (is_free and _can_thin(objective)) or isinstance(objective, Rescoring):
        return objective
    return Thinned(objective, replace(objective.statistics, stride=stride), stride)


def _can_thin(objective: Objective) -> bool:
    """Not a named quality (no `slack`), which does not grow in step with the rows, nor rows with counts."""
    rows = objective.statistics.rows
    return bool(objective.slack) and rows.size == rows.height


def _sampled(partition: Partition, values: Derived, stride: int, factor: int) -> NDArray[np.integer]:
    own = values(partition).take(np.asarray(partition.sample(stride)), axis=0)
    return own * factor if factor > 1 else own
