"""The kinds of target that the picker offers: a plain column, and every target that the library knows."""

from collections.abc import Iterator, Mapping
from dataclasses import MISSING, dataclass
from dataclasses import fields as dataclass_fields
from functools import cache
from typing import Any, NamedTuple, Self
from weakref import WeakKeyDictionary

import numpy as np

from standout.errors import InputError
from standout.explorer.columns import commonest
from standout.explorer.dataset import OpenData
from standout.explorer.fields import Field
from standout.option_table import COLUMN, TEXT, Option
from standout.patterns.text import value_text
from standout.patterns.values import coerce, to_value
from standout.subgroups.options import Options
from standout.table.column import Column, Value
from standout.targets.catalogue import as_target, named_targets
from standout.targets.models.target import ManyColumns
from standout.targets.outcome import MAX_CLASSES, numbers, read_outcome

PLAIN, DESCRIBED = "column", "description"
# The names of the target's fields. Those of its columns end in their place, from 0.
PREFIX = "target."
KIND, VALUE, FIRST = f"{PREFIX}kind", f"{PREFIX}value", f"{PREFIX}0"
# The keywords of a target that the form offers.
SETTINGS = {
    "treated": Option(None, TEXT, "Treated arm", "The arm to compare with the others.", "Go by the names"),
    "time": Option(
        None, COLUMN, "Time followed", "If the outcome is an event: the time until it, or until the end."
    ),
}
_FEW_NUMBERS = 20
_MOST_COLUMNS = 12

Choices = list[tuple[str | None, str]]
# The form is described again after every change, and these take a pass over a column.
_measured: WeakKeyDictionary[Column, dict[tuple[str, bool], tuple[Choices, str | None]]] = WeakKeyDictionary()
_listed: WeakKeyDictionary[Column, list[Value]] = WeakKeyDictionary()


class Aims(NamedTuple):
    """The targets that a miner takes. `kinds` is None for all. `untargeted` says what none means."""

    kinds: tuple[str, ...] | None = None
    untargeted: str = ""
    takes_classes: bool = False  # Whether it can take each class in turn.
    takes_totals: bool = False  # Whether an option of its own says what is made of the target's numbers.


class TargetKind(NamedTuple):
    label: str
    roles: tuple[str, ...]
    counts_value: bool = False  # Whether a value of its first column can be chosen.
    required: int = 1  # How many of its roles need a column.
    settings: tuple[str, ...] = ()


def kinds() -> dict[str, TargetKind]:
    offered = {PLAIN: TargetKind("A share or a mean", ("Target",), True)}
    offered[DESCRIBED] = TargetKind("The share that meets a condition", ("Condition",))
    for name, kind in named_targets().items():
        declared = dataclass_fields(kind)
        roles = kind.wording.roles or tuple(each.name for each in declared if each.default is MISSING)
        required = len(roles)
        if issubclass(kind, ManyColumns):
            roles, required = tuple(f"{roles[0]} {place}" for place in range(1, _MOST_COLUMNS + 1)), 2
        settings = tuple(each.name for each in declared if each.name in SETTINGS)
        offered[name] = TargetKind(kind.wording.label or name, roles, kind.counts_value, required, settings)
    return offered


@dataclass(frozen=True)
class ChosenTarget:
    kind: str
    columns: tuple[str, ...]
    value: Value | None = None
    settings: tuple[tuple[str, Value], ...] = ()

    @classmethod
    def of(cls, dataset: OpenData, values: Mapping[str, Any]) -> Self | None:
        """From the values of its `fields`."""
        columns = columns_in(values)
        if not columns:
            return None
        value = None if values.get(VALUE) is None else coerce(dataset.table.column(columns[0]), values[VALUE])
        settings = tuple((name, values[PREFIX + name]) for name in SETTINGS if values.get(PREFIX + name))
        return cls(values.get(KIND, PLAIN), tuple(columns), value, settings)

    @property
    def arguments(self) -> tuple[Any, Value | None]:
        """The `target` and `value` of the public functions."""
        if self.kind in (PLAIN, DESCRIBED):
            return self.columns[0], self.value
        return named_targets()[self.kind](*self.columns, **dict(self.settings)), self.value

    @property
    def title(self) -> str:
        first = self.columns[0] + ("" if self.value is None else f" = {value_text(self.value)}")
        if self.kind in (PLAIN, DESCRIBED):
            return first
        settings = (f"{name}: {value_text(value)}" for name, value in self.settings)
        return f"{self.kind}({', '.join([first, *self.columns[1:], *settings])})"


def plain(column: str) -> dict[str, Any]:
    """The values of the fields for a share or a mean."""
    return {KIND: PLAIN, FIRST: column}


def columns_in(values: Mapping[str, Any]) -> list[str]:
    return [name for place in range(_MOST_COLUMNS) if (name := values.get(f"{PREFIX}{place}")) is not None]


