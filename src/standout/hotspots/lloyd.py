"""One start of k-means, on points that are centred on 0."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats, Ints

_MOST_ROUNDS = 300
_SETTLED = 1e-4  # The centres' squared move, as a share of a coordinate's mean variance.
_CELLS_IN_CACHE = 60_000


class Clustering(NamedTuple):
    centres: Floats
    labels: NDArray[np.intp]
    inertia: float  # The sum of the squared distances to the centres.


def squared_distances(points: Floats, squares: Floats, some: Ints) -> Floats:
    """From some of the points to all of them, given each point's squared length."""
    return np.asarray((-2 * points[some] @ points.T + squares[some, None] + squares).clip(0))


def spread_centres(points: Floats, count: int, seed: int) -> Floats:
    """Greedy k-means++: each centre is the best of a few points, drawn by their distance from the others."""
    random, squares = np.random.RandomState(seed), np.einsum("ij,ij->i", points, points)
    chosen = [int(random.uniform() * len(points))]
    gaps = squared_distances(points, squares, np.array(chosen))[0]
    for _ in range(count - 1):
        running = gaps.cumsum()
        drawn = running[:-1].searchsorted(random.uniform(size=2 + int(math.log(count))) * running[-1])
        trials = np.minimum(gaps, squared_distances(points, squares, drawn))
        best = trials.sum(axis=1).argmin()
        chosen.append(drawn[best])
        gaps = trials[best]
    return points[chosen]


def lloyd(points: Floats, centres: Floats, stop: Ints) -> Clustering:
    """Move each centre to the mean of its nearest points, until they settle or stop[0] is set."""
    count, squares = len(centres), float(np.vdot(points, points))
    labels, sums, is_settled = np.full(len(points), -1), np.zeros_like(centres), False
    block, names = max(_CELLS_IN_CACHE // max(points.shape[1], count), 256), np.arange(count)[:, None]
    for turn in range(_MOST_ROUNDS + 1):
        halves, across = np.einsum("ij,ij->i", centres, centres) / 2, centres.T.copy()
        for start in range(0, len(points), block):
            some, old = points[start : start + block], labels[start : start + block]
            new = (some @ across - halves).argmax(axis=1)
            # After the first rounds few points change their cluster, and only those change the sums.
            moved = np.flatnonzero(new != old)
            sums += np.subtract(new[moved] == names, old[moved] == names, dtype=np.float64) @ some[moved]
            old[:] = new
        sizes = np.bincount(labels, minlength=count)
        if is_settled or stop[0] or turn == _MOST_ROUNDS:
            break
        means = sums / np.maximum(sizes, 1)[:, None]
        if len(empty := np.flatnonzero(sizes == 0)):
            gaps = np.square(points - centres[labels]).sum(axis=1)
            means[empty] = points[gaps.argsort()[-len(empty) :]]
        is_settled, centres = np.square(means - centres).sum() <= _SETTLED * squares / points.size, means
    return Clustering(centres, labels, squares + 2 * float(sizes @ halves - np.vdot(sums, centres)))
