"""Where yes/no columns occur together differently, however frequent each of them is there.

Each pair of labels makes a two-by-two table. Its odds ratio says how the two go together, and does not move
when only their own frequencies do. Arrays are [pair, group] or [pair, row].
"""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from standout.execution.arrays import Floats
from standout.patterns.subgroup import Sides, TargetInfo
from standout.patterns.text import listed
from standout.table.column import Column
from standout.targets.base import Weights
from standout.targets.models.base import Groups, Model, Profile
from standout.targets.models.numbers import Variable, counted
from standout.targets.models.target import ManyColumns
from standout.targets.wording import DistanceWording, Dots, Writer, written

_PAIRS_DRAWN = 10
_TINY = 1e-9
_MOST_STRETCH = 3.0  # Of a stratum's terms, in which a label may be nearly constant.


def _by_evidence(target: TargetInfo, fit: Sides) -> list[int]:
    (own, own_error), (rest, rest_error) = (np.reshape(side, (2, -1)) for side in (fit.inside, fit.outside))
    return list(np.argsort(-np.abs(own - rest) / np.hypot(own_error, rest_error), kind="stable").tolist())


def _odds(logarithm: float) -> str:
    odds = math.exp(logarithm)
    return f"{odds:,.0f}" if odds >= 10 else f"{odds:.1f}" if odds >= 1 else f"{odds:.2g}"


def _largest_change(target: TargetInfo, fit: Sides) -> str:
    at = _by_evidence(target, fit)[0]
    own, rest = fit.inside[at], fit.outside[at]
    how = "more" if own > rest else "less"
    return f"{target.labels[at]} go together {how}, with an odds ratio of {_odds(own)} against {_odds(rest)}"


def _pairs(target: TargetInfo, fit: Sides, write: Writer) -> Dots:
    shown = _by_evidence(target, fit)[:_PAIRS_DRAWN]
    odds = Sides(*(tuple(side[at] for at in shown) for side in (fit.inside, fit.outside)))
    places = Sides(*(tuple(math.tanh(each / 2) for each in side) for side in (odds.inside, odds.outside)))
    title, axis = "The odds ratio of each pair, inside and outside", "From never together (-1) to always (1)"
    return Dots(
        title, axis, [target.labels[at] for at in shown], places, written(odds, _odds), from_zero=False
    )


class Labels(ManyColumns):
    """How differently some yes/no columns occur together than in all rows.

    A group in which the labels are only more or less frequent does not stand out: use `Means` for that.

    >>> import standout
    >>> films = {"era": ["old"] * 80 + ["new"] * 200, "war": [1, 0] * 140}
    >>> films["love"] = [1, 0] * 40 + [1, 1, 0, 0] * 50
    >>> standout.find_subgroups(films, standout.Labels("war", "love"))[0].description
    'era = old'
    """

    most_columns = 20
    wording = DistanceWording(
        "distance",
        "How far the pairs' associations (Yule's Q, from -1 to 1) are from those in all rows, on average.",
        "Labels that occur together",
        ("Label",),
        decimals=3,
        draw=_pairs,
        largest=_largest_change,
    )

    def model(self, columns: Sequence[Column], weights: Weights, value: object) -> Model:
        return LabelCorrelations([Variable(each.name, counted(each, "column", None)) for each in columns])


class Fourfold(NamedTuple):
    """The shares of rows with one label, with the other, and with both."""

    one: Floats
    other: Floats
    both: Floats

    @property
    def cells(self) -> tuple[Floats, Floats, Floats, Floats]:
        """Both, only the one, only the other, and neither."""
        one, other, both = self
        cells = both, one - both, other - both, 1 - one - other + both
        return tuple(np.maximum(cell, _TINY) for cell in cells)  # type: ignore[return-value]

    def log_odds(self, size: Floats) -> tuple[Floats, Floats]:
        """The log odds ratio with half a row more in each cell, and its variance."""
        a, b, c, d = (cell * size + 0.5 for cell in self.cells)
        return np.log(a * d / (b * c)), 1 / a + 1 / b + 1 / c + 1 / d

    def with_odds(self, odds: Floats) -> "Fourfold":
        """The table with the same two frequencies and this odds ratio, by Plackett's formula."""
        product, linear = odds * self.one * self.other, 1 + (odds - 1) * (self.one + self.other)
        root = np.sqrt(np.maximum(linear * linear - 4 * (odds - 1) * product, 0))
        return self._replace(both=2 * product / np.maximum(linear + root, _TINY))

    @property
    def information(self) -> Floats:
        """The variance of `both` in one row, given the two frequencies."""
        return np.asarray(1 / sum(1 / cell for cell in self.cells))

    @property
    def slopes(self) -> tuple[Floats, Floats]:
        """How `both` follows each frequency while the odds ratio stays."""
        (_, b, c, d), information = self.cells, self.information
        return (1 / b + 1 / d) * information, (1 / c + 1 / d) * information


