"""The kinds of target that the picker offers: a plain column, and every target that the library knows."""

from dataclasses import MISSING, dataclass, fields
from typing import Any, NamedTuple

import numpy as np

from standout.errors import InputError, unknown
from standout.explorer.columns import commonest
from standout.patterns.text import value_text
from standout.patterns.values import coerce, to_value
from standout.rows.scope import MemoryScope, MemorySource
from standout.table.column import Column, Value
from standout.table.table import Table
from standout.targets.catalogue import named_targets
from standout.targets.models.target import ManyColumns
from standout.targets.outcome import MAX_CLASSES, numbers, read_outcome

PLAIN = "column"
_FEW_NUMBERS = 20
_MOST_COLUMNS = 6


class TargetKind(NamedTuple):
    label: str
    roles: tuple[str, ...]
    counts_value: bool = False  # Whether a value of its first column can be chosen.
    optional: int = 0  # How many of the last roles may stay empty.


def kinds() -> dict[str, TargetKind]:
    offered = {PLAIN: TargetKind("A share or a mean", ("Target",), True)}
    for name, kind in named_targets().items():
        is_open_ended = issubclass(kind, ManyColumns)
        roles = kind.wording.roles or tuple(each.name for each in fields(kind) if each.default is MISSING)
        if is_open_ended:
            roles = tuple(f"{roles[0]} {place}" for place in range(1, _MOST_COLUMNS + 1))
        optional = (_MOST_COLUMNS - 2) * is_open_ended
        offered[name] = TargetKind(kind.wording.label or name, roles, kind.counts_value, optional)
    return offered


@dataclass(frozen=True)
class ChosenTarget:
    kind: str
    columns: tuple[str, ...]
    value: Value | None = None

    @classmethod
    def chosen(cls, table: Table, kind: str, columns: list[str], value: str | None = None) -> "ChosenTarget":
        if kind not in kinds():
            raise unknown("kind of target", kind, kinds())
        roles = kinds()[kind].roles
        if len(columns) != len(roles) or None in columns[: len(roles) - kinds()[kind].optional]:
            raise InputError("Choose a target first.")
        columns = [name for name in columns if name is not None]
        return cls(kind, tuple(columns), None if value is None else coerce(table.column(columns[0]), value))

    @property
    def arguments(self) -> tuple[Any, Value | None]:
        """The `target` and `value` of the public functions."""
        if self.kind == PLAIN:
            return self.columns[0], self.value
        return named_targets()[self.kind](*self.columns), self.value

    def scope(self, table: Table, within: str | None, weights: str | None) -> MemoryScope:
        return MemorySource(table).scope([table.column(name) for name in self.columns], weights, within)

    @property
    def title(self) -> str:
        if self.kind == PLAIN:
            return self.columns[0] + ("" if self.value is None else f" = {value_text(self.value)}")
        return f"{self.kind}({', '.join(self.columns)})"


def measures(column: Column, kind: str = PLAIN, in_turn: bool = True) -> dict[str, Any]:
    """What can be measured of a column, and what the search would choose. The value None is no one value.

    `in_turn` says whether the miner can take each class in turn. If not, the rarest is the usual one.
    """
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
        distinct = np.unique(present.values)
        values = [to_value(column, number) for number in distinct] if len(distinct) <= _FEW_NUMBERS else []
    whole = {"mean": "Its mean", "classes": "Each class in turn"}.get(info.kind) if info else None
    if kind != PLAIN:
        # A model counts one value, or takes the numbers as they are.
        whole = "Its numbers" if info and info.kind == "mean" and kind != "AUC" else None
    needs_class = not in_turn and info is not None and info.kind == "classes"
    choices: list[tuple[str | None, str]] = [(None, whole)] if whole and not needs_class else []
    choices += [
        (text, f"Share of {text}" if kind == PLAIN else f"Count {text}") for text in map(value_text, values)
    ]
    if not choices:
        raise InputError(f"The label {column.name!r} must hold classes, not a measurement.")
    usual = choices[0][0] if info is None or info.value is None else value_text(info.value)
    if needs_class:
        usual = value_text(min(values, key=lambda value: numbers(present, value).sum()))
    return {"choices": choices, "usual": usual}
