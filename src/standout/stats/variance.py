"""How much a contrast varies by chance, where the rows of a unit, or of neighbouring steps, are alike.

Sums by unit are turned into components that are nearly uncorrelated: each unit's sum over the root of its
size, or for steps of time the cosine transform of those. Components with about the same variance form a
band. A shape gives each band's variance up to a factor, and is one of:

    units     1 + θ · size                        each unit has a level of its own
    steps     1 + θ / (κ² + 4 sin²(ω/2))^p        noise on top of an AR(1), or with κ = 0 a random walk

No single shape is chosen for a test. A contrast has the least evidence that any shape leaves it, once that
shape has paid for how much worse it fits.
"""

import math
from typing import NamedTuple

import numpy as np

from standout.execution.arrays import Floats
from standout.stats.likeness import without_patterns

_BANDS_PER_OCTAVE = 3
_FEWEST_BLOCKS = 8
_ROWS_FOR_OUTLIERS = 5
_PRICE_OF_A_SHAPE = 4.0  # The deviance that two more parameters gain by chance.
_LEAST_WITHIN = 0.01  # Of the variance of a row.


class Products(NamedTuple):
    """Sums over rows, of a contrast a and the scores e."""

    aa: float
    ae: float
    ee: float


class UnitVariance:
    """`sizes` has the rows of each unit. With `patterns`, which are no noise, the units are steps of time."""

    def __init__(self, sizes: Floats, patterns: Floats | None = None) -> None:
        self.sizes, self.patterns, count = sizes, patterns, len(sizes)
        self._within_freedom = float(sizes.sum()) - count
        places = sizes if patterns is None else np.arange(count).clip(1)
        self._bands = np.unique(np.rint(_BANDS_PER_OCTAVE * np.log2(places)), return_inverse=True)[1]
        self._middles = np.bincount(self._bands, places) / np.bincount(self._bands)
        # The mean and the trend use up the first two cosines.
        self._is_fitted = np.arange(count) >= (0 if patterns is None else 2)
        self._counts = np.bincount(self._bands, self._is_fitted)
        if patterns is None:
            shapes = 1 + np.append(0, np.geomspace(0.1 / sizes.max(), 100, 40))[:, None] * self._middles
        else:
            shapes = _serial_shapes(self._middles * math.pi / count, count)
        self._shapes, self._precisions, self._logs = shapes, 1 / shapes, np.log(shapes) @ self._counts

    def z(self, contrast: Floats, scores: Floats, whole: Products, normality: float = 1.0) -> float:
        """The normal deviate of a positive contrast, from its sums by unit and those of the scores.

        `normality` is what an exact test makes of a deviate of 1 among independent rows.
        """
        a, e = self._components(contrast), self._components(scores)
        within_aa, within_ae = max(whole.aa - float(a @ a), 0.0), whole.ae - float(a @ e)
        explained = within_ae**2 / within_aa if within_aa > 1e-9 * whole.aa else 0.0
        within = self._within(whole.ee - float(e @ e) - explained, whole.ee)
        deviances, scales, freedom = self._fit(self._residuals(scores), self._residuals(contrast))
        scales = np.maximum(scales, 1e-12 * within)
        if self.patterns is not None:
            # The shapes are those of a step of the usual size. A larger one strays further.
            scales *= max(float(contrast @ contrast) / max(float(a @ a), 1e-300) / self.sizes.mean(), 1)

        aa, ae = np.bincount(self._bands, a * a), np.bincount(self._bands, a * e)
        between = scales * (self._shapes @ aa)
        variances = between + within * within_aa
        plain = self._deviates(whole.ae / np.sqrt(variances) * normality, between / variances, freedom)
        if self.patterns is None:
            return math.sqrt((plain + deviances).min())
        # Weighing each band by its precision also sees an effect that slow drift would drown.
        between = self._precisions @ aa / scales
        information = between + within_aa / within
        weighed = (self._precisions @ ae / scales + within_ae / within) / np.sqrt(information)
        weighed /= math.sqrt(self._unevenness(a, e, self._shapes[deviances.argmin()]))
        weighed = self._deviates(weighed * normality, between / information, freedom)
        return math.sqrt((np.maximum(plain, weighed) + deviances).min())

    def whitening(self, scores: Floats, squares: float) -> tuple[Floats, float]:
        """A shift for each unit and a factor. (score − shift) × factor is uncorrelated, and as variable."""
        if not squares:  # The lines so far explain the target in full.
            return np.zeros(len(self.sizes)), 1.0
        e = self._components(scores)
        within = self._within(squares - float(e @ e), squares)
        deviances, scales, _ = self._fit(self._residuals(self._without_outliers(scores)))
        variances = (scales * self._shapes.T)[:, deviances.argmin()][self._bands]
        removed = e * (1 - np.sqrt(within / np.maximum(variances, within)))
        shifts = (removed if self.patterns is None else _from_cosines(removed)) / np.sqrt(self.sizes)
        return shifts, math.sqrt(squares / self.sizes.sum() / within)

    def span(self, scores: Floats) -> int:
        """The steps in a block that is long enough for the next one to be nearly independent of it."""
        deviances, *_ = self._fit(self._residuals(scores))
        deviances[1:] += _PRICE_OF_A_SHAPE
        shape, longest = self._shapes[deviances.argmin()], max(len(self.sizes) // _FEWEST_BLOCKS, 1)
        # The quickest cosine that has most of the variance of the slowest.
        quickest = self._middles[shape >= 0.85 * shape[0]].max()
        return min(max(round(len(self.sizes) / quickest / 2), 1), longest)

    def _unevenness(self, a: Floats, e: Floats, shape: Floats) -> float:
        """How many times larger the series' surprises are where the contrast has its own, and at least 1."""
        a, e = (_from_cosines(each / np.sqrt(shape[self._bands])) for each in (a, e))
        own, surprises = a * a, np.square(e - a * (a @ e) / (a @ a + 1e-300))
        return max(float(own @ surprises / (own.sum() * surprises.mean() + 1e-300)), 1.0)

    def _without_outliers(self, sums: Floats) -> Floats:
        """One bad store must not pass for the usual spread between stores."""
        if self.sizes.mean() < _ROWS_FOR_OUTLIERS:
            return sums
        low, middle, high = np.quantile(scaled := sums / np.sqrt(self.sizes), [0.1, 0.5, 0.9])
        return np.asarray(scaled.clip(2 * low - middle, 2 * high - middle) * np.sqrt(self.sizes))

    def _components(self, sums: Floats) -> Floats:
        scaled = sums / np.sqrt(self.sizes)
        return scaled if self.patterns is None else _cosines(scaled)

    def _residuals(self, sums: Floats) -> Floats:
        """The components from which the variance is estimated."""
        scaled = sums / np.sqrt(self.sizes)
        if self.patterns is None:
            return scaled
        return _cosines(without_patterns(scaled, self.sizes, self.patterns)) * self._is_fitted

    def _within(self, squares: float, all_squares: float) -> float:
        usual = all_squares / float(self.sizes.sum())
        return (
            max(squares / self._within_freedom, _LEAST_WITHIN * usual) if self._within_freedom > 1 else usual
        )

    def _fit(self, e: Floats, a: Floats | None = None) -> tuple[Floats, Floats, float]:
        """Each shape's deviance and factor once the contrast's own effect is out, and their freedom."""
        squares, logs = self._precisions @ np.bincount(self._bands, e * e), self._logs
        freedom = self._counts.sum() - (1 if self.patterns is None else len(self.patterns) - 1)
        if a is not None and a @ a > 1e-9:
            aa, ae = (self._precisions @ np.bincount(self._bands, a * each) for each in (a, e))
            squares, logs, freedom = squares - ae**2 / aa, logs + np.log(aa), freedom - 1
            deviances = (self._counts.sum() - 1) * np.log(np.maximum(squares, 1e-300)) + logs
        else:
            deviances = self._counts.sum() * np.log(np.maximum(squares, 1e-300)) + logs
        return deviances - deviances.min(), squares / max(freedom, 1), max(freedom, 1)

    @staticmethod
    def _deviates(t: Floats, estimated: Floats, freedom: float) -> Floats:
        """Squared normal deviates for Student's t, if a share of the variance is `estimated` from units."""
        own = freedom / np.maximum(estimated, 1e-4) ** 2
        return np.asarray((own - 0.5) * np.log1p(np.maximum(t, 0) ** 2 / own))


def _serial_shapes(frequencies: Floats, count: int) -> Floats:
    """[shape, band]. The first is flat. Lower powers suit a yes/no target, and higher ones an average."""
    corners = np.append(0, np.geomspace(math.pi / count, 3, 14))[:, None]
    slow = 1 / (corners**2 + 4 * np.sin(frequencies / 2) ** 2)
    slow = np.vstack([slow**0.7, slow, slow**2])
    # From where the slow part shows only in the first band, to where it outweighs the noise in all.
    strengths = np.geomspace(0.3 / slow[:, 0], 30 / slow[:, -1], 32)
    return np.vstack(
        [np.ones(len(frequencies)), 1 + (strengths[:, :, None] * slow).reshape(-1, len(frequencies))]
    )


def _cosines(values: Floats) -> Floats:
    """The orthonormal DCT-II. SciPy has it, but takes longer to import than most searches take."""
    turns, scale = _turns(len(values))
    return np.asarray((np.fft.rfft(values, 2 * len(values))[:-1] * turns).real * scale)


def _from_cosines(components: Floats) -> Floats:
    turns, scale = _turns(len(components))
    return np.fft.fft(components * scale * turns, 2 * len(components)).real[: len(components)]


def _turns(count: int) -> tuple[Floats, Floats]:
    places = np.arange(count)
    return np.exp(-0.5j * np.pi * places / count), np.sqrt(np.where(places, 2, 1) / count)
