"""`score_subgroup`: the figures of a subgroup that the user thought of."""

from dataclasses import replace
from typing import Literal

import numpy as np

from standout.errors import InputError
from standout.execution.run import Run
from standout.patterns.parse import parse
from standout.patterns.subgroup import Subgroup
from standout.rows.partitions import Rows
from standout.rows.scope import Scope, find_scope, is_name, target_column
from standout.subgroups.models import Question, model_options, score_for_model
from standout.subgroups.options import Options
from standout.table.read import as_table
from standout.targets.averages import contributions
from standout.targets.averages.average import Mean
from standout.targets.averages.formulas import Formula
from standout.targets.averages.names import find_quality
from standout.targets.averages.scorer import Scorer
from standout.targets.models.base import Target
from standout.targets.outcome import numbers, read_outcome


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
    from standout.stats.two_sample import compare_means, compare_shares

    make_options = model_options if isinstance(target, Target) else Options
    options = make_options(quality=quality, direction=direction, within=within, weights=weights)
    table = as_table(data)
    conditions = where.conditions if isinstance(where, Subgroup) else parse(where, table)
    if not conditions:
        raise InputError("where must hold at least one condition.")
    if isinstance(target, Target):
        question = Question.of(table, target, value, options)
        return _placed(score_for_model(question, conditions, options), question.scope)
    scope = find_scope(table, [target_column(table, target)], options.weights, options.within_text)
    info, values = read_outcome(scope.outcomes[0], value, is_name(target))
    if info.kind == "classes":
        raise InputError(f"Say which value of {info.name!r} to count, such as value={values[0]!r}.")
    with Run(threads=1) as run:
        columns = [scope.cut(table.column(each.column)) for each in conditions]
        rows = Rows(columns, scope.outcomes, scope.weights, run)
        mean = Mean(rows, values[0])
        ((size, level, parts),) = contributions.measure(mean, [conditions])
    if not size:
        raise InputError(f"No row with a target meets {getattr(where, 'description', where)!r}.")
    measure = find_quality(quality)
    if measure.name == "lift":
        mean.require_lift()
    if isinstance(measure, Formula):
        score = float(Scorer(mean, measure, direction).qualities([conditions])[0])
    else:
        score = mean.quality(measure, size, level, direction)

    side: Literal["high", "low"] = "high" if level >= mean.level else "low"
    cells = rows.partitions[0].inside(conditions).astype(np.intp)
    outcome = numbers(scope.outcomes[0], values[0])
    counts = np.ones(len(cells)) if scope.weights is None else scope.weights.astype(np.float64)
    tested = side if direction == "both" else direction
    if info.kind == "mean":
        figures = compare_means(cells, 1, outcome, counts, tested)
    else:
        figures = compare_shares(cells, 1, outcome == 1, counts, tested)
    low, high, p_value = (float(figures[name][0]) for name in ("interval_low", "interval_high", "p_value"))
    subgroup = Subgroup(
        conditions=conditions,
        size=size,
        mean=mean.in_units(level),
        baseline=mean.overall.mean,
        quality=score,
        direction=side,
        value=values[0],
        p_value=None if np.isnan(p_value) else min(p_value * (2 if direction == "both" else 1), 1.0),
        interval=None if np.isnan(low) else (low, high),
        contributions=parts,
    )
    return _placed(subgroup, scope)


def _placed(subgroup: Subgroup, scope: Scope) -> Subgroup:
    """With the `within` conditions in front, and the kinds of its columns."""
    table, conditions, parts = scope.table, subgroup.conditions, subgroup.contributions
    if scope.within:
        subgroup = replace(
            subgroup,
            conditions=scope.within + conditions,
            contributions=(0.0,) * len(scope.within) + parts if parts else (),
        )
    return replace(
        subgroup, kinds={each.column: table.column(each.column).kind for each in subgroup.conditions}
    )
