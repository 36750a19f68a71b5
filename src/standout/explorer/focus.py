"""The subgroup in hand: one that a search found, or the user's edit of it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from standout import figures
from standout.errors import InputError
from standout.explorer.listings import listings
from standout.explorer.moves import moves
from standout.explorer.search import Search
from standout.hotspots.heat import ALPHA
from standout.patterns.conditions import Condition, Range
from standout.patterns.mask import mask
from standout.patterns.parse import parse
from standout.patterns.subgroup import Subgroup
from standout.patterns.text import EVERYTHING, condition_text, describe, value_text
from standout.patterns.values import coerce
from standout.present.listing import listing, writer
from standout.present.sentences import sentence
from standout.subgroups.score import score_subgroup
from standout.table.column import Value

Status = Literal["significant", "chance", "found", "edited", "everything"]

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
        own = tuple(
            each for each in dict.fromkeys(parse(where.strip() or EVERYTHING, table)) if each not in fixed
        )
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
        if not self.own:
            return self._everything(), "everything"
        for each in [*found, *filter(None, [found.closest_miss])]:
            same_class = self.class_text is None or each.value == self.value
            if same_class and set(each.conditions) - set(self.fixed) == set(self.own):
                alpha = found.options.get("alpha", ALPHA)  # Hot spots have p-values, but no such option.
                if alpha is None or each.p_value is None:
                    return each, "found"
                return (
                    each,
                    "significant" if each.p_value <= alpha and each is not found.closest_miss else "chance",
                )
        # The ordinary p-value would ignore the search, and the looking, that led to this description.
        return replace(self._scored(self.own), p_value=None), "edited"

    def _everything(self) -> Subgroup:
        found = self.search.findings
        mean = found.population.mean
        if mean is None:
            # Each class has its own share. Every row searched meets this condition.
            mean = self._scored([Range(found.target.name)]).baseline
        return Subgroup(self.fixed, found.population.size, mean, mean, 0.0, "high", self.value)

    def _scored(self, conditions: Sequence[Condition]) -> Subgroup:
        search = self.search
        assert search.target
        options = {name: search.options[name] for name in _SCORING if name in search.options}
        target, where = search.target.arguments[0], describe(conditions)
        return score_subgroup(search.dataset.table, target, self.value, where=where, **options)

    def figures(self) -> dict[str, Any]:
        """Whatever the result's listing shows of a subgroup, so a new kind of target needs nothing here."""
        subgroup, status = self.measured()
        found = self.search.findings
        alone, write = replace(found, subgroups=(subgroup,), closest_miss=None), writer(found, [subgroup])
        is_own = status not in ("edited", "everything")
        if is_own:
            listed = listings(alone)[0]
        else:
            quality = self.search.options.get("quality", "auto")
            listed = listing(replace(alone, options=found.options | {"quality": quality}))
        return {
            "run": self.search.number,
            "where": describe(self.own) if self.own else "",
            "value": self.class_text,
            "description": subgroup.description,
            "parts": list(map(condition_text, subgroup.conditions)),
            "status": status,
            "rank": found.index(subgroup) + 1 if is_own and len(found) else None,
            "sentence": sentence(subgroup, found) if self.own else "",
            "cells": {name: column[0] for name, column in listed.columns.items()},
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
                {
                    "text": condition_text(each),
                    "column": each.column,
                    **moves(each, table.column(each.column)),
                }
                for each in self.own
            ],
            "classes": list(map(value_text, classes)),
        }


def mark(subgroup: Subgroup) -> dict[str, float | None]:
    """The numbers behind the small bar beside a subgroup. JSON has no NaN."""
    low, high = subgroup.interval or (math.nan, math.nan)
    numbers = {"mean": subgroup.mean, "baseline": subgroup.baseline, "low": low, "high": high}
    return {name: number if math.isfinite(number) else None for name, number in numbers.items()}
