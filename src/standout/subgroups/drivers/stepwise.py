"""Choose drivers one at a time: next is the axis that explains most of what is left, if it passes a test."""

import math
from dataclasses import dataclass, field

import numpy as np

from standout.execution.arrays import Floats, Ints, dot
from standout.search.axis import Axis
from standout.search.space import Space
from standout.stats import calibration
from standout.stats.additive import Piecewise, backfit, sum_of_squares
from standout.stats.significance import from_chi2, log_tail
from standout.subgroups.drivers.drawing import DriverRows
from standout.subgroups.drivers.evidence import DriverEvidence
from standout.subgroups.drivers.screening import Screen, Screener, has_scale

MOST_DRIVERS = 10
_WORTH_A_TEST = 2.0  # A deviate in the screen, which understates a column that goes with an earlier driver.
_CLOSE, _STRONG, _MOST_RIVALS = 0.8, 10, 3
_TOLERANCE, _SWEEPS = 3e-4, 12
# A column says the same if it has this share of a driver's strength, and the driver predicts this much of it.
_SAME_STRENGTH, _SAME_SHAPE = 0.25, 0.6


@dataclass
class Chosen:
    """An axis, and the `response` that it says most about. By row, `net` is its own part of the model."""

    axis: int
    response: int
    strength: float
    p_value: float
    net: Floats
    same_as: list[int] = field(default_factory=list)


