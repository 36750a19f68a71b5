"""How the search ranks a segment of added-up cells. The test in `cells.py` has the last word."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from standout.change.comparing.observations import Mask
from standout.change.evidence.base import Aspect, ChangeObjective, Departure
from standout.change.evidence.noise import NoiseFit, Pairs
from standout.execution.arrays import Floats
from standout.rows.partitions import Partition, Rows
from standout.search.statistics import Statistics, load_statistics
from standout.stats.calibration import EVENTS_THAT_COUNT, MIX_IMPORTANCE

_LEAST_VARIANCE = 0.25


@dataclass(frozen=True, kw_only=True)
class CellObjective(ChangeObjective):
    """Each aspect has two terms: the cells' scores times their weights, and their squared weights.

    A mean has two more, its exposure and its amount. `trends` are the aspects' common moves, in the units of
    their effects. `mix_noise` is the variance of a volume over that of an amount. Where most cells are new or
    gone, the term at `paired` counts the others, since the rest needs some of those to have a trend.
    """

    places: dict[Aspect, int]
    trends: dict[Aspect, float]
    mix_noise: float | None
    paired: int | None

    def departure(self, aspect: Aspect, inside: Floats, outside: Floats) -> Departure:
        place, trend = self.places[aspect], self.trends[aspect]
        weight, other_weight = inside[place + 1], outside[place + 1]
        own, others = inside[place] / weight, outside[place] / other_weight
        effect = own - others
        precision = np.where(other_weight > 1e-9, weight * other_weight / (weight + other_weight), np.nan)
        nats = effect * effect * precision / 2
        if self.paired is not None:
            nats = np.where(outside[self.paired] > 0, nats, np.nan)
        movement = np.abs((own + trend) / (others + trend))
        if aspect is Aspect.RATE or self.mix_noise is None:
            return Departure(nats, effect, movement)
        gap = inside[-1] / inside[-2] - outside[-1] / outside[-2]
        return Departure(nats, effect, movement, np.fmin(MIX_IMPORTANCE * self.mix_noise * gap * gap, 1))


@dataclass(frozen=True, kw_only=True)
class CountObjective(ChangeObjective):
    """For a rate of events, which may grow many times over: the likelihood ratio of their falling after.

    The terms are the events after, the events on both sides, and those expected after had the rate stayed.
    A cell's events are weighted down as far as they are noisier than a count.
    """

    def departure(self, aspect: Aspect, inside: Floats, outside: Floats) -> Departure:
        own, others = (_logit(part[0], part[1]) - _logit(part[2], part[1]) for part in (inside, outside))
        nats = binomial_nats(inside) + binomial_nats(outside) - binomial_nats(inside + outside)
        is_split = np.minimum(inside[1], outside[1]) > 1e-9
        return Departure(np.where(is_split, nats, np.nan), own - others, np.abs(own / others))


def _logit(part: Floats, whole: Floats) -> Floats:
    return np.log((part + 0.1) / (whole - part + 0.1))


def binomial_nats(sums: Floats) -> Floats:
    """From the events after, all the events, and those expected after."""
    later, events, expected = sums
    pairs = (later, expected), (events - later, events - expected)
    return np.asarray(sum(own * np.log(np.maximum(own, 1e-12) / other) for own, other in pairs))


def by_scores(
    rows: Rows,
    fits: Mapping[Aspect, NoiseFit],
    rates: Pairs | None,
    is_paired: Mask,
    rest: Mask,
    needed: float,
) -> CellObjective:
    """`rates` are given for a mean."""
    terms, trends, mix_noise = [], {}, None
    for aspect, fit in fits.items():
        heaviest = (fit.weight * rest).max() or 1.0
        weight = fit.weight * rest / heaviest
        scale = 1 / math.sqrt(max(fit.variance, _LEAST_VARIANCE)) if fit.has_tail else 1.0
        terms += [weight * fit.score * scale, weight * weight]
        # A mean depends only on the shares of the volume, so there standing still is keeping one's share.
        trends[aspect] = 0.0 if rates and aspect is Aspect.VOLUME else fit.trend * heaviest * scale
    paired = len(terms) if 2 * np.count_nonzero(is_paired & rest) < np.count_nonzero(rest) else None
    terms += [is_paired & rest] * (paired is not None)
    if rates and Aspect.VOLUME in fits:
        exposure, amount = rates.exposure.sum(axis=0) * rest, rates.amount.sum(axis=0) * rest
        largest = exposure.max(), np.abs(amount).max() or 1.0
        terms += [exposure / largest[0], amount / largest[1]]
        volume, rate = (fits[aspect].variance_of(rest) for aspect in (Aspect.VOLUME, Aspect.RATE))
        mix_noise = volume / max(rate, 1e-300) * (largest[1] / largest[0]) ** 2
    return CellObjective(
        statistics=_loaded(rows, terms),
        aspects=tuple(fits),
        needed=needed,
        places={aspect: 2 * place for place, aspect in enumerate(fits)},
        trends=trends,
        mix_noise=mix_noise,
        paired=paired,
    )


def by_counts(rows: Rows, fit: NoiseFit, rates: Pairs, rest: Mask, needed: float) -> CountObjective:
    events, later = rates.amount.sum(axis=0), np.nan_to_num(rates.exposure[1] / rates.exposure.sum(axis=0))
    variance = events * later * (1 - later)
    # A cause moves all its cells, so past a few events a cell counts for little more.
    weight = rest * (variance > 0) / (1 + variance / EVENTS_THAT_COUNT)
    noise = variance * np.square(fit.spread) * fit.variance / np.maximum(fit.size, 1e-300)
    weight *= min(weight @ variance / (weight**2 @ noise), 1e12)
    terms = [weight * rates.amount[1], weight * events, weight * events * later]
    return CountObjective(statistics=_loaded(rows, terms), aspects=(Aspect.RATE,), needed=needed)


def _loaded(rows: Rows, terms: Sequence[Floats]) -> Statistics:
    return load_statistics(rows, partial(_own_part, np.where(np.isfinite(terms), terms, 0)))


def _own_part(terms: Floats, partition: Partition) -> Floats:
    return terms[:, partition.span]
