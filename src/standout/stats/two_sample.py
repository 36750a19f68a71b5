"""Ordinary intervals and tests for a group that was chosen without looking at these rows.

`cells` holds 2 * part + inside for each row. Every figure has an entry per part, NaN where it is undefined.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from standout.stats.distributions import hypergeometric_tail, student_quantile, student_tail
from standout.stats.selected import short_of
from standout.stats.wilson import PLAIN_Z, wilson

Figures = dict[str, NDArray[np.float64]]

_UPPER = 0.975
_fisher, _t_tail, _t_quantile = (
    np.vectorize(each, otypes=[float]) for each in (hypergeometric_tail, student_tail, student_quantile)
)


@np.errstate(divide="ignore", invalid="ignore")
def compare_shares(
    cells: NDArray[np.intp],
    n_parts: int,
    hits: NDArray[np.bool_],
    weights: NDArray[np.float64],
    direction: str,
) -> Figures:
    """Wilson's interval, and Fisher's exact test against the other rows."""
    sizes, counts = _sums(cells, n_parts, weights), _sums(cells, n_parts, weights * hits)
    n, total, positives = sizes[:, 1], sizes.sum(axis=1), counts.sum(axis=1)
    share = counts[:, 1] / n
    wanted = counts if direction == "high" else sizes - counts
    p_value = _fisher(wanted[:, 1], total, wanted.sum(axis=1), n)
    low, high = np.clip([wilson(share, n, z) for z in (-PLAIN_Z, PLAIN_Z)], 0, 1)
    return _figures(sizes, share, positives / total, (low, high), p_value)


@np.errstate(divide="ignore", invalid="ignore")
def compare_means(
    cells: NDArray[np.intp],
    n_parts: int,
    y: NDArray[np.float64],
    weights: NDArray[np.float64],
    direction: str,
) -> Figures:
    """Student's interval, and Welch's test against the other rows."""
    # A power of two scales without rounding, and keeps squares from overflowing or vanishing.
    scale = np.ldexp(1.0, np.frexp(np.abs(y).max())[1] - 1)
    y = y / scale
    sizes, totals = _sums(cells, n_parts, weights), _sums(cells, n_parts, weights * y)
    means = totals / sizes
    squared_errors = _sums(cells, n_parts, weights * (y - means.ravel()[cells]) ** 2) / (sizes - 1) / sizes
    joint = squared_errors.sum(axis=1)
    freedom = np.where(joint > 0, joint**2 / (squared_errors**2 / (sizes - 1)).sum(axis=1), 1)
    t = (means[:, 1] - means[:, 0]) / np.sqrt(joint)
    p_value = _t_tail(t if direction == "high" else -t, freedom)
    mean = means[:, 1] * scale
    half = _t_quantile(_UPPER, sizes[:, 1] - 1) * np.sqrt(squared_errors[:, 1]) * scale
    lowest, highest = np.full((2, 2 * n_parts), [[np.inf], [-np.inf]])
    np.minimum.at(lowest, cells, y)
    np.maximum.at(highest, cells, y)
    below, above = mean - lowest[1::2] * scale, highest[1::2] * scale - mean
    down, up = (
        np.where(gap < other, short_of(half, gap, sizes[:, 1]), half)
        for gap, other in ((below, above), (above, below))
    )
    overall = totals.sum(axis=1) / sizes.sum(axis=1) * scale
    return _figures(sizes, mean, overall, (mean - down, mean + up), p_value)


@np.errstate(divide="ignore", invalid="ignore")
def compare_sampled(
    cells: NDArray[np.intp], n_parts: int, y: NDArray[Any], weights: NDArray[np.float64], direction: str
) -> Figures:
    """The same for sampling weights, with each side's mean worth its effective number of rows.

    `y` is boolean for a share.
    """
    scale = np.ldexp(1.0, np.frexp(float(np.abs(y).max()))[1] - 1)
    sizes, masses = _sums(cells, n_parts, np.ones(len(y))), _sums(cells, n_parts, weights)
    totals = _sums(cells, n_parts, weights * y / scale)
    means, kish = totals / masses, masses**2 / _sums(cells, n_parts, weights**2)
    residuals = weights * (y / scale - means.ravel()[cells])
    squared_errors = _sums(cells, n_parts, residuals**2) / masses**2 * sizes / (sizes - 1)
    mean, baseline = means[:, 1] * scale, totals.sum(axis=1) / masses.sum(axis=1) * scale
    half = _t_quantile(_UPPER, sizes[:, 1] - 1) * np.sqrt(squared_errors[:, 1]) * scale
    interval = mean - half, mean + half
    if y.dtype == np.bool_:
        effective = np.where(squared_errors > 0, means * (1 - means) / squared_errors, kish)
        low, high = np.clip([wilson(mean, effective[:, 1], z) for z in (-PLAIN_Z, PLAIN_Z)], 0, 1)
        # A side with no events has no spread of its own, so both take that of the whole part at least.
        interval, pooled = (low, high), (baseline * (1 - baseline))[:, None] / effective
        squared_errors = np.maximum(squared_errors, pooled)
    joint = squared_errors.sum(axis=1)
    freedom = np.where(joint > 0, joint**2 / (squared_errors**2 / (kish - 1)).sum(axis=1), 1)
    t = (means[:, 1] - means[:, 0]) / np.sqrt(joint)
    return _figures(sizes, mean, baseline, interval, _t_tail(t if direction == "high" else -t, freedom))


def _sums(cells: NDArray[np.intp], n_parts: int, amounts: NDArray[np.float64]) -> NDArray[Any]:
    return np.bincount(cells, amounts, 2 * n_parts).reshape(n_parts, 2)


def _figures(sizes: Any, mean: Any, baseline: Any, interval: tuple[Any, Any], p_value: Any) -> Figures:
    return {
        "size": sizes[:, 1],
        "mean": mean,
        "population_size": sizes.sum(axis=1),
        "baseline": baseline,
        "lift": np.where(baseline != 0, mean / baseline, np.nan),
        "interval_low": interval[0],
        "interval_high": interval[1],
        "p_value": np.where(sizes.min(axis=1) > 0, p_value, np.nan),
    }
