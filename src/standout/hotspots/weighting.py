"""Keep columns of mere noise from deciding the clusters, without a look at the target.

Groups show as columns that vary together, or as a number with separate humps. A column with neither would
still draw k-means' cuts, a two-valued one most of all, so it gets less weight.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from standout.execution.arrays import Floats
from standout.hotspots.features import Feature, Scaled, matrix
from standout.table.column import Column

_ROWS = 5_000
_WIDEST = 2_000  # Beyond this many coordinates, comparing every pair would outlast the clustering.
_LONE_WEIGHT = 0.5
_CORRELATED = 0.1
# One cut explains 64% of a normal column's variance, and 75% of a uniform one's.
_TWO_HUMPS = 0.8


def weighted(features: Sequence[Feature], grouped: Collection[int]) -> list[Feature]:
    """The features, with less weight on those that show no groups, unless none does."""
    return [
        replace(feature, weight=feature.weight * _LONE_WEIGHT)
        if grouped and place not in grouped
        else feature
        for place, feature in enumerate(features)
    ]


def showing_groups(features: Sequence[Feature], sample: Sequence[Column]) -> set[int]:
    """The places of the features that vary with another, or have humps. Of very many, all are taken to."""
    widths = [feature.width for feature in features]
    if sum(widths) > _WIDEST:
        return set(range(len(features)))
    points = matrix(features, [column.take(slice(_ROWS)) for column in sample])
    points -= points.mean(axis=0)
    points /= np.maximum(np.linalg.norm(points, axis=0), 1e-9)
    owners = np.arange(len(features)).repeat(widths)
    correlations = np.where(owners[:, None] == owners, 0, np.abs(points.T @ points))
    by_chance = math.sqrt(2 * math.log(20 * len(owners)) / len(points))
    grouped = set(owners[correlations.max(axis=1) > max(_CORRELATED, by_chance)].tolist())
    for place, feature in enumerate(features):
        if isinstance(feature, Scaled) and _has_humps(points[:, owners.searchsorted(place)]):
            grouped.add(place)
    return grouped


def _has_humps(cells: Floats) -> bool:
    """The cells have a mean of 0, and their squares add up to 1."""
    cells, below = np.sort(cells), np.arange(1, len(cells))
    explained = cells.cumsum()[:-1] ** 2 * len(cells) / (below * below[::-1])
    # A column of a few values is a category in all but name.
    return bool(len(np.unique(cells)) > 4 and explained.max() > _TWO_HUMPS)
