"""Measure found subgroups on other data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
import polars as pl

from standout.errors import InputError, Setting, unknown
from standout.execution.arrays import Floats
from standout.execution.run import Run
from standout.patterns.conditions import Conditions, Missing, Range
from standout.patterns.mask import mask
from standout.patterns.parse import parse
from standout.patterns.subgroup import Subgroup
from standout.patterns.text import describe, value_text
from standout.patterns.values import to_value
from standout.present.result import Result
from standout.rows.markers import without_markers
from standout.rows.opening import open_table
from standout.rows.scope import kept_rows
from standout.subgroups.options import Options
from standout.subgroups.parts import PERIODS, parts_of, period_edges, period_for, tenths
from standout.subgroups.question import Wanted
from standout.subgroups.retesting import DependentRows
from standout.table.column import Column, Kind, Value
from standout.table.forks import require_polars
from standout.table.frame_text import with_text_read
from standout.table.read import as_table
from standout.table.reading import Reading
from standout.table.table import Table
from standout.targets.base import Figures, PartFigures, Target
from standout.targets.catalogue import restored
from standout.targets.variables import is_name, target_columns

if TYPE_CHECKING:
    from standout.rows.large.scope import Condensed, LargeScope
    from standout.rows.large.table import LargeTable


class Evaluated(Result, Protocol):
    @property
    def kinds(self) -> dict[str, Kind]: ...
    @property
    def reading(self) -> Reading: ...
    def column_kinds(self) -> dict[str, Kind]: ...


def evaluate(
    found: Evaluated, data: object, by: str | None, target: object, period: str | None
) -> pl.DataFrame:
    """A row for each subgroup and value of `by`, in that order."""
    if period is not None and period not in PERIODS:
        raise unknown("period", period, PERIODS)
    require_polars("evaluate a result")
    by = None if by is None else str(by)
    asked = _Evaluation(found, restored(found.target, target), by, period)
    own_target = found.target.columns if target is None else ()
    kinds = {name: found.kinds[name] for name in own_target if name in found.kinds} | found.column_kinds()
    if not all(map(is_name, asked.target.variables)):
        data = as_table(data, kinds, found.reading)
    with Run() as run, open_table(data, run, None, asked.needs, (), kinds, found.reading) as opened:
        table = opened if isinstance(opened, Table) else opened.narrowed(asked.needs, asked.named)
        others = {str(name) for name in (by, asked.weights, target) if is_name(name)} - kinds.keys()
        if isinstance(table, Table):
            labels, measured = asked.in_memory(with_text_read(table, others))
        else:
            labels, measured = asked.on_large(table)
            if found.design.dependence:
                sample = with_text_read(table.sample(asked.needs, asked.named), others)
                measured = _with_tests_of(labels, measured, *asked.in_memory(sample))

    frames = []
    for rank, (subgroup, figures) in enumerate(zip(found.subgroups, measured, strict=True), 1):
        value = asked.value_of(subgroup)
        names = {
            "subgroup": rank,
            "description": subgroup.description,
            "value": "" if value is None else value_text(value),
        }
        frames.append(
            pl.DataFrame({"by": labels, **figures}).with_columns(**{k: pl.lit(v) for k, v in names.items()})
        )
    return _assemble(frames, labels, by, found.target.kind)


@dataclass(frozen=True)
class _Evaluation:
    """Its two ways to measure give the label of each part, and each subgroup's figures by part."""

    found: Evaluated
    target: Target
    by: str | None
    period: str | None

    @property
    def weights(self) -> str | None:
        return self.found.options.get("weights")

    @property
    def are_sampling(self) -> bool:
        return self.found.design.weights_are == "sampling"

    @property
    def needs(self) -> Wanted:
        columns = [*self.named, *filter(None, (each.column for each in self.found.design.dependence))]
        return Wanted(
            Options(columns=columns, within=self.found.options.get("within")), self.target.variables
        )

    @property
    def named(self) -> list[str]:
        return [
            *map(str, filter(is_name, self.target.variables)),
            *self.found.column_kinds(),
            *filter(None, [self.by, self.weights]),
        ]

    def value_of(self, subgroup: Subgroup) -> Value | None:
        return self.found.target.value if subgroup.value is None else subgroup.value

    def in_memory(self, table: Table) -> tuple[pl.Series, list[Figures]]:
        outcomes, within = target_columns(table, self.target), self.found.options.get("within")
        conditions = self._within() or parse(within, table) if within else ()
        markers = self.found.design.markers
        outcomes = [without_markers(each, markers.get(each.name, ())) for each in outcomes]
        counted, counts, _ = kept_rows(table, outcomes, self.weights, conditions, self.are_sampling)
        if not counted.any():
            raise InputError(
                f"No row{f' with {within}' if within else ''} has a value of {outcomes[0].name!r}."
            )
        weights = np.ones(int(counted.sum())) if counts is None else counts[counted].astype(np.float64)
        grouping = None if self.by is None else table.column(self.by).take(counted)
        labels, parts = self._parts(grouping, len(weights), self.period)
        outcomes = [each.take(counted) for each in outcomes]
        by_part = cache(
            lambda value: self._by_part(value, outcomes, weights, self.are_sampling, parts, len(labels))
        )
        measured = [
            by_part(self.value_of(each))(mask(each.conditions, table)[counted], each.direction)
            for each in self.found.subgroups
        ]
        if not (measured and self.found.design.dependence):
            return labels, measured
        names = (name for name in table.columns if table.searchable(name) or table.holds_tags(name))
        columns = {name: table.column(name).take(counted) for name in names if name != self.weights}
        return labels, self._retested(
            measured, DependentRows(columns, outcomes, weights, self.are_sampling, parts)
        )

    def _retested(self, measured: list[Figures], rows: DependentRows) -> list[Figures]:
        counts = None if self.are_sampling else rows.weights.astype(np.int64)
        measure = cache(partial(self.target.remeasure, self.found.target, rows.outcomes, counts))
        subgroups = self.found.subgroups
        related = rows.related(measure(self.value_of(subgroups[0])), self.found.options.get("groups"))
        return [
            rows.retested(figures, each, measure(self.value_of(each)), related) if related else figures
            for figures, each in zip(measured, subgroups, strict=True)
        ]

    def on_large(self, table: "LargeTable") -> tuple[pl.Series, list[Figures]]:
        from standout.rows.large.keys import Binned, Key
        from standout.subgroups.condensing import large_scope

        within = self._within() or self.found.options.get("within")
        scope = large_scope(
            table, self.target, self.weights, within, self.found.design.markers, self.are_sampling
        )
        period, cuts, keys = self.period, None, list[Key]()
        if self.by is not None:
            example = scope.table.preview(self.named).column(self.by)
            if example.kind == "datetime" and not example.missing().all():
                example = _with_extremes(table, example)
                cuts = period_edges(example, period := period or period_for(example))
            else:
                cuts = tenths(example)
            keys = (
                [self.by] if cuts is None else [Binned(self.by, tuple(cuts.tolist())), ((Missing(self.by),),)]
            )
        subgroups, figures = self.found.subgroups, []
        groupings = [[(each.conditions,), *keys] for each in subgroups] or [[(), *keys]]
        for subgroup, own in zip_longest(subgroups, scope.condense(groupings)[0]):
            grouping = own.keys[1] if keys else None
            if cuts is not None:
                # The first value of a bin stands for it.
                starts = np.append(np.nanmin(example.values), cuts)[own.keys[1]]
                grouping = replace(example, values=np.where(own.keys[2] == 0, np.nan, starts))
            labels, parts = self._parts(grouping, len(own.weights), period, cuts)
            if subgroup:
                figures.append(self._of_condensed(subgroup, scope, own, parts, len(labels)))
        return labels, figures

    def _of_condensed(
        self, subgroup: Subgroup, scope: "LargeScope", table: "Condensed", parts: Any, count: int
    ) -> Figures:
        value, inside = self.value_of(subgroup), table.keys[0] == 0
        by_part = partial(self._by_part, value, table.outcomes, parts=parts, count=count)
        figures = by_part(table.weights, self.are_sampling)(inside, subgroup.direction)
        if not self.are_sampling:
            return figures
        tested = by_part(scope.effective_counts(table), False)(inside, subgroup.direction)
        sizes = {"size": table.sizes * inside, "population_size": table.sizes}
        figures |= {name: np.rint(np.bincount(parts, own, count)) for name, own in sizes.items()}
        return figures | {name: tested[name] for name in ("interval_low", "interval_high", "p_value")}

    def _parts(
        self, grouping: Column | None, height: int, period: str | None, cuts: Floats | None = None
    ) -> tuple[pl.Series, Any]:
        if period and (grouping is None or grouping.kind not in ("date", "datetime")):
            raise InputError(
                Setting("period"), " applies only when ", Setting("by"), " names a column of dates."
            )
        return (
            (pl.Series([0]), np.zeros(height, np.intp))
            if grouping is None
            else parts_of(grouping, period, cuts)
        )

    def _by_part(
        self,
        value: Value | None,
        outcomes: Sequence[Column],
        weights: Floats,
        are_sampling: bool,
        parts: Any,
        count: int,
    ) -> PartFigures:
        counts = None if are_sampling else weights.astype(np.int64)
        measure = self.target.remeasure(self.found.target, outcomes, counts, value)
        return measure.by_part(outcomes, weights, parts, count, are_sampling)

    def _within(self) -> Conditions:
        """The subgroups' own leading conditions if possible: unlike text, they know the order of levels."""
        subgroups, text = self.found.subgroups, self.found.options.get("within")
        leading = (each.conditions[: end + 1] for each in subgroups for end in range(len(each.conditions)))
        return next((part for part in leading if text and describe(part) == text), ())


