"""The tested lists of a large table: search a sample in memory, then measure and test on all rows."""

from collections.abc import Callable
from dataclasses import replace

from standout.execution.run import Run
from standout.rows.large.scope import LargeScope, found_markers
from standout.rows.large.table import LargeTable
from standout.rows.scope import MemorySource
from standout.rows.weights import weights_note
from standout.subgroups.all_rows import Searched, on_all_rows
from standout.subgroups.condensing import large_scope
from standout.subgroups.design import marker_note
from standout.subgroups.notes import skip_note
from standout.subgroups.options import Options
from standout.subgroups.prepare import Prepared, prepare
from standout.subgroups.question import Question, Wanted, WantedInSample
from standout.subgroups.sampled import draw
from standout.table.screening import skip_reason
from standout.table.table import Table
from standout.targets.base import Target


def search_large(
    table: LargeTable,
    target: Target,
    value: object,
    options: Options,
    run: Run,
    search: Callable[[Prepared], Searched],
) -> Searched:
    """`search` is the search in memory."""
    target.check(value, vars(options))
    finds_markers = options.extremes == "auto" and value is None
    scope = large_scope(table, target, options.weights, options.within_text, None if finds_markers else {})
    roles = [*filter(None, [options.unit_column]), *(options.adjust_for or ())]
    table.known([*(options.columns or ()), *(options.ignore or ()), *options.named_columns(), *roles])
    names = list(filter(WantedInSample(options, target.variables), table.columns))
    drawn = draw(scope, target, value, options, names)
    if finds_markers and (rare := found_markers(drawn.outcomes)):
        known = scope.markers or {}
        scope = replace(scope, markers={**known, **{name: known.get(name, ()) + rare[name] for name in rare}})
        drawn = draw(scope, target, value, options, names)

    present = drawn.table.columns
    numbering = [] if drawn.is_whole or options.columns else _row_numbers(drawn.table, scope, options)
    own = replace(
        drawn.options,
        within=None,
        columns=options.columns and [name for name in options.columns if name in present],
        ignore=[name for name in (*(options.ignore or ()), *numbering, *scope.variables) if name in present]
        or None,
    )
    question = Question.of(MemorySource(drawn.table), target, value, own)
    # The rows that are out of scope were never drawn.
    markers = dict(scope.markers or {})
    notes = [marker_note(name, own) for name, own in markers.items()]
    if options.weights is not None and options.weights_are != own.weights_are:
        notes.append(weights_note(options.weights, "sampling" if scope.are_sampling else "counts"))
    question.scope.within, question.scope.notes = scope.within, [*notes, *question.scope.notes, *scope.notes]
    question = replace(question, design=replace(question.design, markers=markers | question.design.markers))
    if absent := [name for name in filter(Wanted(options, ()), names) if name not in present]:
        question.scope.notes.append(skip_note("it holds records or bytes", absent))
    if numbering:
        question.scope.notes.append(skip_note("it looks like an identifier", numbering))
    prepared = prepare(question, own, run)
    found, rest = search(prepared)
    asked = {name: given for name, given in options.by_name().items() if name != "within"}
    found = replace(found, options=found.options | asked)
    if drawn.is_whole:
        return found, rest
    return on_all_rows((found, rest), question, prepared, scope, drawn, options)


def _row_numbers(sample: Table, scope: LargeScope, options: Options) -> list[str]:
    """The columns that number the table's rows. In a sample they have gaps, and pass for measurements."""
    others = {*scope.columns, options.unit_column, *(options.ignore or ()), *(options.adjust_for or ())}
    names = [name for name in sample.columns if name not in others and sample.searchable(name)]
    numbers = [column for column in map(sample.column, names) if column.kind == "number"]
    # The sample lacks a few of the first and last numbers.
    rows = int(0.99 * scope.table.height)
    return [each.name for each in numbers if skip_reason(each, rows) and not skip_reason(each)]
