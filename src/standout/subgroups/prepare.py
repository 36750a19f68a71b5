"""From a table and options to encoded rows that are ready to search."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from standout.errors import InputError
from standout.execution.run import Run
from standout.patterns.subgroup import TargetInfo
from standout.rows.partitions import Partition
from standout.rows.scope import Scope, find_scope, is_name, target_column
from standout.search.axis import Axis
from standout.search.methods import MAX_LISTED, Searcher
from standout.search.space import Space
from standout.subgroups.notes import skip_note
from standout.subgroups.options import Options
from standout.table.column import Column, Kind, Value
from standout.table.table import CELLS_FOR_THREADS, Table
from standout.targets.averages.units import Units
from standout.targets.outcome import MAX_CLASSES, read_outcome


@dataclass(frozen=True)
class Prepared:
    scope: Scope
    searcher: Searcher
    drivers: list[Column]
    units: Units | None
    kinds: dict[str, Kind]
    notes: list[str]


def prepare(scope: Scope, reserved: Sequence[str], options: Options, run: Run) -> Prepared:
    """`reserved` names the columns that the target is made from."""
    table, size = scope.table, scope.size
    rules, chosen = options.rules(size), options.columns is not None
    names, skipped = candidate_columns(scope, reserved, options)

    classes = _classes(scope.outcomes) if options.cuts == "entropy" else None

    def examine(column: Column) -> tuple[Column, Axis | str]:
        column = scope.cut(column)
        reason = scope.skip_reason(column)
        # A column that the user named is searched whatever it looks like, as are the labels of counted rows.
        is_wanted = chosen or (column.coded and size >= 2 * scope.height)
        if reason and not (is_wanted and "looks like" in reason):
            return column, reason
        axis = scope.axis(column, rules, classes)
        return column, axis if axis.choice_count else "it offers no condition under these options"

    run.report("Reading columns")
    columns, axes = [], []
    small = run.threads == 1 or len(table) * len(names) < CELLS_FOR_THREADS
    for column, axis in run.map(examine, table.load(names, run), small=small):
        if isinstance(axis, Axis):
            columns.append(column)
            axes.append(axis)
        elif all(condition.column != column.name for condition in scope.within):
            skipped.setdefault(axis, []).append(column.name)
    notes = [skip_note(reason, names) for reason, names in skipped.items()]
    if not axes:
        raise InputError(" ".join(["There is no column to search.", *notes]))

    space, depth = Space(axes), options.depth_for(len(axes))
    if options.k > MAX_LISTED and space.descriptions(depth) > MAX_LISTED:
        raise InputError(f"k is {options.k:,}, and the limit is {MAX_LISTED:,}.")
    rows, units = scope.rows(columns, options.groups, run)
    rows.each(Partition.encode, axes)
    named = [
        *(table.column(name) for name in reserved),
        *(table.column(each.column) for each in scope.within),
    ]
    return Prepared(
        scope,
        Searcher(space, rows, depth, options.method, options.beam_width),
        [scope.cut(table.column(name)) for name in options.adjust_for or ()],
        units,
        {column.name: column.kind for column in [*named, *columns]},
        notes,
    )


def prepare_mean(
    table: Table, target: object, value: object, options: Options, run: Run
) -> tuple[Prepared, TargetInfo, list[Value | None]]:
    """`prepare` for a share or a mean, with the target and the values to count in turn."""
    scope = find_scope(table, [target_column(table, target)], options.weights, options.within_text)
    info, values = read_outcome(scope.outcomes[0], value, is_name(target))
    _leave_out_namesake(target, scope, options)
    return prepare(scope, [info.name] if info.is_column else [], options, run), info, values


def _leave_out_namesake(target: object, scope: Scope, options: Options) -> None:
    """A series such as `frame.pay > 100` keeps its column's name, and that column would give it away."""
    name, ignored = getattr(target, "name", None), options.ignore or []
    if is_name(target) or name is None or options.columns is not None:
        return
    if str(name) in scope.table.columns and str(name) not in ignored:
        options.ignore = [*ignored, str(name)]
        scope.notes.append(
            skip_note("the target has its name. To search it, list it in columns", [str(name)])
        )


def candidate_columns(
    scope: Scope, reserved: Sequence[str], options: Options
) -> tuple[list[str], dict[str, list[str]]]:
    """The columns to look at, in the table's order, and those that hold nothing searchable."""
    table = scope.table
    roles = [str(name) for name in (options.weights, options.groups) if name is not None]
    roles += options.adjust_for or []
    for name in [*(options.columns or ()), *(options.ignore or ()), *options.named_columns(), *roles]:
        table.searchable(name)  # Refuses an unknown name.
    if clash := set(roles) & set(reserved):
        raise InputError(
            f"Column {clash.pop()!r} is the target, so it cannot also be in weights, groups or adjust_for."
        )
    for name, bins in options.bins.items() if isinstance(options.bins, dict) else ():
        if bins not in ("auto", "all") and table.column(name).coded:
            raise InputError(f"bins gives cuts for {name!r}, which holds levels and not numbers.")
    left_out = {*reserved, *roles, *(options.ignore or ())}
    wanted = set(table.columns if options.columns is None else options.columns) - left_out
    names = [name for name in table.columns if name in wanted]
    odd = [name for name in names if not table.searchable(name)]
    skipped = {"it holds lists, records or bytes": odd} if odd else {}
    return [name for name in names if name not in odd], skipped


def _classes(outcomes: Sequence[Column]) -> NDArray[np.intp]:
    values, classes = np.unique(outcomes[0].values, return_inverse=True)
    if len(outcomes) > 1 or len(values) > MAX_CLASSES:
        raise InputError(
            "cuts='entropy' separates classes, so it needs a target of classes and not a measurement."
        )
    return classes
