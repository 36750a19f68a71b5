"""Weighted points that stand in for many rows, as they have the same total weight, means and covariances."""

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats, Ints


def matching_points(
    weights: Floats, sums: Floats, products: Floats, floored: NDArray[np.bool_]
) -> tuple[Ints, Floats, Floats]:
    """For cells with these weighted sums: each point's cell, its weight, and its [variable, point] values.

    A cell of d variables gets up to d + 1 points. If the weights are whole, so are those of the points.
    Where a `floored` variable has no negative mean, its points are drawn in until none is negative.
    """
    width, count = sums.shape
    if not width:
        return np.arange(count), weights, sums
    means = (sums / weights).T
    covariances = (products / weights).transpose(2, 0, 1) - means[:, :, None] * means[:, None, :]
    # What rounding leaves of a constant must not look like a spread, nor a large unit drown a small one.
    variances = covariances.diagonal(axis1=1, axis2=2)
    spreads = np.sqrt(np.where(variances > 1e-13 * means**2, variances, 0))
    scales = np.divide(1, spreads, out=np.zeros_like(spreads), where=spreads > 0)
    lengths, axes = np.linalg.eigh(covariances * scales[:, :, None] * scales[:, None, :])
    axes = (axes * np.sqrt(lengths.clip(0))[:, None, :] * spreads[:, :, None])[..., ::-1]

    shares = np.tile(weights[:, None] / (width + 1), width + 1)
    if (weights == np.floor(weights)).all():
        shares = np.floor(shares) + (np.arange(width + 1) < weights[:, None] % (width + 1))
    offsets = _contrasts(shares) @ axes.transpose(0, 2, 1)
    lowest = -offsets.min(axis=1)
    is_cut = floored & (means >= 0) & (lowest > means)
    offsets *= np.divide(means * (1 - 1e-12), lowest, out=np.ones_like(means), where=is_cut)[:, None, :]
    points = means[:, None, :] + offsets
    cells, places = shares.nonzero()
    return cells, shares[cells, places], np.ascontiguousarray(points[cells, places].T)


def _contrasts(shares: Floats) -> Floats:
    """Helmert's, as [cell, point, axis]: under these weights each has mean 0 and variance 1, and none covary.

    Axis k sets point k + 1 against all the points before it. It is 0 if that point has no weight.
    """
    so_far = shares.cumsum(axis=1)
    before, own = so_far[:, :-1], shares[:, 1:]
    unit = np.sqrt(
        np.divide(so_far[:, -1:], before * own * so_far[:, 1:], out=np.zeros_like(own), where=own > 0)
    )
    point, axis = np.ogrid[: shares.shape[1], 1 : shares.shape[1]]
    return np.asarray(
        ((point == axis) * before[:, None, :] - (point < axis) * own[:, None, :]) * unit[:, None, :]
    )
