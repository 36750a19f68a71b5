"""Settle how a call takes its rows: its markers, the meaning of its weights, and what depends on what."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from standout.errors import Message, Setting
from standout.patterns.design import Design
from standout.patterns.text import value_text
from standout.rows.dependence.find import Examined, Related, dependence_note, find_dependence
from standout.rows.dependence.names import names_identifier, names_time, names_unit
from standout.rows.markers import markers_in, without_markers
from standout.rows.partitions import Rows
from standout.rows.scope import RowSource, Scope
from standout.rows.units import Units
from standout.rows.weights import kind_of_weights, weights_note
from standout.subgroups.options import Options
from standout.table.column import Column
from standout.table.names import counted
from standout.table.screening import Skip
from standout.targets.base import Measure

_MOST_SCORES = 4


class Read(NamedTuple):
    """The target's columns without their markers, what was decided, and the notes that say so."""

    columns: list[Column]
    design: Design
    notes: list[str]


def read_design(source: RowSource, columns: list[Column], value: object, options: Options) -> Read:
    """The textbook search takes the data as they are, and rows that are not in memory cannot be looked at."""
    table, notes, markers = source.table, list[str](), {}
    if source.in_memory and options.extremes == "auto" and not options.is_textbook and value is None:
        found = {each.name: markers_in(each.values) for each in columns if each.kind == "number"}
        markers = {name: own for name, own in found.items() if own}
        columns = [without_markers(each, markers.get(each.name, ())) for each in columns]
        notes += [marker_note(name, own) for name, own in markers.items()]
    if options.weights is None:
        return Read(columns, Design(markers=markers), notes)
    name, kind = str(options.weights), options.weights_are
    if kind == "auto":
        kind = kind_of_weights(table, name, columns, options.is_textbook) if source.in_memory else "counts"
        notes += [weights_note(name, kind)] * (kind == "sampling" or not options.is_textbook)
    if lacking := source.in_memory and int(table.column(name).missing().sum()):
        notes.append(f"Left out {counted(lacking, 'row')} with no weight in {name!r}.")
    return Read(columns, Design(weights_are=kind, markers=markers), notes)


def examine_rows(
    scope: Scope, measures: Sequence[Measure], columns: Sequence[Column], options: Options
) -> Examined:
    """`columns` are the searched ones. One that the user left out may still name the units or the time."""
    if options.groups is not None:
        return Examined([], set())
    table, (outcomes, counts) = scope.table, scope.outcome_sample()
    used = {*(each.name for each in (*columns, *outcomes)), str(options.weights), *(options.adjust_for or ())}
    others = [
        table.column(name)
        for name in table.columns
        if name not in used and table.searchable(name)
        if may_show_dependence(name, options)
    ]
    scores = [each for measure in measures[:_MOST_SCORES] for each in measure.scores(outcomes)]
    # Two classes tell the same story.
    scores = scores[: 1 if len(measures) == 2 else _MOST_SCORES]
    return find_dependence(
        [cells_in(scope, each) for each in columns],
        outcomes,
        scores,
        counts,
        [cells_in(scope, each) for each in others],
    )


def may_show_dependence(name: str, options: Options) -> bool:
    """Whether a column is worth a look for units or time, even if it is not searched."""
    is_named = names_identifier(name) or names_unit(name) or names_time(name)
    return options.groups is None and (name in (options.ignore or ()) or is_named)


def units_for(
    scope: Scope, rows: Rows, related: Sequence[Related], options: Options
) -> tuple[Units | None, list[str]]:
    """The units that the user named; or else those that were found, with a note."""
    if options.unit_column is not None:
        return scope.units(rows, options.unit_column), []
    units = Units.of(rows, related)
    return units, [dependence_note(units.about, rows.height)] if units else []


def cells_in(scope: Scope, column: Column) -> Column:
    summary = scope.summary(column)
    assert not isinstance(summary, Skip)
    return replace(column, values=summary.sample)


def marker_note(name: str, markers: Sequence[float]) -> Message:
    listed = " and ".join(value_text(int(each) if each % 1 == 0 else each) for each in markers)
    return Message(
        f"Read {listed} in {name!r} as a marker for a missing value. If it is a real one, use ",
        Setting("extremes", "keep"),
        ".",
    )
