"""The evidence that what is left of the target goes with a contrast, which has a number for each row."""

import math

import numpy as np

from standout.execution.arrays import Floats, Ints, dot
from standout.rows.units import Units
from standout.stats.additive import sum_of_squares
from standout.stats.calibration import CLUSTER_ROBUST_SHARE, DRIVER_SERIAL_SHARE
from standout.stats.significance import from_student
from standout.stats.variance import Products, UnitVariance
from standout.subgroups.drivers.drawing import DriverRows

_FEWEST_BLOCKS = 40


class DriverEvidence:
    def __init__(self, drawn: DriverRows) -> None:
        self._drawn = drawn
        self._ways = [_Together(drawn, units, codes) for units, codes in drawn.units]

    def chi2(self, contrast: Floats, left: Floats, is_fitted: bool) -> float:
        """Its sum, squared, over the larger of two variances: as the rows are, and were they alike.

        A contrast that `is_fitted` to the values follows their noise too.
        """
        drawn = self._drawn
        total = float(dot(contrast, drawn.weights * left))
        if not total:
            return 0.0
        if self._ways:
            return min(way.chi2(contrast * math.copysign(1, total), left, is_fitted) for way in self._ways)
        common = sum_of_squares(left, drawn.noise) / drawn.noise.sum()
        own, alike = sum_of_squares(contrast * left, drawn.noise), sum_of_squares(contrast, drawn.noise)
        return float(total**2 / max(own, common * alike, 1e-300))


class _Together:
    """One way in which rows go together: in units, or in stretches of time."""

    def __init__(self, drawn: DriverRows, units: Units, codes: Ints) -> None:
        self._drawn, self._units, self._codes = drawn, units, codes
        self._blocks = np.unique(codes // units.span, return_inverse=True)[1]
        sizes = np.bincount(codes, drawn.copies, units.count).astype(np.float64)
        self._is_seen, self._variance = sizes > 0, None  # A sample may lack some steps.
        if units.patterns is not None:
            self._variance = UnitVariance(sizes[self._is_seen], units.patterns[:, self._is_seen])

    def chi2(self, contrast: Floats, left: Floats, is_fitted: bool) -> float:
        by_block = self._by_block(contrast, left)
        if is_fitted or self._variance is None:
            return by_block
        return DRIVER_SERIAL_SHARE**2 * max(by_block, self._by_step(contrast, left) ** 2)

    def _by_block(self, contrast: Floats, left: Floats) -> float:
        drawn = self._drawn

        def squares(values: Floats) -> float:
            return float(np.square(np.bincount(self._blocks, values)).sum())

        amounts, apart = drawn.weights * left, sum_of_squares(left, drawn.noise)
        common, alike = apart / drawn.noise.sum(), sum_of_squares(contrast, drawn.noise)
        pairs = common * (squares(drawn.weights) - drawn.noise.sum())
        correlation = min(max((squares(amounts) - apart) / pairs, 0.0), 1.0) if pairs > 0 else 0.0
        alike += correlation * (squares(contrast * drawn.weights) - alike)
        return float(dot(contrast, amounts) ** 2 / max(squares(contrast * amounts), common * alike, 1e-300))

    def _by_step(self, contrast: Floats, left: Floats) -> float:
        """A series that drifts has very few independent blocks, so this tests as the subgroups are tested."""
        assert self._variance
        drawn, amounts = self._drawn, self._drawn.weights * left
        counted, total = contrast * drawn.copies, float(dot(contrast, amounts))
        sums = (counted, amounts, contrast * amounts, contrast * contrast * drawn.weights)
        contrasts, scores, *robust = np.array(
            [np.bincount(self._codes, each, self._units.count) for each in sums], np.float64
        )
        whole = Products(float(dot(counted, contrast)), total, sum_of_squares(left, drawn.noise))
        parts, leverages = self._units.in_blocks(np.array(robust), _FEWEST_BLOCKS)
        error = math.sqrt(max(np.square(parts - total * leverages / leverages.sum()).sum(), 1e-300))
        second = from_student(total / error, leverages.sum() ** 2 / np.square(leverages).sum() - 1)
        first = self._variance.z(contrasts[self._is_seen], scores[self._is_seen], whole)
        return min(first, second / CLUSTER_ROBUST_SHARE)
