"""`score_subgroup`: the figures of a subgroup that the user thought of."""

from dataclasses import replace
from operator import methodcaller
from typing import Literal

import numpy as np

from standout.errors import InputError
from standout.execution.run import Run
from standout.patterns.parse import parse
from standout.patterns.subgroup import Subgroup
from standout.rows.scope import MemorySource
from standout.subgroups.options import Options
from standout.subgroups.question import Question
from standout.table.read import as_table
from standout.targets.catalogue import as_target
from standout.targets.goals import Goals, Pick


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
) -> Subgroup:
    """Measure the rows that `where` describes, such as "age >= 50 and smoker = true".

    The other arguments are those of `find_subgroups`. The interval and the p-value are the ordinary ones,
    which hold only if the description was chosen without looking at these rows.
    """
    options = Options(quality=quality, direction=direction, within=within, weights=weights)
    source = MemorySource(as_table(data))
    if isinstance(where, Subgroup):
        source = MemorySource(as_table(source.table, where.column_kinds(), where.reading))
    table = source.table
    conditions = where.conditions if isinstance(where, Subgroup) else parse(where, table)
    if not conditions:
        raise InputError("where must hold at least one condition.")
    question = Question.of(source, as_target(target), value, options)
    scope, (measure, *others) = question.scope, question.measures
    if others:
        raise InputError(
            f"Say which value of {measure.info.name!r} to count, such as value={measure.value!r}."
        )
    with Run(threads=1) as run:
        rows = scope.rows([table.column(each.column) for each in conditions], run)
        bound = measure.bind(rows, Goals(max_size=rows.size, direction=question.direction, quality=quality))
        bound.require_figure(conditions)
        inside = rows.gather(methodcaller("inside", conditions))
        if not inside.any():
            raise InputError(f"No row with a target meets {getattr(where, 'description', where)!r}.")
        ((subgroup, _),) = bound.measure([Pick(conditions)])
    counts = np.ones(len(inside)) if question.weights is None else question.weights.astype(np.float64)
    is_two_sided = question.direction == "both"
    figures = measure.by_part(question.outcomes, counts, np.zeros(len(inside), np.intp), 1)(
        inside, subgroup.direction if is_two_sided else question.direction
    )
    low, high, p_value = (figures[name].item() for name in ("interval_low", "interval_high", "p_value"))
    parts = subgroup.contributions
    return replace(
        subgroup,
        conditions=scope.within + conditions,
        p_value=None if np.isnan(p_value) else min(p_value * (1 + is_two_sided), 1.0),
        interval=None if np.isnan(low) else (low, high),
        contributions=(0.0,) * len(scope.within) + parts if parts else (),
        kinds={each.column: table.column(each.column).kind for each in scope.within + conditions},
        reading=table.reading_of(each.column for each in scope.within + conditions),
    )
