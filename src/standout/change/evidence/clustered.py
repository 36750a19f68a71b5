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


class Scatter(NamedTuple):
    variance: float
    freedom: float

    def z(self, difference: float) -> float:
        if not self.variance > 0:
            return math.inf if difference and self.freedom > 0.5 else 0.0
        return from_student(abs(difference) / math.sqrt(self.variance), self.freedom)

    def exceeds(self, variance: float) -> bool:
        """Whether it is evidently more than a known variance, by Wilson and Hilferty's χ²."""
        if not (variance > 0 and self.freedom > 0):
            return self.variance > 0
        spread = 2 / (9 * self.freedom)
        return bool((self.variance / variance) ** (1 / 3) > 1 - spread + EVIDENT * math.sqrt(spread))


def charged(z: float, tests: int = CELL_TESTS) -> float:
    """A deviate less the price of some tests. By default, that of measuring the noise between cells."""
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
    """Kish's factor on the variance, if the scores of a cell's rows evidently go together.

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
    # A cause may strike its cells unevenly, so the noise is measured in the part that has more of them.
    larger = int(np.count_nonzero(sizes[:2] > 1, axis=1).argmax())
    used = np.flatnonzero((sizes[larger] > 1) & (squares[larger] > 0))
    # Each cell's own variance is its measure, so that a few cells of large values do not decide.
    own, rows = sums[larger, used] / np.sqrt(squares[larger, used]), sizes[larger, used]
    excess, freedom = 0.0, 0.0
    if len(used) > 2 and own @ own - len(used) > EVIDENT * math.sqrt(2 * (1 - 1 / rows).sum()):
        correlation, freedom = _correlation(own, rows, [each[used] for each in labels])
        inside, outside = sizes[1].sum(), sizes[0].sum()
        contrast = sizes[1] * outside - sizes[0] * inside
        excess = float(correlation * (contrast @ contrast / (inside * outside * (inside + outside)) - 1))
    # Set enough cells aside, and the last few look alike by chance.
    left = int(np.count_nonzero(sizes[larger])) - 1
    most = left if left < FEWEST_CELLS - 3 and sizes[2].any() else math.inf
    if not excess > 0:
        return Scatter(1.0, most) if most < math.inf else None
    return Scatter(1 + excess, min(freedom * (1 + 1 / excess) ** 2, most))  # Only the excess is uncertain.


def _correlation(deviates: Floats, rows: Floats, labels: Sequence[Codes]) -> tuple[float, float]:
    """That between two rows of a cell, and its degrees of freedom, from the cells' normal deviates.

    A value that moved in all its cells is a cause and no noise. So each column's effects are taken off first,
    as in a quasi-Poisson model, while half of the cells are left to measure the noise.
    """
    spare, columns = len(rows) // 2, []
    for codes in labels:
        if (spare := spare - int(np.count_nonzero(np.bincount(codes))) + 1) >= 0:
            columns.append(codes)
    means, others = deviates / np.sqrt(rows), rows - 1
    correlation = (deviates @ deviates - len(rows)) / others.sum()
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
