"""How much cells that are already added up move by chance, measured from the cells themselves.

Each cell has a value on both sides. What is left of its move, once the common trend is taken off, is its
residual. Cells of like size give the residuals' spread, and the largest residuals give their tail.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from standout.change.comparing.observations import Mask
from standout.execution.arrays import Floats, Ints

MANY_CELLS = 50  # From here on, the residuals' tail is measured too.
_CELLS_FOR_A_CURVE = 600
_POWERS = np.array([[0], [0.25], [0.6], [0.75], [0.9], [1]])  # Of the size, in the standard deviation.
_STEPS = 10.0 ** -np.arange(7)[:, None, None]
_TURNS, _KNOTS, _BANDS = 6, 48, 10
_CAUTION = 0.5
_LEAST_CORRECTION = 0.5
_QUANTILE, _NORMAL_QUANTILE = 0.8, 1.2816
_HUBER = 2.0
# A tail that falls as a power, as Student's t does, starts like a Weibull tail of about this shape, and is
# far heavier further out. What a tail shows beyond that counts in full if it rests on so many residuals.
_POWER_SHAPE, _ENOUGH_FOR_A_SHAPE = 0.5, 25
_TAIL_TRUSTED = 0.8  # The very largest residuals may be real, so the tail's fit takes them as censored.


@dataclass(frozen=True)
class NoiseFit:
    """Each cell's `size`, `residual` in the amount's units, `spread`, and standard normal `score`.

    `weight` is the score that a small relative move would give the cell. `trend` is the common relative
    move, and `is_shift` says that it is more like a shift than a ratio. `variance` is that of the scores.
    """

    size: Floats
    residual: Floats
    spread: Floats
    score: Floats
    weight: Floats
    trend: float
    is_shift: bool
    variance: float
    freedom: float

    @property
    def has_tail(self) -> bool:
        """Whether there were cells enough to measure the tail, and so to make the scores normal."""
        return self.freedom >= MANY_CELLS - 1

    def variance_of(self, cells: Mask | Ints) -> float:
        """That of the sum of some cells' residuals."""
        return float(np.square(self.spread[cells] * (self.weight[cells] > 0)).sum() * self.variance)


