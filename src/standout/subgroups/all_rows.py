"""Measure and test on all the rows of a large table what a search of its sample has found.

One scan condenses the rows for each line into a small weighted table, with a yes/no column for each of its
conditions. The target's own code then gives the figures, as it would for any table in memory.
"""

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Ints
from standout.patterns.aggregates import MOST_SUBGROUPS, Aggregates
from standout.patterns.conditions import Conditions, Equals
from standout.patterns.design import Wild
from standout.patterns.driver import Band, Driver
from standout.patterns.subgroup import Alternative, Subgroup
from standout.rows.large.keys import Choices, Key
from standout.rows.large.scope import Condensed, LargeScope
from standout.rows.large.table import GroupSums
from standout.rows.partitions import Rows
from standout.stats.significance import from_log_tail, log_tail
from standout.stats.two_sample import compare_means
from standout.subgroups.aggregating import aggregate
from standout.subgroups.condensing import each_alone, yes_no
from standout.subgroups.findings import Findings
from standout.subgroups.limits import goals_for
from standout.subgroups.options import Options
from standout.subgroups.prepare import Prepared
from standout.subgroups.question import Question
from standout.subgroups.sampled import SearchedSample, wild_note, without_wild
from standout.table.column import Column, Value
from standout.targets.averages.bound import AverageMeasure, BoundAverage
from standout.targets.base import BoundTarget
from standout.targets.goals import Goals, Pick
from standout.targets.models.bound import BoundModel
from standout.targets.models.target import ModelTarget
from standout.targets.outcome import numbers

Searched = tuple[Findings, Subgroup | None]
"""A result, and the small rest of a group that was too nearly the whole table to list."""

_ADDED = (Equals("added", True),)
# A sample that favours extremes can give stronger evidence than all rows do. Its own p-value then stands,
# if all rows give at least this deviate.
_BORNE_OUT = 3.0


def on_all_rows(
    searched: Searched,
    question: Question,
    prepared: Prepared,
    scope: LargeScope,
    drawn: SearchedSample,
    options: Options,
) -> Searched:
    """`question` is as it was asked of the sample, before `prepared` looked at the sample's rows."""
    found, rest = searched
    examined = prepared.question.measures
    # Condensed rows know nothing of units, known drivers, sampling weights, or what that look has found.
    is_plain = (
        not (prepared.units or prepared.adjust_for or scope.are_sampling) and examined == question.measures
    )
    ordinary, wild = without_wild(scope, drawn, question, found.design.wild)
    lines = _Lines(question, scope, drawn, goals_for(options, question.direction, scope.size), is_plain, wild)
    candidates = list(found.subgroups or filter(None, [found.closest_miss]))
    kept, drivers, counts = lines.confirmed(candidates, () if wild else found.drivers, bool(found.subgroups))
    if wild:
        drivers = replace(lines, scope=ordinary).confirmed((), found.drivers, is_listed=True)[1]
    overall = lines.bound(scope.census, None, []).overall if found.population.mean is not None else None
    subgroups = tuple(replace(line, alternatives=counts.alternatives(line)) for line in kept)
    # These quote values as the sample's target has them.
    outdated = examined[0].extremes.notes if isinstance(examined[0], AverageMeasure) else ()
    notes = [note for note in found.notes if note not in outdated]
    notes += [wild_note(question.info.name, wild)] if wild else []
    notes.append(
        f"Searched a sample of {len(drawn.table):,} of the {scope.height:,} rows, which can miss a small or "
        "weak group. Sizes and figures are those of all the rows."
    )
    found = replace(
        found,
        population=replace(found.population, size=scope.size, mean=overall),
        design=replace(found.design, wild=wild),
        exact=False,
        subgroups=subgroups if found.subgroups else (),
        closest_miss=None if found.subgroups else next(iter(subgroups), None),
        drivers=tuple(accumulate(drivers, _no_stronger)),
        notes=notes,
        aggregates=lines.aggregates(subgroups, counts, found.wording.has_spread),
    )
    return found, rest and next(iter(lines.confirmed([rest], (), is_listed=False)[0]), None)


