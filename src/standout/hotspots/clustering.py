"""Cluster a matrix: with k-means, or with the user's own clusterer. Nothing here sees the target."""

import copy
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from standout.errors import InputError
from standout.execution.arrays import Floats
from standout.execution.run import Run
from standout.hotspots.lloyd import Clustering, lloyd, spread_centres, squared_distances
from standout.table.names import counted

_STARTS = 4
_ROWS_A_CENTRE = 200
_AUTO_COUNTS = range(2, 21)
_AUTO_ROWS = 10_000
_SILHOUETTE_ROWS = 2_000
_WORK_FOR_THREADS = 500_000  # Work is cells times clusters.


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
        (best,) = _fits(points, [count], 1, seed, run, best.centres)
    sizes = np.bincount(best.labels, minlength=count)
    return np.asarray(best.centres[(-sizes).argsort(kind="stable")])


def fit_own(clusterer: Any, points: Floats, seed: int) -> Any:
    """The labels that a copy of a scikit-learn clusterer gives. One without a seed of its own gets ours."""
    if isinstance(clusterer, type):
        raise InputError(f"clusters needs a clusterer, not its class: write {clusterer.__name__}().")
    clusterer = copy.deepcopy(clusterer)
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
    origin = np.median(centres, axis=0)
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
    judged = points[:_SILHOUETTE_ROWS] - points[:_SILHOUETTE_ROWS].mean(axis=0)
    most = min(_distinct_rows(judged, _AUTO_COUNTS[-1]), len(judged) - 1)
    counts = [count for count in _AUTO_COUNTS if count <= most]
    distances = np.sqrt(
        squared_distances(judged, np.einsum("ij,ij->i", judged, judged), np.arange(len(judged)))
    )
    scores = {
        len(fit.centres): _silhouette(distances, fit.labels[: len(judged)])
        for fit in _fits(points, counts, 2, seed, run)
        if np.ptp(fit.labels[: len(judged)])
    }
    return max(scores, key=scores.__getitem__, default=2)


def _silhouette(distances: Floats, labels: NDArray[np.intp]) -> float:
    """Rousseeuw's: how much nearer a row is to its own cluster than to the next, on average."""
    members = labels[:, None] == np.unique(labels)
    sums, sizes = distances @ members.astype(np.float64), members.sum(axis=0)
    others = members @ sizes - 1
    own, nearest_other = (
        sums[members] / np.maximum(others, 1),
        np.where(members, np.inf, sums / sizes).min(axis=1),
    )
    return float(np.mean((others > 0) * (nearest_other - own) / np.maximum(own, nearest_other).clip(1e-300)))


def _seeds(seed: int, count: int) -> list[int]:
    return list(map(int, np.random.SeedSequence(seed).generate_state(count)))


_thread_pools = cache(ThreadpoolController)  # Finding them takes as long as a small fit.


def _fits(
    points: Floats, counts: list[int], starts: int, seed: int, run: Run, first: Floats | None = None
) -> list[Clustering]:
    """The tightest of several starts, for each number of clusters. `first` may give the centres."""
    origin = points.mean(axis=0)
    centred = points - origin

    def fit(job: tuple[int, int]) -> Clustering:
        found = lloyd(centred, spread_centres(centred, *job) if first is None else first - origin, run.stop)
        return found._replace(centres=found.centres + origin)

    jobs = [(count, own) for count in counts for own in _seeds(seed, starts)]
    # A start has one thread, so that its sums do not depend on how many there are.
    with _thread_pools().limit(limits=1, user_api="blas"):
        fits = run.map(fit, jobs, small=points.size * sum(counts) < _WORK_FOR_THREADS)
    return [min(fits[at : at + starts], key=lambda fit: fit.inertia) for at in range(0, len(fits), starts)]
