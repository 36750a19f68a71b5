"""What a call asks: a target, read on the rows that are in scope."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Self

from standout.execution.run import Run
from standout.patterns.conditions import Condition, Equals, Range
from standout.patterns.described import is_description, source_names
from standout.patterns.design import Design
from standout.patterns.subgroup import Subgroup, TargetInfo
from standout.rows.opening import open_table, opened
from standout.rows.partitions import Rows
from standout.rows.scope import RowSource, Scope
from standout.rows.strays import pulled_in, stray_limits, stray_note
from standout.rows.units import Units
from standout.search.methods import Searcher
from standout.subgroups.design import may_show_dependence, read_design
from standout.subgroups.options import Options
from standout.table.column import Column
from standout.table.table import Table
from standout.targets.base import Measure, Target, Weights
from standout.targets.column import PlainColumn
from standout.targets.goals import Goals
from standout.targets.variables import is_name, target_columns

if TYPE_CHECKING:
    from standout.rows.large.table import LargeTable


@dataclass(frozen=True)
class Question:
    """There is a measure for each class that is searched in turn, and otherwise one.

    `reserved` names the columns that the target is made from. `outcomes` and `weights` are the scope's
    `outcome_sample`.
    """

    target: Target
    scope: Scope
    measures: list[Measure]
    direction: str
    reserved: list[str]
    outcomes: list[Column]
    weights: Weights
    design: Design
    in_memory: bool

    @classmethod
    def of(cls, source: RowSource, target: Target, value: object, options: Options) -> Self:
        target.check(value, vars(options))
        columns, design, notes = read_design(source, target_columns(source.table, target), value, options)
        scope = source.scope(columns, options.weights, options.within_text, design.weights_are == "sampling")
        scope.notes[:0] = notes
        outcomes, weights = scope.outcome_sample()
        measures = target.measures(outcomes, weights, value)
        named = (column for column, given in zip(columns, target.variables, strict=True) if is_name(given))
        reserved = [name for column in named for name in source_names(column)]
        direction = measures[0].direction(options.direction)
        return cls(target, scope, measures, direction, reserved, outcomes, weights, design, source.in_memory)

    @property
    def info(self) -> TargetInfo:
        return self.measures[0].info

    def examined(self, searcher: Searcher, goals: Goals, units: Units | None, keeps_extremes: bool) -> Self:
        """With measures that have had a look at the searched columns."""
        own = self if keeps_extremes else self._without_strays(searcher.rows)
        measures = [each.examined(searcher, goals, units, keeps_extremes) for each in own.measures]
        return replace(own, measures=measures, design=replace(own.design, wild=measures[0].wild))

    def _without_strays(self, rows: Rows) -> Self:
        if not self.target.pulls_in_strays:
            return self
        limits = {each.name: own for each in self.outcomes if (own := stray_limits(each))}
        if not limits:
            return self
        self.scope.notes += [
            stray_note(each, limits[each.name]) for each in self.outcomes if each.name in limits
        ]
        outcomes = [pulled_in(each, limits.get(each.name)) for each in self.outcomes]
        rows.each(
            lambda partition: partition.replace_outcomes([each.take(partition.span) for each in outcomes])
        )
        measures = self.target.measures(outcomes, self.weights, self.measures[0].value)
        return replace(
            self, measures=measures, outcomes=outcomes, design=replace(self.design, limits={**limits})
        )

    def in_table(self, subgroup: Subgroup) -> Subgroup:
        """With the `within` conditions, so that it selects the same rows of the whole table."""
        within = self.scope.within
        if not within:
            return subgroup
        conditions = _with_outer(within, subgroup.conditions)
        parts = dict(
            zip(map(partial(_inside, within), subgroup.conditions), subgroup.contributions, strict=False)
        )
        contributions = [parts.get(each, 0.0) for each in conditions] if parts else []
        return replace(
            subgroup,
            conditions=conditions,
            contributions=tuple(contributions),
            alternatives=tuple(
                replace(each, conditions=_with_outer(within, each.conditions))
                for each in subgroup.alternatives
            ),
        )


@contextmanager
def open_for(
    data: object, target: Target, options: Options, run: Run, client: object, obstacles: Sequence[str] = ()
) -> Iterator[RowSource]:
    """The data's rows. `obstacles` names what else, beside the target and options, needs them all at once."""
    asked = [
        *["A target given as an array"] * (not all(map(is_name, target.variables))),
        *target.obstacles(options.quality),
        *["adjust_for"] * bool(options.adjust_for),
        *["weights_are='sampling'"] * (options.weights_are == "sampling"),
        *["cuts='entropy'"] * (options.cuts == "entropy"),
    ]
    with opened(data, run, client, Wanted(options, target.variables), [*asked, *obstacles]) as source:
        yield source


