"""The public calls, for a model target."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from standout.errors import InputError
from standout.execution.run import Run
from standout.patterns.aggregates import FEWEST_ROWS
from standout.patterns.conditions import Condition
from standout.patterns.subgroup import ModelInfo, Subgroup, TargetInfo
from standout.patterns.text import describe
from standout.rows.partitions import Rows
from standout.rows.scope import Scope, find_scope, is_name, target_column
from standout.stats.significance import log_tail
from standout.subgroups.assemble import assemble
from standout.subgroups.findings import Findings
from standout.subgroups.notes import model_remarks
from standout.subgroups.options import Options
from standout.subgroups.prepare import prepare
from standout.table.column import Column
from standout.table.table import Table
from standout.targets.goals import Pick
from standout.targets.models.base import Model, Profile, Target
from standout.targets.models.bound import Measurer, discover
from standout.targets.models.contrasts import Layout, Tester
from standout.targets.models.objective import Fitted
from standout.targets.models.qualities import model_quality

_REFUSED = {
    "adjust_for": "Search one level of a driver with within=, or make its prediction a Rate's exposure.",
    "filters": "The default, diverse=True, already drops what adds nothing.",
    "min_positives": "Use min_size.",
}


@dataclass(frozen=True)
class Question:
    """A target read from a table."""

    scope: Scope
    model: Model
    info: TargetInfo
    reserved: list[str]

    @classmethod
    def of(cls, table: Table, target: Target, value: object, options: Options) -> "Question":
        kind = type(target).__name__
        if value is not None and not target.counts_value:
            raise InputError(f"value does not apply to {kind}.")
        for name, advice in _REFUSED.items():
            if getattr(options, name):
                raise InputError(f"{name} does not work with a model target such as {kind}. {advice}")
        reserved = [table.column(str(each)).name for each in target.variables if is_name(each)]
        if len(set(reserved)) < len(reserved):
            raise InputError(f"{kind} needs different columns, but got {', '.join(map(repr, reserved))}.")
        scope = find_scope(table, variables(table, target), options.weights, options.within_text)
        model = target.model(scope.outcomes, scope.weights, value)
        if isinstance(model, Profile) and options.direction == "low":
            raise InputError(f"{kind} measures a distance, which has no low side. Leave direction out.")
        names = tuple(each.name for each in scope.outcomes)
        about = ModelInfo(kind, names, model.settings, model.labels)
        info = TargetInfo(model.title, "model", model.value, len(reserved) == len(names), about)
        return cls(scope, model, info, reserved)

    def measurer(self, rows: Rows, options: Options, tester: Tester | None = None) -> Measurer:
        direction = "high" if isinstance(self.model, Profile) else options.direction
        measurer = Measurer(
            Fitted(rows, self.model), tester or Tester(rows), model_quality(options.quality), direction
        )
        if not math.isfinite(measurer.baseline):
            raise InputError(f"The {self.model.title} needs {self.model.needs}.")
        return measurer


def variables(table: Table, target: Target) -> list[Column]:
    """The target's columns. An array with no name of its own is called after its part in the model."""
    columns = [target_column(table, each) for each in target.variables]
    return [
        replace(column, name=role) if column.name == "target" and not is_name(given) else column
        for column, given, role in zip(columns, target.variables, target.roles, strict=True)
    ]


def model_options(**given: Any) -> Options:
    """`Options` checks a quality against those of shares and means, so a model's is put in afterwards."""
    model_quality(given["quality"])
    options = Options(**{name: each for name, each in given.items() if name != "quality"})
    options.quality = given["quality"]
    return options


def find_for_model(table: Table, target: Target, value: object, options: Options, run: Run) -> Findings:
    question = Question.of(table, target, value, options)
    prepared = prepare(question.scope, question.reserved, options, run)
    searcher, rows = prepared.searcher, prepared.searcher.rows
    measurer = question.measurer(rows, options, Tester(rows, prepared.units))
    plain = replace(
        options, quality="z" if options.quality_is_named else "auto", direction=measurer.direction
    )
    goals = plain.goals(rows.size, len(searcher.space.axes), 1, False)
    undefined = measurer.fitted.undefined(searcher.space, max(goals.min_size, FEWEST_ROWS))
    subgroups, miss = discover(searcher, measurer, goals)
    remarks = model_remarks(rows, goals, question.model, type(target).__name__, undefined)
    return assemble(prepared, options, question.info, measurer.baseline, subgroups, miss, remarks)


def score_for_model(question: Question, conditions: tuple[Condition, ...], options: Options) -> Subgroup:
    """With the ordinary interval and p-value."""
    scope = question.scope
    with Run(threads=1) as run:
        columns = [scope.cut(scope.table.column(each.column)) for each in conditions]
        measurer = question.measurer(Rows(columns, scope.outcomes, scope.weights, run), options)
        measured = measurer.detailed(measurer.subgroups([Pick(conditions, 0.0)]))
        if not measured:
            size = int(measurer.fitted.compare([conditions])[0][0])
            raise InputError(
                f"The {question.model.title} cannot be compared for {describe(conditions)} ({size:,} of "
                f"{measurer.fitted.rows.size:,} rows): the rows inside and outside each need "
                f"{question.model.needs}."
            )
        is_two_sided = measurer.direction == "both"
        p_value = plain_p_value(
            measurer, conditions, measured[0].direction if is_two_sided else measurer.direction
        )
        p_value = p_value and min(p_value * (1 + is_two_sided), 1.0)
        return replace(measured[0], p_value=p_value, interval=measurer.interval(conditions))


def plain_p_value(measurer: Measurer, conditions: Sequence[Condition], direction: str) -> float | None:
    z = measurer.tester.z(measurer.fitted.model, Layout.of(conditions, 1), -1 if direction == "low" else 1)
    return math.exp(log_tail(z)) if math.isfinite(z) else None
