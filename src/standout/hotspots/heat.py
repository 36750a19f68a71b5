"""How hot a group is, from sums of the target that add up over blocks of rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from standout.execution.arrays import Floats
from standout.hotspots.rule_sets import KEPT_BITSETS, RuleSet, sums_under
from standout.patterns.conditions import Conditions
from standout.rows.partitions import Description, Outside, Partition, RowValues, as_bits, only_reads
from standout.stats.wilson import PLAIN_Z, wilson
from standout.targets.averages.average import Average

ALPHA = 0.05
_FEW_ROWS = 50_000


@dataclass(frozen=True)
class Heat:
    """`sign` is -1 if a low target is what counts as hot."""

    mean: Average
    sign: int

    @property
    def baseline(self) -> float:
        return self.sign * self.mean.level

    def sums(self, rules: RuleSet, within: Conditions = (), taken: Sequence[Conditions] = ()) -> Floats:
        """Each rule's [size, sum, sum of squares] on the rows that meet `within` and none of `taken`."""
        return self._sums(
            rules, [*within, Outside(tuple(taken))] if taken else within, self.mean.overall.binary
        )

    def sizes(self, rules: RuleSet, within: Conditions = ()) -> Floats:
        return np.asarray(self._sums(rules, within, True)[0])

    def _sums(self, rules: RuleSet, within: Description, binary: bool) -> Floats:
        if not len(rules.codes):
            return np.zeros((3, 0))
        add_up = _by_kept_bitsets if self.mean.rows.height <= _FEW_ROWS else _by_rows_within
        return self.mean.rows.total(add_up, self.mean.target, rules, within, binary)

    def levels(self, sums: Floats) -> Floats:
        """The means of the loaded target, times the sign."""
        return np.asarray(self.sign * sums[1] / np.maximum(sums[0], 1))

    def bounds(self, sums: Floats, z: float = PLAIN_Z) -> Floats:
        """The `levels` that the groups have at least: the near ends of their intervals.

        A group's spread counts as at least the population's, or a few equal values would look certain.
        """
        sizes, overall = np.maximum(sums[0], 1), self.mean.overall
        means = sums[1] / sizes
        if overall.binary:
            bounds = self.sign * wilson(means, sizes, -self.sign * z)
        else:
            variances = (sums[2] - sums[1] * means) / np.maximum(sizes - 1, 1)
            least = math.ldexp(overall.deviation, -self.mean.power) ** 2
            bounds = self.sign * means - z * np.sqrt(np.maximum(variances, least) / sizes)
        return np.where(sums[0] > 0, bounds, -np.inf)


@only_reads
def _by_kept_bitsets(
    part: Partition, loaded: RowValues, rules: RuleSet, within: Description, binary: bool
) -> Floats:
    """On few rows, applying a condition costs more than counting under it, so each is applied once."""
    part.bitsets_kept = KEPT_BITSETS
    bits = np.array(list(map(part.bits, rules.conditions)))
    return sums_under(bits & part.cover(within) if within else bits, rules.rules, loaded(part), binary)


@only_reads
def _by_rows_within(
    part: Partition, loaded: RowValues, rules: RuleSet, within: Description, binary: bool
) -> Floats:
    kept = part.members(within) if within else slice(None)
    target = loaded(part)[kept]
    if not len(target):
        return np.zeros((3, len(rules.codes)))
    columns = {name: part.columns[name].take(kept) for name in {each.column for each in rules.conditions}}
    bits = np.array([as_bits(each.mask(columns[each.column])) for each in rules.conditions])
    return sums_under(bits, rules.rules, target, binary)
