"""The subgroup in hand: one that a search found, or the user's edit of it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from standout import figures
from standout.errors import InputError
from standout.explorer.history import Step
from standout.explorer.listings import main_listing
from standout.explorer.moves import merged, moves
from standout.explorer.search import Search
from standout.hotspots.heat import ALPHA
from standout.patterns.conditions import Condition, Range
from standout.patterns.mask import mask
from standout.patterns.parse import parse
from standout.patterns.subgroup import Subgroup
from standout.patterns.text import EVERYTHING, describe, value_text
from standout.patterns.values import coerce
from standout.present.listing import Listing, listing, writer
from standout.present.sentences import sentence
from standout.subgroups.score import score_subgroup
from standout.table.column import Value
from standout.table.table import Table

Status = Literal["significant", "chance", "found", "edited", "everything"]

_MOST_CONDITIONS = 30


@dataclass(frozen=True)
class Focus:
    """`fixed` are the conditions that the search ran within, and `own` the rest."""

    search: Search
    fixed: tuple[Condition, ...]
    own: tuple[Condition, ...]
    value: Value | None

    @classmethod
    def of(cls, search: Search, where: str, value: str | None) -> Self:
        """`value` is the class to count, for a search that took each in turn."""
        table, target = search.dataset.table, search.findings.target
        fixed = parse(search.options.get("within", EVERYTHING), table)
        own = _own_conditions(parse(where.strip() or EVERYTHING, table), fixed, table)
        if len(own) > _MOST_CONDITIONS:
            raise InputError(f"A description can have up to {_MOST_CONDITIONS} conditions.")
        if target.kind != "classes":
            return cls(search, fixed, own, target.value)
        column = table.column(target.name)
        return cls(search, fixed, own, column.levels[0] if value is None else coerce(column, value))

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return self.fixed + self.own

    @property
    def where(self) -> str:
        return describe(self.own) if self.own else ""

    def is_written(self, where: str) -> bool:
        """Whether a description has its conditions, in whatever order."""
        return where == self.where or set(self.of(self.search, where, self.class_text).own) == set(self.own)

    def edited(self, add: str, drop: str) -> Self:
        """With the conditions `add` in the place of the condition `drop`, or else at the end."""
        new = parse(add, self.search.dataset.table) if add.strip() else ()
        texts = [each.text for each in self.own]
        at = texts.index(drop) if drop in texts else len(texts)
        conditions = (*self.own[:at], *new, *self.own[at + 1 :])
        return self.of(self.search, describe(conditions) if conditions else "", self.class_text)

    @property
    def rank(self) -> int | None:
        """Its place among the search's findings, from 1, if it is one of them."""
        subgroup, found = self.measured()[0], self.search.findings
        return next((rank for rank, each in enumerate(found, 1) if each is subgroup), None)

    @property
    def class_text(self) -> str | None:
        by_class = self.search.findings.target.kind == "classes"
        return value_text(self.value) if by_class and self.value is not None else None

    def members(self) -> NDArray[np.intp]:
        """Its rows among those searched, which leaves out any without a target."""
        inside, kept = mask(self.own, self.search.dataset.table), self.search.scope.kept
        return inside.nonzero()[0] if kept is None else kept[inside[kept]]

    def row_counts(self) -> NDArray[np.int64]:
        """How many rows each of its `members` stands for."""
        scope, inside = self.search.scope, mask(self.own, self.search.dataset.table)
        inside = inside if scope.kept is None else inside[scope.kept]
        return np.ones(np.count_nonzero(inside), np.int64) if scope.weights is None else scope.weights[inside]

    def measured(self) -> tuple[Subgroup, Status]:
        """The search's own subgroup if it has these conditions, and otherwise a new one with no p-value."""
        found = self.search.findings
        if not self.own:
            return self._everything(), "everything"
        table, own = self.search.dataset.table, set(self.own)
        for each in [*found, *filter(None, [found.closest_miss])]:
            same_class = self.class_text is None or each.value == self.value
            if same_class and set(_own_conditions(each.conditions, self.fixed, table)) == own:
                alpha = found.options.get("alpha", ALPHA)  # Hot spots have p-values, but no such option.
                if alpha is None or each.p_value is None:
                    return each, "found"
                return (
                    each,
                    "significant" if each.p_value <= alpha and each is not found.closest_miss else "chance",
                )
        # The ordinary p-value would ignore the search, and the looking, that led to this description.
        edited = replace(_scored(self.search, self.own, self.value), p_value=None)
        # An interval that took dependent rows as independent would be too narrow.
        return replace(edited, interval=None) if found.design.dependence else edited, "edited"

    def _everything(self) -> Subgroup:
        found = self.search.findings
        mean = found.population.mean
        if mean is None:
            # Each class has its own share. Every row searched meets this condition.
            mean = _scored(self.search, (Range(found.target.name),), self.value).baseline
        return Subgroup(self.fixed, found.population.size, mean, mean, 0.0, "high", self.value)

    def figures(self) -> dict[str, Any]:
        """Whatever the result's listing shows of a subgroup, so a new kind of target needs nothing here."""
        subgroup, status = self.measured()
        found = self.search.findings
        alone, write = replace(found, subgroups=(subgroup,), closest_miss=None), writer(found, [subgroup])
        if status not in ("edited", "everything"):
            listed = main_listing(alone)
        else:
            quality = self.search.options.get("quality", "auto")
            listed = listing(replace(alone, options=found.options | {"quality": quality}))
        return {
            "run": self.search.number,
            "where": self.where,
            "value": self.class_text,
            "description": subgroup.description,
            "parts": [each.text for each in subgroup.conditions],
            "status": status,
            "rank": self.rank,
            "statistic": found.wording.heading,
            "sentence": sentence(subgroup, found) if self.own else "",
            "cells": _only_line(listed),
            "part": figures.percent(subgroup.size / found.population.size),
            "level": write(subgroup.mean),
            "baseline": write(subgroup.baseline),
            "mark": mark(subgroup),
            "alternatives": [
                {"where": each.description, "overlap": figures.percent(each.overlap)}
                for each in subgroup.alternatives
            ],
        }

    def before(self, rank: int | None) -> dict[str, Any] | None:
        """The figures of the finding that an edit began with."""
        found = self.search.findings
        if rank is None or not 0 < rank <= len(found):
            return None
        return {"rank": rank, "cells": _only_line(main_listing(found[rank - 1 : rank]))}

    def editor(self) -> dict[str, Any]:
        table, target = self.search.dataset.table, self.search.findings.target
        classes = table.column(target.name).levels if target.kind == "classes" else ()
        found = [each for subgroup in self.search.findings for each in subgroup.conditions]
        return {
            "fixed": [each.text for each in self.fixed],
            "conditions": [
                {
                    "text": each.text,
                    "column": each.column,
                    **moves(each, table.column(each.column), found),
                }
                for each in self.own
            ],
            "classes": list(map(value_text, classes)),
        }


