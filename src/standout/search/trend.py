"""Whether a group is uneven inside in many small ways, none of which could be shown by itself.

The other rows say which way each column moves the target. Those moves add up to a score, and one test then
asks whether the score goes with the target inside the group too.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from standout.execution.arrays import Floats, Ints, dot
from standout.rows.partitions import Derived, Description, Outside, Partition, only_reads
from standout.search.axis import Axis
from standout.search.encoded import Encoded
from standout.search.statistics import Statistics
from standout.stats.significance import from_chi2

_MOST_ROWS = 20_000
_CELLS_AT_A_TIME = 500_000
_PRIOR_ROWS = 10  # A level's move is drawn towards 0 as if by so many more rows.


class Trend(NamedTuple):
    z: float = 0.0
    gain: float = 0.0  # How much more of an excess the score gives the core than the group: 0.1 is a tenth.


def trend(encoded: Encoded, statistics: Statistics, group: Description, core: Description) -> Trend:
    """The statistics must be centred, with the target as their first term."""
    space, rows = encoded.space, encoded.rows
    whole, inside = encoded.histogram(statistics), encoded.histogram(statistics, group)
    moves = np.concatenate([fit.moves for fit in _fits(encoded, statistics, whole, whole - inside)])
    height = rows.sizes(inside)[: space.sizes[0]].sum() * rows.height / rows.size
    score = partial(_scores, encoded.codes, moves, space.offsets[:-1])
    weights, scores, values, in_core = np.hstack(
        rows.each(_sampled, score, statistics.array, group, core, 1 + int(height) // _MOST_ROWS)
    )
    if not weights.sum():
        return Trend()
    level = np.average(values, weights=weights)
    scores, values = scores - np.average(scores, weights=weights), values - level
    spread, together = dot(weights, scores**2), dot(weights, scores * values)
    if not together > 0:
        return Trend()
    z = together / math.sqrt(spread * dot(weights, values**2) / weights.sum())
    if not (level > 0 and in_core.any()):
        return Trend(z)
    return Trend(z, together / spread * np.average(scores, weights=weights * in_core) / level)


def unevenness(encoded: Encoded, statistics: Statistics, among: Description) -> float:
    """How clearly the columns move the target among some rows, as a normal deviate."""
    histogram = encoded.histogram(statistics, among)
    _, chi2, freedom = zip(*_fits(encoded, statistics, histogram, histogram), strict=True)
    return float(from_chi2(sum(chi2), sum(freedom)))


class _Fit(NamedTuple):
    """Each code's move, and their χ² with its degrees of freedom."""

    moves: Floats
    chi2: float
    freedom: int


def _fits(encoded: Encoded, statistics: Statistics, whole: Ints, part: Ints) -> list[_Fit]:
    """Each axis's fit to the rows of one histogram, with ranks from another."""
    space, rows = encoded.space, encoded.rows
    everyone, sizes, sums = rows.sizes(whole), rows.sizes(part), part[:, 1] / statistics.deviation
    spans = map(slice, space.offsets[:-1], space.offsets[1:])
    return [
        _fit(axis, everyone[own], sizes[own], sums[own]) for axis, own in zip(space.axes, spans, strict=True)
    ]


def _fit(axis: Axis, everyone: Ints, sizes: Ints, sums: Floats) -> _Fit:
    """A number's moves are a line in its rank, which carries on into the group's own codes."""
    total = max(sizes.sum(), 1)
    sums = sums - sizes * sums.sum() / total
    if axis.ranges:
        ranks = (everyone.cumsum() - everyone / 2)[: axis.present]
        ranks = np.append(ranks - ranks @ sizes[: axis.present] / total, [0.0] * axis.has_missing)
        spread = max(sizes @ ranks**2, 1e-9)
        moves, freedom = ranks * (ranks @ sums) / spread, 1
    else:
        moves, freedom = sums / (sizes + _PRIOR_ROWS), max(int(np.count_nonzero(sizes)) - 1, 1)
    # James and Stein's shrinkage: a column whose moves chance would explain gets none.
    chi2 = max(float(moves @ sums), 1e-9)
    return _Fit(moves * max(1 - freedom / chi2, 0), chi2, freedom)


def _scores(codes: Derived, moves: Floats, offsets: Ints, partition: Partition, members: Ints) -> Floats:
    blocks = np.array_split(members, len(members) * len(offsets) // _CELLS_AT_A_TIME + 1)
    return np.concatenate(
        [moves[codes(partition)[own, : len(offsets)] + offsets].sum(axis=1) for own in blocks]
    )


@only_reads
def _sampled(
    partition: Partition,
    score: Callable[[Partition, Ints], Floats],
    statistics: Derived,
    group: Description,
    core: Description,
    stride: int,
) -> Floats:
    """For a sample of the group's rows: the weight, the score, the target and whether in the core."""
    members = partition.members((*group, Outside((), stride)))
    weights = np.ones(len(members)) if partition.weights is None else partition.weights[members]
    values = statistics(partition)[members, 1] / weights
    return np.array([weights, score(partition, members), values, partition.inside(core)[members]])
