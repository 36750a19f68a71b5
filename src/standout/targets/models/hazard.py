"""The hazard ratio of two arms, as Cox's model estimates it: nothing is assumed of the risk over time.

The data are each row's arm, its event, and its step: how many of the times of events it was followed to.
The sums count the rows and then the events, by arm and step.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats
from standout.table.column import Column, Value
from standout.targets.base import Weights
from standout.targets.models.base import Estimate, Groups, Model, Statistic
from standout.targets.models.numbers import Variable

_MOST_STEPS, _SEARCH_STEPS = 4096, 8
_TEST_CELLS, _FEWEST_TEST_STEPS = 50_000, 64
_NEWTON_STEPS = 25


class _Cox(NamedTuple):
    """By group, the log hazard ratio and the information on it.

    By [step, group]: the `chances` that an event there is a treated row's, and the controls' `hazards`.
    """

    value: Floats
    information: Floats
    chances: Floats
    hazards: Floats

    @classmethod
    @np.errstate(all="ignore")
    def of(cls, sums: Floats) -> "_Cox":
        rows, events = sums[1:].reshape(2, 2, -1, sums.shape[1])
        both = events.sum(axis=0)
        # Efron's allowance for ties, taken at its middle: those who fail together leave one after another.
        controls, treated = rows[:, ::-1].cumsum(axis=1)[:, ::-1] - events * (0.5 - 0.5 / np.maximum(both, 1))
        tells = (controls > 1e-9) & (treated > 1e-9)
        telling, count = both * tells, (both * tells).sum(axis=0)
        # An arm with no event gets half a one, or the ratio would be 0 or infinite.
        seen = (events[1] * tells).sum(axis=0)
        seen = np.where(seen <= 0, 0.5, np.where(seen >= count, count - 0.5, seen))
        value = np.zeros(sums.shape[1])
        for _ in range(_NEWTON_STEPS):
            risks = np.maximum(controls + np.exp(value) * treated, 1e-300)
            chances = np.exp(value) * treated / risks
            information = (telling * chances * (1 - chances)).sum(axis=0)
            step = np.where(count >= 2, (seen - (telling * chances).sum(axis=0)) / information, 0).clip(-2, 2)
            value += step
            if not np.abs(step).max(initial=0) > 1e-9:
                break
        return cls(np.where(count >= 2, value, np.nan), information, chances, both / risks)


class HazardRatio(Statistic):
    """Values are logarithms."""

    needs = "at least 2 events while both arms are followed"
    is_randomised, pools_variance, sums_are_exact, least_weight = True, False, False, 0.4

    def __init__(self, arm: Variable, event: Variable, columns: Sequence[Column], weights: Weights) -> None:
        self.arm, self.event = arm, event
        times = np.sort(columns[2].values[event.read(columns[0]) > 0])
        self.starts = np.unique(times)
        if len(self.starts) > _MOST_STEPS:
            self.starts = np.unique(times[np.arange(_MOST_STEPS) * len(times) // _MOST_STEPS])
        self.steps = len(self.starts) + 1
        self.halfway = int(self.starts.searchsorted(times[len(times) // 2], "right"))
        data = self.read(columns)
        whole = _Cox.of(self.sums(data, weights, np.zeros(data.shape[1], np.intp), 1))
        self.expected = np.outer([1, np.exp(np.nan_to_num(whole.value[0]))], whole.hazards.cumsum())

    @property
    def settings(self) -> dict[str, Value]:
        return {} if self.arm.value is None else {"treated": self.arm.value}

    @property
    def proxy(self) -> Model:
        return RelativeRisk()

    def for_proxy(self, data: Floats) -> Floats:
        arm, _, step = data.astype(np.intp)
        return np.array([*data[:2], self.expected[arm, step]])

    def read(self, columns: Sequence[Column]) -> Floats:
        step = self.starts.searchsorted(columns[2].values, "right")
        return np.array([self.arm.read(columns[1]), self.event.read(columns[0]) > 0, step], np.float64)

    def terms(self, data: Floats) -> Sequence[NDArray[Any]]:
        steps = min(self.steps, _SEARCH_STEPS)
        codes = self._codes(data, steps)
        rows = [codes == code for code in range(2 * steps)]
        return [*rows, *(each & (data[1] > 0) for each in rows)]

    def sums(self, data: Floats, weights: Weights, group: Groups, count: int) -> Floats:
        """With every step for two groups, which is all that a reported figure needs."""
        steps = self.steps if count <= 2 else min(self.steps, max(_TEST_CELLS // count, _FEWEST_TEST_STEPS))
        cells = self._codes(data, steps) * count + group
        rows, events = (
            np.bincount(cells, each, 2 * steps * count).reshape(-1, count)
            for each in (weights, data[1] if weights is None else data[1] * weights)
        )
        return np.vstack([rows.sum(axis=0), rows, events], dtype=np.float64)

    def estimate(self, sums: Floats, noise: float = 0.0) -> Estimate:
        value, information, _, _ = _Cox.of(sums)
        return Estimate(value, 1 / information, information)

    def shown(self, value: Floats) -> Floats:
        return np.exp(value)

    def limit(self, value: float, variance: float, weight: float, reach: float) -> float:
        """An arm with few events has small residuals, and yet says little."""
        return super().limit(value, max(variance, 1 / weight), weight, reach)

    def influence(self, data: Floats, group: Groups, sums: Floats) -> tuple[Floats, Floats]:
        """Lin and Wei's score residuals."""
        value, information, chances, hazards = _Cox.of(sums)
        gaps = np.array([-chances, 1 - chances])
        risks = gaps * hazards * np.array([np.ones_like(value), np.exp(value)])[:, None]
        cells = self._codes(data, len(chances)) * len(value) + group
        residuals = data[1] * gaps.take(cells) - risks.cumsum(axis=1).take(cells)
        shares = (risks * gaps).cumsum(axis=1).take(cells) / information[group]
        return residuals / information[group] / (1 - np.minimum(shares, 0.5)), shares

    def figures(self, sums: Floats) -> Sequence[float]:
        """Kaplan and Meier's share with an event in each arm, when half of all the events have happened."""
        rows, events = sums[1:].reshape(2, 2, -1)
        at_risk = np.maximum(rows[:, ::-1].cumsum(axis=1)[:, ::-1], 1e-300)
        return list(1 - (1 - events / at_risk)[:, : self.halfway + 1].prod(axis=1))

    def _codes(self, data: Floats, steps: int) -> Groups:
        arm, _, step = data.astype(np.intp)
        # Rows that left before the first event keep a step of their own.
        return np.asarray(arm * steps - (-step * (steps - 1)) // (self.steps - 1))


class RelativeRisk(Statistic):
    """Four sums that the hazard ratio rises with: each arm's events, and those that all rows predict for it.

    Its data are the arm, the event and the predicted events. The value is 0 in all rows.
    """

    pools_variance = False

    def read(self, columns: Sequence[Column]) -> Floats:
        return np.array([each.values for each in columns])

    def terms(self, data: Floats | Sequence[Floats]) -> Sequence[Floats]:
        arm, event, expected = data
        return event * (1 - arm), event * arm, expected * (1 - arm), expected * arm

    def estimate(self, sums: Floats, noise: float = 0.0) -> Estimate:
        _, controls, treated, due_controls, due_treated = sums
        is_known = np.minimum(due_controls, due_treated) > sums[0] * noise
        value = np.log((treated + 0.5) / (controls + 0.5) * (due_controls + 0.5) / (due_treated + 0.5))
        weight = (controls + treated) * due_controls * due_treated / (due_controls + due_treated) ** 2
        return Estimate(np.where(is_known, value, np.nan), 1 / weight, weight)

    def deviate(self, inside: Floats, outside: Floats, whole: Floats, noise: float) -> Floats:
        """As the log-rank test, which a few events in one arm do not inflate."""
        moves, variance = [], np.zeros(1)
        for _, controls, treated, due_controls, due_treated in (inside, outside):
            events, due = controls + treated, due_treated / (due_controls + due_treated)
            nearer = due + (treated / events - due) / 3
            weight = events * np.maximum(due * (1 - due), nearer * (1 - nearer))
            moves.append((treated - events * due) / weight)
            variance = variance + 1 / weight
        return np.asarray((moves[0] - moves[1]) / np.sqrt(variance))

    def influence(self, data: Floats, group: Groups, sums: Floats) -> tuple[Floats, Floats]:
        arm, event, _ = data
        expected, due = self._levelled(data, group, sums), (sums[4] / (sums[3] + sums[4]))[group]
        weight = self.estimate(sums).weight[group]
        return (arm - due) * (event - expected) / weight, (arm - due) ** 2 * expected / weight

    def baselines(self, data: Floats, stratum: Groups, sums: Floats) -> Sequence[Floats]:
        return [np.maximum(data[1] - self.recentred(data, stratum, sums)[2], -3.0)]

    def recentred(self, data: Floats, stratum: Groups, sums: Floats) -> Floats:
        rates = (sums[1] + sums[2]) / np.maximum(sums[3] + sums[4], 1e-300)
        return np.array([*data[:2], data[2] * rates[stratum]])

    def levelled_terms(self, data: Floats, region: Groups, sums: Floats) -> Sequence[Floats]:
        return self.terms((data[0], data[1], self._levelled(data, region, sums)))

    def figures(self, sums: Floats) -> Sequence[float]:
        return [math.exp(self.estimate(sums[:, None]).value[0])]

    def _levelled(self, data: Floats, group: Groups, sums: Floats) -> Floats:
        """The events that each row's own group and arm predict."""
        rates = sums[1:3] / np.maximum(sums[3:], 1e-300)
        return np.asarray(data[2] * rates[data[0].astype(np.intp), group])