def _only_line(listed: Listing) -> dict[str, str]:
    return {name: cell for name, (cell,) in listed.columns.items()}


def first_step(search: Search) -> Step:
    """A run opens with its best finding in hand, or else with all its rows."""
    found = search.findings
    if not found:
        return Step("")
    first = found[0]
    value = value_text(first.value) if found.target.kind == "classes" and first.value is not None else None
    focus = Focus.of(search, first.description, value)
    return Step(focus.where, focus.class_text, 1)


def _own_conditions(
    given: Sequence[Condition], fixed: Sequence[Condition], table: Table
) -> tuple[Condition, ...]:
    """Two ranges on one column become one, so that it has one slider."""
    own: list[Condition] = []
    for each in (each for each in dict.fromkeys(given) if each not in fixed):
        for at, earlier in enumerate(own):
            if both := merged(earlier, each, table.column(each.column)):
                own[at] = both
                break
        else:
            own.append(each)
    return tuple(own)


# An edit is measured once to see that it has rows, and the page then asks for its figures and charts.
@lru_cache(4)
def _scored(search: Search, conditions: tuple[Condition, ...], value: Value | None) -> Subgroup:
    options, target = search.among("quality", "direction"), search.target.arguments[0]
    table, wild = search.dataset.table, search.findings.design.wild
    subgroup = score_subgroup(table, target, value, where=describe(conditions), groups=False, **options)
    return replace(subgroup, baseline=wild.mean) if wild else subgroup


def mark(subgroup: Subgroup) -> dict[str, float | None]:
    """The numbers behind the small bar beside a subgroup. JSON has no NaN."""
    low, high = subgroup.interval or (math.nan, math.nan)
    numbers = {"mean": subgroup.mean, "baseline": subgroup.baseline, "low": low, "high": high}
    return {name: number if math.isfinite(number) else None for name, number in numbers.items()}
