"""What the compared rows are: which columns may explain a change, and how the rows go together."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from standout.change.comparing.comparison import ComparedRows
from standout.change.comparing.observations import FEWEST_DAYS, Codes, Observations
from standout.change.comparing.periods import Dates
from standout.change.comparing.proxies import (
    follows_from,
    has_like_weekdays,
    is_calendar_part,
    is_one_sided,
    is_proxy,
    repeats_target,
)
from standout.change.comparing.shape import Cells, Shape, codes_of, compact, find_shape
from standout.change.comparing.sides import DATE_KINDS
from standout.change.options import ChangeOptions
from standout.errors import InputError, Setting
from standout.execution.run import Run
from standout.patterns.clock import PARTS, part_of
from standout.patterns.terms import Contents, contents_of
from standout.rows.dependence.find import dependence_note, find_dependence
from standout.rows.dependence.names import names_identifier, names_unit
from standout.rows.units import unit_codes
from standout.subgroups.notes import skip_note
from standout.table.column import Column
from standout.table.screening import skip_reason

CYCLES = ("weekday", "hour")  # The parts of `by` that both sides share.
_MOST_STEPS, _TWO_WEEKS = 200, 14


@dataclass(frozen=True)
class Layout:
    """`searched` has a cell for each observation, and `contents` says which of those columns hold words."""

    seen: Observations
    shape: Shape
    searched: list[Column]
    contents: dict[str, Contents | None]
    notes: list[str]
    has_dates: bool
    cyclic: Column | None  # `by`, if its `CYCLES` are searched.
    identifiers: frozenset[str] = frozenset()  # Numbers that turned out to be labels.


def lay_out(comparison: ComparedRows, options: ChangeOptions, run: Run, is_condensed: bool = False) -> Layout:
    """Rows that are condensed from a large table's are events, whatever they look like."""
    table, seen, skipped = comparison.table, comparison.seen, defaultdict[str, list[str]](list)
    groups = None if options.groups in (None, False) else table.column(options.groups).name
    wanted, unwanted = _names(comparison, options, groups, skipped)
    table.load(wanted, run)
    columns = list(map(comparison.column, wanted))
    if groups is not None:
        seen = replace(seen, unit=_units(comparison.column(groups)))

    proxies = [] if comparison.has_plan else [each for each in columns if is_proxy(each, seen.is_after)]
    clocks = [*([] if options.by is None else [comparison.column(options.by)]), *proxies]
    if dates := [each for each in clocks if each.kind in DATE_KINDS and not each.missing().any()]:
        calendar = comparison.sides.calendar or Dates(dates[0], np.unique(dates[0].values))
        starts, day = calendar.steps(dates[0].values, "day")
        seen, parts = _with_days(
            seen, starts, day, [each for each in columns if each not in proxies], options
        )
        proxies += parts
    elif FEWEST_DAYS <= sum(len(side.chosen) for side in comparison.sides.records) <= _MOST_STEPS:
        # Where a side is many years, say, they show the noise between steps of time as days would.
        seen = seen if clocks[0].coded else replace(seen, day=compact(*codes_of(clocks[0]))[0])

    searched, contents = (
        [],
        {each.name: contents_of(each, None) if options.derive else None for each in columns},
    )
    repeats = f"it only repeats {options.by!r}" if options.by else "it only tells the two tables apart"
    for column in columns:
        skip = skip_reason(column.take(seen.is_after) if comparison.has_plan and column.coded else column)
        # A column that the user named is searched whatever it looks like, as are the labels of a plan's rows.
        is_wanted = (
            options.columns is not None or contents[column.name] or (comparison.has_plan and column.coded)
        )
        reason = skip.reason if skip and not (skip.is_guess and is_wanted) else repeats * (column in proxies)
        if (
            not reason
            and options.columns is None
            and not comparison.has_plan
            and repeats_target(column, seen)
        ):
            reason = "it all but repeats the target"
        if not (reason or comparison.has_plan or options.columns) and is_one_sided(
            column, columns, seen.is_after
        ):
            reason = "it is filled in on one side only"
        if not reason:
            searched.append(column)
        elif all(each.column != column.name for each in comparison.scope):
            skipped[reason].append(column.name)

    cyclic = clocks[0] if options.derive is True and comparison.sides.calendar else None
    if comparison.has_plan:
        of_rows, used = compact(comparison.place, len(table))
        shape = Shape(Cells(of_rows, len(used)), is_added_up=True)
    else:
        others = [each.name for each in columns if each not in searched and each not in proxies] + unwanted
        shape = find_shape(
            [*searched, *(_cycles(cyclic) if cyclic else ())], map(comparison.column, others), clocks, seen
        )
        shape = shape._replace(is_added_up=shape.is_added_up and not is_condensed)
    if shape.is_added_up and not comparison.has_plan:
        of_rows, number, _ = shape.cells
        varying = [each for each in searched if not follows_from(each.values, of_rows, number)]
        searched = [each for each in searched if each not in varying]
        skipped["it is a figure of added-up cells, and no label"] = [each.name for each in varying]
    notes = [skip_note(reason, names) for reason, names in skipped.items() if names]
    layout = Layout(seen, shape, searched, contents, notes, bool(dates), cyclic)
    if options.groups is None and searched and not (shape.is_added_up or is_condensed):
        unused = [each for each in columns if each not in searched and each not in proxies]
        ignored = [name for name in unwanted if names_identifier(name) or names_unit(name)]
        return _with_units(layout, comparison, [*unused, *map(comparison.column, ignored)])
    return layout


