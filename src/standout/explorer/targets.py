"""The kinds of target that the picker offers.

A model target needs one line in `KINDS`, such as `"Correlation": Kind("A correlation", ("x", "y"))`: its
public class, and a column for each argument. The picker, the search and the live figures follow from that,
since they pass `Target.arguments` to the public functions. The zoom table then shows sizes alone, until
`Lens` learns the model's sums.
"""

from dataclasses import dataclass
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from standout.api.scope import Scope, find_scope
from standout.errors import InputError, unknown
from standout.explorer.columns import commonest
from standout.patterns.text import value_text
from standout.patterns.values import coerce, to_value
from standout.table.column import Column, Value
from standout.table.table import Table
from standout.targets.outcome import MAX_CLASSES, read_outcome

PLAIN = "column"
_FEW_NUMBERS = 20


class Kind(NamedTuple):
    label: str
    roles: tuple[str, ...]


KINDS = {PLAIN: Kind("A share or a mean", ("Target",))}


@dataclass(frozen=True)
class Target:
    kind: str
    columns: tuple[str, ...]
    value: Value | None = None

    @classmethod
    def chosen(cls, table: Table, kind: str, columns: list[str], value: str | None = None) -> "Target":
        if kind not in KINDS:
            raise unknown("kind of target", kind, KINDS)
        if len(columns) != len(KINDS[kind].roles) or None in columns:
            raise InputError("Choose a target first.")
        return cls(kind, tuple(columns), None if value is None else coerce(table.column(columns[0]), value))

    @property
    def arguments(self) -> tuple[Any, Value | None]:
        """The `target` and `value` of the public functions."""
        if self.kind == PLAIN:
            return self.columns[0], self.value
        return getattr(import_module("standout"), self.kind)(*self.columns), None

    def scope(self, table: Table, within: str | None, weights: str | None) -> Scope:
        return find_scope(table, [table.column(name) for name in self.columns], weights, within)

    @property
    def title(self) -> str:
        if self.kind == PLAIN:
            return self.columns[0] + ("" if self.value is None else f" = {value_text(self.value)}")
        return f"{self.kind}({', '.join(self.columns)})"


def measures(column: Column) -> dict[str, Any]:
    """What can be measured of a column, and what the search would choose. The value None is no one value."""
    present = column.take(~column.missing())
    if not len(present.values):
        raise InputError(f"The target {column.name!r} is empty.")
    try:
        info = read_outcome(present, None, True)[0]
    except InputError:
        if not (column.coded and len(column.levels) > MAX_CLASSES):
            raise
        info = None  # Too many classes to take in turn, but one of them will do.
    if column.coded:
        values = [column.levels[at] for at, count in commonest(column, MAX_CLASSES) if count]
    else:
        numbers = np.unique(present.values)
        values = [to_value(column, number) for number in numbers] if len(numbers) <= _FEW_NUMBERS else []
    whole = {"mean": "Its mean", "classes": "Each class in turn"}.get(info.kind) if info else None
    choices: list[tuple[str | None, str]] = [(None, whole)] if whole else []
    choices += [(text, f"Share of {text}") for text in map(value_text, values)]
    usual = choices[0][0] if info is None or info.value is None else value_text(info.value)
    return {"choices": choices, "usual": usual}
