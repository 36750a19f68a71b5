"""Score the clusters and the rules on all rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from standout.hotspots.heat import ALPHA, Heat
from standout.hotspots.rule_sets import CandidateRule, RuleSet
from standout.patterns.conditions import Conditions, Equals
from standout.patterns.subgroup import Subgroup
from standout.rows.units import Units
from standout.stats.distributions import hypergeometric_tail
from standout.stats.significance import log_tail
from standout.stats.wilson import PLAIN_Z
from standout.targets.averages.bound import BoundAverage
from standout.targets.averages.significance import AverageTest
from standout.targets.goals import Goals


@dataclass(frozen=True)
class ClusterScore:
    """`score` is the share or mean of the target, with its 95% interval."""

    label: int | str
    size: int
    score: float
    interval: tuple[float, float]


@dataclass(frozen=True, kw_only=True, repr=False)
class ClusterRule(Subgroup):
    """A rule for a cluster, or for a part of it.

    `precision` is the share of its rows that are in the cluster, and `recall` the share of the cluster
    that it holds. `quality` is the heat that it is ranked by.
    """

    cluster: int | str
    precision: float
    recall: float

    @property
    def match(self) -> float:
        """The F1 of the rule and its cluster."""
        return 2 * self.precision * self.recall / (self.precision + self.recall or 1)


def is_significant(rule: ClusterRule) -> bool:
    return (rule.p_value or 0) <= ALPHA


class RuleScorer:
    """`column` names the column of the rows that has each one's cluster, as a position in `labels`."""

    def __init__(
        self, heat: Heat, goals: Goals, column: str, labels: Sequence[int | str], units: Units | None
    ) -> None:
        self.heat, self.goals, self.labels, self.units = heat, goals, labels, units
        self.conditions = members = [Equals(column, code) for code in range(len(labels))]
        self.sums = heat.sums(RuleSet.of([CandidateRule((each,), 0) for each in members]))
        order = (-heat.bounds(self.sums)).argsort(kind="stable").tolist()
        # Hottest first. A cluster none of whose rows has a target is left out.
        self.members = {code: members[code] for code in order if self.sums[0, code]}
        self.hot = [code for code in self.members if heat.levels(self.sums)[code] > heat.baseline]

    def clusters(self) -> list[ClusterScore]:
        found = []
        for code, members in self.members.items():
            size, level = int(self.sums[0, code]), float(self.sums[1, code] / self.sums[0, code])
            score, ends = self.heat.mean.in_units(level), self._interval((members,), size, level)
            found.append(ClusterScore(self.labels[code], size, score, ends))
        return found

    def rules(self, candidates: Sequence[CandidateRule], tried: int) -> list[ClusterRule]:
        """The rules that have rows, with p-values that allow for `tried` rules.

        The hottest come first, but the significant ones before all others: among so many rules, some
        small one is hot by chance.
        """
        heat, mean = self.heat, self.heat.mean
        candidates = [each for each in candidates if each.code in self.members]
        rules = [each.conditions for each in candidates]
        together = RuleSet.of(candidates)
        sums, shared = heat.sums(together), heat.sizes(together.within_own(self.conditions))
        figures, bounds, found = mean.explained(rules), heat.bounds(sums), []
        for at in (-bounds).argsort(kind="stable").tolist():
            (size, level, parts), code = figures[at], candidates[at].code
            if 0 < size < mean.rows.size:
                rule = ClusterRule(
                    conditions=rules[at],
                    size=size,
                    mean=mean.in_units(level),
                    baseline=mean.overall.mean,
                    quality=heat.sign * mean.in_units(heat.sign * bounds[at]),
                    direction="high" if (level - mean.level or heat.sign) > 0 else "low",
                    value=mean.value,
                    p_value=min(self._p_value(rules[at], size, level) * tried, 1.0),
                    interval=self._interval(rules[at], size, level),
                    contributions=parts,
                    cluster=self.labels[code],
                    precision=float(shared[at] / size),
                    recall=float(shared[at] / self.sums[0, code]),
                )
                found.append(rule)
        return sorted(found, key=lambda rule: not is_significant(rule))

    def _interval(self, rule: Conditions, size: int, level: float) -> tuple[float, float]:
        """The ordinary 95% interval, with no allowance for the choice of the rule."""
        mean = self.heat.mean
        if size == 1 and not mean.overall.binary:
            # One row has no spread of its own, so it takes the population's.
            reach = PLAIN_Z * mean.overall.deviation
            return mean.in_units(level) - reach, mean.in_units(level) + reach
        return mean.interval(rule, size, level, units=self.units)

    def _p_value(self, rule: Conditions, size: int, level: float) -> float:
        """One rule's one-sided p-value: Fisher's for a share of independent rows, else the subgroups'."""
        mean = self.heat.mean
        if self.units or not mean.overall.binary:
            return math.exp(log_tail(self._test.test(rule, self.goals.direction).adds))
        rows, positives, hits = mean.rows.size, round(mean.level * mean.rows.size), round(level * size)
        if self.heat.sign < 0:
            positives, hits = rows - positives, size - hits
        return hypergeometric_tail(hits, rows, positives, size)

    @cached_property
    def _test(self) -> AverageTest:
        return BoundAverage(self.heat.mean, self.goals, self.units).test()