@dataclass(frozen=True)
class _Counts:
    """The rows, counted by which of some descriptions they meet."""

    cells: dict[tuple[Conditions, ...], GroupSums]
    are_sampling: bool

    @staticmethod
    def groupings(lines: Sequence[Subgroup]) -> list[tuple[Conditions, ...]]:
        pairs = [(line.conditions, other.conditions) for line in lines for other in line.alternatives]
        return [tuple(line.conditions for line in lines[:MOST_SUBGROUPS]), *pairs]

    def shared(self, wanted: Sequence[Conditions]) -> Ints:
        """[i, j] is the size of the rows that meet both description i and description j."""
        grouping = next(each for each in self.cells if set(wanted) <= set(each))
        cells = self.cells[grouping]
        inside = np.array([cells.keys[grouping.index(each)] == 0 for each in wanted], np.float64)
        return np.asarray(
            np.rint(inside * (cells.rows if self.are_sampling else cells.weights) @ inside.T), np.int64
        )

    def alternatives(self, line: Subgroup) -> tuple[Alternative, ...]:
        measured = []
        for other in line.alternatives:
            (own, both), (_, size) = self.shared([line.conditions, other.conditions]).tolist()
            measured.append(replace(other, size=size, overlap=both / (own + size - both)))
        return tuple(measured)


