"""The rows that are compared, from one table split by a column, from two tables, or from actual and plan."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from standout.change.comparing.metric import find_markers, observe, read_metric, target_names
from standout.change.comparing.observations import Codes, Mask, Observations
from standout.change.comparing.periods import Dates
from standout.change.comparing.sides import TwoSides, choose_sides
from standout.change.options import ChangeOptions
from standout.change.records import Metric, Side
from standout.errors import InputError, Setting, unknown
from standout.execution.arrays import Floats
from standout.patterns.conditions import Condition
from standout.patterns.mask import mask
from standout.patterns.parse import parse
from standout.rows.markers import without_markers
from standout.rows.weights import as_counts, kind_of_weights, read_weights, weights_note
from standout.subgroups.design import marker_note
from standout.subgroups.notes import skip_note
from standout.table.column import Column, Kind
from standout.table.frames.column_source import ColumnSource
from standout.table.names import counted
from standout.table.read import as_table
from standout.table.table import Table
from standout.targets.rate import Rate


@dataclass(frozen=True)
class ComparedRows:
    """`place` has each observation's row of `table`. With a plan, a row is observed once on each side.

    `reserved` are the columns that the metric and the sides are made from. `usable` marks the rows in scope
    that have a target, on either side or on neither.
    """

    table: Table
    metric: Metric
    sides: TwoSides
    seen: Observations
    place: Codes
    usable: Mask
    weights: Floats | None
    scope: tuple[Condition, ...]
    reserved: list[str]
    has_plan: bool
    notes: list[str]

    def column(self, name: str) -> Column:
        """A column's cells for the observations."""
        column = self.table.column(name)
        return column if not self.has_plan and len(self.place) == len(self.table) else column.take(self.place)


class StandIn(NamedTuple):
    """What is known of a table that stands in for a larger one.

    If it `is_weighted` for that, its column `rows` counts the real rows.
    """

    sides: TwoSides | None
    metric: Metric
    markers: dict[str, tuple[float, ...]]
    rows: str | None
    is_weighted: bool = True


