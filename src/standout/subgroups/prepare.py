"""From a question and its options to encoded rows that are ready to search."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import filterfalse
from typing import Any

import numpy as np
from numpy.typing import NDArray

from standout.errors import InputError, Message, Setting
from standout.execution.run import Run
from standout.patterns.terms import contents_of
from standout.rows.scope import Summary
from standout.rows.units import Units
from standout.search.axis import Axis
from standout.search.codes import code_axis, is_identifier, with_codes
from standout.search.derived import derived_axes
from standout.search.encoded import Encoded
from standout.search.encoding import make_axis, plain_axis, summarised_axis
from standout.search.methods import MAX_LISTED, Searcher
from standout.search.space import Space
from standout.subgroups.design import cells_in, examine_rows, units_for
from standout.subgroups.limits import axis_options, depth_for, goals_for
from standout.subgroups.notes import skip_note
from standout.subgroups.options import Options
from standout.subgroups.question import Question
from standout.table.column import Column, Kind
from standout.table.screening import IDENTIFIER, MOST_LEVELS_A_ROW, NO_TERMS, Skip, skip_reason
from standout.table.table import CELLS_FOR_THREADS, Table
from standout.targets.base import BoundTarget, Measure
from standout.targets.column import PlainColumn
from standout.targets.outcome import MAX_CLASSES
from standout.targets.variables import is_name

_CLASSES_KEPT = 8
_MANY_COLUMNS = 1000


@dataclass(frozen=True)
class Prepared:
    """`columns` are those of the table that are searched, and `adjust_for` the known drivers' cells."""

    question: Question
    options: Options
    searcher: Searcher
    columns: list[Column]
    adjust_for: list[Column]
    units: Units | None
    kinds: dict[str, Kind]
    notes: list[str]

    def bound(self, measures: Sequence[Measure]) -> Sequence[BoundTarget]:
        """Each measure on the rows. They share the error rate."""
        rows, searches = self.searcher.rows, self.searcher.depth * len(measures)
        goals = goals_for(self.options, self.question.direction, rows.size, searches)
        if len(measures) == 1:
            return [measures[0].bind(rows, goals, self.units, self.adjust_for)]
        return _OnDemand(
            len(measures), lambda at: measures[at].bind(rows, goals, self.units, self.adjust_for)
        )


class _OnDemand(Sequence[BoundTarget]):
    """A bound target holds arrays of all the rows, so of many classes only the latest few are kept."""

    def __init__(self, count: int, bind: Callable[[int], BoundTarget]) -> None:
        self._places, self._bind = range(count), lru_cache(_CLASSES_KEPT)(bind)

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, place: Any) -> Any:
        return self._bind(self._places[place])


