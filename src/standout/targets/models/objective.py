"""A model target, loaded into the partitions: its sums, and how the search ranks them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats, Ints
from standout.patterns.conditions import Condition
from standout.rows.partitions import Partition, Rows
from standout.search.counting import choice_sums, count_tables, histogram_plan
from standout.search.space import Space
from standout.targets.models.base import Comparison, Model, Profile, Statistic
from standout.targets.models.qualities import ModelQuality

Description = Sequence[Condition]
Terms = Callable[[Partition], Sequence[NDArray[Any]]]

_CHUNK_CELLS = 50_000  # NumPy's temporaries stay in cache.
# A group and its complement are equally good evidence. The smaller is the one that stands out.
_BREAKS_TIES, _CLEARLY_SMALLER_FIRST = 1 + 1e-8, 1.02


class Fitted:
    """Partitions hold the model's data as their `values`."""

    def __init__(self, rows: Rows, model: Model) -> None:
        self.rows, self.model = rows, model
        self.whole = rows.total(_load, model)

    def sides(self, descriptions: Sequence[Description]) -> tuple[Floats, Floats]:
        """The sums inside each description, and outside it."""
        outside, inside = self.rows.total(_sides, self.model, descriptions, len(self.whole))
        return inside, outside

    @np.errstate(all="ignore")
    def compare(self, descriptions: Sequence[Description]) -> tuple[Floats, Comparison]:
        """Each description's size, and how it differs from the other rows."""
        batch = max(1, 20 * _CHUNK_CELLS // len(self.whole))
        parts = []
        for start in range(0, len(descriptions), batch):
            inside, outside = self.sides(descriptions[start : start + batch])
            parts.append([inside[0], *self.model.compare(inside, outside, self.whole, 0.0)])
        sizes, *figures = np.hstack(parts) if parts else np.zeros((4, 0))
        return sizes, Comparison(*figures)

    def terms(self) -> "Sums":
        """Load the model's own terms for a search."""
        return load_terms(self.rows, partial(_own_terms, self.model))

    @np.errstate(all="ignore")
    def undefined(self, space: Space, least: int) -> list[Condition]:
        """The largest condition on each column whose rows, though at least `least`, have no statistic."""
        proxy, choices = self.model.proxy, space.families[0]
        if not isinstance(proxy, Statistic):
            return []
        sums = load_terms(self.rows, partial(_proxy_terms, self.model))
        histogram = self.rows.total(count_tables, histogram_plan(space, [()]))
        inside, _, _, noise = sums.split(choice_sums(histogram[None], space.offsets, choices)[0])
        lacking = np.flatnonzero(np.isnan(proxy.estimate(inside, noise).value) & (inside[0] >= least))
        largest: dict[str, Condition] = {}
        for choice in choices[lacking[(-inside[0, lacking]).argsort(kind="stable")]].tolist():
            if (axis := space.axis(choice)).name not in largest:
                largest[axis.name] = axis.shown(space.condition(choice))
        return list(largest.values())


@dataclass(frozen=True)
class Sums:
    """Reads the search's whole numbers: a tally, and then `count` terms times `factor`."""

    whole: Ints
    count: int
    factor: float
    count_bits: int

    def sizes(self, sums: Ints) -> Ints:
        return sums[:, 0] & ((1 << self.count_bits) - 1)

    def floats(self, sums: Ints) -> Floats:
        floats = np.multiply(sums.T[: self.count + 1], 1 / self.factor, order="C")
        floats[0] = self.sizes(sums)
        return floats

    def split(self, sums: Ints) -> tuple[Floats, Floats, Floats, float]:
        """The arguments of `Model.compare`."""
        return (
            self.floats(sums),
            self.floats(self.whole - sums),
            self.floats(self.whole[None]),
            4 / self.factor,
        )


def load_terms(rows: Rows, source: Terms) -> Sums:
    """Give each row its tally and its terms as whole numbers, whose sums do not depend on any order."""
    counts, largest = zip(*rows.each(_keep_terms, source), strict=True)
    factor = math.ldexp(1.0, min(62 - rows.count_bits, 52) - math.frexp(max(largest))[1])
    return Sums(rows.total(_quantise, factor, rows.count_bits), counts[0], factor, rows.count_bits)


@dataclass(frozen=True)
class ModelObjective:
    """Ranks by a quality; or with none, by the evidence in nats less the description's cost.

    With a `gate`, subgroups that have less evidence than that rank below all that have it.
    """

    model: Model
    sums: Sums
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
        return max(len(self.sums.whole) / 6, 1)

    @np.errstate(all="ignore")
    def rank(self, sums: Ints, costs: Floats) -> Floats:
        ranks, sizes = np.full(len(sums), -np.inf), self.sums.sizes(sums)
        wanted = np.flatnonzero((sizes >= self.min_size) & (sizes < self.sums.sizes(self.sums.whole[None])))
        step = max(_CHUNK_CELLS // sums.shape[1], 2000)
        for start in range(0, len(wanted), step):
            part = wanted[start : start + step]
            ranks[part] = np.fmax(self._ranks(sums.take(part, axis=0), costs[part]), -np.inf)
        return ranks

    @np.errstate(all="ignore")
    def deviate(self, sums: Ints) -> Floats:
        """The evidence that the statistic is higher inside."""
        return self.model.deviate(*self.sums.split(sums)) / math.sqrt(self.inflation)

    @np.errstate(all="ignore")
    def order(self, sums: Ints) -> Floats:
        """Levels with a like statistic belong in one set. A profile's levels go by their main contrast."""
        inside, outside, whole, noise = self.sums.split(sums.reshape(-1, sums.shape[-1]))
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
        inside, outside, whole, noise = self.sums.split(sums)
        comparison = self.model.compare(inside, outside, whole, noise)
        return self._favoured(
            quality.of(comparison, inside[0] / whole[0], self.direction), sums, _BREAKS_TIES
        )

    def _favoured(self, scores: Floats, sums: Ints, factor: float) -> Floats:
        if self.direction != "both" and not isinstance(self.model, Profile):
            return scores
        is_smaller = 2 * self.sums.sizes(sums) < self.sums.sizes(self.sums.whole[None])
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


def _load(partition: Partition, model: Model) -> Floats:
    partition.values = model.read(partition.outcomes)
    partition.cells = np.zeros(len(partition), np.intp)
    return model.sums(partition.values, partition.weights, partition.cells, 1)


def _sides(partition: Partition, model: Model, descriptions: Sequence[Description], width: int) -> Floats:
    sides = model.sides(partition.values, partition.weights, map(partition.inside, descriptions))
    sums = np.empty((2, len(descriptions), width))
    for place, own in enumerate(sides):
        sums[:, place] = own.T
    return sums.transpose(0, 2, 1)


def _own_terms(model: Model, partition: Partition) -> Sequence[NDArray[Any]]:
    return model.terms(partition.values)


def _proxy_terms(model: Model, partition: Partition) -> Sequence[NDArray[Any]]:
    return model.proxy.terms(model.for_proxy(partition.values))


def _keep_terms(partition: Partition, source: Terms) -> tuple[int, float]:
    partition.pending = terms = np.array(source(partition))
    return len(terms), max(float(terms.max()), -float(terms.min()))


def _quantise(partition: Partition, factor: float, count_bits: int) -> Ints:
    terms = partition.pending
    del partition.pending
    width = len(terms) // 2 * 2 + 2  # The counting kernel adds two at a time.
    if getattr(partition, "stats", terms[0]).shape != (len(partition), width):
        partition.stats = np.zeros((len(partition), width), np.int64)
        partition.stats[:, 0] = partition.tallies(count_bits)
    for start in range(0, len(partition), 4096):
        block = slice(start, start + 4096)
        partition.stats[block, 1 : len(terms) + 1] = np.rint(terms[:, block] * factor).T
    if partition.weights is not None:
        partition.stats[:, 1:] *= partition.weights[:, None]
    return np.asarray(np.einsum("ij->j", partition.stats))
