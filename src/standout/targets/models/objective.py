"""How the search ranks a model's sums."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from standout.execution.arrays import Floats, Ints
from standout.rows.partitions import Description
from standout.search.statistics import Statistics
from standout.targets.models.base import Model, Profile, Statistic
from standout.targets.models.fitted import Fitted
from standout.targets.models.qualities import ModelQuality

_CHUNK_CELLS = 50_000  # NumPy's temporaries stay in cache.
# A group and its complement are equally good evidence. The smaller is the one that stands out.
_BREAKS_TIES, _CLEARLY_SMALLER_FIRST = 1 + 1e-8, 1.02


def sides(statistics: Statistics, sums: Ints) -> tuple[Floats, Floats, Floats, float]:
    """The arguments of `Model.compare`, for groups with these sums."""
    whole, floats = statistics.whole, statistics.floats
    return floats(sums), floats(whole - sums), floats(whole[None]), 4 / statistics.factors.item(0)


@dataclass(frozen=True)
class ModelObjective:
    """Ranks by a quality; or with none, by the evidence in nats less the description's cost.

    With a `gate`, subgroups that have less evidence than that rank below all that have it.
    """

    model: Model
    statistics: Statistics
    direction: str
    min_size: int
    max_size: int
    quality: ModelQuality | None = None
    gate: float = -math.inf
    inflation: float = 1.0  # How many times larger the true variance is than the model's.

    @property
    def slack(self) -> float:
        return 0.0 if self.quality else 1.0

    @property
    def effort(self) -> float:
        return max(len(self.statistics.whole) / 6, 1)

    @np.errstate(all="ignore")
    def rank(self, sums: Ints, costs: Floats) -> Floats:
        ranks, sizes = np.full(len(sums), -np.inf), self.statistics.rows.sizes(sums)
        wanted = np.flatnonzero((sizes >= self.min_size) & (sizes < self.statistics.rows.size))
        step = max(_CHUNK_CELLS // sums.shape[1], 2000)
        for start in range(0, len(wanted), step):
            part = wanted[start : start + step]
            ranks[part] = np.fmax(self._ranks(sums.take(part, axis=0), costs[part]), -np.inf)
        return ranks

    @np.errstate(all="ignore")
    def sizes(self, sums: Ints) -> Floats:
        """How large each group is, in rows of the usual size."""
        statistics, model = self.statistics, self.model
        if not (isinstance(model, Statistic) and model.is_sized_by_weight):
            return statistics.rows.sizes(sums).astype(np.float64)
        own, whole = (
            model.estimate(statistics.floats(each)).weight for each in (sums, statistics.whole[None])
        )
        return own / whole * statistics.rows.size

    @np.errstate(all="ignore")
    def deviate(self, sums: Ints) -> Floats:
        """The evidence that the statistic is higher inside."""
        return self.model.deviate(*sides(self.statistics, sums)) / math.sqrt(self.inflation)

    @np.errstate(all="ignore")
    def order(self, sums: Ints) -> Floats:
        """Levels with a like statistic belong in one set. A profile's levels go by their main contrast."""
        inside, outside, whole, noise = sides(self.statistics, sums.reshape(-1, sums.shape[-1]))
        if isinstance(self.model, Profile):
            gaps = np.nan_to_num(inside[1:] / inside[0] - whole[1:] / whole[0])
            keys = np.linalg.eigh((gaps * inside[0]) @ gaps.T)[1][:, -1] @ gaps
        else:
            keys = np.nan_to_num(self.model.compare(inside, outside, whole, noise).difference)
        return np.asarray(keys.reshape(sums.shape[:-1]))

    def _ranks(self, sums: Ints, costs: Floats) -> Floats:
        if self.quality and self.gate == -math.inf:
            return self._qualities(sums, self.quality)
        z = self.deviate(sums)
        z = self._favoured(np.abs(z) if self.direction == "both" else z, sums, _CLEARLY_SMALLER_FIRST)
        nats = (-0.5 if self.direction == "low" else 0.5) * z * np.abs(z)
        if not self.quality:
            return nats - costs
        margin = nats + 0.5 * np.log(4 * math.pi * np.maximum(nats, 0) + 4) - costs - self.gate
        return np.where(margin >= 0, self._qualities(sums, self.quality), margin)

    def _qualities(self, sums: Ints, quality: ModelQuality) -> Floats:
        inside, outside, whole, noise = sides(self.statistics, sums)
        comparison = self.model.compare(inside, outside, whole, noise)
        return self._favoured(
            quality.of(comparison, inside[0] / whole[0], self.direction), sums, _BREAKS_TIES
        )

    def _favoured(self, scores: Floats, sums: Ints, factor: float) -> Floats:
        if self.direction != "both" and not isinstance(self.model, Profile):
            return scores
        is_smaller = 2 * self.statistics.rows.sizes(sums) < self.statistics.rows.size
        return np.where(is_smaller, scores, scores / factor)


@dataclass(frozen=True, kw_only=True)
class RescoredObjective(ModelObjective):
    """For a model whose terms only approximate it: the best candidates are measured again on the rows."""

    fitted: Fitted

    def rescore(self, descriptions: Sequence[Description], ranks: Floats) -> Floats:
        assert self.quality
        sizes, comparison = self.fitted.compare(descriptions)
        qualities = self.quality.of(comparison, sizes / self.fitted.rows.size, self.direction)
        return np.where(ranks > -np.inf, np.fmax(qualities, -np.inf), -np.inf)
