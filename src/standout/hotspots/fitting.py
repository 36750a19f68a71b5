"""Fit the model that assigns rows to clusters, on a sample of them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from standout.errors import InputError
from standout.execution.run import Run
from standout.hotspots.clustering import k_means
from standout.hotspots.features import MOST_LEVELS, Feature, matrix, owners_of
from standout.hotspots.model import ClusterModel, Codes, Leaf
from standout.hotspots.tree import Node
from standout.patterns.text import value_text
from standout.patterns.values import to_value
from standout.table.column import Column
from standout.table.names import counted

MAX_CLUSTERS = 200
_SAMPLE_ROWS = 50_000
_SAMPLE_CELLS = 4_000_000
_FEWEST_ROWS = 5_000
_ROWS_OF_A_CLUSTER = 30
_MOST_DESCRIBING = 500


def sample_rows(columns: Sequence[Column], seed: int) -> NDArray[np.int64]:
    """Some rows in random order: all of them, unless the table is large."""
    height = len(columns[0].values)
    width = (
        sum(
            min(len(each.levels), MOST_LEVELS) if each.kind in ("category", "list") else 1 for each in columns
        )
        or 1
    )
    size = min(max(_SAMPLE_CELLS // width, _FEWEST_ROWS), _SAMPLE_ROWS, height)
    return np.random.default_rng(seed).choice(height, size, replace=False)


def with_every_cluster(rows: NDArray[np.int64], codes: Codes) -> NDArray[np.int64]:
    """A sample, and more rows of each cluster that it all but missed."""
    sizes = np.bincount(codes)
    scarce = np.bincount(codes[rows], minlength=len(sizes)) < np.minimum(sizes, _ROWS_OF_A_CLUSTER)
    more = [(codes == code).nonzero()[0][:_ROWS_OF_A_CLUSTER] for code in scarce.nonzero()[0]]
    return np.unique(np.concatenate([rows, *more]))


def most_telling(features: Sequence[Feature], sample: Sequence[Column], codes: Codes) -> list[Column]:
    """The columns to describe the clusters by: all or, of very many, those in which each differs most."""
    if len(sample) <= _MOST_DESCRIBING:
        return list(sample)
    points, is_member = matrix(features, sample), np.unique(codes)[:, None] == codes
    points -= points.mean(axis=0)
    gaps = np.abs(is_member @ points) / np.maximum(np.sqrt(np.einsum("ij,ij->j", points, points)), 1e-300)
    best = (-gaps).argsort(axis=1, kind="stable")[:, : max(_MOST_DESCRIBING // len(gaps), 10)]
    return [sample[place] for place in np.unique(owners_of(features)[best])]


def k_means_model(
    features: Sequence[Feature], sample: Sequence[Column], count: int | None, seed: int, run: Run
) -> ClusterModel:
    centres = k_means(matrix(features, sample), count, seed, run)
    return ClusterModel(tuple(features), tuple(range(len(centres))), tuple(map(tuple, centres.tolist())))


def read_labels(column: Column) -> tuple[tuple[int | str, ...], Codes]:
    """The distinct labels, and each row's position among them. Whole numbers stay numbers."""
    if lacking := np.count_nonzero(column.missing()):
        raise InputError(f"Every row needs a cluster, but {lacking:,} of the labels are missing.")
    distinct, codes = np.unique(column.values, return_inverse=True)
    if not 2 <= len(distinct) <= MAX_CLUSTERS:
        raise InputError(
            f"The labels make {counted(len(distinct), 'cluster')}; there must be from 2 to {MAX_CLUSTERS}."
        )
    values = [to_value(column, number) for number in distinct]
    whole = [value for value in values if type(value) is int]
    return tuple(whole if len(whole) == len(values) else map(value_text, values)), codes.astype(np.int32)


def imitation(
    features: Sequence[Feature],
    sample: Sequence[Column],
    labels: tuple[int | str, ...],
    codes: Codes,
    tree: Node,
    run: Run,
) -> ClusterModel:
    """A model for clusters made elsewhere: their means or a tree, whichever agrees with them more."""
    points = matrix(features, sample)
    centres = tuple(tuple(points[codes == code].mean(axis=0).tolist()) for code in range(len(labels)))
    by_centres = ClusterModel(tuple(features), labels, centres)
    leaves = (Leaf(leaf.conditions, int(leaf.counts.argmax())) for leaf in tree.leaves() if leaf.conditions)
    models = by_centres, replace(by_centres, leaves=tuple(leaves))
    return max(models, key=lambda model: np.count_nonzero(model.codes(sample, run) == codes))
