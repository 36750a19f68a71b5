"""Whether a table's rows fall into groups at all. k-means cuts any table, so its clusters cannot tell.

Groups show as columns that go together, or as a number with separate humps.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import NormalDist

import numpy as np

from standout.execution.arrays import Floats, Ints
from standout.hotspots.features import Feature, Scaled, matrix, owners_of
from standout.table.column import Column

_ROWS = 5_000
_WIDEST = 2_000  # Beyond this many coordinates, comparing every pair would outlast the clustering.
_LONE_WEIGHT = 0.5
_CORRELATED = 0.1
_FALSE_GROUPS = 0.01  # The share of tables of independent columns in which a pair seems to go together.
_BINS = 24
# A valley lies this many standard errors below the humps on both sides, and is at most half as high.
_VALLEY_Z = 4.0
# A gap takes this share of the range, and an even spread would leave it by no more than this chance.
_WIDE_GAP, _FALSE_GAP = 0.3, 1e-5


def weighted(features: Sequence[Feature], sample: Sequence[Column]) -> list[Feature]:
    """The features, with less weight on those that show no sign of groups, unless none does.

    Such a column would still draw k-means' cuts, a two-valued one most of all.
    """
    if sum(feature.width for feature in features) > _WIDEST:
        return list(features)
    sample = [column.take(slice(_ROWS)) for column in sample]
    points, owners = matrix(features, sample), owners_of(features)
    by_chance = math.sqrt(2 * math.log(20 * len(owners)) / len(points))
    strongest = _correlations(_standardised(points), owners).max(axis=1)
    grouped = set(owners[strongest > max(_CORRELATED, by_chance)].tolist())
    shows = [at in grouped or _has_humps(feature, sample[at]) for at, feature in enumerate(features)]
    return [
        feature if own or not any(shows) else replace(feature, weight=feature.weight * _LONE_WEIGHT)
        for feature, own in zip(features, shows, strict=True)
    ]


def has_groups(features: Sequence[Feature], sample: Sequence[Column]) -> bool:
    """A test that allows for all the pairs of columns. Of very many columns, it takes some evenly spread."""
    step = math.ceil(2 * sum(feature.width for feature in features) / _WIDEST)
    features, sample = features[::step], [column.take(slice(_ROWS)) for column in sample[::step]]
    # Ranks give an outlier no extra say. Their distances from the middle show rings and crosses.
    ranks, owners = np.array(list(map(_centred_ranks, matrix(features, sample).T))).T, owners_of(features)
    is_number = np.array([isinstance(feature, Scaled) for feature in features])[owners]
    points = _standardised(np.hstack([ranks, np.abs(ranks[:, is_number])]))
    owners = np.append(owners, owners[is_number])
    z = -NormalDist().inv_cdf(_FALSE_GROUPS / len(owners) ** 2)
    # Two rare levels meet by chance far more often than a normal tail says, hence Cornish and Fisher's term.
    skews = np.abs(np.einsum("ij,ij,ij->j", points, points, points))
    by_chance = z / math.sqrt(len(points)) + np.outer(skews, skews) * (z * z - 1) / 6
    are_related = _correlations(points, owners) > np.maximum(by_chance, _CORRELATED)
    return bool(are_related.any()) or any(map(_has_humps, features, sample))


def _centred_ranks(cells: Floats) -> Floats:
    """How many more cells lie below each than above."""
    _, place, counts = np.unique(cells, return_inverse=True, return_counts=True)
    return np.asarray((2.0 * counts.cumsum() - counts - len(cells))[place])


def _standardised(points: Floats) -> Floats:
    """Each coordinate with a mean of 0, and squares that add up to 1."""
    points -= points.mean(axis=0)
    points /= np.maximum(np.linalg.norm(points, axis=0), 1e-9)
    return points


def _correlations(points: Floats, owners: Ints) -> Floats:
    """Their sizes, with 0 between the coordinates of one column."""
    return np.where(owners[:, None] == owners, 0, np.abs(points.T @ points))


def _has_humps(feature: Feature, column: Column) -> bool:
    if not isinstance(feature, Scaled) or feature.order:
        return False
    cells = np.sort(column.values[np.isfinite(column.values)])
    distinct = np.unique(cells)
    # A column of a few values is a category in all but name.
    if len(distinct) < 5:
        return False
    # Rounded numbers would leave bins empty, so each is spread over the step to the next.
    with np.errstate(over="ignore", invalid="ignore"):
        cells = cells + np.median(np.diff(distinct)) * (np.arange(len(cells)) * 0.618034 % 1)
        cells = np.sort(feature.coordinates(Column(column.name, column.kind, cells)))
        cells = cells[len(cells) // 200 : len(cells) - len(cells) // 200]
        if not 0 < cells[-1] - cells[0] < math.inf:
            return False
    # A few rows fill no histogram, but their middle may have a gap too wide for chance.
    middle = cells[len(cells) // 5 : len(cells) - len(cells) // 5]
    gap = np.diff(middle).max() / (np.ptp(middle) or 1)
    if gap > _WIDE_GAP and len(middle) * (1 - gap) ** (len(middle) - 2) < _FALSE_GAP:
        return True
    for bins in (_BINS, _BINS // 4):
        counts = np.diff(cells.searchsorted(np.linspace(cells[0], cells[-1], bins + 1)))
        humps = np.minimum(np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1])
        if ((2 * counts < humps) & ((humps - counts) ** 2 > _VALLEY_Z**2 * (humps + counts))).any():
            return True
    return False
