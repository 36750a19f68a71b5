"""A share or a mean, bound to rows."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from standout.errors import InputError, Message, Setting
from standout.execution.arrays import Floats, Ints
from standout.execution.records import with_fields
from standout.patterns.design import Wild
from standout.patterns.subgroup import Subgroup, TargetInfo
from standout.patterns.text import value_text
from standout.rows.partitions import Description, Partition, Rows, RowValues, figure_weights, ones
from standout.rows.units import Units
from standout.search.encoded import Encoded
from standout.search.methods import Searcher
from standout.search.ranking import Z
from standout.search.statistics import Statistics, Together, load_statistics
from standout.stats.selected import reaches
from standout.stats.significance import log_tail
from standout.table.column import Column, Value
from standout.targets.averages import filters
from standout.targets.averages.adjusting import is_perfect, predict
from standout.targets.averages.average import Average, sum_of
from standout.targets.averages.clustered import unit_reach
from standout.targets.averages.extremes import NO_EXTREMES, Extremes
from standout.targets.averages.leaks import leaks
from standout.targets.averages.ranker import Ranker
from standout.targets.averages.significance import AverageTest
from standout.targets.averages.strata import Strata
from standout.targets.base import BoundTarget, Measure, Response, SignificanceTest, TopSearch
from standout.targets.goals import Found, Goals, Pick, Selection
from standout.targets.outcome import numbers

_FEW_UNITS = 20


@dataclass(frozen=True)
class AverageMeasure(Measure):
    """The share of `value`, or with None the mean."""

    info: TargetInfo
    value: Value | None = None
    extremes: Extremes = NO_EXTREMES

    @property
    def wild(self) -> Wild | None:
        return self.extremes.wild

    def scores(self, columns: Sequence[Column]) -> Sequence[Floats]:
        return [numbers(columns[0], self.value)]

    def bind(
        self, rows: Rows, goals: Goals, units: Units | None = None, adjust_for: Sequence[Column] = ()
    ) -> "BoundAverage":
        return BoundAverage(Average(rows, self.value, self.wild), goals, units, adjust_for, self.extremes)


class BoundAverage(BoundTarget):
    """`values` is the target as it is searched: less what known drivers predict."""

    def __init__(
        self,
        average: Average,
        goals: Goals,
        units: Units | None = None,
        adjust_for: Sequence[Column] = (),
        extremes: Extremes = NO_EXTREMES,
    ) -> None:
        binary = average.overall.binary
        if goals.min_positives and not binary:
            raise InputError(
                Setting("min_positives"),
                " counts rows with the target's value, so it does not apply to a mean.",
            )
        if goals.min_positives and average.rows.size >= 2**31:
            raise InputError(Setting("min_positives"), " works on up to 2 billion rows.")
        self.goals = goals = (
            replace(goals, filters=filters.filter_names(goals, binary)) if goals.filters else goals
        )
        self.average, self.rows, self.overall, self.units = average, average.rows, average.overall.mean, units
        self.ranker, self.is_adjusted, self.extremes = Ranker(average, goals), bool(adjust_for), extremes
        self.quality_name = self.ranker.quality.name
        if self.ranker.formula and adjust_for and goals.is_textbook:
            raise InputError(
                Setting("adjust_for"), f" has no effect on the textbook top k by {self.quality_name!r}."
            )
        # Against a negative mean, a lower one has more lift.
        flips = self.quality_name == "lift" and self.overall < 0 and goals.is_textbook
        self.sign = -goals.sign if flips and goals.direction != "both" else goals.sign
        expected, self._first_strata, self._is_explained = None, None, False
        if adjust_for:
            target, weights = self.rows.sample(average.tested)
            expected, self._first_strata = predict(adjust_for, target, weights)
            if self.rows.has_sampling_weights:
                expected += np.average(target - expected, weights=self.rows.gather(figure_weights))
            # The search rescales what is left, so it would take rounding errors for a signal.
            self._is_explained = is_perfect(expected, target)
            left = np.average((target - expected) ** 2, weights=weights)
            self._left_deviation = math.ldexp(math.sqrt(left), average.power)
        self.values = average.tested
        if expected is not None:
            self.values = self.rows.derive(_less, average.tested, expected)
        self._plain: Statistics | None = None

    @property
    def overall_of_all(self) -> float:
        return self.average.mean_of_all

    def top_search(self, searcher: Searcher) -> TopSearch | None:
        if self._nothing_is_left(searcher):
            return None
        if self.ranker.has_compiled_formula:
            return self.ranker.compiled_search()
        average, goals, quality = self.average, self.goals, self.ranker.quality
        values = self.values if self.sign > 0 else partial(_negated, self.values)
        if self.ranker.reads_rows:
            return self.ranker.row_search(values)
        statistics = self.ranker.load(values)
        if statistics.deviation == 0:
            return None
        both = goals.direction == "both"
        is_unsigned_lift = both and quality.name == "lift" and not self.is_adjusted
        objective = self.ranker.objective(
            statistics,
            two_sided=both or (quality.name == "chi2" and goals.direction == "high"),
            offset=(average.level + average.centre) * statistics.factors.item(0) if is_unsigned_lift else 0.0,
            margin=quality.margin(average.overall),
        )
        floor = -math.inf if goals.min_quality is None or self.is_adjusted else goals.min_quality
        if math.isfinite(floor) and not self.ranker.formula:
            floor = quality.as_plain(floor, average.overall, goals.direction)
            if quality.exponent != Z:
                floor = floor / average.overall.deviation * statistics.deviation
        return TopSearch(objective, both, floor - 1e-7 * abs(floor))

    def significance_test(self, searcher: Searcher) -> SignificanceTest | None:
        return None if self._nothing_is_left(searcher) else self.test().for_search(searcher)

    def test(self) -> AverageTest:
        shift = self.average.level * self.is_adjusted
        kept = [self.average.as_level(each) - shift for each in self.extremes.reach]
        kept += unit_reach(self.rows, self.units, self.values) if self.units else []
        strata = Strata.of(self.rows, self.values, self._first_strata, kept)
        return AverageTest(
            self.ranker, strata, self.units, self.average.overall.binary and not self.is_adjusted
        )

    def ordinary_test(self, conditions: Description, direction: str) -> tuple[float, float, float]:
        (size,), (total,) = self.average.measure([conditions])
        low, high = self.average.interval(conditions, size, total / size, units=self.units)
        return low, high, math.exp(log_tail(self.test().test(conditions, direction).adds))

    def select(self, best: Callable[[int], Selection], searcher: Searcher) -> Selection:
        return filters.select(best, searcher, self.average, self.goals)

    def figures(self, descriptions: Sequence[Description]) -> tuple[Floats, Floats]:
        sizes, sums = self.average.measure(descriptions)
        return sizes, np.ldexp(sums / sizes + self.average.centre, self.average.power)

    def qualities(self, descriptions: Sequence[Description]) -> Floats:
        sizes, sums = self.average.measure(descriptions)
        return self.ranker.qualities(descriptions, sizes, sums / sizes)

    def measure(self, picks: Sequence[Pick]) -> list[Found]:
        if not picks:
            return []
        average, descriptions, found = self.average, [pick.conditions for pick in picks], []
        figures = average.explained(descriptions)
        sizes, levels, _ = zip(*figures, strict=True)
        qualities = self.ranker.qualities(descriptions, np.array(sizes), np.array(levels)).tolist()
        has_total = average.is_never_negative and self.overall > 0
        blank = Subgroup((), 0, math.nan, self.overall, math.nan, "high", average.value)
        by_quality = self.goals.is_textbook or self.goals.quality_is_named
        for pick, (size, level, parts), quality in zip(picks, figures, qualities, strict=True):
            expected, tested, weight = average.level, level, float(size)
            if self.rows.has_sampling_weights:
                weight = self.rows.total(sum_of, ones, pick.conditions).item()
            if self.extremes.wild:
                tested = self.rows.total(sum_of, average.tested, pick.conditions).item() / weight
            if self.is_adjusted:
                expected = tested - self.rows.total(sum_of, self.values, pick.conditions).item() / weight
                if not (self.goals.is_textbook or self.ranker.formula):
                    quality = self._adjusted_quality(size, level, expected)
            is_high = tested > expected if tested != expected else self.sign > 0
            mean = average.in_units(level)
            subgroup = with_fields(
                blank,
                conditions=pick.conditions,
                size=size,
                mean=mean,
                quality=quality,
                direction="high" if is_high else "low",
                p_value=pick.p_value,
                interval=None if math.isnan(pick.z) else self._interval(pick, size, level, expected),
                contributions=parts,
                part_of_total=weight * mean / self.rows.size / self.overall_of_all if has_total else None,
                search_cost=pick.cost,
                expected=average.in_units(expected) if self.is_adjusted else None,
            )
            found.append(Found(subgroup, quality if by_quality else pick.rank))
        return found

    def by_code(self, encoded: Encoded, conditions: Description) -> tuple[Ints, Floats]:
        average = self.average
        self._plain = self._plain or load_statistics(
            self.rows, Together([average.target]), centred=True, for_figures=True
        )
        sums = encoded.histogram(self._plain, conditions)
        # Every axis's codes hold all the rows, so the first one's add up to the whole description.
        sums = np.vstack([sums, sums[: encoded.space.offsets[1]].sum(axis=0)])
        sizes, (weights, totals) = self.rows.sizes(sums), self._plain.floats(sums)
        levels = self._plain.origins[0] + totals / np.where(weights > 0, weights, 1)
        if average.overall.binary and not self.rows.has_sampling_weights:
            levels = np.rint(levels * sizes) / np.maximum(sizes, 1)  # So that a share of none is exactly 0.
        return sizes, np.ldexp(levels + average.centre, average.power)

    def response(self) -> Response | None:
        average = self.average
        left = self.values if self.is_adjusted else None
        unit = math.ldexp(1.0, min(average.power, 1023))
        response = Response(average.tested, average.level, unit, average.centre, None, left, average.value)
        return None if self._is_explained else response

    def giveaways(self, encoded: Encoded) -> dict[str, float]:
        return leaks(encoded, self.average.tested)

    def notes(self, encoded: Encoded) -> Iterator[str]:
        goals, units = self.goals, self.units
        yield from self.extremes.notes
        if goals.is_textbook and self.quality_name == "chi2" and goals.direction == "high":
            yield Message(
                "chi2 has no sign, so it ranks low subgroups too. For high ones only, use ",
                Setting("quality", "z"),
                ".",
            )
        if goals.is_textbook and self.quality_name == "lift" and goals.direction == "both":
            yield Message(
                "A low lift has a small size too. To rank both sides of the mean, use ",
                Setting("quality", "gain"),
                ".",
            )
        if units and units.kind == "units" and goals.alpha is not None and units.count < _FEW_UNITS:
            yield (
                Message(
                    Setting("groups", units.column),
                    f" has only {units.count} units, and a test needs some dozens. If it "
                    "is a known driver and not a repeated unit, put it in ",
                    Setting("adjust_for"),
                    ".",
                )
            )

    def _adjusted_quality(self, size: int, level: float, expected: float) -> float:
        """Against what the known drivers predict, and in units of what they leave unexplained."""
        average = self.average
        overall = average.overall._replace(
            mean=average.in_units(expected) or math.nan, deviation=self._left_deviation
        )
        return self.ranker.quality.of(
            size, math.ldexp(level - expected, average.power), overall, self.goals.direction
        )

    def _interval(self, pick: Pick, size: int, level: float, expected: float) -> tuple[float, float]:
        is_high, ruled_out = level > expected, self.average.in_units(expected)
        ends = reaches(pick.z, pick.needed_z, is_high, pick.is_graded)
        low, high = self.average.interval(pick.conditions, size, level, ends, self.units)
        # The test has already ruled out the expected mean and all beyond it.
        return (max(low, ruled_out), high) if is_high else (low, min(high, ruled_out))

    def _nothing_is_left(self, searcher: Searcher) -> bool:
        if self._is_explained:
            what = "the target" if self.average.value is None else value_text(self.average.value)
            searcher.note(
                Message(
                    "The columns of ",
                    Setting("adjust_for"),
                    f" predict {what} exactly in every row, which leaves nothing to"
                    " find. A copy of the target or an identifier does that.",
                )
            )
        return self._is_explained


def _less(partition: Partition, target: RowValues, expected: Floats) -> Floats:
    return np.asarray(target(partition) - expected[partition.span])


def _negated(values: RowValues, partition: Partition) -> Floats:
    return -values(partition)
