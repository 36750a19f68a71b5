"""Measure found subgroups on other data."""

from functools import cache
from typing import Any, Protocol

import numpy as np
import polars as pl
from numpy.typing import NDArray

from standout.errors import InputError, unknown
from standout.patterns.conditions import Condition
from standout.patterns.mask import mask
from standout.patterns.parse import parse
from standout.patterns.text import describe, value_text
from standout.patterns.values import DAY, roundest, to_value
from standout.present.result import Result
from standout.rows.scope import kept_rows
from standout.table.column import Column, Kind, Value
from standout.table.forks import require_polars
from standout.table.read import as_table, with_text_read
from standout.table.reading import Reading
from standout.table.table import Table
from standout.targets.base import PartFigures
from standout.targets.catalogue import restored
from standout.targets.variables import is_name, target_columns

PERIODS = {"year": "1y", "quarter": "1q", "month": "1mo", "week": "1w", "day": "1d", "hour": "1h"}
# Each period serves spans of up to so many days, which gives at most about three dozen periods.
_SPANS = {"hour": 1.5, "day": 21, "week": 84, "month": 1100, "quarter": 2200, "year": np.inf}
_MOST_VALUES = 100
_PARTS = 10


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
    asked = restored(found.target, target)
    own_target = found.target.columns if target is None else ()
    kinds = {name: found.kinds[name] for name in own_target if name in found.kinds}
    kinds |= found.column_kinds()
    table = as_table(data, kinds, found.reading)
    table = with_text_read(
        table,
        {str(name) for name in (by, found.options.get("weights"), target) if is_name(name)} - kinds.keys(),
    )
    outcomes = target_columns(table, asked)
    within = found.options.get("within")
    conditions = _within(found, table) if within else ()
    counted, counts, _ = kept_rows(table, outcomes, found.options.get("weights"), conditions)
    if not counted.any():
        raise InputError(f"No row{f' with {within}' if within else ''} has a value of {outcomes[0].name!r}.")
    weights = np.ones(int(counted.sum())) if counts is None else counts[counted].astype(np.float64)
    grouping = None if by is None else table.column(by).take(counted)
    if period and (grouping is None or grouping.kind not in ("date", "datetime")):
        raise InputError("period applies only when `by` names a column of dates.")
    labels, parts = (
        (pl.Series([0]), np.zeros(len(weights), np.intp)) if grouping is None else _parts(grouping, period)
    )

    outcomes = [each.take(counted) for each in outcomes]

    @cache
    def by_part(value: Value | None) -> PartFigures:
        measure = asked.remeasure(found.target, outcomes, weights.astype(np.int64), value)
        return measure.by_part(outcomes, weights, parts, len(labels))

    frames = []
    for rank, subgroup in enumerate(found.subgroups, 1):
        value = found.target.value if subgroup.value is None else subgroup.value
        figures = by_part(value)(mask(subgroup.conditions, table)[counted], subgroup.direction)
        names = {
            "subgroup": rank,
            "description": subgroup.description,
            "value": "" if value is None else value_text(value),
        }
        frames.append(
            pl.DataFrame({"by": labels, **figures}).with_columns(**{k: pl.lit(v) for k, v in names.items()})
        )
    return _assemble(frames, labels, None if grouping is None else grouping.name, found.target.kind)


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


def _within(found: Evaluated, table: Table) -> tuple[Condition, ...]:
    """The subgroups' own leading conditions if possible: unlike text, they know the order of levels."""
    text = found.options["within"]
    leading = (each.conditions[: end + 1] for each in found.subgroups for end in range(len(each.conditions)))
    return next((part for part in leading if describe(part) == text), None) or parse(text, table)


def _parts(column: Column, period: str | None) -> tuple[pl.Series, NDArray[np.intp]]:
    """The label of each part, in order and with the missing cells last, and the part of each row."""
    present = ~column.missing()
    cells = column.values[present]
    if column.kind in ("date", "datetime"):
        starts = _period_starts(column, cells, period)
        labels = starts.unique().sort()
        codes = labels.search_sorted(starts).to_numpy()
    else:
        distinct, codes = np.unique(cells, return_inverse=True)
        if column.coded or len(distinct) <= _MOST_VALUES:
            labels = pl.Series([to_value(column, number) for number in distinct], strict=False)
        else:
            firsts = np.setdiff1d(np.quantile(codes, np.arange(1, _PARTS) / _PARTS, method="lower"), [0])
            cuts = [
                value_text(to_value(column, roundest(column, *distinct[at - 1 : at + 1]))) for at in firsts
            ]
            spans = [f"[{low}, {high})" for low, high in zip(["-inf", *cuts], [*cuts, "inf"], strict=True)]
            labels, codes = pl.Series(spans), np.searchsorted(firsts, codes, side="right")
    parts = np.full(len(present), len(labels), np.intp)
    parts[present] = codes
    return labels.extend_constant(None, int(not present.all())), parts


def _period_starts(column: Column, cells: NDArray[np.float64], period: str | None) -> pl.Series:
    moments = pl.Series(cells.astype(np.int64)).cast(pl.Datetime("us"))
    if column.zone:
        moments = (
            moments.dt.replace_time_zone("UTC").dt.convert_time_zone(column.zone).dt.replace_time_zone(None)
        )
    if period is None:
        days = np.ptp(cells) / DAY if len(cells) else 0
        period = next(name for name, most in _SPANS.items() if days <= most)
        # A column that already names periods, such as the first of each month, keeps them.
        if moments.n_unique() <= 12 and (moments == moments.dt.truncate("1d")).all():
            period = "day"
    starts = moments.dt.truncate(PERIODS[period])
    return starts if period == "hour" else starts.dt.date()
