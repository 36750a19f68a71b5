"""Whether the change itself is more than chance, and how everything moved if it moved alike."""

import math
from typing import Literal

import numpy as np

from standout.change.comparing.layout import Layout
from standout.change.comparing.observations import Codes
from standout.change.evidence.clustered import Contrast, Scatter
from standout.change.evidence.noise import Pairs
from standout.change.records import Metric
from standout.execution.arrays import dot
from standout.stats.significance import log_tail


@np.errstate(all="ignore")
def p_value(layout: Layout, metric: Metric, segment: Codes) -> float | None:
    """Two-sided, against the greatest noise that is evident. `segment` is each observation's."""
    seen, is_mean = layout.seen, metric.measure == "mean"
    exposures, amounts = seen.sums(np.zeros(len(seen), np.intp), 1, seen.exposure, seen.amount)[..., 0]
    side = seen.is_after.view(np.int8)
    factors = np.array([-1, 1]) / (exposures if is_mean else 1)
    difference = float(factors @ amounts)
    influence = factors[side] * (
        seen.amount - (amounts / exposures)[side] * seen.volume if is_mean else seen.amount
    )
    if (
        not is_mean
        and exposures[0] == exposures[1]
        and not layout.shape.is_added_up
        and seen.exposure is None
    ):
        # Sides of just the same size were not dealt out by chance.
        influence = factors[side] * (seen.amount - (amounts / exposures)[side])
    sizes = np.abs(factors[side] * (seen.volume if is_mean else seen.amount))
    # What a segment or the rest did as a whole is no noise between its cells.
    moves = np.nan_to_num(np.bincount(segment, influence) / np.bincount(segment, sizes))
    contrast = Contrast(difference, influence - moves[segment] * sizes, sizes)
    cells = contrast.between_units(layout.shape.cells.of_rows)
    if not layout.shape.is_added_up:
        copies = 1 if seen.copies is None else seen.copies
        rows = float(len(seen) if seen.copies is None else seen.copies.sum())
        noise = Scatter(float(dot(influence, influence / copies)), rows - 2)
        noise = contrast.between_units(seen.unit) if seen.unit is not None else noise
        noise = cells if cells.freedom > 2 and cells.exceeds(noise.variance) else noise
    elif (
        metric.counts_events
        and seen.has_counts
        and not cells.exceeds(variance := float(factors**2 @ amounts))
    ):
        noise = Scatter(variance, 1e9)
    else:
        noise = cells
    days = Contrast(difference, influence, sizes).between_days(seen)
    noise = days if days and (days.exceeds(noise.variance) or 4 * days.variance < noise.variance) else noise
    if abs(difference) <= 1e-12 * float(np.abs(factors) @ np.abs(amounts)):
        return 1.0
    return min(2 * math.exp(log_tail(min(noise.z(difference), 1e6))), 1.0) if noise.freedom > 0.5 else None


def trend(layout: Layout, is_mean: bool) -> Literal["shift", "ratio"]:
    """Which of the two better describes how the cells moved."""
    seen, cells = layout.seen, layout.shape.cells
    exposure, amount = seen.sums(cells.of_rows, cells.number, seen.exposure, seen.amount)
    both = exposure.all(axis=0)
    means = amount.sum(axis=1) / exposure.sum(axis=1)
    # A total whose rows kept their mean moved by the ratio of its rows.
    if both.sum() < 2 or not (
        is_mean or abs(means[1] - means[0]) > abs(means[0] * (exposure[1].sum() / exposure[0].sum() - 1))
    ):
        return "shift" if is_mean else "ratio"
    return (
        "shift"
        if Pairs(amount[:, both], exposure[:, both]).fit(np.ones(both.sum(), np.bool_)).is_shift
        else "ratio"
    )
