"""Cluster a matrix: with k-means, or with the user's own clusterer. Nothing here sees the target."""

import warnings
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from standout.errors import InputError
from standout.execution.arrays import Floats
from standout.execution.run import Run
from standout.table.names import counted

_STARTS = 4
_ROWS_A_CENTRE = 200
_AUTO_COUNTS = range(2, 21)
_AUTO_ROWS = 10_000
_SILHOUETTE_ROWS = 2_000
_WORK_FOR_THREADS = 500_000  # Work is cells times clusters.
_WORK_BETWEEN_CHECKS = 1_000_000_000
_MOST_ROUNDS = 300


def k_means(points: Floats, count: int | None, seed: int, run: Run) -> Floats:
    """The centres of `count` clusters, largest first. Without a count, the best silhouette decides it.

    The points must be in random order.
    """
    points = np.ascontiguousarray(points)
    distinct = _distinct_rows(points, count or _AUTO_COUNTS[-1])
    if distinct < (count or 2):
        raise InputError(
            f"Cannot make {count or 2} clusters from {counted(distinct, 'distinct row')}. "
            "Ask for fewer clusters, or use more columns."
        )
    count = count or _best_count(points[:_AUTO_ROWS], seed, run)
    # Which start is the best shows on a part of many rows, so only that one goes on to all of them.
    part = points[: len(points) // _STARTS]
    is_enough = len(part) >= _ROWS_A_CENTRE * max(count, 10) and _distinct_rows(part, count) == count
    (best,) = _fits(part if is_enough else points, [count], _STARTS, seed, run)
    if is_enough:
        (best,) = _fits(points, [count], 1, seed, run, best.cluster_centers_)
    sizes = np.bincount(best.labels_, minlength=best.n_clusters)
    return np.asarray(best.cluster_centers_[(-sizes).argsort(kind="stable")])


def fit_own(clusterer: Any, points: Floats, seed: int) -> Any:
    """The labels that a copy of a scikit-learn clusterer gives. One without a seed of its own gets ours."""
    from sklearn.base import clone

    if isinstance(clusterer, type):
        raise InputError(f"clusters needs a clusterer, not its class: write {clusterer.__name__}().")
    clusterer = clone(clusterer, safe=False)
    if getattr(clusterer, "random_state", 0) is None:
        clusterer.random_state = _seeds(seed, 1)[0]
    try:
        return clusterer.fit_predict(np.ascontiguousarray(points))
    except ValueError as error:
        rows, width = points.shape
        raise InputError(
            f"{type(clusterer).__name__} cannot cluster {counted(rows, 'row')} of "
            f"{counted(width, 'coordinate')}: {error}"
        ) from error


def nearest(points: Floats, centres: Floats) -> NDArray[np.intp]:
    # Measured from among the centres, since far from 0 the products would lose the differences.
    origin = centres.mean(axis=0)
    centres = centres - origin
    closeness = (points - origin) @ centres.T
    closeness -= np.einsum("ij,ij->i", centres, centres) / 2
    return np.asarray(closeness.argmax(axis=1))


def _distinct_rows(points: Floats, enough: int) -> int:
    seen: set[bytes] = set()
    for point in points:
        seen.add((point + 0.0).tobytes())  # Adding 0 turns -0 into 0.
        if len(seen) == enough:
            break
    return len(seen)


def _best_count(points: Floats, seed: int, run: Run) -> int:
    from sklearn.metrics import pairwise_distances, silhouette_score

    judged = points[:_SILHOUETTE_ROWS]
    most = min(_distinct_rows(judged, _AUTO_COUNTS[-1]), len(judged) - 1)
    counts = [count for count in _AUTO_COUNTS if count <= most]
    distances = pairwise_distances(judged - judged.mean(axis=0))
    scores = {
        fit.n_clusters: silhouette_score(distances, fit.labels_[: len(judged)], metric="precomputed")
        for fit in _fits(points, counts, 2, seed, run)
        if np.ptp(fit.labels_[: len(judged)])
    }
    return int(max(scores, key=scores.__getitem__, default=2))


def _seeds(seed: int, count: int) -> list[int]:
    return list(map(int, np.random.SeedSequence(seed).generate_state(count)))


@cache
def _thread_pools() -> Any:
    """Finding them takes as long as a small fit. scikit-learn must have been imported."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _fits(
    points: Floats, counts: list[int], starts: int, seed: int, run: Run, first: Any = "k-means++"
) -> list[Any]:
    """The tightest of several starts, for each number of clusters. `first` may give the centres."""
    from sklearn.cluster import KMeans

    pools = _thread_pools()

    def fit(job: tuple[int, int]) -> Any:
        # scikit-learn cannot be stopped, so it gets a few rounds at a time, and goes on from its centres.
        rounds = min(max(_WORK_BETWEEN_CHECKS // (points.size * job[0]), 3), _MOST_ROUNDS)
        model = KMeans(job[0], init=first, n_init=1, max_iter=rounds, random_state=job[1])
        # A start has one thread, so that its sums do not depend on how many there are.
        with pools.select(user_api="openmp").limit(limits=1):
            for _ in range(_MOST_ROUNDS // rounds):
                if model.fit(points).n_iter_ < rounds or run.stop[0]:
                    break
                model.set_params(init=model.cluster_centers_)
        return model

    jobs = [(count, own) for count in counts for own in _seeds(seed, starts)]
    with pools.limit(limits=1, user_api="blas"), warnings.catch_warnings(action="ignore"):
        fits = run.map(fit, jobs, small=points.size * sum(counts) < _WORK_FOR_THREADS)
    return [min(fits[at : at + starts], key=lambda fit: fit.inertia_) for at in range(0, len(fits), starts)]