def compare(
    tables: Sequence[Table],
    target: object,
    value: object,
    options: ChangeOptions,
    known: StandIn | None = None,
) -> ComparedRows:
    """`tables` are the data, and the earlier table if there is one."""
    table, *earlier_tables = tables
    if not len(table):
        raise InputError("The table has no rows.")
    names, plan = target_names(target), plan_names(table.columns, target, options)
    unused = set(options.ignore or ()) | (set(table.columns) - set(options.columns or table.columns))
    unused -= {*names, *plan, options.by, options.weights}
    narrowed = table.for_search(lambda name: name not in unused)
    notes, later = list(narrowed.notes), None
    if earlier_tables:
        table, later = _stacked(earlier_tables[0], table, names, notes)
    else:
        table = narrowed
    scope = () if options.within is None else parse(options.within, table)
    in_scope = mask(scope, table)
    if not in_scope.any():
        raise InputError("No row meets ", Setting("within", options.within), ".")

    if options.by is not None:
        by = table.column(options.by)
        if by.name in names:
            raise InputError(f"The column {by.name!r} is the target, so it cannot also tell the sides apart.")
        sides = (known and known.sides) or choose_sides(
            by.take(in_scope) if scope else by, options.before, options.after
        )
        if known and sides.calendar:
            sides = replace(sides, calendar=Dates(by, np.unique(by.values[~by.missing()])))
        masks = sides.masks(by)
        if lacking := np.count_nonzero(by.missing() & in_scope):
            notes.append(f"Left out {counted(int(lacking), 'row')} with no value of {by.name!r}.")
    else:
        labels = (" / ".join(plan), " / ".join(names)) if plan else ("the baseline", "the data")
        sides = TwoSides((Side(labels[0]), Side(labels[1])))
        masks = [in_scope, in_scope] if later is None else [~later, later]

    if options.extremes == "auto":
        markers = known.markers if known else find_markers(list(map(table.column, [*names, *plan])))
        cleaned = {name: without_markers(table.column(name), own) for name, own in markers.items()}
        table = table.replacing(cleaned, []) if cleaned else table
        notes += [marker_note(name, own) for name, own in markers.items()]
    outcomes, planned = ([table.column(name) for name in own] for own in (names, plan))
    metric = known.metric if known else read_metric(outcomes, value, options.measure)
    for column in planned:
        if column.kind not in ("number", "duration"):
            raise InputError(f"The plan in {column.name!r} must hold numbers.")
    weights, copies = _weights(table, outcomes, options, known, notes)
    usable = in_scope if weights is None else in_scope & (weights > 0)
    is_summed_plan = bool(plan) and metric.measure == "total"
    notes += _lacking([*outcomes, *planned], usable & (masks[0] | masks[1]), is_summed_plan)
    has_actual = _known(outcomes if is_summed_plan else [*outcomes, *planned], len(table))
    has_plan = _known(planned, len(table)) if is_summed_plan else has_actual
    masks = [masks[0] & usable & has_plan, masks[1] & usable & has_actual]

    def observed(metric: Metric, columns: Sequence[Column], place: Codes, is_after: Mask) -> Observations:
        own, counts = (None if each is None else each[place] for each in (weights, copies))
        counts = own if copies is weights else counts
        return observe(metric, [each.take(place) for each in columns], own, counts, is_after)

    if plan:
        earlier, actual = map(np.flatnonzero, masks)
        seen = observed(replace(metric, value=None), planned, earlier, np.zeros(len(earlier), np.bool_))
        seen = seen.followed_by(observed(metric, outcomes, actual, np.ones(len(actual), np.bool_)))
        place = np.concatenate([earlier, actual])
    else:
        place = np.flatnonzero(masks[0] | masks[1])
        seen = observed(metric, outcomes, place, masks[1][place])
    _check_sides(seen, sides, metric)
    roles = (options.by, options.weights, known and known.rows)
    reserved = [*names, *plan, *(str(each) for each in roles if each is not None)]
    return ComparedRows(
        table,
        metric,
        sides,
        seen,
        place,
        usable & has_actual,
        weights,
        scope,
        reserved,
        bool(plan),
        notes + sides.notes,
    )


def _weights(
    table: Table, outcomes: Sequence[Column], options: ChangeOptions, known: StandIn | None, notes: list[str]
) -> tuple[Floats | None, Floats | None]:
    """Each row's weight, and how many real rows it stands for if that is not one."""
    if options.weights is None:
        return None, None
    weights, kind = read_weights(table, options.weights), options.weights_are
    if known and known.is_weighted:
        return weights, None if known.rows is None else table.column(known.rows).values
    if lacking := int(np.count_nonzero(table.column(options.weights).missing())):
        notes.append(f"Left out {counted(lacking, 'row')} with no weight.")
    if kind == "auto":
        kind = kind_of_weights(table, options.weights, outcomes or [table.column(options.weights)])
        notes.append(weights_note(options.weights, kind))
    if kind == "counts":
        as_counts(weights, options.weights)
    return weights, weights if kind == "counts" else None


def plan_names(columns: Sequence[str], target: object, options: ChangeOptions) -> list[str]:
    """The columns that hold each row's plan, if `baseline` names any."""
    baseline = options.baseline
    if not (isinstance(baseline, Rate) or (isinstance(baseline, str) and baseline in columns)):
        return []
    plan = target_names(baseline)
    if options.measure == "count":
        raise InputError(
            "A plan and its actual are in the same rows. Name the actual as the target, with ",
            Setting("measure", "total"),
            ".",
        )
    if isinstance(target, Rate) != isinstance(baseline, Rate):
        raise InputError(
            "A Rate is compared with a Rate: give ", Setting("baseline"), " and the target the same form."
        )
    if plan == target_names(target):
        raise InputError(f"The column {plan[0]!r} is both the target and ", Setting("baseline"), ".")
    return plan


