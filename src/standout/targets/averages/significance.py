"""The rounds of a share or a mean: what each searches for, and how its result is tested."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np

from standout.execution.arrays import Floats
from standout.rows.partitions import Description, Partition, RowValues
from standout.rows.units import Units
from standout.search.methods import Searcher
from standout.search.polish import Draft
from standout.search.problem import Objective
from standout.search.statistics import Statistics
from standout.search.surprise import rate_table
from standout.stats import significance
from standout.stats.calibration import DOMINANT_SHARE, LIKELIHOOD_SHARE, MOST_CREDIT, WELCH_SHARE
from standout.stats.histogram import Histogram
from standout.targets.averages.clustered import Clustered, Plain
from standout.targets.averages.ranker import Ranker
from standout.targets.averages.sampled import design_effect
from standout.targets.averages.strata import Strata
from standout.targets.base import Deviates

_UNTESTED_ALPHA = 0.05


@dataclass(frozen=True)
class AverageTest:
    """`is_share` says that the values are 0 or 1, so rows with equal means are alike in every way."""

    ranker: Ranker
    strata: Strata
    units: Units | None
    is_share: bool
    is_split: bool = False
    has_odd_part: bool = False
    whitens: bool = True
    _loaded: dict[int, tuple[Statistics, Floats] | None] = field(default_factory=dict, init=False)

    is_signed = True

    @cached_property
    def clustered(self) -> Clustered | None:
        return Clustered(self.strata, self.units, self.is_share) if self.units else None

    def for_search(self, searcher: Searcher) -> "AverageTest":
        """With units, the search discounts their luck, unless one column has an effect that dwarfs it.

        What neighbours share is then mostly that column's doing, and discounting it would blunt the groups.
        """
        if not self.units or self.units.kind == "copies" or self.ranker.goals.quality_is_named:
            return self
        plain, goals = replace(self, whitens=False), self.ranker.goals
        objective = plain.objective("both")
        if objective is None:
            return self
        encoded, choices = searcher.encoded, searcher.space.families[0]
        nats = objective.rank(encoded.choice_sums(objective.statistics, choices), np.zeros(len(choices)))
        if 2 * nats.max() < DOMINANT_SHARE * self.strata.rows.size:
            return self
        best = Draft.of((int(choices[nats.argmax()]),), searcher.space)
        needed = significance.from_log_tail(math.log((goals.alpha or _UNTESTED_ALPHA) / 2) - best.cost)
        return plain if plain.test(best.conditions, "both").adds > needed else self

    def given(self, conditions: Description, is_odd: bool = False) -> "AverageTest":
        strata = self.strata.split(conditions)
        return replace(self, strata=strata, is_split=True, has_odd_part=self.has_odd_part or is_odd)

    def objective(self, direction: str, among: Description = (), most: int | None = None) -> Objective | None:
        goals, sign = self.ranker.goals, -1 if direction == "low" else 1
        if sign not in self._loaded:
            self._loaded[sign] = self._load(sign)
        if (loaded := self._loaded[sign]) is None:
            return None
        statistics, rates = loaded
        # A formula ranks by the target itself, so only the test keeps it from finding the same rows again.
        alpha = goals.alpha or (_UNTESTED_ALPHA if self.ranker.formula else None)
        return self.ranker.objective(
            statistics.only(among) if among else statistics,
            max_size=goals.max_size if most is None else most,
            two_sided=direction == "both",
            by_evidence=not goals.quality_is_named,
            gate=math.log(goals.families / alpha) if goals.quality_is_named and alpha else -math.inf,
            rates=rates,
        )

    def test(self, conditions: Description, direction: str) -> Deviates:
        inside, histogram = self.strata.inside(conditions), self.strata.histogram
        is_low = direction == "low" or (direction == "both" and inside[0] @ histogram.scores() < 0)
        sign = -1 if is_low else 1
        differs, adds = self._deviates(histogram, conditions, inside, sign)
        if not self.is_split:
            return Deviates(differs, adds, adds)
        return Deviates(differs, adds, self._deviates(self.strata.start, conditions, inside, sign)[1])

    def figure(self, conditions: Description) -> float:
        size, total = (
            self.strata.inside(conditions).sum(axis=1) if conditions else self.strata.sums.sum(axis=1)
        )
        return float(total / size) if size else math.nan

    def _load(self, sign: int) -> tuple[Statistics, Floats] | None:
        """The statistics to search, and the table of large-deviation rates that goes with them."""
        histogram, by_bin = self.strata.histogram, self.strata.by_bin
        values: RowValues
        if self.ranker.goals.quality_is_named:
            scores = sign * histogram.centred(histogram.values)
            values = partial(_residuals, self.strata.values, by_bin(histogram.means()), sign)
        else:
            scores = sign * histogram.scores()
            values = (
                self.clustered.whitened(histogram, scores)
                if self.clustered and self.whitens
                else by_bin(scores)
            )
        if not scores.min() < 0 < scores.max():
            return None
        statistics = self.ranker.load(values)
        return statistics, rate_table(scores * statistics.factors[0], histogram.counts)

    def _deviates(
        self, histogram: Histogram, conditions: Description, inside: Floats, sign: int
    ) -> tuple[float, float]:
        scores = histogram.scores()
        z = sign * significance.shuffle_z(histogram, scores, inside[0])
        if z <= 0:
            return z, z
        second = z if self.is_share else min(z, self._second(histogram, inside, sign, z))
        credit = self._credit(histogram, inside, sign, z) if self.clustered and self.is_share else 1.0
        if self.strata.rows.has_sampling_weights:
            root = math.sqrt(design_effect(self.strata, histogram, conditions, inside[0]))
            z, second = z / root, second / root
        if self.clustered:
            return self.clustered.deviates(histogram, conditions, inside[0], sign, Plain(z, second, credit))
        return z, second

    def _credit(self, histogram: Histogram, inside: Floats, sign: int, z: float) -> float:
        own, rest = significance.contrast(histogram, self.strata.sums, inside, sign)
        total, squares, _ = np.add(own.moments(), rest.moments())
        return float(np.clip(z * math.sqrt(squares) / total, 1, MOST_CREDIT)) if total > 0 else 1.0

    def _second(self, histogram: Histogram, inside: Floats, sign: int, z: float) -> float:
        """That the mean differs, and not only the spread or shape. It need not go beyond the first z."""
        samples = significance.contrast(histogram, self.strata.sums, inside, sign)
        second = significance.welch_z(*samples)
        # Once spreads are known to differ, the first test protects nothing and the second must stand alone.
        freedom = min(sample.counts.sum() for sample in samples) - 1
        second = significance.from_student(second, freedom) if self.has_odd_part else second / WELCH_SHARE
        if 0 < second < z:
            lowest = (sign * histogram.centred(histogram.values) / histogram.spreads()).min()
            likelihood = significance.likelihood_z(
                *samples, lowest * (1 - inside[0].sum() / self.strata.rows.size)
            )
            second = max(second, likelihood / (1.0 if self.has_odd_part else LIKELIHOOD_SHARE))
        return second


def _residuals(values: RowValues, means: RowValues, sign: int, partition: Partition) -> Floats:
    return np.asarray(sign * (values(partition) - means(partition)))
