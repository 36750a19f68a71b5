"""`score_subgroup`: the figures of a subgroup that the user thought of."""

from dataclasses import replace
from operator import methodcaller
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from standout.errors import InputError, Setting
from standout.execution.arrays import Floats
from standout.execution.run import Run
from standout.patterns.conditions import Conditions, Equals
from standout.patterns.mask import mask
from standout.patterns.parse import parse
from standout.patterns.subgroup import Subgroup
from standout.rows.opening import open_table
from standout.rows.partitions import figure_weights
from standout.rows.scope import MemorySource
from standout.subgroups.design import examine_rows, units_for
from standout.subgroups.options import Options
from standout.subgroups.question import Question, Wanted
from standout.table.column import Column
from standout.table.frame_text import with_text_read
from standout.table.frames.column_source import ColumnSource
from standout.table.read import as_table
from standout.table.table import Table
from standout.targets.base import Target
from standout.targets.catalogue import as_target
from standout.targets.goals import Goals, Pick
from standout.targets.variables import is_name

if TYPE_CHECKING:
    from standout.rows.large.table import LargeTable

_TESTED = ("quality", "interval", "p_value")


def score_subgroup(
    data: object,
    target: object,
    value: object = None,
    *,
    where: str | Subgroup,
    quality: str | float = "auto",
    direction: Literal["high", "low", "both"] = "high",
    within: str | Subgroup | None = None,
    weights: str | None = None,
    weights_are: Literal["auto", "counts", "sampling"] = "auto",
    groups: str | Literal[False] | None = None,
    extremes: Literal["auto", "keep"] = "auto",
) -> Subgroup:
    """Measure the rows that `where` describes, such as "age >= 50 and smoker = true".

    The other arguments are those of `find_subgroups`. The interval and the p-value are the ordinary ones,
    which hold only if the description was chosen without looking at these rows.

    >>> import standout
    >>> orders = {"region": ["east"] * 30 + ["west"] * 70, "late": [1] * 24 + [0] * 69 + [1] * 7}
    >>> east = standout.score_subgroup(orders, "late", where="region = east")
    >>> east.size, east.mean, east.baseline
    (30, 0.8, 0.31)
    """
    options = Options(**Options.among(locals()))
    asked, text = as_target(target), getattr(where, "description", where)
    kinds, reading = (where.column_kinds(), where.reading) if isinstance(where, Subgroup) else (None, None)
    wanted = Wanted(replace(options, columns=[], within=f"{text} {options.within_text}"), asked.variables)
    if not all(map(is_name, asked.variables)):
        data = as_table(data)
    with Run(threads=1) as run, open_table(data, run, None, wanted, (), kinds, reading) as opened:
        table = opened if isinstance(opened, Table) else opened.narrowed(wanted, map(str, asked.variables))
        if not isinstance(table, Table):
            return _on_large(table, asked, value, where, options, run)
        if kinds is not None:
            table = with_text_read(table, set(filter(wanted, table.columns)) - kinds.keys())
        conditions = where.conditions if isinstance(where, Subgroup) else parse(where, table)
        subgroup, outer = _scored(table, asked, value, conditions, text, options, run)
        return _placed(subgroup, outer, conditions, table)