@dataclass(frozen=True)
class Pairs:
    """`amount` and `exposure` are [side, cell]. With `from_plan`, the earlier side has no noise.

    `least_variance` is that of a move for each unit of size, where the amounts are counts of events.
    """

    amount: Floats
    exposure: Floats
    from_plan: bool = False
    least_variance: float = 0.0

    @cached_property
    def _growth(self) -> float:
        means = np.abs(self.amount).sum(axis=1) / self.exposure.sum(axis=1)
        return float(means[1] / means[0]) if means.all() else 1.0

    @cached_property
    @np.errstate(all="ignore")
    def _terms(self) -> tuple[Floats, Floats, Floats, Floats]:
        """Each cell's move, its level, its exposure, and its size: the variance of a Poisson count's move.

        The level pools both sides, so that it is unrelated to the noise in the move.
        """
        (old, new), (before, after), growth = self.amount, self.exposure, self._growth
        pooled = np.maximum(before + growth * after, 1e-300)
        exposure = before * after / pooled
        level, size = (old + new) / pooled, (np.abs(old) + np.abs(new)) / pooled
        if self.from_plan:
            level = np.where(old != 0, old / before, level)
            size = np.where(old != 0, np.abs(level), size)
        return (new * before - old * after) / pooled, level * exposure, exposure, growth * size * exposure

    @property
    def size(self) -> Floats:
        return self._terms[3]

    @property
    def joint_exposure(self) -> Floats:
        return self._terms[2]

    @cached_property
    def _least_spread(self) -> Floats:
        """That of a count, or what the decimals that the amounts are written with leave open."""
        some = self.amount[:, :: self.amount.shape[1] // 200 + 1]
        is_exact = (np.abs(np.rint(some / _STEPS) * _STEPS - some) <= 1e-12 * np.abs(some)).all(axis=(1, 2))
        step = _STEPS[is_exact].max(initial=0)
        before, after = self.exposure
        rounding = step / 2 * np.hypot(before, after) / np.maximum(before + self._growth * after, 1e-300)
        return np.asarray(np.maximum(rounding, np.sqrt(self.least_variance * self.size)))

    def is_plan_exact(self, rest: Mask) -> bool:
        """Whether only the later side is noisy.

        Then the moves average 0 among the cells of any planned size, but not among those of any joint size.
        """
        old, new = self.amount.compress(rest & (self.amount[0] > 0) & (self.amount[1] >= 0), axis=1)
        expected = old * (new.sum() / old.sum())
        by_plan, by_both = (new - expected) / expected, (new - expected) / (new + expected)
        biases = [abs(each.sum()) / math.sqrt(each @ each + 1e-300) for each in (by_plan, by_both)]
        return bool(biases[1] > max(biases[0], 1) + 1)

    @cached_property
    def _by_size(self) -> tuple[Ints, Floats]:
        order = np.flatnonzero(self.size > 0)
        order = order[self.size[order].argsort()]
        return order, np.log(self.size[order])

    @np.errstate(all="ignore")
    def fit(self, rest: Mask) -> NoiseFit:
        """Measure trend and noise on the rest, and score every cell by them."""
        (move, level, exposure, size), (order, logs) = self._terms, self._by_size
        is_used = rest[order]
        used = order[is_used]
        if not len(used):
            nothing = np.zeros(len(size))
            return NoiseFit(size, nothing, nothing + 1, nothing, nothing, 0.0, False, 1.0, 0.0)
        # The curve and the trend need few cells to be found, and all of them only to be made exact.
        step = len(used) // _CELLS_FOR_A_CURVE + 1
        some, own_logs = used[step // 2 :: step], logs[is_used]
        own = move[some], level[some], exposure[some]
        ratio, shift = _trend(*own, 1 / size[some])
        knots, some_logs = np.linspace(logs[0], logs[-1] + 1e-9, _KNOTS), own_logs[step // 2 :: step]
        shapes = _shapes(np.concatenate([some_logs, knots]), some_logs[0], some_logs[-1])
        for _ in range(2):
            residuals = np.abs(own[0] - ratio * own[1] - shift * own[2])
            curve = _curve(residuals, some_logs, shapes)
            spreads = np.exp(np.interp(some_logs, knots, curve))
            ratio, shift = _trend(*own, 1 / (spreads * np.maximum(spreads, residuals / _HUBER)))
        spread, score = np.ones(len(size)), np.zeros(len(size))
        if step > 1:
            spreads, own = (
                np.exp(np.interp(own_logs, knots, curve)),
                (move[used], level[used], exposure[used]),
            )
            residuals = np.abs(own[0] - ratio * own[1] - shift * own[2])
            ratio, shift = _trend(*own, 1 / (spreads * np.maximum(spreads, residuals / _HUBER / 2)))
            curve = curve + _corrections(residuals / spreads, own_logs, knots)
        residual = move - ratio * level - shift * exposure
        spread[order] = np.exp(np.interp(logs, knots, curve))
        spread = np.maximum(spread, self._least_spread)
        score[order] = residual[order] / spread[order]
        freedom = len(used) - 1.0
        if len(used) >= MANY_CELLS:
            spread *= _normalise(score, score[used])
        weight = size / spread
        centre = weight[used] @ score[used] / (weight[used] @ weight[used])
        score -= centre * weight
        variance = float(score[used] @ score[used] / max(freedom, 1))
        variance = max(
            variance,
            float(np.square(self._least_spread[used] / spread[used]).mean()) * bool(self.least_variance),
        )
        by_shift, by_ratio = abs(shift) * own[2].sum(), abs(ratio) * np.abs(own[1]).sum()
        trend = (ratio * own[1].sum() + shift * own[2].sum()) / size[used].sum()
        return NoiseFit(
            size, residual, spread, score, weight, float(trend), bool(by_shift > by_ratio), variance, freedom
        )


def _trend(move: Floats, level: Floats, exposure: Floats, weights: Floats) -> tuple[float, float]:
    """Fit the moves by an equal ratio, an equal shift, or a part of each that go the same way."""
    by_level, by_exposure = weights * level, weights * exposure
    levels, both, exposures = by_level @ level, by_level @ exposure, by_exposure @ exposure
    with_level, with_exposure = by_level @ move, by_exposure @ move
    determinant = levels * exposures - both * both
    if determinant > 1e-9 * levels * exposures:
        ratio = (with_level * exposures - with_exposure * both) / determinant
        shift = (with_exposure * levels - with_level * both) / determinant
        if ratio * shift * both > 0 and len(move) > 3:
            return float(ratio), float(shift)
    if levels > 0 and with_level**2 / levels >= with_exposure**2 / exposures * (1 - 1e-9):
        return float(with_level / levels), 0.0
    return 0.0, float(with_exposure / exposures)


def _shapes(logs: Floats, least: float, most: float) -> Floats:
    """Ways in which the log of the standard deviation may grow with that of the size, as [way, size].

    The variance may be a power of the size, or that of a count up to some size and relative from there on.
    """
    turns = least + (most - least) / (_TURNS - 1) * np.arange(_TURNS)[:, None]
    return np.concatenate([_POWERS * logs, (logs + np.log1p(np.exp(logs - turns))) / 2])


def _curve(residuals: Floats, logs: Floats, shapes: Floats) -> Floats:
    """The log of the standard deviation at each knot. `shapes` are at the residuals and then at the knots.

    They are averaged by their likelihood, and where they disagree the curve errs towards more noise.
    """
    own, at_knots = shapes[:, : len(logs)], shapes[:, len(logs) :]
    levelled, place = residuals * np.exp(-own), int(_QUANTILE * (len(logs) - 0.5))
    # Where most cells do not move at all, the few that do set the spread.
    scales = np.maximum(
        np.partition(levelled, place, axis=1)[:, place] / _NORMAL_QUANTILE, levelled.mean(axis=1) / 50
    )
    scales = np.maximum(scales, 1e-9 * np.exp((logs - own).max(axis=1)))[:, None]
    # Student's t with four degrees of freedom, so that real departures count for little.
    nats = (own + np.log(scales) + 2.5 * np.log1p(np.square(levelled / scales) / 4)).sum(axis=1)
    weights = np.exp(nats.min() - nats)
    weights /= weights.sum()
    curves = at_knots + np.log(scales)
    mean = weights @ curves
    return np.asarray(mean + _CAUTION * np.sqrt(weights @ np.square(curves - mean)))


def _corrections(levelled: Floats, logs: Floats, knots: Floats) -> Floats:
    """What to add to the curve so that it fits each band of sizes. Bands are narrower at both ends."""
    count = len(logs)
    edges, width = {count * band // _BANDS for band in range(_BANDS + 1)}, count // _BANDS // 3
    while width >= MANY_CELLS:
        edges, width = edges | {width, count - width}, width // 3
    centres, factors = [], []
    for start, stop in pairwise(sorted(edges)):
        place = int(_QUANTILE * (stop - start))
        centres.append(logs[(start + stop) // 2])
        factors.append(np.partition(levelled[start:stop], place)[place] / _NORMAL_QUANTILE)
    # Rounding can leave the smallest cells with no residual at all, though they are not free of noise.
    return np.interp(knots, centres, np.log(np.maximum(factors, _LEAST_CORRECTION)))


def _normalise(scores: Floats, sample: Floats) -> float:
    """Rescale the scores to be as rare under a normal distribution as they are in the sample.

    Beyond the sample's largest few, that follows a Weibull tail, allowing for the error of its fit.
    Returns what the other scores were divided by.
    """
    count = max(int(0.7 * math.sqrt(len(sample))), 10)
    largest = np.sort(np.partition(np.abs(sample), -count - 1)[-count - 1 :])
    trusted = int(_TAIL_TRUSTED * count)
    start = max(largest[0], 1.0)
    scale = max(np.minimum(largest[1:], largest[trusted]).sum() - count * largest[0], 0.1 * trusted) / trusted
    nats = -math.log((count + 1) / (len(sample) + 1) / 2)
    beyond = np.flatnonzero(np.abs(scores) > start)
    # An exponential tail has 1 here, and a heavier one less. A lighter one is not trusted to stay so.
    apparent = start / scale / (nats - math.log(2))
    shape = min(max((apparent - _POWER_SHAPE) * math.sqrt(trusted / _ENOUGH_FOR_A_SHAPE), 0.05), 1.0)
    gains = start / scale / shape * ((np.abs(scores[beyond]) / start) ** shape - 1)
    tail = _deviate(nats + trusted * np.log1p(gains / trusted))
    unit = start / float(_deviate(np.array(nats)))
    signs = np.sign(scores[beyond])
    scores /= unit
    scores[beyond] = signs * tail
    return float(unit)


def _deviate(nats: Floats) -> Floats:
    """The normal deviate whose upper tail is e^−nats, to within 0.02 from 1.2 on."""
    squares = 2 * nats
    for _ in range(3):
        squares = 2 * nats - np.log(2 * math.pi * (squares + 1.5))
    return np.asarray(np.sqrt(squares))
