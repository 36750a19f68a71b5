"""A model target is a short vector of sums, and what can be read from them.

`data` is [variable, row], in units that keep the sums precise. `sums` is [term, group], with the number of
rows first. A figure that a group does not have, such as a slope where x is constant, is NaN.

Two groupings of the rows recur. Strata differ in a baseline that is no part of the statistic, such as the
intercept of a line. Regions are what the findings so far split the rows into.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats
from standout.rows.partitions import RowValues
from standout.stats.significance import from_chi2
from standout.table.column import Column, Value
from standout.targets.base import Response, Weights

Groups = NDArray[np.intp]


class Model(ABC):
    title: str  # Such as "slope of price on area".
    needs = "some rows"  # What rows must have for the statistic to exist.
    value: Value | None = None
    labels: tuple[str, ...] = ()  # What each of the `figures` is of.
    notes: tuple[str, ...] = ()  # What was guessed.
    is_collapsible = False  # Whether mixing groups that have one statistic keeps that statistic.
    is_randomised = False  # Whether x is taken to be independent of the searched columns.
    sums_are_exact = True  # Whether `terms` lose nothing.

    @property
    def settings(self) -> dict[str, Value]:
        """The target's keyword arguments, with its guesses spelt out."""
        return {}

    def advice(self, direction: str) -> list[str]:
        """Notes for a user who searches in this direction."""
        return []

    def response(self, data: RowValues, whole: Floats) -> Response | None:
        """What the drivers explain, if the statistic is a ratio of two sums."""
        return None

    @abstractmethod
    def read(self, columns: Sequence[Column]) -> Floats: ...

    @abstractmethod
    def terms(self, data: Floats) -> Sequence[NDArray[Any]]:
        """What each row adds to the sums."""

    def sums(self, data: Floats, weights: Weights, group: Groups, count: int) -> Floats:
        amounts = (term if weights is None else term * weights for term in self.terms(data))
        return np.array([np.bincount(group, each, count) for each in (weights, *amounts)], np.float64)

    def sides(self, data: Floats, weights: Weights, masks: Iterable[NDArray[np.bool_]]) -> Iterator[Floats]:
        """For each mask, the sums of the rows outside and inside it."""
        return (self.sums(data, weights, mask.astype(np.intp), 2) for mask in masks)

    # The default search ranks by the `proxy`, whose data pass through the next three steps in turn.

    @property
    def proxy(self) -> "Model":
        return self

    def for_proxy(self, data: Floats) -> Floats:
        return data

    def recentred(self, data: Floats, stratum: Groups, sums: Floats) -> Floats:
        """The data without the differences between strata that are no part of the statistic."""
        return data

    def winsorised(self, data: Floats, region: Groups, sums: Floats) -> Floats:
        """The data with each region's outliers pulled in."""
        return data

    def levelled_terms(self, data: Floats, region: Groups, sums: Floats) -> Sequence[NDArray[Any]]:
        """The terms, as they would be if every region had the same model."""
        raise NotImplementedError

    def baselines(self, data: Floats, stratum: Groups, sums: Floats) -> Sequence[Floats]:
        """Uncorrelated terms whose means must be even in a stratum, or mixing would bend the statistic."""
        raise NotImplementedError

    @abstractmethod
    def statistic(self, sums: Floats, whole: Floats) -> Floats:
        """Each group's figure in the user's units."""

    @abstractmethod
    def compare(self, inside: Floats, outside: Floats, whole: Floats, noise: float) -> "Comparison":
        """`noise` is how far rounding may have moved each row's terms."""

    @abstractmethod
    def deviate(self, inside: Floats, outside: Floats, whole: Floats, noise: float) -> Floats:
        """The evidence of a difference as a normal deviate, which neither noisy nor tiny groups inflate."""

    @abstractmethod
    def figures(self, sums: Floats) -> Sequence[float]:
        """What the chart draws of one group's sums, in the user's units."""


class Comparison(NamedTuple):
    statistic: Floats
    difference: Floats
    z: Floats


class Estimate(NamedTuple):
    """`weight` is the information behind a value: the variance is inversely proportional to it."""

    value: Floats
    variance: Floats
    weight: Floats


class Statistic(Model):
    """A model with one number, which can be higher or lower inside a subgroup than outside."""

    pools_variance = True  # Whether the textbook z takes its variance from the whole table.
    is_tested_winsorised = False  # Whether pulling outliers in keeps equal statistics equal.
    least_weight = 0.0  # With less, a group's own variance cannot be estimated.
    is_sized_by_weight = False  # Whether a group's weight, and not its rows, says how large it is.

    @abstractmethod
    def estimate(self, sums: Floats, noise: float = 0.0) -> Estimate: ...

    @abstractmethod
    def influence(self, data: Floats, group: Groups, sums: Floats) -> tuple[Floats, Floats]:
        """How far each row moves its group's value, and its expected share of that value's variance."""

    def shown(self, value: Floats) -> Floats:
        """An estimate's value in the user's units."""
        return value

    def statistic(self, sums: Floats, whole: Floats) -> Floats:
        return self.shown(self.estimate(sums).value)

    def shape(self, value: Floats) -> Floats | float:
        """How the variance depends on the value, as a count's does on its mean."""
        return 1.0

    def limit(self, value: float, variance: float, weight: float, reach: float) -> float:
        """The end of an interval, `reach` standard errors from the value."""
        return value + reach * math.sqrt(variance)

    def compare(self, inside: Floats, outside: Floats, whole: Floats, noise: float) -> Comparison:
        own, rest = self.estimate(inside, noise), self.estimate(outside, noise)
        if self.pools_variance:
            overall = self.estimate(whole, noise)
            variance = overall.variance * overall.weight * (1 / own.weight + 1 / rest.weight)
        else:
            variance = own.variance + rest.variance
        shown = self.shown(own.value)
        return Comparison(shown, shown - self.shown(rest.value), (own.value - rest.value) / np.sqrt(variance))

    def deviate(self, inside: Floats, outside: Floats, whole: Floats, noise: float) -> Floats:
        own, rest, overall = (self.estimate(sums, noise) for sums in (inside, outside, whole))
        common = overall.variance * overall.weight / self.shape(overall.value)
        # The variance a third of the way from the common value makes this nearly a likelihood ratio.
        variance = sum(
            np.fmax(side.variance / self.shape(side.value), common / side.weight)
            * self.shape((2 * overall.value + side.value) / 3)
            for side in (own, rest)
        )
        return np.asarray((own.value - rest.value) / np.sqrt(variance))


class Profile(Model):
    """A model of several averages at once. A subgroup has a distance from the whole table, but no sign."""

    freedom: int
    is_collapsible = True

    @abstractmethod
    def chi2(self, inside: Floats, outside: Floats, whole: Floats) -> Floats: ...

    @abstractmethod
    def contrast(self, inside: Floats, outside: Floats) -> tuple[float | None, Floats]:
        """From sums by region: a χ² that holds for any such rows, if one does; and how to weigh the terms."""

    def along(self, data: Floats, direction: Floats) -> Floats:
        """Each row's terms, weighed as `contrast` says."""
        return np.asarray(direction @ data)

    def compare(self, inside: Floats, outside: Floats, whole: Floats, noise: float) -> Comparison:
        distance = self.statistic(inside, whole)
        return Comparison(distance, distance, np.sqrt(self.chi2(inside, outside, whole)))

    def deviate(self, inside: Floats, outside: Floats, whole: Floats, noise: float) -> Floats:
        return self.as_normal(self.chi2(inside, outside, whole))

    def as_normal(self, chi2: Any) -> Floats:
        return from_chi2(chi2, self.freedom)
