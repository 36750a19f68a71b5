"""What the user says about how to read a table, checked and put in one form."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self, get_args

from standout.errors import InputError, Setting, unknown
from standout.table.column import Kind
from standout.table.frames import arrays
from standout.table.reading import Reading

_TYPES = [kind for kind in get_args(Kind) if kind != "list"]
_KINDS: dict[object, Kind] = {kind: kind for kind in _TYPES}
_KINDS |= {"text": "category", str: "category", int: "number", float: "number", bool: "boolean"}
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}

Types = Mapping[str, str | type | Sequence[object]]
Missing = str | float | Iterable[object] | Mapping[str, object]


@dataclass(frozen=True)
class FileOptions:
    """What the user said about a file. `earlier` is what they said about the file behind a result."""

    sheet: str | int | None = None
    separator: str | None = None
    encoding: str | None = None
    header: bool | None = None
    earlier: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def among(cls, given: Mapping[str, Any], earlier: Mapping[str, Any] | None = None) -> Self:
        """From the arguments of `read_table` or `read_baskets`."""
        if not isinstance(header := given.get("header"), bool | None):
            raise InputError(
                Setting("header"), f" is True or False, not {header!r}. Titles are found without it."
            )
        try:
            "".encode(given.get("encoding") or "utf-8")
        except (LookupError, TypeError):
            raise InputError(
                f"There is no encoding {given['encoding']!r}. Try 'utf-8' or 'cp1252'."
            ) from None
        separator = named_separator(given.get("separator"))
        return cls(given.get("sheet"), separator, given.get("encoding"), header, earlier or {})


@dataclass(frozen=True)
class ReadOptions:
    """What the user said about a table's cells."""

    decimal: str | None = None
    date_format: str | None = None
    missing: Mapping[str, Collection[str]] = field(default_factory=dict)
    # Kinds that the user asked for, and kinds that the columns had in the data a result came from.
    types: Mapping[str, Kind] = field(default_factory=dict)
    kinds: Mapping[str, Kind] | None = None
    earlier: Reading = field(default_factory=Reading)
    # The levels of the columns whose order the user gave.
    orders: Mapping[str, list[str]] = field(default_factory=dict)

    def kind_of(self, name: str) -> Kind | None:
        return self.types.get(name) or (self.kinds or {}).get(name)

    def missing_in(self, name: str) -> list[str]:
        return [*self.missing.get(name, ()), *self.earlier.missing_in(name)]


def checked_options(names: list[str], given: Mapping[str, Any]) -> ReadOptions:
    """From the arguments of `read_table`, for a table with these columns."""
    types, missing, decimal = given.get("types") or {}, given.get("missing"), given.get("decimal")
    if decimal not in (None, ".", ","):
        raise InputError(Setting("decimal"), f" must be '.' or ',', not {decimal!r}.")
    if (pattern := given.get("date_format")) is not None and not re.search("%[a-zA-Z]", str(pattern)):
        raise InputError(Setting("date_format"), f" must be a pattern such as '%d/%m/%Y', not {pattern!r}.")
    if not isinstance(types, Mapping):
        raise InputError(
            Setting("types"), f" must map columns to types, as in {{'zip': 'category'}}, not {types!r}."
        )
    if not isinstance(missing, Mapping):
        missing = {} if missing is None else dict.fromkeys(names, spellings_of(missing))
    known = set(names)
    for name in [*types, *missing]:
        if str(name) not in known:
            raise unknown("column", name, names)
    return ReadOptions(
        decimal,
        pattern and str(pattern),
        {str(name): spellings_of(cells) for name, cells in missing.items()},
        {str(name): _kind(name, own) for name, own in types.items()},
        orders={str(name): spellings_of(own) for name, own in types.items() if is_order(own)},
    )


def plain_options(given: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments of `read_table` in a form that can be saved, and written as code."""
    plain = {name: option for name, option in given.items() if option is not None}
    if isinstance(missing := plain.get("missing"), Mapping):
        plain["missing"] = {str(name): spellings_of(own) for name, own in missing.items()}
    elif missing is not None:
        plain["missing"] = spellings_of(missing)
    if isinstance(types := plain.get("types"), Mapping):
        plain["types"] = {
            str(n): spellings_of(own) if is_order(own) else _kind(n, own) for n, own in types.items()
        }
    return plain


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
        raise InputError(
            Setting("separator"), f" must be one character, such as ';', or 'tab', not {given!r}."
        )
    return separator