def earlier_data(baseline: object, columns: Sequence[str]) -> object:
    """A `baseline` that names no column is a table, unless it is a misspelt name."""
    if isinstance(baseline, str) and not set(baseline) & set("./\\*") and not Path(baseline).exists():
        raise unknown("column or file", baseline, columns)
    return baseline


def _stacked(earlier: Table, later: Table, needed: Sequence[str], notes: list[str]) -> tuple[Table, Mask]:
    """One table of the columns that both have, and which of its rows are the later ones."""
    if not len(earlier):
        raise InputError("The table in ", Setting("baseline"), " has no rows.")
    for name in needed:
        if name not in earlier.columns and name in later.columns:
            raise unknown("column", name, earlier.columns, " in the baseline")
    names = [
        name
        for name in later.columns
        if name in earlier.columns and later.searchable(name) and earlier.searchable(name)
    ]
    if alone := [
        name
        for name in (*later.columns, *earlier.columns)
        if not (name in earlier.columns and name in later.columns)
    ]:
        notes.append(skip_note("it is in only one of the two tables", alone))
    # A column that is text in either table is text in both, and one that is empty takes the other's kind.
    pairs = {name: (earlier.column(name), later.column(name)) for name in names}
    kinds = {
        name: _common_kind(*pair, name in needed)
        for name, pair in pairs.items()
        if pair[0].kind != pair[1].kind
    }
    earlier, later = as_table(earlier, kinds), as_table(later, kinds)
    notes += [f"In the baseline: {note}" for note in earlier.notes]
    columns = [_joined(earlier.column(name), later.column(name)) for name in names]
    is_later = np.arange(len(earlier) + len(later)) >= len(earlier)
    if not columns:
        raise InputError("The two tables have no column in common.")
    return Table(ColumnSource(columns)), is_later


def _common_kind(one: Column, other: Column, is_target: bool) -> Kind:
    if one.missing().all() or other.missing().all():
        return other.kind if one.missing().all() else one.kind
    kinds = {one.kind, other.kind}
    return (
        "datetime"
        if kinds == {"date", "datetime"}
        else "number"
        if is_target and "number" in kinds
        else "category"
    )


def _joined(one: Column, other: Column) -> Column:
    if not one.coded or one.levels == other.levels:
        return replace(other, values=np.concatenate([one.values, other.values]))
    levels = tuple(dict.fromkeys(one.levels + other.levels))
    levels = levels if one.kind == "ordered" else tuple(sorted(levels, key=str))
    places = {level: place for place, level in enumerate(levels)}
    codes = [np.array([*map(places.get, each.levels), -1], np.int32)[each.values] for each in (one, other)]
    return replace(other, values=np.concatenate(codes), levels=levels)


def _known(columns: Sequence[Column], height: int) -> Mask:
    known = np.ones(height, np.bool_)
    for column in columns:
        known &= ~column.missing()
    return known


def _lacking(columns: Sequence[Column], compared: Mask, counts_as_zero: bool) -> list[str]:
    counts = {each.name: int(np.count_nonzero(each.missing() & compared)) for each in columns}
    wording = (
        "Took {name!r} as 0 in {rows} with no value of it."
        if counts_as_zero
        else "Left out {rows} with no value of {name!r}."
    )
    return [wording.format(name=name, rows=counted(count, "row")) for name, count in counts.items() if count]


def _check_sides(seen: Observations, sides: TwoSides, metric: Metric) -> None:
    rows, exposures = seen.sums(np.zeros(len(seen), np.intp), 1, None, seen.exposure)[..., 0]
    for side, count, exposure in zip(sides.records, rows, exposures, strict=True):
        if not count:
            having = f" with a value of {metric.name!r}" if metric.name else ""
            raise InputError(f"One side is empty: there are no rows{having} to count for {side.label}.")
        if not exposure:
            raise InputError(
                f"The denominator {metric.per!r} adds up to zero for {side.label}, so there is no ratio."
            )