@dataclass(frozen=True)
class _Lines:
    """Unless it `is_plain`, the tests of the sample stand."""

    question: Question
    scope: LargeScope
    drawn: SearchedSample
    goals: Goals
    is_plain: bool
    wild: Wild | None

    def confirmed(
        self, candidates: Sequence[Subgroup], drivers: Sequence[Driver], is_listed: bool
    ) -> tuple[list[Subgroup], list[Driver], _Counts]:
        """Those that hold on all rows. If one fails, those below it add other rows, and need another scan."""
        kept: list[Subgroup] = []
        measured: list[Driver] = []
        cells: dict[tuple[Conditions, ...], GroupSums] = {}
        while candidates or drivers:
            lines = [*kept, *candidates]
            order: Choices = tuple(line.conditions for line in lines if self.goals.diverse)
            groupings: list[list[Key]] = [[*each_alone(self._own(line)), order] for line in candidates]
            groupings += [[tuple(band.conditions for band in driver.bands)] for driver in drivers]
            counted = _Counts.groupings(lines)
            tables, counts = self.scope.condense(groupings, [[(each,) for each in own] for own in counted])
            cells |= zip(counted, counts, strict=True)
            measured += map(self._driver, drivers, tables[len(candidates) :])
            waiting = zip(candidates, tables, strict=False)
            for candidate, table in waiting:
                line = self._measured(candidate, table, len(kept) * self.goals.diverse, is_listed)
                kept += [line] if line else []
                if line is None and self.goals.diverse:
                    break
            candidates, drivers = [candidate for candidate, _ in waiting], ()
        return kept, measured, _Counts(cells, self.scope.are_sampling)

    def bound(self, table: Condensed, value: Value | None, columns: Sequence[Column]) -> BoundTarget:
        question, sampling = self.question, table.weights if self.scope.are_sampling else None
        weights = np.rint(table.weights).astype(np.int64) if sampling is None else None
        measure = next((each for each in question.measures if each.value == value), question.measures[0])
        if isinstance(question.target, ModelTarget) and not question.target.streams:
            measure = question.target.remeasure(question.info, table.outcomes, weights, question.info.value)
        rows = Rows.of(columns, table.outcomes, weights, self.scope.table.run).with_sampling(sampling)
        return measure.bind(rows, replace(self.goals, filters=()))

    def aggregates(self, lines: Sequence[Subgroup], counts: _Counts, has_spread: bool) -> Aggregates:
        """The spread of the target is the sample's, scaled up."""
        if not lines:
            return Aggregates()
        table, names = self.drawn.table, {each.column for line in lines for each in line.conditions}
        weights = np.maximum(np.rint(self.drawn.counts), 1).astype(np.int64)
        rows = Rows.of(list(map(table.column, names)), self.drawn.outcomes, weights, self.scope.table.run)
        found = aggregate(rows, lines, lines, has_spread)
        if not found.descriptions:
            return found
        return replace(found, shared=tuple(map(tuple, counts.shared(found.descriptions).tolist())))

    def _own(self, line: Subgroup) -> Conditions:
        return tuple(each for each in line.conditions if each not in self.scope.within)

    def _measured(self, line: Subgroup, table: Condensed, place: int, is_listed: bool) -> Subgroup | None:
        """`place` is the line's among those that `table` tells apart. None if it does not hold."""
        *meets, first = table.keys
        own = [codes == 0 for codes in meets]
        inside, columns = np.logical_and.reduce(own), [yes_no(str(at), rows) for at, rows in enumerate(own)]
        added = inside & (first == place)
        bound = self.bound(table, line.value, [*columns, yes_no("added", added)])
        pick = Pick(tuple(Equals(column.name, True) for column in columns))
        if is_listed and self.is_plain and self.goals.alpha and (cost := line.search_cost) is not None:
            z = _deviate(bound, table, added, line.direction)
            if z > (needed := from_log_tail(math.log(self.goals.alpha) - cost)):
                pick = replace(pick, p_value=math.exp(log_tail(z) + cost), z=z, needed_z=needed)
            elif not z > _BORNE_OUT:
                return None
        if not (inside.any() and (found := bound.measure([pick]))):
            return None
        measured = self._with_figures(line, replace(found[0].subgroup, size=table.size(inside)))
        if line.added_size is not None:
            added_mean = float(bound.figures([_ADDED])[1][0]) if added.any() else math.nan
            measured = replace(measured, added_size=table.size(added), added_mean=added_mean)
        if is_listed and not self._holds(measured, table.size((first <= place) & self.goals.diverse)):
            return None
        return replace(self.question.in_table(measured), alternatives=line.alternatives)

    def _with_figures(self, line: Subgroup, exact: Subgroup) -> Subgroup:
        if self.wild:
            shift = (exact.baseline - self.wild.mean) / max(len(exact.contributions), 1)
            parts = tuple(each + shift for each in exact.contributions)
            exact = replace(exact, baseline=self.wild.mean, contributions=parts)
        names = ["size", "mean", "baseline", "contributions", "outside", "fit", "part_of_total"]
        if not (self.wild or self.scope.are_sampling or line.expected is not None):
            names.append("quality")
        measured = replace(line, conditions=self._own(line), **{name: getattr(exact, name) for name in names})
        if exact.p_value is not None:
            return replace(measured, p_value=exact.p_value, interval=exact.interval)
        stretch = 1.0 if self.wild else self._stretch([line], line.baseline, [exact], exact.baseline)
        moved = partial(self._moved, sampled=line.mean, exact=exact.mean, stretch=stretch)
        interval = line.interval and (moved(line.interval[0]), moved(line.interval[1]))
        return replace(measured, interval=interval, expected=moved(line.expected))

    def _holds(self, line: Subgroup, covered: int) -> bool:
        """Whether it keeps the user's limits, and lies on the side that it did in the sample."""
        goals, sign = self.goals, 1 if line.direction == "high" else -1
        reference = line.reference if line.outside is None else line.outside
        figures = [
            line.mean,
            *([] if line.added_mean is None or line.expected is not None else [line.added_mean]),
        ]
        return (
            goals.min_size <= line.size <= goals.max_size
            and (not goals.min_positives or round(line.size * line.mean) >= goals.min_positives)
            and (goals.budget is None or covered <= goals.budget)
            and goals.is_good_enough(line.quality)
            and all(sign * (figure - reference) > 0 for figure in figures)
        )

    def _driver(self, driver: Driver, table: Condensed) -> Driver:
        bound = self.bound(table, driver.value, [Column("band", "number", table.keys[0].astype(np.float64))])
        picks = [Pick((Equals("band", place),)) for place in range(len(driver.bands))]
        exact = {each.subgroup.conditions: each.subgroup for each in bound.measure(picks)}
        stretch = self._stretch(driver.bands, driver.baseline, list(exact.values()), bound.overall)
        bands = []
        for place, (band, pick) in enumerate(zip(driver.bands, picks, strict=True)):
            own = exact.get(pick.conditions, band)
            expected = self._moved(band.expected, band.mean, own.mean, stretch)
            net = band.net
            if band.expected is None:
                net = self._moved(net, driver.baseline, bound.overall, stretch)
            bands.append(
                replace(
                    band, size=table.size(table.keys[0] == place), mean=own.mean, expected=expected, net=net
                )
            )
        strength = driver.strength
        if not self.drawn.is_even:
            # It is a share of the variance, which the sample's target has more or less of.
            searched = _variance(self.question.outcomes[0], driver.value, self.question.weights)
            real = _variance(table.outcomes[0], driver.value, table.weights)
            strength = min(strength * stretch**2 * searched / real, 1.0)
        return replace(driver, bands=tuple(bands), baseline=bound.overall, strength=strength)

    def _stretch(
        self, sampled: Sequence[Subgroup | Band], level: float, exact: Sequence[Subgroup], overall: float
    ) -> float:
        """How many times further some groups lie from the overall figure in all rows than in the sample."""
        before, after = (
            np.average([(each.mean - centre) ** 2 for each in groups], weights=[each.size for each in groups])
            for groups, centre in ((sampled, level), (exact, overall))
        )
        return 1.0 if self.drawn.is_even or not before else math.sqrt(after / before)

    def _moved(self, figure: float | None, sampled: float, exact: float, stretch: float) -> Any:
        """A figure that only the sample gives, placed beside `exact` as it lies beside `sampled`."""
        if figure is None:
            return None
        if self.question.info.kind in ("share", "classes") and 0 < sampled < 1:
            # Its odds change as the sample's do.
            share = min(max(figure, 0.0), 1.0)
            yes, no = share * exact * (1 - sampled), (1 - share) * (1 - exact) * sampled
            return yes / (yes + no) if yes + no else exact
        return exact + (figure - sampled) * stretch