class LabelCorrelations(Profile):
    """The data are the labels, and then the product of each pair."""

    is_collapsible = False

    def __init__(self, variables: Sequence[Variable]) -> None:
        names = [each.name for each in variables]
        self.variables, self.count, self.title = (
            variables,
            len(names),
            f"co-occurrence of {listed(names, 'and')}",
        )
        self.labels = tuple(map(" and ".join, combinations(names, 2)))
        self.one, self.other = np.triu_indices(self.count, 1)
        self.freedom = len(self.labels)

    def read(self, columns: Sequence[Column]) -> Floats:
        labels = np.array([each.read(column) for each, column in zip(self.variables, columns, strict=True)])
        return np.vstack([labels, labels[self.one] * labels[self.other]])

    def terms(self, data: Floats) -> Sequence[Floats]:
        return list(data)

    def statistic(self, sums: Floats, whole: Floats) -> Floats:
        own, overall = (np.tanh(self._table(each).log_odds(each[0])[0] / 2) for each in (sums, whole))
        return np.asarray(np.abs(own - overall).mean(axis=0))

    def figures(self, sums: Floats) -> Sequence[float]:
        """Each pair's log odds ratio, and then the standard errors."""
        logarithms, variances = self._table(sums[:, None]).log_odds(sums[0])
        return [*logarithms[:, 0], *np.sqrt(variances[:, 0])]

    def chi2(self, inside: Floats, outside: Floats, whole: Floats) -> Floats:
        """Woolf's test of equal odds ratios, added up over the pairs."""
        (own, own_variance), (rest, variance) = (
            self._table(each).log_odds(each[0]) for each in (inside, outside)
        )
        return np.asarray((np.square(own - rest) / (own_variance + variance)).sum(axis=0))

    def deviate(self, inside: Floats, outside: Floats, whole: Floats, noise: float) -> Floats:
        difference, variance = self._excess(inside, outside, whole)
        return self.as_normal((difference * difference / variance).sum(axis=0))

    def contrast(self, inside: Floats, outside: Floats) -> tuple[None, Floats]:
        is_mixed = (inside[0] > 0) & (outside[0] > 0)
        if not is_mixed.any():
            return None, np.zeros(len(inside) - 1)
        inside, outside = inside[:, is_mixed], outside[:, is_mixed]
        difference, variance = self._excess(inside, outside, inside + outside)
        factors = (difference / variance).sum(axis=1)
        # The slopes halfway between the two sides take out what their frequencies alone do to each product.
        sides = [each.sum(axis=1, keepdims=True) for each in (inside, outside)]
        halfway = self._table(sides[0] / sides[0][0] + sides[1] / sides[1][0]).with_odds(
            self._odds(np.hstack(sides))
        )
        own = sum(
            np.bincount(labels, factors * slope[:, 0], self.count)
            for labels, slope in zip((self.one, self.other), halfway.slopes, strict=True)
        )
        return None, np.append(-own, factors)

    def baselines(self, data: Floats, stratum: Groups, sums: Floats) -> Sequence[Floats]:
        return list(data[: self.count])

    def recentred(self, data: Floats, stratum: Groups, sums: Floats) -> Floats:
        return data if sums.shape[1] == 1 else self._moved(data, stratum, sums, self._odds(sums))

    def levelled_terms(self, data: Floats, region: Groups, sums: Floats) -> Sequence[Floats]:
        if sums.shape[1] == 1:
            return list(data)
        return list(self._moved(data, region, sums, np.exp(self._table(sums).log_odds(sums[0])[0])))

    def _table(self, sums: Floats) -> Fourfold:
        shares = sums[1:] / sums[0]
        labels = shares[: self.count].clip(0, 1)  # Recentred data may lie beyond.
        return Fourfold(labels[self.one], labels[self.other], shares[self.count :])

    def _odds(self, sums: Floats) -> Floats:
        """The odds ratio that some groups have in common, as Mantel and Haenszel estimate it."""
        sums = sums[:, sums[0] > 0]
        a, b, c, d = self._table(sums).cells
        return np.asarray((((a * d) @ sums[0] + 0.01) / ((b * c) @ sums[0] + 0.01))[:, None])

    def _excess(self, inside: Floats, outside: Floats, whole: Floats) -> tuple[Floats, Floats]:
        """How much further each pair exceeds what its frequencies predict inside, and the variance."""
        overall = self._table(whole)
        odds, least = np.exp(overall.log_odds(whole[0])[0]), overall.information + 1 / whole[0]
        excesses, variances = [], []
        for side in (inside, outside):
            seen = self._table(side)
            expected = seen.with_odds(odds)
            excesses.append(seen.both - expected.both)
            # The variance a third of the way to what was seen keeps a few rare rows from looking strong.
            information = expected._replace(both=expected.both + excesses[-1] / 3).information
            variances.append(np.maximum(information, least) / side[0])
        return excesses[0] - excesses[1], variances[0] + variances[1]

    def _moved(self, data: Floats, group: Groups, sums: Floats, odds: Floats) -> Floats:
        """The data as if every group had the overall frequencies, and the common odds ratio for `odds`."""
        whole = sums.sum(axis=1, keepdims=True)
        own, common = self._table(sums).with_odds(odds), self._table(whole).with_odds(self._odds(sums))
        shares, overall = (each[1 : self.count + 1] / each[0] for each in (sums, whole))
        labels = data[: self.count] - shares[:, group]
        excess = data[self.count :] - own.both[:, group]
        for slope, which in zip(own.slopes, (self.one, self.other), strict=True):
            excess -= slope[:, group] * labels[which]
        labels *= _stretch(overall * (1 - overall), shares * (1 - shares))[:, group]
        both = common.both + excess * _stretch(common.information, own.information)[:, group]
        for slope, which in zip(common.slopes, (self.one, self.other), strict=True):
            both += slope * labels[which]
        return np.vstack([overall + labels, both])


def _stretch(wanted: Floats, variance: Floats) -> Floats:
    return np.asarray(np.minimum(np.sqrt(wanted / np.maximum(variance, _TINY)), _MOST_STRETCH))