class Stepwise:
    """`left` is what the drivers so far leave of the values, and `screens` how the axes explain that."""

    def __init__(self, space: Space, drawn: DriverRows, alpha: float) -> None:
        self.space, self.drawn, self.alpha, self.screener = space, drawn, alpha, Screener(space, drawn)
        # A new driver may change what the known ones' part should be, so they stay in the model.
        self.terms = list(drawn.known)
        self.left, self._evidence = drawn.values, DriverEvidence(drawn)
        self.first_screens = self.screens = list(map(self.screener.screen, self.left))
        self.alone, self.total = self._explained(), self._squares(self.left)
        # Measured by the mean absolute deviation, which a rare outcome or a long tail does not inflate.
        deviations = np.average(np.abs(self.left), axis=1, weights=drawn.weights)
        least = np.square(calibration.DRIVER_LEAST_EFFECT * deviations).sum() * drawn.weights.sum()
        self.least = np.full(len(space.axes), least)  # The sum of squares that each axis must add.

    def choose(self) -> list[Chosen]:
        chosen: list[Chosen] = []
        is_open = self.screener.freedom > 0
        while len(chosen) < MOST_DRIVERS and self._freedom(self.terms) > self.drawn.size / 3:
            explained = self._explained()
            deviates = np.max([np.maximum(each.trend, each.uneven) for each in self.screens], axis=0)
            hopeful = np.flatnonzero(is_open & (deviates > _WORTH_A_TEST) & (explained > self.least / 3))
            for axis in self._ranked(hopeful, explained):
                is_open[axis] = False
                if driver := self._tried(axis):
                    break
            else:
                break
            driver.same_as = self._same_as(driver, explained)
            chosen.append(driver)
            share = min(calibration.DRIVER_LEAST_OF_STRONGEST * driver.strength, calibration.DRIVER_ENOUGH)
            self.least = np.maximum(self.least, share * self.total)
            for other in driver.same_as:
                self.least[other] = max(
                    self.least[other], calibration.DRIVER_LEAST_IF_SAME * self.alone[axis]
                )
        taken = {each.axis for each in chosen}
        for each in chosen:
            each.same_as = [axis for axis in each.same_as if axis not in taken]
            taken.update(each.same_as)
        return sorted(chosen, key=lambda each: -each.strength)

    def _ranked(self, axes: Ints, explained: Floats) -> list[int]:
        """Best first. Numbers that are strong and close are compared on finer bins, where a step is sharp."""
        drawn, pieces = self.drawn, math.isqrt(len(self.drawn.weights))
        by_chance = self._by_chance(self.left)
        # Rounding makes the first of two columns that are alike win, in any order of the rows.
        ranked: list[int] = axes[np.argsort(-(explained / self.total).round(9)[axes], kind="stable")].tolist()
        least = max(_CLOSE * explained[axes].max(initial=0), _STRONG * pieces * by_chance)
        rivals = [axis for axis in ranked[:_MOST_RIVALS] if explained[axis] >= least]

        def finely(axis: int) -> float:
            own, gain = self.space.axes[axis], explained[axis]
            if not (own.is_derived or own.column.coded):
                term = drawn.piecewise(drawn.cells(own.name), pieces)
                gain = max(gain, sum(map(term.take_out, self.left.copy())) - term.freedom * by_chance)
            return -round(float(gain) / self.total, 9)

        return sorted(rivals, key=finely) + ranked[len(rivals) :] if len(rivals) > 1 else ranked

    def _tried(self, axis: int) -> Chosen | None:
        """Put the axis into the model, if it adds enough and that is no chance."""
        drawn, bins = self.drawn, self.screener.bins(axis)
        response = int(np.argmax([each.explained[axis] for each in self.screens]))
        p_value, along = self._test(axis, response)
        if p_value > self.alpha:
            return None
        own = self.space.axes[axis]
        numbers = drawn.cells(own.name) if has_scale(own) and not own.is_derived else None
        term = Piecewise.of(bins - self.screener.starts[axis], drawn.weights, numbers)
        terms, left = [term, *self.terms], self.left.copy()
        fits = [backfit(terms, each, _TOLERANCE, _SWEEPS) for each in left]
        by_chance = self._by_chance(left) * drawn.size / self._freedom(terms)
        added = max(self._squares(self.left) - self._squares(left) - term.freedom * by_chance, along)
        # No model of a stronger driver is perfect, and in many rows a proxy would explain the trace it left.
        if added < max(self.least[axis], calibration.DRIVER_LEAST_NEW * self.alone[axis]):
            return None
        self.terms, self.left, self.screens = terms, left, list(map(self.screener.screen, left))
        return Chosen(axis, response, min(added / self.total, 1.0), p_value, term.predict(fits[response]))

    def _test(self, axis: int, response: int) -> tuple[float, float]:
        """The p-value of the best of a few contrasts, and the most that a simple one of them explains."""
        drawn, screener, screen = self.drawn, self.screener, self.screens[response]
        bins, left, freedom = screener.bins(axis), self.left[response], int(screener.freedom[axis])
        kept = self._freedom(self.terms) / drawn.size
        tails, explained = [], 0.0
        if freedom > 1:
            # This contrast was chosen to fit, so as in Scheffé's test it pays for all the bins.
            chi2 = self._evidence.chi2(self._new_part(screen.contrast.take(bins)), left, is_fitted=True)
            tails.append(log_tail(float(from_chi2(kept * chi2, freedom))))
        for by_bin, choices in screener.simple_contrasts(axis, screen):
            contrast = self._new_part(by_bin.take(bins))
            chi2 = kept * self._evidence.chi2(contrast, left, is_fitted=False)
            tails.append(log_tail(math.sqrt(chi2)) + math.log(2 * choices))
            if chi2 > 1:
                along = float(dot(drawn.weights * contrast, left)) ** 2 / sum_of_squares(
                    contrast, drawn.weights
                )
                explained = max(explained, along * (1 - 1 / chi2))
        # Each test has a share of the error rate, and one more is kept since the tests are approximate.
        cost = math.log((len(tails) + 1) * len(self.left)) + _cost(self.space, self.space.axes[axis])
        return math.exp(min(min(tails) + cost, 0.0)), explained

    def _new_part(self, contrast: Floats) -> Floats:
        """What the drivers so far do not predict of it."""
        weights = self.drawn.weights
        contrast -= dot(contrast, weights) / weights.sum()
        whole = sum_of_squares(contrast, weights)
        gone = sum(term.take_out(contrast) for term in self.terms)
        return contrast if gone < (1 - 1e-9) * whole else 0 * contrast

    def _same_as(self, driver: Chosen, before: Floats) -> list[int]:
        """The axes whose own effect the newest driver predicts, strongest first."""
        screen: Screen = self.first_screens[driver.response]
        is_strong = self.alone >= _SAME_STRENGTH * self.alone[driver.axis]
        has_faded = self._explained() <= np.maximum(before, 0) / 2
        same = []
        for axis in np.flatnonzero(
            is_strong & has_faded & (np.maximum(screen.trend, screen.uneven) > 3)
        ).tolist():
            shape = screen.means.take(self.screener.bins(axis))
            whole = sum_of_squares(shape, self.drawn.weights)
            by_chance = self.terms[0].freedom / self.drawn.size
            if self.terms[0].take_out(shape) / whole >= _SAME_SHAPE + (1 - _SAME_SHAPE) * by_chance:
                same.append(axis)
        return sorted(same, key=lambda axis: -round(self.alone.item(axis) / self.total, 9))

    def _explained(self) -> Floats:
        return np.asarray(np.sum([each.explained for each in self.screens], axis=0))

    def _squares(self, values: Floats) -> float:
        return sum(sum_of_squares(each, self.drawn.weights) for each in values)

    def _by_chance(self, values: Floats) -> float:
        """The sum of squares that one degree of freedom explains of noise."""
        return float(
            sum(sum_of_squares(each, self.drawn.noise) for each in values) / self.drawn.weights.sum()
        )

    def _freedom(self, terms: list[Piecewise]) -> float:
        return max(self.drawn.size - 1 - sum(term.freedom for term in terms), 1.0)


def _cost(space: Space, axis: Axis) -> float:
    """Each column has an equal share of the error rate. Cuts that the target chose are paid for too."""
    cuts = (axis.present - 1) * math.log(max(axis.distinct, 1)) if axis.supervised else 0.0
    return math.log(space.column_count / axis.share) + cuts