def _with_extremes(table: "LargeTable", example: Column) -> Column:
    """A sample of a column, and all the cells that lie beyond it."""
    name, ends = example.name, (np.nanmin(example.values), np.nanmax(example.values))
    low, high = (to_value(example, end) for end in ends)
    chances: dict[Conditions, float] = {
        (Range(name, low, high, includes_high=True),): len(example.values) / table.height,
        (Range(name),): 1.0,
    }
    return replace(
        example, values=np.append(example.values, table.draw(chances, [name]).table.column(name).values)
    )


def _with_tests_of(
    labels: pl.Series, measured: list[Figures], sample_labels: pl.Series, of_sample: list[Figures]
) -> list[Figures]:
    """With a sample's p-values and widths of intervals, since sums cannot show how rows depend on each other.

    A part that the sample lacks gets neither.
    """
    known = {label: place for place, label in enumerate(sample_labels)}
    places = [known.get(label, -1) for label in labels]

    def joined(own: Figures, sample: Figures) -> Figures:
        mean, low, high, p_value = (
            np.append(sample[name], np.nan)[places]
            for name in ("mean", "interval_low", "interval_high", "p_value")
        )
        shift = own["mean"] - mean
        return own | {"interval_low": low + shift, "interval_high": high + shift, "p_value": p_value}

    return list(map(joined, measured, of_sample))


def _assemble(frames: list[pl.DataFrame], labels: pl.Series, by: str | None, kind: str) -> pl.DataFrame:
    schema: dict[str, Any] = {"subgroup": pl.Int64, "description": pl.String}
    schema |= {"value": pl.String} if kind == "classes" else {}
    schema |= {"by": labels.dtype} if by is not None else {}
    schema |= {"size": pl.Int64, "mean": pl.Float64, "population_size": pl.Int64}
    schema |= dict.fromkeys(("baseline", "lift", "interval_low", "interval_high", "p_value"), pl.Float64)
    schema |= {"outside": pl.Float64} if kind == "model" else {}
    rows = (
        pl.concat(frames).select(list(schema)).cast(pl.Schema(schema))
        if frames
        else pl.DataFrame(schema=schema)
    )
    rows = rows.with_columns(pl.col(pl.Float64).fill_nan(None))
    return rows if by is None else rows.rename({"by": f"by_{by}" if by in schema and by != "by" else by})