def _no_stronger(above: Driver, driver: Driver) -> Driver:
    """Strengths are estimates, and keep the order that they had in the sample."""
    return replace(driver, strength=min(driver.strength, above.strength))


def _variance(column: Column, value: Value | None, weights: NDArray[Any] | None) -> float:
    cells = numbers(column, value)
    return float(np.average((cells - np.average(cells, weights=weights)) ** 2, weights=weights))


def _deviate(bound: BoundTarget, table: Condensed, added: NDArray[np.bool_], direction: str) -> float:
    """The evidence that the added rows are beyond all the others, and so beyond the overall figure."""
    if not added.any():
        return 0.0
    if isinstance(bound, BoundModel):
        sided = BoundModel(bound.fitted, replace(bound.goals, direction=direction))
        return _as_deviate(sided.ordinary_figures(_ADDED)["p_value"])
    assert isinstance(bound, BoundAverage)
    robust = bound.test().test(_ADDED, direction).stands_out
    if bound.average.overall.binary:
        return robust
    # That test pulls extreme values in, and they may be the whole finding.
    plain = compare_means(added.astype(np.intp), 1, table.outcomes[0].values, table.weights, direction)
    return max(robust, _as_deviate(2 * plain["p_value"].item()))


def _as_deviate(chance: float | None) -> float:
    if chance is None or not chance < 1:
        return 0.0
    return from_log_tail(math.log(max(chance, sys.float_info.min)))