def _with_days(
    seen: Observations, starts: list[datetime], day: Codes, columns: list[Column], options: ChangeOptions
) -> tuple[Observations, list[Column]]:
    """Number the days, and name the columns that only say where in the calendar a day lies.

    Five Mondays against four would pass for a change in Mondays, on a whole side or in one month of it. So
    weekdays are searched only where neither can happen, or where the user asks, and then months are not.
    """
    weekdays = [each.weekday() for each in starts]
    by_weekday, by_month, by_day = (
        [each for each in columns if is_calendar_part(each, parts, day)]
        for parts in (weekdays, [each.month for each in starts], [each.day for each in starts])
    )
    if options.derive is not True and (by_month or not has_like_weekdays(weekdays, day, seen.is_after)):
        return replace(seen, day=day), [*by_weekday, *by_day]
    days = (np.count_nonzero(np.bincount(day[side])) for side in (seen.is_after, ~seen.is_after))
    rhythm = np.array(weekdays) if min(days) >= _TWO_WEEKS else None
    return replace(seen, day=day, weekdays=rhythm), [
        each for each in (*by_month, *by_day) if each not in by_weekday
    ]


def _cycles(by: Column) -> Iterator[Column]:
    """Its `CYCLES` as labels."""
    for name in CYCLES:
        codes = part_of(name, by.values, by.zone) - PARTS[name].values.start
        yield Column(name, "category", codes.astype(np.int32), tuple(map(str, PARTS[name].values)))


def _with_units(layout: Layout, comparison: ComparedRows, others: Sequence[Column]) -> Layout:
    """Find repeated units and copied rows. Their rows may be alike in the target, or in their side."""
    seen = layout.seen
    side = Column("side", "number", seen.is_after.astype(np.float64))
    target = Column("target", "number", seen.amount / np.where(seen.volume > 0, seen.volume, 1))
    outcomes = [side] if comparison.metric.measure == "count" else [target, side]
    counts = None if seen.copies is None else seen.copies.astype(np.int64)
    scores = [each.values for each in outcomes]
    related, identifiers = find_dependence(layout.searched, outcomes, scores, counts, others)
    # The sides are often the rows' order itself, and the test of days allows for time.
    related = [each for each in related if each.about.kind in ("units", "copies")]
    layout = replace(layout, identifiers=frozenset(identifiers))
    if not related:
        return layout
    notes = [*layout.notes, dependence_note([related[0].about], len(seen))]
    return replace(layout, seen=replace(seen, unit=related[0].blocks.astype(np.intp)), notes=notes)


def _names(
    comparison: ComparedRows, options: ChangeOptions, groups: str | None, skipped: dict[str, list[str]]
) -> tuple[Sequence[str], list[str]]:
    """The columns to look at, and the others that are no part of the metric or the sides."""
    table = comparison.table
    for name in [*(options.columns or ()), *(options.ignore or ())]:
        table.searchable(name)  # Refuses an unknown name.
    free = [name for name in table.columns if name not in comparison.reserved]
    wanted = set(free if options.columns is None else options.columns) - {groups, *(options.ignore or ())}
    odd = {
        name
        for name in free
        if not table.searchable(name) and not (name in wanted and table.holds_tags(name))
    }
    skipped["it holds lists, records or bytes"] = [name for name in free if name in odd & wanted]
    return [name for name in free if name in wanted - odd], [
        name for name in free if name not in wanted | odd
    ]


def _units(column: Column) -> Codes:
    known = np.unique(column.values[~column.missing()])
    if len(known) + column.missing().sum() < 2:
        raise InputError(
            Setting("groups", column.name), " puts every row in one unit, so nothing can be tested."
        )
    return unit_codes(column, known, len(known)).astype(np.intp)
