"""Where a classifier's score ranks the two classes better or worse."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from standout.errors import Message, Setting
from standout.execution.arrays import Floats
from standout.patterns.subgroup import Sides, TargetInfo
from standout.stats.wilson import wilson
from standout.table.column import Column, Value
from standout.targets.base import Weights
from standout.targets.models.base import Estimate, Groups, Model, Statistic
from standout.targets.models.numbers import Variable, counted, named, number, require_varying
from standout.targets.models.pairs import Moments
from standout.targets.models.target import ModelTarget
from standout.targets.outcome import numbers
from standout.targets.regression import Slope
from standout.targets.wording import (
    Curves,
    Points,
    Wording,
    Writer,
)

_SEARCH_BINS, _MOST_EXACT_BINS = 12, 32
_TEST_CELLS, _FEWEST_TEST_BINS = 100_000, 256
_CURVE = np.linspace(0, 1, 21) ** 2


def _roc_curves(target: TargetInfo, fit: Sides, write: Writer) -> Curves:
    def curve(side: Sequence[float]) -> Points:
        return [(0, 0), *zip(side[: len(side) // 2], side[len(side) // 2 :], strict=True)]

    return Curves(
        "The ROC curve, inside and outside",
        "A curve nearer the upper left corner ranks better.",
        ("False positive rate", "True positive rate"),
        curve(fit.inside),
        curve(fit.outside),
        domain=(0, 1),
    )


@dataclass(frozen=True, eq=False)
class AUC(ModelTarget):
    """The chance that a positive row has a higher `score` than a negative one, with a tie counting half.

    >>> import standout
    >>> loans = {"region": ["east"] * 4 + ["west"] * 4, "bad": [0, 0, 1, 1, 1, 0, 0, 1]}
    >>> loans["risk"] = [0.1, 0.2, 0.8, 0.9] * 2
    >>> west = standout.score_subgroup(loans, standout.AUC("bad", "risk"), where="region = west")
    >>> west.mean, west.outside
    (0.5, 1.0)
    """

    label: object
    score: object
    counts_value = True
    pulls_in_strays = False
    streams = False
    condensing_bins = 8192
    wording = Wording(
        "AUC",
        "The chance that a positive outranks a negative in those rows. 0.5 is no better than chance.",
        "How well a score ranks (AUC)",
        ("Label", "Score"),
        decimals=3,
        draw=_roc_curves,
    )

    def model(self, columns: Sequence[Column], weights: Weights, value: object) -> Model:
        label, score = columns
        if score.kind == "category":
            number(score, "score")
        require_varying(score, "score")
        return Area(label, score, weights, counted(label, "label", value))


class Area(Statistic):
    """The sums count the negatives in each bin of the score, and then the positives.

    Neighbouring scores that only one class has form a run, and a bin for each run loses nothing.
    """

    needs = "both classes"
    least_weight = 1.0

    def __init__(self, label: Column, score: Column, weights: Weights, value: Value) -> None:
        self.value, self.title = value, f"AUC of {score.name} for {named(label, value)}"
        scores, place = np.unique(score.values, return_inverse=True)
        mix = np.bincount(place, numbers(label, value)) / np.bincount(place)
        is_start = np.append(True, (mix[1:] != mix[:-1]) | (mix[1:] % 1 > 0))
        self.starts = scores[is_start]
        counts = np.bincount((is_start.cumsum() - 1)[place], weights)
        ranks = (counts.cumsum() - counts / 2) / counts.sum()
        self.normal = np.log(ranks / (1 - ranks)) / 1.8
        self.sums_are_exact = len(self.starts) <= _MOST_EXACT_BINS
        self.bins = len(self.starts) if self.sums_are_exact else _SEARCH_BINS

    def advice(self, direction: str) -> list[str]:
        note = Message(
            "This looks for where the score ranks better. For where it ranks badly, use ",
            Setting("direction", "low"),
            ".",
        )
        return [note] if direction == "high" else []

    @property
    def proxy(self) -> Model:
        return Separation(Variable("", None), Variable("", None), "")

    def for_proxy(self, data: Floats) -> Floats:
        return np.array([data[0], self.normal[data[1].astype(np.intp)]])

    def read(self, columns: Sequence[Column]) -> Floats:
        runs = np.maximum(self.starts.searchsorted(columns[1].values, "right") - 1, 0)
        return np.array([numbers(columns[0], self.value), runs])

    def terms(self, data: Floats) -> Sequence[NDArray[Any]]:
        codes = self._codes(data, self.bins)
        return [codes == code for code in range(2 * self.bins)]

    def sums(self, data: Floats, weights: Weights, group: Groups, count: int) -> Floats:
        """Exact for two groups, which is all that a reported figure needs."""
        bins = len(self.starts)
        bins = bins if count <= 2 else min(bins, max(_TEST_CELLS // count, _FEWEST_TEST_BINS))
        counts = np.bincount((self._codes(data, bins) + 1) * count + group, weights, (2 * bins + 1) * count)
        sums = counts.reshape(-1, count).astype(np.float64)
        sums[0] = np.bincount(group, weights, count)
        return sums

    def sides(self, data: Floats, weights: Weights, masks: Iterable[NDArray[np.bool_]]) -> Iterator[Floats]:
        codes, width = self._codes(data, len(self.starts)) + 1, 2 * len(self.starts) + 1
        whole = np.bincount(codes, weights, width)
        for members in map(np.flatnonzero, masks):
            sides = np.empty((2, width))
            sides[1] = np.bincount(codes[members], None if weights is None else weights[members], width)
            sides[0] = whole - sides[1]
            sides[:, 0] = sides.sum(axis=1)
            yield sides.T

    def estimate(self, sums: Floats, noise: float = 0.0) -> Estimate:
        """The variance is Hanley and McNeil's, in the form that treats both classes alike."""
        negatives, positives = _halves(sums)
        hits, size = np.einsum("ij->j", positives), sums[0]
        pairs = hits * (size - hits)
        wins = np.einsum("ij,ij->j", positives, negatives.cumsum(axis=0))
        area = (wins - np.einsum("ij,ij->j", positives, negatives) / 2) / pairs
        ties = 1 + (size / 2 - 1) * ((1 - area) / (2 - area) + area / (1 + area))
        return Estimate(area, np.maximum(area * (1 - area), 1 / pairs) * ties / pairs, pairs / size)

    def shape(self, value: Floats) -> Floats:
        return np.where((value > 0) & (value < 1), value * (1 - value), np.nan)

    def limit(self, value: float, variance: float, weight: float, reach: float) -> float:
        """Wilson's interval, for as many trials as the variance implies."""
        size = value * (1 - value) / variance if variance > 0 and 0 < value < 1 else weight
        return float(wilson(value, size, reach))

    def influence(self, data: Floats, group: Groups, sums: Floats) -> tuple[Floats, Floats]:
        """DeLong's placements."""
        counts, area = _halves(sums), self.estimate(sums).value
        sizes = counts.sum(axis=1)
        below = (counts.cumsum(axis=1) - counts / 2) / sizes[:, None]
        moves = (np.array([1 - below[1], below[0]]) - area) / (sizes[:, None] - 1)
        shares = sizes[::-1] / sizes / sums[0]
        codes = self._codes(data, counts.shape[1])
        return moves.ravel()[codes * len(area) + group], shares[data[0].astype(np.intp), group]

    def figures(self, sums: Floats) -> Sequence[float]:
        """The ROC curve: false positive rates, and then the true positive rates at those."""
        false, true = (np.append(0, each[::-1].cumsum()) / each.sum() for each in _halves(sums))
        return [*_CURVE, *np.interp(_CURVE, false, true)]

    def _codes(self, data: Floats, bins: int) -> Groups:
        label, run = data.astype(np.intp)
        return np.asarray(
            label * bins + (run if bins == len(self.starts) else run * bins // len(self.starts))
        )


class Separation(Slope):
    """The gap between the classes in their own standard deviations: six sums that the AUC rises with."""

    def estimate(self, sums: Floats, noise: float = 0.0) -> Estimate:
        moments = Moments.of(sums, noise)
        gap = moments.xy / moments.xx
        gap /= np.sqrt(np.maximum(moments.yy - gap * moments.xy, 0.01) / (moments.size - 2))
        return Estimate(gap, 1 / moments.xx + gap**2 / (2 * moments.size), moments.xx)

    def baselines(self, data: Floats, stratum: Groups, sums: Floats) -> Sequence[Floats]:
        (level,) = super().baselines(data, stratum, sums)
        return level, np.abs(level)

    def recentred(self, data: Floats, stratum: Groups, sums: Floats) -> Floats:
        moments = Moments.of(sums)
        label, score = moments.centred(data, stratum)
        return np.array([label, score / moments.line()[1][stratum]])

    def winsorised(self, data: Floats, region: Groups, sums: Floats) -> Floats:
        return data

    def levelled_terms(self, data: Floats, region: Groups, sums: Floats) -> Sequence[Floats]:
        moments = Moments.of(sums)
        (label, score), (gap, spread) = moments.centred(data, region), moments.line()
        common = np.average(gap / spread, weights=np.nan_to_num(moments.xx) + 1e-12)
        return self.terms((label, (score - gap[region] * label) / spread[region] + common * label))


def _halves(sums: Floats) -> Floats:
    return sums[1:].reshape(2, len(sums) // 2, *sums.shape[1:])