def forgetting(values: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """A form's values, less those that were chosen for a kind of target or a column that now changes."""

    def changed(name: str) -> bool:
        return name in changes and changes[name] != {KIND: PLAIN, **values}.get(name)

    if changed(KIND):
        return {name: value for name, value in values.items() if not name.startswith(PREFIX)}
    return {name: value for name, value in values.items() if not (name == VALUE and changed(FIRST))}


def fields(dataset: OpenData, values: Mapping[str, Any], aims: Aims) -> Iterator[Field]:
    """The fields for choosing one of these targets."""

    def filled(field: Field) -> Field:
        return field.given(values[field.name], dataset.columns) if field.name in values else field

    offered = {name: kind for name, kind in kinds().items() if aims.kinds is None or name in aims.kinds}
    labels = [(name, kind.label) for name, kind in offered.items()]
    if aims.takes_totals:
        labels = [(name, "One column" if name == PLAIN else "A ratio of two sums") for name in offered]
    chooser = filled(Field(KIND, "Kind of target", "choice", PLAIN, PLAIN, labels))
    if len(offered) > 1:
        yield chooser
    kind, chosen = offered[chooser.value], []
    if chooser.value == DESCRIBED:
        yield filled(Field(FIRST, kind.roles[0], "text", blank="such as bill >= 600", required=True))
        return
    for place, role in enumerate(kind.roles):
        is_required = place < kind.required and not (aims.untargeted and chooser.value == PLAIN)
        blank = "Choose a column…" if is_required else aims.untargeted or "None"
        yield (field := filled(Field(f"{PREFIX}{place}", role, "column", blank=blank, required=is_required)))
        chosen.append(None if field.value is None else dataset.table.column(field.value))
        if field.value is None and not is_required:
            break
    if kind.counts_value and chosen[0]:
        try:
            choices, usual = measures(chosen[0], chooser.value, aims.takes_classes)
            if not aims.takes_totals:
                yield filled(Field(VALUE, "Measure", "choice", usual, usual, choices))
            elif len(choices) > 1:
                choices = [
                    (text, "Its numbers" if text is None else f"Rows with {text}") for text, _ in choices
                ]
                yield filled(Field(VALUE, "Take", "choice", usual, usual, choices))
        except InputError as error:
            yield Field(VALUE, "Measure", "choice", problem=error.args[0])
    for name in kind.settings:
        field = Field.of(name, SETTINGS[name])._replace(name=PREFIX + name, advanced=False)
        if field.control == "column":
            yield filled(field)
        elif last := chosen[-1]:
            texts = map(value_text, few_values(last))
            choices = [(None, field.blank), *((text, text) for text in texts)]
            yield filled(field._replace(control="choice", choices=choices))


def narrowed(kind: str, field: Field) -> Field | None:
    """An option's field with only the choices that this kind of target takes, or None if it takes none."""
    if field.choices:
        return field._replace(choices=[each for each in field.choices if _takes(kind, field.name, each[0])])
    any_value = ("any",) if field.control in ("columns", "words") else field.default or 1
    return field if _takes(kind, field.name, any_value) else None


@cache
def _takes(kind: str, option: str, value: object) -> bool:
    about = kinds()[kind]
    target = as_target(ChosenTarget(kind, about.roles[: about.required]).arguments[0])
    try:
        target.check(None, Options().by_name() | {option: value})
    except InputError:
        return False
    return True


def few_values(column: Column) -> list[Value]:
    """Its commonest levels, or its numbers if they are few."""
    if column not in _listed:
        if column.coded:
            _listed[column] = [column.levels[at] for at, count in commonest(column, MAX_CLASSES) if count]
        else:
            distinct = np.unique(column.values[~column.missing()])
            _listed[column] = [to_value(column, each) for each in distinct if len(distinct) <= _FEW_NUMBERS]
    return _listed[column]


def measures(column: Column, kind: str, in_turn: bool) -> tuple[Choices, str | None]:
    """What can be measured of a column, and what the search would choose. The value None is no one value.

    `in_turn` says whether the miner can take each class in turn. If not, the rarest is the usual one.
    """
    known = _measured.setdefault(column, {})
    if (kind, in_turn) not in known:
        known[kind, in_turn] = _measures(column, kind, in_turn)
    return known[kind, in_turn]


def _measures(column: Column, kind: str, in_turn: bool) -> tuple[Choices, str | None]:
    present = column.take(~column.missing())
    if not len(present.values):
        raise InputError(f"The target {column.name!r} is empty.")
    try:
        info = read_outcome(present, None, True)[0]
    except InputError:
        if not (column.coded and len(column.levels) > MAX_CLASSES):
            raise
        info = None  # Too many classes to take in turn, but one of them will do.
    values = few_values(column)
    whole = {"mean": "Its mean", "classes": "Each class in turn"}.get(info.kind) if info else None
    if kind != PLAIN:
        # A model counts one value, or takes the numbers as they are.
        whole = "Its numbers" if info and info.kind == "mean" and kind != "AUC" else None
    needs_class = not in_turn and info is not None and info.kind == "classes"
    choices: Choices = [(None, whole)] if whole and not needs_class else []
    choices += [
        (text, f"Share of {text}" if kind == PLAIN else f"Count {text}") for text in map(value_text, values)
    ]
    if not choices:
        raise InputError(f"The label {column.name!r} must hold classes, not a measurement.")
    usual = choices[0][0] if info is None or info.value is None else value_text(info.value)
    if needs_class:
        usual = value_text(min(values, key=lambda value: numbers(present, value).sum()))
    return choices, usual
