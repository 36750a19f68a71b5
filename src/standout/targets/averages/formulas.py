"""Qualities that are no power of the size. Here they run on arrays with an entry for each subgroup.

A formula is written for the high direction. For the low one it sees the target upside down: a share's
other rows count as its positives, and a number is negated.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from numbers import Real
from typing import Literal, NamedTuple

import numpy as np

from standout.errors import InputError
from standout.execution.arrays import Floats
from standout.search.closed_forms import INFORMATION, POWER, RATIO, SUM
from standout.search.ranking import Z
from standout.targets.averages.qualities import Overall, Quality

Extra = Literal["squares", "ranks", "gains", "median"]
Ratio = tuple[float, float, float, float, float, float]


class Counts(NamedTuple):
    """`gain` is the mean less the population's. What `extra` holds is the formula's choice:

    squares: the mean of ((y − m0) / σ)²
    ranks:   the mean of the standardised midranks, and of their squares
    gains:   the mean of max(y, 0)
    median:  the highest that the median less the population's can be, and the lowest
    """

    size: Floats
    gain: Floats
    overall: Overall
    extra: tuple[Floats, ...] = ()
    sign: int = 1

    @property
    def total(self) -> Floats:
        """The sum of the target, which for a share is the positives."""
        total = (self.gain + self.overall.mean) * self.size
        return np.rint(total) if self.overall.binary else total

    @property
    def whole(self) -> float:
        whole = self.overall.mean * self.overall.size
        return round(whole) if self.overall.binary else whole

    def upside_down(self) -> "Counts":
        overall = self.overall._replace(mean=self.overall.binary - self.overall.mean)
        return self._replace(gain=-self.gain, overall=overall, sign=-1)

    def positives_alone(self) -> "Counts":
        return self._replace(size=self.total, gain=np.full(len(self.size), 1 - self.overall.mean))


@dataclass(frozen=True, kw_only=True)
class Formula(Quality):
    """`highest` bounds the score of any part of a subgroup.

    With `generalises`, and for the median, `score` only bounds the quality, which takes the rows to find.
    `effort` is the time that a search by it takes, as a multiple of a plain formula's.
    The textbook top k runs in kernels if there is a `form`, whose `ratio` follows from the population's
    sum and size as in search/closed_forms.py.
    """

    exponent: float = Z
    score: Callable[[Counts], Floats]
    highest: Callable[[Counts], Floats] | None = None
    needs_share: bool = False
    extra: Extra | None = None
    generalises: Quality | None = None
    effort: float = 1
    form: int = POWER
    ratio: Callable[[float, float], Ratio] | None = None

    @np.errstate(divide="ignore", invalid="ignore")
    def in_direction(self, function: Callable[[Counts], Floats], counts: Counts, direction: str) -> Floats:
        sides = [counts] * (direction != "low") + [counts.upside_down()] * (direction != "high")
        scores = np.max([function(side) for side in sides], axis=0)
        return np.where(np.isnan(scores), -np.inf, scores)

    def of(self, size: float, difference: float, overall: Overall, direction: str) -> float:
        if self.extra or self.generalises:
            raise InputError(f"The quality {self.name!r} cannot be computed from a size and a mean alone.")
        counts = Counts(np.array([size], float), np.array([difference]), overall)
        return float(self.in_direction(self.score, counts, direction)[0])


def _entropy(positives: Floats | float, size: Floats | float) -> Floats:
    """Size times entropy, in bits."""
    parts = [np.asarray(count, float) for count in (size, positives, size - positives)]
    whole, one, other = (count * np.log2(np.maximum(count, 1)) for count in parts)
    return np.asarray(whole - one - other)


def _information_gain(c: Counts) -> Floats:
    rows = c.overall.size
    bits = _entropy(c.whole, rows) - _entropy(c.total, c.size) - _entropy(c.whole - c.total, rows - c.size)
    return np.sign(c.total * rows - c.size * c.whole) * bits / rows


def _t(c: Counts) -> Floats:
    gain = c.gain / c.overall.deviation
    variance = c.extra[0] - gain**2
    # A subgroup whose values are all the same has no t.
    return np.where(variance > 1e-9 * (c.extra[0] + 1), gain * np.sqrt((c.size - 1) / variance), np.nan)


def _rank_weight(c: Counts) -> Floats:
    return np.sqrt(c.size * (c.overall.size - 1) / (c.overall.size - c.size))


def _share_formula(
    name: str, score: Callable[[Counts], Floats], ratio: Callable[[float, float], Ratio] | None = None
) -> Formula:
    """Each of these rises with positives and falls with negatives, so the positives alone bound it."""
    return Formula(
        name,
        score=score,
        highest=lambda c: score(c.positives_alone()),
        needs_share=True,
        form=RATIO if ratio else INFORMATION,
        ratio=ratio,
    )


def _share_ratio(name: str, ratio: Callable[[float, float], Ratio]) -> Formula:
    def score(counts: Counts) -> Floats:
        a, b, c, d, e, f = ratio(counts.whole, counts.overall.size)
        return (a * counts.total + b * counts.size + c) / (d * counts.total + e * counts.size + f)

    return _share_formula(name, score, ratio)


FORMULAS = [
    _share_formula("information-gain", _information_gain),
    # With tp positives in n rows, these are (a·tp + b·n + c) / (d·tp + e·n + f).
    _share_ratio("jaccard", lambda positives, rows: (1, 0, 0, -1, 1, positives)),
    _share_ratio("f1", lambda positives, rows: (2, 0, 0, 0, 1, positives)),
    _share_ratio("laplace", lambda positives, rows: (1, 0, 1, 0, 1, 2)),
    _share_ratio("sensitivity", lambda positives, rows: (1, 0, 0, 0, 0, positives)),
    _share_ratio("specificity", lambda positives, rows: (1, -1, rows - positives, 0, 0, rows - positives)),
    Formula("t", score=_t, extra="squares", effort=2),
    Formula(
        "mann-whitney",
        score=lambda c: c.sign * c.extra[0] * _rank_weight(c),
        highest=lambda c: np.sqrt(c.extra[1]) * _rank_weight(c),
        extra="ranks",
    ),
    Formula(
        "total",
        score=lambda c: c.total,
        highest=lambda c: c.size * c.extra[0] + (c.sign < 0) * c.total,
        extra="gains",
        form=SUM,
        ratio=lambda whole, rows: (1, 0, 0, 0, 0, 1),
    ),
    Formula(
        "median", score=lambda c: c.sign * np.sqrt(c.size) * c.extra[c.sign < 0], extra="median", effort=50
    ),
]


def generalisation_aware(base: Quality) -> Formula:
    """The base quality with d measured from the best generalisation, which the population is one of."""
    return Formula(
        f"ga-{base.name}", score=lambda c: base.linear(c.size, c.gain, c.overall), generalises=base, effort=6
    )


def from_function(function: Callable[[int, float, int, float], float]) -> Formula:
    """A user's function of (size, total, population size, population total), which sees plain numbers."""

    @lru_cache(maxsize=1 << 18)
    def checked(*counts: float) -> float:
        size, total, rows, whole = counts
        try:
            quality = function(int(size), total, int(rows), whole)
        except ZeroDivisionError:
            return math.nan
        if not isinstance(quality, Real):
            raise InputError(f"The quality function must return a number, not {quality!r}.")
        return min(max(float(quality), -1e90), 1e90) if quality != -math.inf else math.nan

    def score(c: Counts) -> Floats:
        own = c if c.sign > 0 else c.upside_down()
        totals = own.total.astype(int) if c.overall.binary else own.total
        rows, whole = own.overall.size, own.whole
        pairs = zip(own.size.tolist(), totals.tolist(), strict=True)
        return np.array([c.sign * checked(*pair, rows, whole) for pair in pairs])

    return Formula(getattr(function, "__name__", "function"), score=score, effort=20)
