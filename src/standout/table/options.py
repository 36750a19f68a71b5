"""What the user says about how to read a table, checked and put in one form."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, get_args

from standout.errors import InputError, unknown
from standout.table.column import Kind
from standout.table.frames import arrays

_TYPES = [kind for kind in get_args(Kind) if kind != "list"]
_KINDS: dict[object, Kind] = {kind: kind for kind in _TYPES}
_KINDS |= {"text": "category", str: "category", int: "number", float: "number", bool: "boolean"}
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}

Types = Mapping[str, str | type | Sequence[object]]
Missing = str | float | Iterable[object] | Mapping[str, object]


@dataclass(frozen=True)
class ReadOptions:
    """What the user said about a table's cells."""

    decimal: str | None = None
    date_format: str | None = None
    missing: Mapping[str, Collection[str]] = field(default_factory=dict)
    # Kinds that the user asked for, and kinds that the columns had in the data a result came from.
    types: Mapping[str, Kind] = field(default_factory=dict)
    kinds: Mapping[str, Kind] | None = None


def checked_options(
    names: list[str], types: Types, missing: Missing | None, decimal: str | None, date_format: str | None
) -> ReadOptions:
    if not isinstance(missing, Mapping):
        missing = {} if missing is None else dict.fromkeys(names, spellings_of(missing))
    known = set(names)
    for name in [*types, *missing]:
        if str(name) not in known:
            raise unknown("column", name, names)
    kinds = {str(name): _kind(name, given) for name, given in types.items()}
    return ReadOptions(
        decimal, date_format, {str(name): spellings_of(cells) for name, cells in missing.items()}, kinds
    )


def is_order(given: object) -> bool:
    return isinstance(given, Iterable) and not isinstance(given, str | type)


def _kind(name: object, given: object) -> Kind:
    if is_order(given):
        return "ordered"
    if given not in _KINDS:
        raise unknown("type", given, _TYPES, f" for column {str(name)!r}")
    return _KINDS[given]


def spellings_of(given: Any) -> list[str]:
    return list(dict.fromkeys(map(arrays.label_of, given if is_order(given) else [given])))


def named_separator(given: str | None) -> str | None:
    separator = _SEPARATOR_NAMES.get(given, given) if isinstance(given, str) else given
    if separator is not None and not (
        isinstance(separator, str) and len(separator) == 1 and separator not in '"\r\n'
    ):
        raise InputError(f"separator must be one character, such as ';', or 'tab', not {given!r}.")
    return separator
