"""The evidence in a table whose rows are cells that are already added up, or that each hold their plan."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from standout.change.comparing.observations import Codes, Mask, Observations
from standout.change.evidence import clustered
from standout.change.evidence.base import Aspect, ChangeObjective
from standout.change.evidence.cell_ranking import binomial_nats, by_counts, by_scores
from standout.change.evidence.clustered import Scatter
from standout.change.evidence.noise import MANY_CELLS, NoiseFit, Pairs
from standout.change.records import Metric
from standout.execution.arrays import Floats
from standout.rows.partitions import Rows
from standout.stats.calibration import (
    LEVEL_Z,
    MOST_OWN_VARIANCE,
    TOTALS_SHARE,
)

FEW_CELLS = 200  # Up to here, the noise of counts or of a cell's own days may serve.
_FEW_EVENTS = 100
_FITS_KEPT = 6
_VERY_MANY_CELLS = 2000


@dataclass(frozen=True)
class CellEvidence:
    """`cell` is each observation's row of `rows`. `growth` is that of the rows if nothing changed."""

    seen: Observations
    rows: Rows
    metric: Metric
    cell: Codes
    growth: float
    has_plan: bool
    _fits: dict[tuple[Aspect, bytes], NoiseFit] = field(default_factory=dict)

    @cached_property
    def _sums(self) -> Floats:
        """[rows, exposure and amount; side; cell]"""
        return self.seen.sums(self.cell, self.rows.height, None, self.seen.exposure, self.seen.amount)

    @cached_property
    def pairs(self) -> dict[Aspect, Pairs]:
        """A total is tested as one volume, whether its rows or their values moved."""
        rows, exposure, amount = self._sums
        lengths = rows.max(axis=1, keepdims=True) if self.growth == 1 else np.array([[1], [self.growth]])
        lengths = np.broadcast_to(lengths, rows.shape)
        is_counted = self.metric.counts_events and self.seen.has_counts and not self.has_plan
        if self.metric.measure != "mean":
            return {Aspect.VOLUME: Pairs(amount, lengths, least_variance=float(is_counted))}
        # A share's variance falls as it nears 1.
        failures = 1 - (amount.sum() / exposure.sum() if (amount <= exposure).all() else 0)
        rate = {Aspect.RATE: Pairs(amount, exposure, least_variance=is_counted * failures)}
        return rate if np.array_equal(*exposure) else {Aspect.VOLUME: Pairs(exposure, lengths), **rate}

    @cached_property
    def _exact_plans(self) -> dict[Aspect, Pairs]:
        return {aspect: replace(pairs, from_plan=True) for aspect, pairs in self.pairs.items()}

    @cached_property
    def aspects(self) -> tuple[Aspect, ...]:
        return tuple(self.pairs)

    @property
    def has_few_cells(self) -> bool:
        return self.rows.height < MANY_CELLS

    def fit(self, aspect: Aspect, rest: Mask) -> NoiseFit:
        """The noise that tests one round's segment is also the noise of the next round's search."""
        key = aspect, np.packbits(rest).tobytes()
        if key not in self._fits:
            if len(self._fits) >= _FITS_KEPT:
                del self._fits[next(iter(self._fits))]
            pairs = self.pairs[aspect]
            self._fits[key] = (
                self._exact_plans[aspect] if self.has_plan and pairs.is_plan_exact(rest) else pairs
            ).fit(rest)
        return self._fits[key]

    def objectives(self, rest: Mask, needed: float) -> Iterator[ChangeObjective]:
        fits = {aspect: self.fit(aspect, rest) for aspect in self.aspects}
        rate, rates = fits.get(Aspect.RATE), self.pairs.get(Aspect.RATE)
        if rate and rates and self.metric.counts_events and self.seen.has_counts and rate.weight @ rest > 0:
            yield by_counts(self.rows, rate, rates, rest, needed)
        yield by_scores(self.rows, fits, rates, self._sums[1].all(axis=0), rest, needed)

    def freedom_left(self, inside: Mask, rest: Mask) -> float:
        return math.inf  # `z` always allows for the cells that are left.

    def z(self, aspect: Aspect, inside: Mask, rest: Mask) -> float:
        fit = self.fit(aspect, rest)
        members = np.flatnonzero(inside & (fit.weight > 0))
        if not len(members) or not fit.weight @ rest:
            return 0.0
        z = min(self._measured_z(fit, members, rest), self._few_events_z(aspect, fit, members, rest))
        if fit.freedom < FEW_CELLS:
            z = max(z, self._known_z(aspect, fit, members, rest))
        z = min(z, self._clustered_z(aspect, fit, inside, rest)) if z > 2 else z
        # Among very many cells, one cell's score already errs on the safe side.
        is_cautious = len(members) == 1 and fit.freedom >= _VERY_MANY_CELLS
        return z if is_cautious else clustered.charged(z)

    def sums(self, aspect: Aspect, rows: Mask) -> Floats:
        pairs = self.pairs[aspect]
        return np.array([pairs.amount @ rows, pairs.exposure @ rows])

    def differs_in_level(self, inside: Mask, rest: Mask) -> bool:
        if self.metric.measure != "mean":
            return True
        _, exposure, amount = self._sums
        gap = (amount @ inside - exposure @ inside * (amount @ rest) / (exposure @ rest)).sum()
        noise = self.fit(Aspect.RATE, rest).variance_of(rest) / (
            self.pairs[Aspect.RATE].joint_exposure @ rest
        )
        return bool(abs(gap) > LEVEL_Z * math.sqrt(np.nan_to_num(noise) * (exposure @ inside).sum()))

    def _measured_z(self, fit: NoiseFit, members: Codes, rest: Mask) -> float:
        """Against the spread of the other cells. Small cells count for much, so the total must move too."""
        weight, score = fit.weight[members], fit.score[members]
        squares, others = weight @ weight, np.square(fit.weight) @ rest
        effect = float(weight @ score / squares)
        variance = fit.variance
        if fit.has_tail:
            # One cell's score has a normal tail, and a sum of many has the variance of the scores.
            variance += (1 - variance) * np.square(weight * weight).sum() / squares**2
        if len(members) > 2:
            own = np.square(weight * (score - effect * weight)).sum() / squares
            variance = max(variance, min(own, MOST_OWN_VARIANCE * variance))
        z = Scatter(variance * (1 / squares + 1 / others), fit.freedom).z(effect)

        share = fit.size[members].sum() / (fit.size @ rest)
        moved = fit.residual[members].sum() - share * (fit.residual @ rest)
        noise = fit.variance_of(members) + share**2 * fit.variance_of(rest)
        return min(z, Scatter(noise, fit.freedom).z(moved) / TOTALS_SHARE) if moved * effect > 0 else 0.0

    def _few_events_z(self, aspect: Aspect, fit: NoiseFit, members: Codes, rest: Mask) -> float:
        """What a handful of events can show at most. Their skew is too great for a normal tail."""
        pairs = self.pairs[aspect]
        amount, (before, after) = pairs.amount[:, members], pairs.exposure[:, members]
        is_steadier = 2 * fit.variance_of(rest) < fit.size @ rest
        if is_steadier or fit.is_shift or amount.sum() > _FEW_EVENTS or not self.seen.has_counts:
            return math.inf
        old, new = pairs.amount @ rest / (pairs.exposure @ rest)
        events = amount.sum(axis=0)
        sums = np.array(
            [amount[1].sum(), events.sum(), events @ (new * after / (old * before + new * after))]
        )
        return math.sqrt(2 * max(float(np.nan_to_num(binomial_nats(sums), nan=np.inf)), 0))

    @cached_property
    def _has_repeats(self) -> bool:
        return bool(self._sums[0].max(axis=1).min() >= 3)

    @cached_property
    def _own_variances(self) -> dict[Aspect, tuple[Floats, Floats]]:
        """The variance of each cell's move and its degrees of freedom, if its own rows or counts give one."""
        seen, (rows, exposure, amount), known = self.seen, self._sums, {}
        for aspect, pairs in self.pairs.items():
            is_exposure = aspect is Aspect.VOLUME and self.metric.measure == "mean"
            values = seen.volume if is_exposure else seen.amount
            per = seen.volume if aspect is Aspect.RATE else np.ones(len(seen))
            if self._has_repeats:
                means = np.nan_to_num(pairs.amount / (exposure if aspect is Aspect.RATE else rows))
                residuals = values - means[seen.is_after.view(np.int8), self.cell] * per
                (squares,) = seen.sums(self.cell, self.rows.height, residuals**2)
                # A day without a row is noise too.
                if aspect is Aspect.VOLUME:
                    squares += means**2 * rows * (1 - rows / rows.max(axis=1, keepdims=True))
                sides = np.nan_to_num(squares * rows / np.maximum(rows - 1, 1) / pairs.exposure**2)
                known[aspect] = (
                    sides.sum(axis=0) * pairs.joint_exposure**2,
                    np.maximum(rows.min(axis=0) - 1, 1),
                )
            elif values.min() >= 0 and (values == np.rint(values)).all():
                is_share = aspect is Aspect.RATE and (amount <= exposure).all()
                failures = 1 - amount.sum(axis=0) / (exposure.sum(axis=0) + 1) if is_share else 1
                known[aspect] = pairs.size * failures, np.full(self.rows.height, 1e9)
        return known

    def _known_z(self, aspect: Aspect, fit: NoiseFit, members: Codes, rest: Mask) -> float:
        """Few cells say little about their noise. Use that of their rows or counts, if they bear it out."""
        # A handful of cells is no sample of noise, so there each cell's own rows have the last word.
        is_own = self.rows.height < clustered.FEWEST_CELLS and self._has_repeats
        # Whole numbers may be money. Unless they are counts by their nature, other cells must bear them out.
        is_known = is_own or self.metric.counts_events or self.seen.day is not None
        is_known |= aspect is Aspect.VOLUME and self.metric.measure == "mean" and self.seen.copies is not None
        if aspect not in self._own_variances or not (is_known or fit.freedom >= 2):
            return 0.0
        (variances, freedoms), pairs = self._own_variances[aspect], self.pairs[aspect]
        others = np.flatnonzero(rest & (pairs.size > 0))
        basis = pairs.joint_exposure if fit.is_shift else pairs.size
        residuals = fit.residual - basis * fit.residual[others].sum() / basis[others].sum()
        share = basis[members].sum() / basis[others].sum()
        scatter = np.square(residuals[others]) / np.maximum(
            variances[others], 1e-12 * pairs.size[others] ** 2
        )
        spread = 1.0 if is_own else float(scatter.sum() / max(fit.freedom, 1))
        if fit.freedom and Scatter(spread, fit.freedom).exceeds(1.0):
            return 0.0
        parts = np.concatenate([variances[members], share**2 * variances[others]])
        variance = float(parts.sum()) * max(spread, 1)
        freedom = parts.sum() ** 2 / (parts**2 @ (1 / freedoms[np.concatenate([members, others])]))
        freedom = float(np.nan_to_num(freedom, nan=1e9))
        if spread > 1 and self.rows.height >= clustered.FEWEST_CELLS:
            freedom = min(
                freedom, fit.freedom
            )  # The other cells gave that spread, and may well understate it.
        return Scatter(variance, freedom).z(residuals[members].sum())

    def _clustered_z(self, aspect: Aspect, fit: NoiseFit, inside: Mask, rest: Mask) -> float:
        """Whether it holds against the noise between days or units, where that is evidently greater."""
        seen, z = self.seen, math.inf
        if seen.day is None and seen.unit is None:
            return z
        quarter = clustered.quarters(seen, inside[self.cell], rest[self.cell])
        if aspect is Aspect.RATE:
            contrast = clustered.mean_contrast(quarter, seen.amount, seen.volume, not fit.is_shift)
        else:
            contrast = clustered.share_contrast(
                quarter, seen.volume if self.metric.measure == "mean" else seen.amount
            )
        if (days := contrast.between_days(seen)) and days.exceeds(self._unshared(contrast.influence)):
            z = days.z(contrast.difference)
        if seen.unit is not None and seen.unit.max() + 1 < self.rows.height:
            unit = np.zeros(self.rows.height, np.intp)
            unit[self.cell] = seen.unit
            squares = fit.weight**2
            factors = fit.weight * (inside / (squares @ inside) - rest / (squares @ rest))
            effect = float(factors @ fit.score)
            influence = factors * (fit.score - effect * fit.weight * inside)
            z = min(z, clustered.Contrast(effect, influence, factors**2).between_units(unit).z(effect))
        return z

    def _unshared(self, influence: Floats) -> float:
        """The variance between days that independent cells would add up to."""
        rows, sums, squares = self.seen.sums(self.cell, self.rows.height, None, influence, influence**2)
        days = rows.max(axis=1, keepdims=True)
        return float(((squares - sums**2 / days) * days / np.maximum(days - 1, 1)).sum())
