"""Compare rates in a table of added-up cells, such as a GROUP BY gives.

A few cells are too few to measure their own noise, but the whole table can: what the main effects of its
columns leave. The variance of a cell with an expected count μ is taken as φ μ (1 + c μ). That is Poisson's
with φ = 1 and c = 0, events that come in clumps with φ > 1, and cells with luck of their own with c > 0.
No single c is chosen: a contrast has the least evidence that any leaves it, after paying for a worse fit.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from standout.execution.arrays import Floats, Ints

_SWEEPS = 20
_LUCK = np.append(0, np.geomspace(0.3, 300, 7))  # c, times the largest expected counts.


class Noise(NamedTuple):
    """For each c: its φ, and how much worse it fits than the best."""

    luck: Floats
    scales: Floats
    deviances: Floats
    freedom: int

    def best(self) -> tuple[float, float]:
        """The variance of a count is the first times μ, plus the second times μ²."""
        at = self.deviances.argmin()
        return float(self.scales[at]), float(self.scales[at] * self.luck[at])


class Dispersion:
    """`factors` has each column's level in each cell."""

    def __init__(self, events: Floats, exposure: Floats, factors: Sequence[Ints]) -> None:
        self.events, self.exposure, count = events, exposure, len(events)
        expected = exposure * (events.sum() / exposure.sum())
        for levels in [*factors] * _SWEEPS:
            expected = (
                expected
                * ((np.bincount(levels, events) + 0.1) / (np.bincount(levels, expected) + 0.1))[levels]
            )
        expected = np.maximum(expected, 1e-6)
        design = np.column_stack(
            [np.ones(count), *(each[:, None] == np.unique(each)[1:] for each in factors)]
        )
        # On the scale of logarithms, with a half that keeps empty cells finite.
        residuals = np.log((events + 0.5) / (expected + 0.5)) * (expected + 0.5) / expected
        self._luck = _LUCK / np.quantile(expected, 0.9)
        self._roots = 1 / np.sqrt(1 / expected + self._luck[:, None])
        left, singular, _ = np.linalg.svd(self._roots[:, :, None] * design, full_matrices=False)
        rank = int(np.linalg.matrix_rank(design))
        self._bases, self._freedom = left[:, :, :rank], count - rank
        self._logs = 2 * (np.log(singular[:, :rank]).sum(axis=1) - np.log(self._roots).sum(axis=1))
        self._residuals = self._unexplained(residuals)
        # Where each of a number of trials has one event at most, a count varies less than Poisson's.
        are_trials = (events <= exposure).all() and (exposure == np.floor(exposure)).all()
        self._least = 1 - events.sum() / exposure.sum() if are_trials else 1.0

    def noise(self, inside: Floats | None = None) -> Noise:
        """With a group's own effect taken out, if the main effects do not already hold it."""
        squares, logs, freedom = np.square(self._residuals).sum(axis=1), self._logs, self._freedom
        if inside is not None:
            own = self._unexplained(inside)
            norms = np.square(own).sum(axis=1)
            if (norms > 1e-9 * np.square(self._roots * inside).sum(axis=1)).all():
                squares = squares - (own * self._residuals).sum(axis=1) ** 2 / norms
                logs, freedom = logs + np.log(norms), freedom - 1
        scales = np.maximum(squares / freedom, self._least)
        deviances = squares / scales + freedom * np.log(scales) + logs
        return Noise(self._luck, scales, deviances - deviances.min(), freedom)

    def usual_noise(self) -> Noise:
        """Without the cell that fits worst, which may be the very one to find."""
        worst = np.abs(self._residuals[self.noise().deviances.argmin()]).argmax()
        return self.noise(np.equal(np.arange(len(self.events)), worst).astype(np.float64))

    def z(self, groups: Ints) -> float:
        """The normal deviate of the odd groups' rate, each against that of the even group before it."""
        regions, inside = np.divmod(groups, 2)
        rates = np.bincount(regions, self.events) / np.maximum(np.bincount(regions, self.exposure), 1e-300)
        is_mixed = (np.bincount(regions, inside) > 0) & (np.bincount(regions, 1 - inside) > 0)
        expected, events = (
            each * is_mixed[regions] for each in (rates[regions] * self.exposure, self.events)
        )
        seen, due = np.bincount(inside, events, 2), np.bincount(inside, expected, 2)
        if not (due > 0).all():
            return 0.0
        poisson = 2 * float(seen @ np.log(np.maximum(seen, 1e-300) / due))
        outer, inner = (seen + 0.01) / due
        # A cell's luck may have the long upper tail of a log-normal, or the long lower one of a gamma.
        effect = math.log(inner / outer) if inner > outer else 3 * ((inner / outer) ** (1 / 3) - 1)
        if not (poisson > 0 and effect):
            return 0.0
        luck, scales, deviances, freedom = self.noise(inside.astype(np.float64))
        lumpiness = (np.bincount(inside, expected**2, 2) / due**2).sum()
        squares = effect**2 / (scales * (effect**2 / poisson + luck * lumpiness))
        return math.copysign(
            math.sqrt(((freedom - 0.5) * np.log1p(squares / freedom) + deviances).min()), effect
        )

    def _unexplained(self, values: Floats) -> Floats:
        """[c, cell]: the standardised residuals of a weighted fit by the main effects."""
        scaled = self._roots * values
        return np.asarray(scaled - (self._bases @ (scaled[:, None] @ self._bases).swapaxes(1, 2))[:, :, 0])
