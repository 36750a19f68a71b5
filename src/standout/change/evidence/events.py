"""The evidence in a table whose rows are events, such as orders.

The rows' own spread is the least noise there can be. Where days, repeated units or rows that are alike in
every column move together, the test takes that greater noise instead.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from standout.change.comparing.observations import Codes, Mask, Observations
from standout.change.comparing.shape import Cells, compact
from standout.change.evidence import clustered, paired
from standout.change.evidence.base import Aspect
from standout.change.evidence.clustered import Contrast, Scatter
from standout.change.evidence.event_ranking import FEWEST_ON_A_SIDE, EventObjective, Scale, g_nats, most_nats
from standout.change.evidence.noise import MANY_CELLS
from standout.execution.arrays import Floats, dot
from standout.rows.partitions import Partition, Rows
from standout.search.statistics import load_statistics
from standout.stats.calibration import CHANGE_WINSORISED_SHARE, LEVEL_Z

FEWEST_EVENTS = 6
_FEWEST_UNITS = 10
_AMPLE_FREEDOM = 7
_PAIRED_SHARE = 0.7  # Of the variance. Pairing that leaves more is not worth a second test.
_ROUNDING = 1e-20  # No more than this share is left of a target that is constant within each unit.
_FEWEST_TO_WINSORISE = 200
# A ratio of two means of mixed signs says nothing unless each is this many standard errors from 0.
_RATIO_Z = 5.0


@dataclass(frozen=True)
class EventEvidence:
    """Each of `groupings` has cells of rows that are alike. `growth` is the rows' if nothing changed."""

    observed: Observations
    rows: Rows
    measure: str
    groupings: list[Cells]
    growth: float
    winsorises: bool

    @cached_property
    def aspects(self) -> tuple[Aspect, ...]:
        return (Aspect.VOLUME, Aspect.RATE) if self._deviation else (Aspect.VOLUME,)

    @cached_property
    def has_few_cells(self) -> bool:
        return self.groupings[-1].number <= MANY_CELLS

    @cached_property
    def seen(self) -> Observations:
        """With each side's few most extreme values pulled in, so that one outlier hides nothing."""
        seen = self.observed
        if self.measure == "count" or seen.exposure is not None or not self.winsorises:
            return seen
        amount = seen.amount.copy()
        for side in (seen.is_after, ~seen.is_after):
            if len(own := amount[side]) >= _FEWEST_TO_WINSORISE:
                count = math.ceil(CHANGE_WINSORISED_SHARE * len(own))
                low, high = np.partition(own, [count, -count - 1])[[count, -count - 1]]
                amount[side] = own.clip(low, high) if low < high else own
        return replace(seen, amount=amount)

    def objectives(self, rest: Mask, needed: float) -> Iterator[EventObjective]:
        seen, allows_ratio = self.seen, self._allows_ratio(rest)
        sides = np.array([rest & ~seen.is_after, rest & seen.is_after])
        growth = self.growth
        if self.measure == "mean":
            growth = float(dot(seen.volume, sides[1]) / dot(seen.volume, sides[0]))
        scale = Scale(-self._mean / (self._deviation or 1), growth, self.measure == "mean", allows_ratio)
        inflation = {aspect: self._inflation(aspect, rest) for aspect in self.aspects}
        objective = partial(
            EventObjective, needed=needed, min_size=FEWEST_EVENTS if seen.copies is None else 1, scale=scale
        )
        if (unit := self._paired_units) is not None and (own := self._levelled(unit, rest))._deviation:
            volume, amount, squares = own._terms
            # In the units of the plain amounts, which follow as a last term.
            factor = own._deviation / self._deviation
            terms = [volume, amount * factor, squares * factor**2, self._terms[1]]
            yield objective(
                statistics=load_statistics(self.rows, partial(_masked, terms, sides)),
                aspects=self.aspects,
                inflation=inflation | {Aspect.RATE: own._inflation(Aspect.RATE, rest)},
            )
        statistics = load_statistics(self.rows, partial(_masked, self._terms, sides))
        yield objective(statistics=statistics, aspects=self.aspects, inflation=inflation)

    @np.errstate(all="ignore")
    def z(self, aspect: Aspect, inside: Mask, rest: Mask) -> float:
        seen = self.seen
        quarter = clustered.quarters(seen, inside, rest)
        rows = np.bincount(quarter, seen.copies, 6)[:4].astype(float)
        if aspect is Aspect.VOLUME:
            contrasts = [clustered.share_contrast(quarter, seen.volume)]
            return self._z(aspect, contrasts, self._volume_z(quarter), quarter, rows)
        if rows.min() < FEWEST_ON_A_SIDE:
            return 0.0
        laws = (False, True) if self._allows_ratio(rest) else (False,)
        contrasts = [clustered.mean_contrast(quarter, seen.amount, seen.volume, law) for law in laws]
        if contrasts[0].difference * contrasts[-1].difference <= 0:
            return 0.0
        most = self._rarest_z(quarter, rows)
        z = self._z(aspect, contrasts, most, quarter, rows)
        if (unit := self._paired_units) is None:
            return z
        within = [paired.contrast(seen, unit, quarter, law) for law in laws]
        if all(each.difference * contrasts[0].difference > 0 for each in within):
            z = max(z, min(most, *(self._paired_z(each, unit, quarter) for each in within)))
        return clustered.charged(z, 2)

    def _z(
        self, aspect: Aspect, contrasts: list[Contrast], most: float, quarter: Codes, rows: Floats
    ) -> float:
        if not most > 0:
            return 0.0
        seen, scores, part = self.seen, self._scores(aspect, quarter), quarter // 2
        units = [] if seen.unit is None else [Cells(seen.unit, int(seen.unit.max()) + 1)]
        effects = (
            clustered.design_effect(scores, part, each, seen.copies) for each in self.groupings + units
        )
        together = [each for each in effects if each]
        return min(self._allowing(each, aspect, most, quarter, rows, together) for each in contrasts)

    @cached_property
    def _paired_units(self) -> Codes | None:
        """The units, if comparing each with itself takes away much of the noise."""
        seen, rest = self.seen, np.ones(len(self.seen), np.bool_)
        if seen.unit is None or not self._deviation:
            return None
        (volumes,) = seen.sums(seen.unit, int(seen.unit.max()) + 1, seen.exposure)
        if volumes.all(axis=0).sum() < 2 * _FEWEST_UNITS:
            return None
        own = self._levelled(seen.unit, rest)
        noise, plain = (each._deviation**2 * each._inflation(Aspect.RATE, rest) for each in (own, self))
        # Units that are on one side only say nothing, and the levelled amounts do not show that loss.
        kept = (volumes.prod(axis=0) / np.maximum(volumes.sum(axis=0), 1e-300)).sum() * volumes.sum()
        kept /= volumes.sum(axis=1).prod()
        return seen.unit if _ROUNDING * plain < noise / kept**2 < _PAIRED_SHARE * plain else None

    def _levelled(self, unit: Codes, rest: Mask) -> "EventEvidence":
        amount = paired.levelled(self.seen, unit, rest, self._allows_ratio(rest))
        return replace(self, observed=replace(self.seen, amount=amount), winsorises=False)

    def _paired_z(self, contrast: Contrast, unit: Codes, quarter: Codes) -> float:
        """Against the noise between units, or that between days or cells of units if it is greater."""
        inside = np.bincount(unit, contrast.leverage * (quarter // 2 == 1))
        if np.count_nonzero(inside) < _FEWEST_UNITS:
            return 0.0
        between = contrast.between_units(unit)
        tests = [z := between.z(contrast.difference)]
        if (days := contrast.between_days(self.seen)) and days.exceeds(between.variance):
            tests.append(days.z(contrast.difference))
        # A unit's rows in one cell count as one row.
        cell, count, labels = self.groupings[-1]
        row, used = compact((unit * count + cell) * 3 + quarter // 2, 3 * count * len(inside))
        scores = np.bincount(row, contrast.influence * np.array([-1, -1, 1, 1, 0, 0])[quarter]).astype(float)
        scores /= np.sqrt(np.bincount(used % 3, scores**2) / np.bincount(used % 3, scores != 0))[used % 3]
        known = np.flatnonzero(np.abs(scores) > 0)
        cells = Cells(used[known] // 3 % count, count, labels)
        if together := clustered.design_effect(scores[known], used[known] % 3, cells, None):
            tests.append(together.z(z))
        return min(tests)

    def freedom_left(self, inside: Mask, rest: Mask) -> float:
        left = [
            max(np.count_nonzero(np.bincount(cells.of_rows[part])) for part in (inside, rest)) - 1
            for cells in self.groupings
            if cells.number >= clustered.FEWEST_CELLS
        ]
        return min((float(each) for each in left if each < _AMPLE_FREEDOM), default=math.inf)

    def sums(self, aspect: Aspect, rows: Mask) -> Floats:
        seen, members = self.seen, np.flatnonzero(rows)
        volume, amount = (
            np.bincount(seen.is_after[members], each[members], 2) for each in (seen.volume, seen.amount)
        )
        return np.array([amount, volume] if aspect is Aspect.RATE else [volume, np.ones(2)])

    def differs_in_level(self, inside: Mask, rest: Mask) -> bool:
        seen = self.seen
        if self.measure != "mean":
            return bool(dot(seen.amount, inside))
        # Each row is compared with the rest on its own side, so that a shift everywhere is no level.
        volumes, amounts = seen.sums(rest.astype(np.intp), 2, seen.exposure, seen.amount)[..., 1]
        residuals = seen.amount - (amounts / volumes)[seen.is_after.view(np.int8)] * seen.volume
        parts = residuals * (inside - rest * (dot(seen.volume, inside) / volumes.sum()))
        variance = dot(parts, parts if seen.copies is None else parts / seen.copies)
        return bool(abs(parts.sum()) > LEVEL_Z * math.sqrt(variance))

    @cached_property
    def _mean(self) -> float:
        return float(self.seen.amount.sum() / self.seen.volume.sum())

    @cached_property
    def _squares(self) -> Floats:
        """Each row's squared distance from the overall mean."""
        seen = self.seen
        squares = np.square(seen.amount - self._mean * seen.volume)
        return squares if seen.copies is None else squares / seen.copies

    @cached_property
    def _row_volume(self) -> float:
        """The volume that is worth one row of equal weight."""
        seen = self.seen
        each = seen.volume if seen.copies is None else seen.volume / seen.copies
        return float(dot(seen.volume, each) / seen.volume.sum())

    @cached_property
    def _deviation(self) -> float:
        if self.measure == "count":
            return 0.0
        deviation = math.sqrt(self._squares.sum() / self.seen.volume.sum() / self._row_volume)
        return deviation if deviation > 1e-12 * abs(self._mean) else 0.0

    @cached_property
    def _terms(self) -> list[Floats]:
        seen, volume = self.seen, self._row_volume
        if not self._deviation:
            return [seen.volume / volume]
        scale = self._deviation * volume
        return [
            seen.volume / volume,
            (seen.amount - self._mean * seen.volume) / scale,
            self._squares / scale**2,
        ]

    @cached_property
    def _has_one_sign(self) -> bool:
        return bool(self.seen.amount.min() >= 0 or self.seen.amount.max() <= 0)

    def _allows_ratio(self, rest: Mask) -> bool:
        seen = self.seen
        sides = [rest & ~seen.is_after, rest & seen.is_after]
        before, after = (dot(seen.amount, side) for side in sides)
        if self._has_one_sign or before * after <= 0:
            return bool(before * after > 0)
        errors = [math.sqrt(dot(self._squares, side)) for side in sides]
        return bool(abs(before) > _RATIO_Z * errors[0] and abs(after) > _RATIO_Z * errors[1])

    def _volume_z(self, quarter: Codes) -> float:
        """The G-test, on as many effective rows as the segment's or the rest's weights are worth."""
        seen = self.seen
        sums = np.bincount(quarter, seen.exposure, 6)[:4].astype(float)
        if seen.exposure is not None:
            squares = np.bincount(
                quarter // 2, seen.exposure**2 / (1 if seen.copies is None else seen.copies), 3
            )
            sums /= np.nanmax(squares[:2] / sums.reshape(2, 2).sum(axis=1))
        return math.sqrt(2 * max(g_nats(*sums), 0)) if sums[:2].all() else 0.0

    def _rarest_z(self, quarter: Codes, rows: Floats) -> float:
        """The most that few rows can show, or few with a share's rarer value. A t takes no heed of that."""
        nats = float(min(most_nats(rows[0], rows[1]), most_nats(rows[2], rows[3])))
        if self._is_share:
            hits = np.bincount(quarter, self.seen.amount, 6)[:4]
            rarer = hits if 2 * hits[2:].sum() < rows[2:].sum() else rows - hits
            # Against the sides' odds in the rest, which an equal shift may not keep, but cannot leave far.
            expected = rows[2:] * (rarer[:2] + 0.5) / (rows[:2] + 1)
            expected *= rarer[2:].sum() / expected.sum()
            own = rarer[2:] @ np.log(np.maximum(rarer[2:], 1e-9) / np.maximum(expected, 1e-9))
            nats = min(nats, float(own / (1 - rarer[2:].sum() / rows[2:].sum())))
        return math.sqrt(2 * max(nats, 0))

    @cached_property
    def _is_share(self) -> bool:
        seen = self.seen
        is_whole = seen.exposure is None or seen.exposure is seen.copies
        return is_whole and bool(((seen.amount == 0) | (seen.amount == seen.volume)).all())

    def _allowing(
        self,
        contrast: Contrast,
        aspect: Aspect,
        z: float,
        quarter: Codes,
        rows: Floats,
        together: list[Scatter],
    ) -> float:
        """A contrast's deviate under the greatest noise that is evident. It has `z` or less between rows."""
        seen, difference = self.seen, contrast.difference
        squares = contrast.influence**2 if seen.copies is None else contrast.influence**2 / seen.copies
        own = np.bincount(quarter, squares, 6)[:4]
        variance = float(own.sum())
        if aspect is Aspect.RATE:
            # Skew flatters Welch's t where the smaller side is low, and the pooled t where it is high.
            weights = np.bincount(quarter, contrast.leverage, 6)[:4]
            spreads = np.nan_to_num(own / weights) * rows
            pooled = spreads.reshape(2, 2).sum(axis=1) / (rows.reshape(2, 2).sum(axis=1) - 2)
            own = np.maximum(own * rows / (rows - 1), 1e-300)
            variance = max(float(own.sum()), float(pooled.repeat(2) @ weights))
            shares = own / own.sum()
            z = min(z, Scatter(variance, 1 / float(shares**2 @ (1 / (rows - 1)))).z(difference))
        tests = [z]
        # A few shops say little about the spread between shops. `together` has that of all the others.
        if (
            seen.unit is not None
            and np.count_nonzero(np.bincount(seen.unit[quarter // 2 == 1])) >= _FEWEST_UNITS
        ):
            between = contrast.between_units(seen.unit)
            if aspect is Aspect.RATE and between.variance < variance / 2:
                tests = [
                    between.z(difference)
                ]  # Units that are on both sides have less noise than their rows.
            else:
                tests += [z * math.sqrt(variance / max(between.variance, 1e-300)), between.z(difference)]
        if (days := contrast.between_days(seen)) and days.exceeds(variance):
            tests.append(min(days.z(difference), z * math.sqrt(variance / days.variance)))
        return min(tests + [noise.z(z) for noise in together])

    def _scores(self, aspect: Aspect, quarter: Codes) -> Floats:
        """What each row adds to the departure of any group that holds it, around its own segment's fit."""
        seen = self.seen
        sums = np.bincount(quarter, seen.exposure, 6).reshape(3, 2)
        later = np.nan_to_num(sums[:, 1:] / sums.sum(axis=1, keepdims=True))
        sides = (([0, 1] - later) * [[1], [1], [0]]).ravel()[quarter]
        if aspect is Aspect.VOLUME:
            return np.asarray(sides * seen.volume)
        means = np.nan_to_num(np.bincount(quarter, seen.amount, 6) / sums.ravel())
        return np.asarray(sides * (seen.amount - means[quarter] * seen.volume))

    @np.errstate(all="ignore")
    def _inflation(self, aspect: Aspect, rest: Mask) -> float:
        """How many times the noise between repeated units exceeds that between rows."""
        seen = self.seen
        if seen.unit is None:
            return 1.0
        scores = self._scores(aspect, clustered.quarters(seen, np.zeros_like(rest), rest))
        squares = dot(scores, scores if seen.copies is None else scores / seen.copies)
        return max(float(np.square(np.bincount(seen.unit, scores)).sum() / squares), 0.1) if squares else 1.0


def _masked(terms: list[Floats], sides: Mask, partition: Partition) -> Floats:
    """The volume and the amount on each side, and any further terms on both."""
    own, sides = [each[partition.span] for each in terms], sides[:, partition.span]
    masked = np.empty((len(own) + len(own[:2]), sides.shape[1]))
    for place, term in enumerate(own[:2]):
        np.multiply(sides, term, out=masked[2 * place : 2 * place + 2])
    for place, term in enumerate(own[2:], 4):
        np.multiply(sides[0] | sides[1], term, out=masked[place])
    return masked
