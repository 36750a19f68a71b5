"""The noise of a departure, measured between days, repeated units or like rows, and not between rows."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from standout.change.comparing.observations import FEWEST_DAYS, Codes, Mask, Observations
from standout.change.comparing.shape import Cells
from standout.execution.arrays import Floats
from standout.stats.calibration import CELL_TESTS
from standout.stats.significance import from_student

# Noise beyond the rows' own counts once it is this many standard errors. Measuring it costs degrees of
# freedom, which would only weaken the test where there is none.
EVIDENT = 2.0
FEWEST_CELLS = 10  # With fewer, what sets them apart cannot be told from a few causes.
_SWEEPS = 3
_AMPLE_CELLS = 30  # With so many degrees of freedom, a few more make no difference.


class Scatter(NamedTuple):
    variance: float
    freedom: float

    def z(self, difference: float) -> float:
        if not self.variance > 0:
            return math.inf if difference and self.freedom > 0.5 else 0.0
        return from_student(abs(difference) / math.sqrt(self.variance), self.freedom)

    def exceeds(self, variance: float, freedom: float = math.inf) -> bool:
        """Whether it is evidently more than another variance, by Paulson's approximation to F."""
        if not (variance > 0 and self.freedom > 0):
            return self.variance > 0
        own, other, root = 2 / (9 * self.freedom), 2 / (9 * freedom), (self.variance / variance) ** (1 / 3)
        return bool((1 - other) * root - (1 - own) > EVIDENT * math.sqrt(own + other * root**2))


def charged(z: float, tests: int = CELL_TESTS) -> float:
    """A deviate less the price of some tests. By default, that of a segment of added-up cells."""
    return math.sqrt(max(z * z - 2 * math.log(tests), 0))


class Contrast(NamedTuple):
    """A difference between the sides, and each row's part in its error.

    `leverage` is what each row's squared influence would be if all rows were equally noisy.
    """

    difference: float
    influence: Floats
    leverage: Floats

    def between_units(self, unit: Codes) -> Scatter:
        """The cluster-robust variance, with Satterthwaite's degrees of freedom."""
        squares, weights = np.square(np.bincount(unit, self.influence)), np.bincount(unit, self.leverage)
        freedom = float(weights.sum() ** 2 / (weights @ weights)) - 1 if weights.any() else 0.0
        return Scatter(float(squares.sum()) * (1 + 1 / max(freedom, 0.5)), freedom)

    def between_days(self, seen: Observations) -> Scatter | None:
        """From the steps between a side's successive days, so that a change in mid-period is no noise."""
        if seen.day is None:
            return None
        rows, influence = seen.sums(seen.day, int(seen.day.max()) + 1, None, self.influence)
        weekdays = np.zeros(rows.shape[1], np.intp) if seen.weekdays is None else seen.weekdays
        order = weekdays.argsort(kind="stable")
        sides = [order[counts[order] > 0] for counts in rows]
        steps = [
            np.diff(own[days])[np.diff(weekdays[days]) == 0]
            for own, days in zip(influence, sides, strict=True)
        ]
        if sum(map(len, sides)) < FEWEST_DAYS or not all(map(len, steps)):
            return None
        variances = np.array([np.square(own).mean() / 2 for own in steps]) * [len(days) for days in sides]
        if not variances.any():
            return None
        # Successive steps share a day, so each is worth two thirds of a degree of freedom.
        freedom = variances.sum() ** 2 / (variances**2 @ [1.5 / len(own) for own in steps])
        return Scatter(float(variances.sum()), float(freedom))


@np.errstate(all="ignore")
def design_effect(scores: Floats, part: Codes, cells: Cells, copies: Floats | None) -> Scatter | None:
    """Kish's factor on the variance, if the scores of a cell's rows go together.

    `part` is 0 for the rest, 1 for the segment and 2 for other rows.
    """
    cell, count, labels = cells
    place = cell + count * part
    sizes, sums, squares = (
        np.bincount(place, each, 3 * count).reshape(3, count)
        for each in (copies, scores, scores**2 if copies is None else scores**2 / copies)
    )
    if np.count_nonzero(sizes.sum(axis=0) > 1) < FEWEST_CELLS:
        return None
    # Each cell's own variance is its measure, so that a few cells of large values do not decide.
    is_used = (sizes[:2] > 1) & (squares[:2] > 0)
    deviates, counts = np.where(is_used, sums[:2] / np.sqrt(squares[:2]), 0), is_used.sum(axis=1)
    # A cause may strike its cells unevenly, so the noise is measured in the part that has more of them.
    # Where those are few, the other part helps unless it is evidently noisier.
    smaller, larger = (1, 0) if counts[0] >= counts[1] else (0, 1)
    spreads = [Scatter(own @ own / (n - 1), n - 1) for own, n in zip(deviates, counts, strict=True)]
    is_pooled = counts[smaller] > 1 and counts[larger] < _AMPLE_CELLS
    is_used[smaller] &= is_pooled and not spreads[smaller].exceeds(*spreads[larger])
    parts, used = np.nonzero(is_used)
    own, rows = deviates[is_used], sizes[:2][is_used].astype(float)
    excess, freedom = 0.0, 0.0
    # Noise that triples the variance is often not evident in a few dozen cells, so any excess counts.
    if len(used) > 2 and own @ own > len(used) - is_used.any(axis=1).sum():
        correlation, freedom = _correlation(own, rows, parts, [each[used] for each in labels])
        inside, outside = sizes[1].sum(), sizes[0].sum()
        contrast = sizes[1] * outside - sizes[0] * inside
        excess = float(correlation * (contrast @ contrast / (inside * outside * (inside + outside)) - 1))
    # Only the excess is uncertain.
    return Scatter(1 + excess, freedom * (1 + 1 / excess) ** 2) if excess > 0 else None