@contextmanager
def open_to_sample(
    data: object, target: Target, options: Options, run: Run, client: object
) -> Iterator["Table | LargeTable"]:
    """The data for a search that may be made on a sample of its rows."""
    obstacles = ["A target given as an array"] * (not all(map(is_name, target.variables)))
    obstacles += target.obstacles(options.quality) if isinstance(target, PlainColumn) else []
    with open_table(data, run, client, WantedInSample(options, target.variables), obstacles) as table:
        yield table.for_search(Wanted(options, target.variables)) if isinstance(table, Table) else table


class Wanted:
    """Whether a call may need a column."""

    def __init__(self, options: Options, variables: Sequence[object]) -> None:
        self._columns, self._ignore = options.columns, options.ignore or ()
        self._descriptions = list(
            map(str, filter(None, [options.within_text, *filter(is_description, variables)]))
        )
        named = (*filter(is_name, variables), options.weights, options.unit_column, *options.named_columns())
        self._named = set(map(str, (*named, *(options.adjust_for or ()))))

    def __call__(self, name: str) -> bool:
        if self._columns is None and not self._ignore:
            return True
        searched = (self._columns is None or name in self._columns) and name not in self._ignore
        # An odd name is escaped in a description.
        is_described = any(name in text or not name.isidentifier() for text in self._descriptions)
        return searched or is_described or name in self._named


class WantedInSample(Wanted):
    """Also the columns that may show how rows depend on each other."""

    def __init__(self, options: Options, variables: Sequence[object]) -> None:
        super().__init__(options, variables)
        self._options = Options(groups=options.groups, ignore=options.ignore)

    def __call__(self, name: str) -> bool:
        return super().__call__(name) or may_show_dependence(name, self._options)


def _with_outer(outer: Sequence[Condition], inner: Sequence[Condition]) -> tuple[Condition, ...]:
    """Both sets of conditions, joined where two are on one column."""
    firsts = (next(filter(None, (_joined(each, own) for own in inner)), each) for each in outer)
    return tuple(dict.fromkeys([*firsts, *(_inside(outer, own) for own in inner)]))


def _inside(outer: Sequence[Condition], inner: Condition) -> Condition:
    """What stands for the inner condition among both sets: the last of its joinings, or else itself."""
    return next(filter(None, (_joined(each, inner) for each in reversed(outer))), inner)


def _joined(outer: Condition, inner: Condition) -> Condition | None:
    """One condition for both, given that the inner one was found among rows that meet the outer."""
    if inner.column != outer.column:
        return None
    if isinstance(inner, Equals):
        return inner
    if not (isinstance(outer, Range) and isinstance(inner, Range)):
        return outer.joined(inner)
    place = outer.order.index if outer.order else lambda value: value
    if inner.low is not None and (outer.low is None or place(inner.low) > place(outer.low)):
        outer = replace(outer, low=inner.low, includes_low=inner.includes_low)
    if inner.high is not None and (outer.high is None or place(inner.high) <= place(outer.high)):
        outer = replace(outer, high=inner.high, includes_high=inner.includes_high)
    return outer
