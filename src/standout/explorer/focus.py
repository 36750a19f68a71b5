"""The subgroup in hand: one that a search found, or the user's edit of it."""

import math
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from standout.api.scoring import score_subgroup
from standout.errors import InputError
from standout.explorer.moves import moves
from standout.explorer.search import Search
from standout.patterns.conditions import Condition, Range
from standout.patterns.mask import mask
from standout.patterns.parse import parse
from standout.patterns.subgroup import Subgroup
from standout.patterns.text import EVERYTHING, condition_text, describe, value_text
from standout.patterns.values import coerce
from standout.present import figures
from standout.present.listing import listing, writer
from standout.present.sentences import sentence
from standout.table.column import Value

Status = Literal["significant", "found", "miss", "edited", "everything"]

_SCORING = ("quality", "direction", "within", "weights")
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
        own = tuple(each for each in dict.fromkeys(parse(where.strip() or EVERYTHING, table)) if each not in fixed)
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
    def class_text(self) -> str | None:
        by_class = self.search.findings.target.kind == "classes"
        return value_text(self.value) if by_class and self.value is not None else None

    def members(self) -> NDArray[np.intp]:
        """Its rows among those searched, which leaves out any without a target."""
        inside, kept = mask(self.own, self.search.dataset.table), self.search.scope.kept
        return inside.nonzero()[0] if kept is None else kept[inside[kept]]

    def measured(self) -> tuple[Subgroup, Status]:
        """The search's own subgroup if it has these conditions, and otherwise a new one with no p-value."""
        found = self.search.findings
        for each in [*found, *filter(None, [found.closest_miss])]:
            same_class = self.class_text is None or each.value == self.value
            if same_class and self.own and set(each.conditions) - set(self.fixed) == set(self.own):
                tested = each.p_value is not None and found.options.get("alpha") is not None
                return each, "miss" if each is found.closest_miss else "significant" if tested else "found"
        return self._scored(), "edited" if self.own else "everything"

    def _scored(self) -> Subgroup:
        search = self.search
        assert search.target
        table, target = search.dataset.table, search.target.arguments[0]
        options = {name: search.options[name] for name in _SCORING if name in search.options}
        # Every row searched has a target, so this condition stands for them all.
        everyone = describe([Range(search.target.columns[0])])
        scored = score_subgroup(table, target, self.value, where=describe(self.own) if self.own else everyone, **options)
        # The ordinary p-value would ignore the search, and the looking, that led to this description.
        scored = replace(scored, p_value=None)
        return scored if self.own else replace(scored, conditions=self.fixed, contributions=(), interval=None)

    def figures(self) -> dict[str, Any]:
        """Whatever the result's listing shows of a subgroup, so a new kind of target needs nothing here."""
        subgroup, status = self.measured()
        found = self.search.findings
        write = writer(found, [subgroup])
        listed = listing(replace(found, subgroups=(subgroup,), closest_miss=None))
        cells = {name: column[0] for name, column in listed.columns.items()}
        return {
            "run": self.search.number,
            "where": describe(self.own) if self.own else "",
            "value": self.class_text,
            "description": subgroup.description,
            "parts": list(map(condition_text, subgroup.conditions)),
            "status": status,
            "rank": found.index(subgroup) + 1 if status in ("significant", "found") else None,
            "sentence": sentence(subgroup, found) if self.own else "",
            "cells": cells,
            "part": figures.percent(subgroup.size / found.population.size),
            "level": write(subgroup.mean),
            "baseline": write(subgroup.baseline),
            "mark": mark(subgroup),
            "alternatives": [
                {"where": each.description, "overlap": figures.percent(each.overlap)}
                for each in subgroup.alternatives
            ],
        }

    def editor(self) -> dict[str, Any]:
        table, target = self.search.dataset.table, self.search.findings.target
        classes = table.column(target.name).levels if target.kind == "classes" else ()
        return {
            "fixed": list(map(condition_text, self.fixed)),
            "conditions": [
                {"text": condition_text(each), "column": each.column, **moves(each, table.column(each.column))}
                for each in self.own
            ],
            "classes": list(map(value_text, classes)),
        }


def mark(subgroup: Subgroup) -> dict[str, float | None]:
    """The numbers behind the small bar beside a subgroup. JSON has no NaN."""
    low, high = subgroup.interval or (math.nan, math.nan)
    numbers = {"mean": subgroup.mean, "baseline": subgroup.baseline, "low": low, "high": high}
    return {name: number if math.isfinite(number) else None for name, number in numbers.items()}