def prepare(question: Question, options: Options, run: Run) -> Prepared:
    scope, table = question.scope, question.scope.table
    options, notes = _without_namesakes(question, options)
    names, skipped = candidate_columns(table, question.reserved, options)
    wanted = axis_options(options, scope.size)
    if len(names) >= _MANY_COLUMNS and question.in_memory:
        wanted = replace(wanted, saves_memory=True)
    classes = _classes(question.outcomes) if options.cuts == "entropy" else None
    run.report("Reading columns")
    loaded, columns, axes = table.load(names, run), [], []
    is_examined = question.in_memory and not options.is_textbook
    related, identifiers = (
        examine_rows(scope, question.measures, loaded, options) if is_examined else ([], set())
    )

    takes_plain = not (options.derives or options.ignore_values or options.nominal == "sets" or is_examined)

    def examine(column: Column) -> list[Axis] | Skip:
        summary = scope.summary(column)
        if isinstance(summary, Skip):
            return summary
        # A column whose few levels all occur gives no cause to skip it.
        is_plain = (
            takes_plain and summary.counts is None and len(column.levels) < MOST_LEVELS_A_ROW * scope.height
        )
        if is_plain and (plain := plain_axis(column.holding(summary.values), wanted)):
            return [plain]
        cells = column.holding(summary.values)
        has_cuts = column.name in options.bins if isinstance(options.bins, dict) else options.bins != "auto"
        may_be_codes = is_examined and column.kind == "number" and not has_cuts
        if may_be_codes and (column.name in identifiers or is_identifier(cells)):
            if codes := code_axis(cells, summary.counts, wanted.min_size):
                return [codes]
            if options.columns is None:
                return skip_reason(cells) or IDENTIFIER
        contents = contents_of(cells, summary.counts) if options.derives else None
        own = NO_TERMS if contents and not contents.has_levels else own_axis(column, summary)
        axis = None if isinstance(own, Skip) else own
        if options.derives and (axis or contents):
            axes = derived_axes(cells, contents, summary.counts, axis, wanted)
        else:
            axes = [axis] if axis else []
        if may_be_codes and axis:
            axes = with_codes(axes, cells, summary.counts, wanted.min_size)
        return own if isinstance(own, Skip) and not axes else axes

    def own_axis(column: Column, summary: Summary) -> Axis | Skip:
        if skip := skip_reason(column.holding(summary.sample), scope.height):
            # A column that the user named is searched whatever it looks like, as are counted rows' labels.
            is_wanted = options.columns is not None or (column.coded and scope.size >= 2 * scope.height)
            if not (is_wanted and skip.is_guess):
                return skip
        if summary.is_exact:
            axis = make_axis(column.holding(summary.values), summary.counts, wanted, classes)
        else:
            axis = summarised_axis(scope, column, summary, wanted)
        return (
            axis if axis.choice_count else Skip("it offers no condition under these options", is_guess=False)
        )

    small = run.threads == 1 or len(table) * len(names) < CELLS_FOR_THREADS
    for column, own in zip(loaded, run.map(examine, loaded, small=small), strict=True):
        if not isinstance(own, Skip):
            columns.append(column)
            axes += own
        elif all(condition.column != column.name for condition in scope.within):
            skipped.setdefault(own.reason, []).append(column.name)
    notes += [skip_note(reason, names) for reason, names in skipped.items()]
    if not axes:
        raise InputError("There is no column to search.", *(Message(" ", note) for note in notes))
    space, depth = Space(axes), depth_for(options.depth, len(axes))
    if options.k > MAX_LISTED and space.descriptions(depth) > MAX_LISTED:
        raise InputError(Setting("k"), f" is {options.k:,}, and the limit is {MAX_LISTED:,}.")
    # Such a search nearly always runs on bitsets, and passes over the rows only to make them.
    by_bits = (
        options.is_textbook and options.method in ("auto", "bsd") and isinstance(question.target, PlainColumn)
    )
    rows = scope.rows(columns, run, is_quick=by_bits and all(each.coded for each in columns))
    searcher = Searcher(Encoded.of(space, rows), depth, options.method, options.beam_width)
    units, said = units_for(scope, rows, related, options)
    notes = said + notes
    if units:
        question = replace(question, design=replace(question.design, dependence=units.about))
    if is_examined:
        goals = goals_for(options, question.direction, rows.size)
        question = question.examined(searcher, goals, units, options.extremes == "keep")
    named = map(table.column, [*question.reserved, *(each.column for each in scope.within)])
    return Prepared(
        question,
        options,
        searcher,
        columns,
        [cells_in(scope, table.column(name)) for name in options.adjust_for or ()],
        units,
        {column.name: column.kind for column in [*named, *columns]},
        notes,
    )


def _without_namesakes(question: Question, options: Options) -> tuple[Options, list[str]]:
    """A series such as `frame.pay > 100` keeps its column's name, and that column would give it away."""
    ignored = options.ignore or []
    names = [getattr(each, "name", None) for each in question.target.variables if not is_name(each)]
    names = [str(name) for name in names if name is not None and str(name) not in ignored]
    namesakes = [name for name in names if name in question.scope.table.columns]
    if not namesakes or options.columns is not None:
        return options, []
    note = skip_note("the target has its name. To search it, list it in columns", namesakes)
    return replace(options, ignore=[*ignored, *namesakes]), [note]


def candidate_columns(
    table: Table, reserved: Sequence[str], options: Options
) -> tuple[list[str], dict[str, list[str]]]:
    """The columns to look at, in the table's order, and those that hold nothing searchable."""
    roles = [str(name) for name in (options.weights, options.unit_column) if name is not None]
    roles += options.adjust_for or []
    for name in [*(options.columns or ()), *(options.ignore or ()), *options.named_columns(), *roles]:
        table.searchable(name)  # Refuses an unknown name.
    if clash := set(roles) & set(reserved):
        raise InputError(
            f"Column {clash.pop()!r} is the target, so it cannot also be in ",
            Setting("weights"),
            ", ",
            Setting("groups"),
            " or ",
            Setting("adjust_for"),
            ".",
        )
    for name, bins in options.bins.items() if isinstance(options.bins, dict) else ():
        if bins not in ("auto", "all") and table.column(name).coded:
            raise InputError(f"bins gives cuts for {name!r}, which holds levels and not numbers.")
    left_out = {*reserved, *roles, *(options.ignore or ())}
    wanted = set(table.columns if options.columns is None else options.columns) - left_out
    names = [name for name in table.columns if name in wanted]
    odd = [
        name
        for name in filterfalse(table.searchable, names)
        if not (options.derives and table.holds_tags(name))
    ]
    skipped = {"it holds lists, records or bytes": odd} if odd else {}
    return [name for name in names if name not in odd], skipped


def _classes(outcomes: Sequence[Column]) -> NDArray[np.intp]:
    values, classes = np.unique(outcomes[0].values, return_inverse=True)
    if len(outcomes) > 1 or len(values) > MAX_CLASSES:
        raise InputError(
            Setting("cuts", "entropy"),
            " separates classes, so it needs a target of classes and not a measurement.",
        )
    return classes
