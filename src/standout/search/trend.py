"""Whether a group is uneven inside in many small ways, none of which could be shown by itself.

The other rows say which way each column moves the target. Those moves add up to a score, and one test then
asks whether the score goes with the target inside the group too.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from standout.execution.arrays import Floats, Ints
from standout.rows.partitions import Derived, Description, Partition, only_reads
from standout.search.axis import Axis
from standout.search.encoded import Encoded
from standout.search.statistics import Statistics
from standout.stats.significance import from_chi2

_MOST_ROWS = 20_000


class Trend(NamedTuple):
    z: float
    gain: float  # How much more of an excess the score gives the core than the group: 0.1 is a tenth.
    outside_z: float  # How clearly the columns move the target in the other rows.


def trend(encoded: Encoded, statistics: Statistics, group: Description, core: Description) -> Trend:
    """The statistics must be centred, with the target as their first term."""
    space, rows = encoded.space, encoded.rows
    whole, inside = encoded.histogram(statistics), encoded.histogram(statistics, group)
    everyone, sizes, sums = rows.sizes(whole), rows.sizes(whole - inside), (whole - inside)[:, 1]
    spans = map(slice, space.offsets[:-1], space.offsets[1:])
    fits = [
        _moves(axis, everyone[own], sizes[own], sums[own] / statistics.deviation)
        for axis, own in zip(space.axes, spans, strict=True)
    ]
    moves, chi2, freedom = zip(*fits, strict=True)
    height = (everyone - sizes)[: space.sizes[0]].sum() * rows.height / rows.size
    score = partial(_scores, encoded.codes, np.concatenate(moves), space.offsets[:-1])
    weights, scores, values, in_core = np.hstack(
        rows.each(_sampled, score, statistics.array, group, core, 1 + int(height) // _MOST_ROWS)
    )
    level = np.average(values, weights=weights)
    scores, values = scores - np.average(scores, weights=weights), values - level
    spread, together = weights @ scores**2, weights @ (scores * values)
    if not (together > 0 and level > 0 and in_core.any()):
        return Trend(0.0, 0.0, 0.0)
    z = together / math.sqrt(spread * (weights @ values**2) / weights.sum())
    gain = together / spread * np.average(scores, weights=weights * in_core) / level
    return Trend(z, gain, float(from_chi2(sum(chi2), sum(freedom))))


def _moves(axis: Axis, everyone: Ints, sizes: Ints, sums: Floats) -> tuple[Floats, float, int]:
    """Each code's move, and their χ² with its degrees of freedom.

    A number's moves are a line in its rank, which carries on into the group's own codes.
    """
    total = max(sizes.sum(), 1)
    sums = sums - sizes * sums.sum() / total
    if axis.ranges:
        ranks = (everyone.cumsum() - everyone / 2)[: axis.present]
        ranks = np.append(ranks - ranks @ sizes[: axis.present] / total, [0.0] * axis.has_missing)
        spread = max(sizes @ ranks**2, 1e-9)
        moves, freedom = ranks * (ranks @ sums) / spread, 1
    else:
        moves, freedom = sums / (sizes + 10), max(int(np.count_nonzero(sizes)) - 1, 1)
    # James and Stein's shrinkage: a column whose moves chance would explain gets none.
    chi2 = max(float(moves @ sums), 1e-9)
    return moves * max(1 - freedom / chi2, 0), chi2, freedom


def _scores(codes: Derived, moves: Floats, offsets: Ints, partition: Partition, members: Ints) -> Floats:
    return np.asarray(moves[codes(partition)[members, : len(offsets)] + offsets].sum(axis=1))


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
    members = partition.members(group)
    members = members[(members + partition.start) % stride == 0]
    weights = np.ones(len(members)) if partition.weights is None else partition.weights[members]
    values = statistics(partition)[members, 1] / weights
    return np.array([weights, score(partition, members), values, partition.inside(core)[members]])