def _correlation(
    deviates: Floats, rows: Floats, parts: Codes, labels: Sequence[Codes]
) -> tuple[float, float]:
    """That between two rows of a cell, and its degrees of freedom, from the cells' normal deviates.

    A value that moved in all its cells is a cause and no noise. So each column's effects are taken off first,
    as in a quasi-Poisson model, while half of the cells are left to measure the noise. Few cells cannot spare
    the degrees of freedom for a column that has no evident effect.
    """
    means, others = deviates / np.sqrt(rows), rows - 1
    correlation = max((deviates @ deviates - len(rows)) / others.sum(), 0)
    weights, left_over, columns = rows / (1 + correlation * others), len(rows), [parts]
    for codes in labels:
        after = left_over - int(np.count_nonzero(np.bincount(codes))) + 1
        if 2 * after >= len(rows) and (after >= _AMPLE_CELLS or _has_effects(means, weights, codes)):
            left_over = after
            columns.append(codes)
    for _ in range(_SWEEPS):
        variances = 1 + correlation * others
        weights = rows / variances
        left = 1 - weights / weights.sum()  # The share of a cell's variance that the fit leaves in it.
        for codes in columns:
            totals = np.bincount(codes, weights)[codes]
            means = means - np.bincount(codes, weights * means)[codes] / totals
            left = left - weights / totals + weights / weights.sum()
        left, trust = np.maximum(left, 0), others / variances**2
        correlation = max(trust @ (means**2 * rows - left) / (trust @ (left * others)), 0)
    return float(correlation), float(left @ np.square(correlation * others / (1 + correlation * others)))


def _has_effects(means: Floats, weights: Floats, codes: Codes) -> bool:
    """Whether a column's values evidently differ by more than their cells do, by the analysis of variance."""
    totals, means = np.bincount(codes, weights), means - weights @ means / weights.sum()
    values = int(np.count_nonzero(totals))
    within = weights @ np.square(means - np.bincount(codes, weights * means)[codes] / totals[codes])
    between, freedom = weights @ means**2 - within, len(means) - values
    return values > 1 and Scatter(between / (values - 1), values - 1).exceeds(within / freedom, freedom)


def quarters(seen: Observations, inside: Mask, rest: Mask) -> Codes:
    """0 and 1 for the rest before and after, 2 and 3 for the segment, and 4 and 5 for all other rows."""
    return np.asarray(seen.is_after + (4 - 4 * rest.view(np.int8) - 2 * inside.view(np.int8)), np.intp)


@np.errstate(all="ignore")
def share_contrast(quarter: Codes, volume: Floats) -> Contrast:
    """The change in the segment's share of the volume."""
    sums = np.bincount(quarter, volume, 6)
    sides = sums[:2] + sums[2:4]
    shares = sums[2:4] / sides
    factors = np.nan_to_num([*(-shares / sides * [-1, 1]), *((1 - shares) / sides * [-1, 1]), 0, 0])
    influence = factors[quarter] * volume
    return Contrast(float(shares[1] - shares[0]), influence, np.square(factors)[quarter] * np.abs(volume))


@np.errstate(all="ignore")
def mean_contrast(quarter: Codes, amount: Floats, volume: Floats, by_ratio: bool) -> Contrast:
    """The segment's later mean, less what it would be had it moved by the rest's shift or ratio."""
    sums = np.bincount(quarter, volume, 6)
    means = np.nan_to_num(np.bincount(quarter, amount, 6) / sums)
    ratio, scale = (means[1] / means[0], means[2] / means[0]) if by_ratio else (1.0, 1.0)
    slopes = np.array([ratio * scale, -scale, -ratio, 1, 0, 0])
    factors = np.nan_to_num(slopes / sums, posinf=0, neginf=0)
    influence = factors[quarter] * (amount - means[quarter] * volume)
    return Contrast(float(np.nan_to_num(slopes @ means)), influence, np.square(factors)[quarter] * volume)