def _on_large(
    table: "LargeTable", target: Target, value: object, where: str | Subgroup, options: Options, run: Run
) -> Subgroup:
    """The rows are condensed into a small weighted table, with a yes/no column for each condition."""
    from standout.rows.large.scope import parse_for
    from standout.subgroups.condensing import each_alone, kind_of_drawn_weights, large_scope, yes_no

    target.check(value, vars(options))
    markers: Any = None if options.extremes == "auto" and value is None else {}
    scope = large_scope(table, target, options.weights, options.within_text, markers)
    conditions = where.conditions if isinstance(where, Subgroup) else parse_for(table, where, scope.columns)
    names = [*scope.columns, *(each.column for each in conditions), *filter(None, [options.unit_column])]
    sample = scope.table.preview(names)
    scope.are_sampling = kind_of_drawn_weights(sample, scope, options.weights_are) == "sampling"
    (condensed,), _ = scope.condense([each_alone(conditions)])
    # No column of the user's has a line break in its name.
    meets = [yes_no(f"\n{place}", codes == 0) for place, codes in enumerate(condensed.keys)]
    own, text = tuple(Equals(each.name, True) for each in meets), getattr(where, "description", where)

    def scored(weights: Floats, kind: Literal["counts", "sampling"]) -> Subgroup:
        rows = Table(ColumnSource([*condensed.outcomes, *meets, Column("\n", "number", weights)]))
        plain = replace(options, weights="\n", weights_are=kind, groups=False, extremes="keep", within=None)
        return _scored(rows, target, value, own, text, plain, run)[0]

    subgroup = scored(condensed.weights, "sampling" if scope.are_sampling else "counts")
    if scope.are_sampling:
        tested = scored(scope.effective_counts(condensed), "counts")
        size = condensed.size(np.logical_and.reduce([codes == 0 for codes in condensed.keys]))
        subgroup = replace(subgroup, size=size, **{name: getattr(tested, name) for name in _TESTED})
    if options.unit_column is not None:
        # Condensed rows have no units, so the test is the sample's, and its interval moves to the exact mean.
        subgroup = replace(subgroup, p_value=None, interval=None)
        if mask((*conditions, *scope.where), sample).any():
            tested = _scored(sample, target, value, conditions, text, options, run)[0]
            shift, ends = subgroup.mean - tested.mean, tested.interval
            subgroup = replace(
                subgroup, p_value=tested.p_value, interval=ends and (ends[0] + shift, ends[1] + shift)
            )
    return _placed(subgroup, scope.within, conditions, sample)


def _scored(
    table: Table,
    target: Target,
    value: object,
    conditions: Conditions,
    text: object,
    options: Options,
    run: Run,
) -> tuple[Subgroup, Conditions]:
    """The subgroup, and the conditions of `within`."""
    if not conditions:
        raise InputError(Setting("where"), " must hold at least one condition.")
    question = Question.of(MemorySource(table), target, value, options)
    scope, (measure, *others) = question.scope, question.measures
    if others:
        raise InputError(
            f"Say which value of {measure.info.name!r} to count, such as ",
            Setting("value", measure.value),
            ".",
        )
    rows = scope.rows([table.column(each.column) for each in conditions], run)
    names = [name for name in table.columns if name not in (*question.reserved, options.weights)]
    columns = [table.column(name) for name in names if options.groups is None and table.searchable(name)]
    units, _ = units_for(scope, rows, examine_rows(scope, [measure], columns, options).related, options)
    goals = Goals(max_size=rows.size, direction=question.direction, quality=options.quality)
    bound = measure.bind(rows, goals, units)
    bound.require_figure(conditions)
    inside = rows.gather(methodcaller("inside", conditions))
    if not inside.any():
        raise InputError(f"No row with a target meets {text!r}.")
    ((subgroup, _),) = bound.measure([Pick(conditions)])
    is_two_sided = question.direction == "both"
    direction = subgroup.direction if is_two_sided else question.direction
    if units and not inside.all():
        low, high, tail = bound.ordinary_test(conditions, direction)
    else:
        weights, parts = rows.gather(figure_weights), np.zeros(len(inside), np.intp)
        figures = measure.by_part(question.outcomes, weights, parts, 1, rows.has_sampling_weights)(
            inside, direction
        )
        low, high, tail = (figures[name].item() for name in ("interval_low", "interval_high", "p_value"))
    p_value = None if np.isnan(tail) else min(tail * (1 + is_two_sided), 1.0)
    return replace(subgroup, p_value=p_value, interval=None if np.isnan(low) else (low, high)), scope.within


def _placed(subgroup: Subgroup, within: Conditions, conditions: Conditions, table: Table) -> Subgroup:
    """With the `within` conditions in front, and how their columns were read."""
    parts, names = subgroup.contributions, [each.column for each in within + conditions]
    return replace(
        subgroup,
        conditions=within + conditions,
        contributions=(0.0,) * len(within) + parts if parts else (),
        kinds={name: table.column(name).kind for name in names},
        reading=table.reading_of(names),
    )
