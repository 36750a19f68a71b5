"""The saved form of a result: strict JSON, written and checked from the dataclasses' own annotations.

To save something new, add a field with a default to its dataclass: older files then still load.
A field with `metadata={"saved": False}` is left out. The names of fields are the format, so renaming
one breaks the format-1 fixtures. Classes may be renamed: a result, or a record that stands in a union,
states its own name in the file as `saved_as = "..."`. A field may also be annotated with a base class
that lists its `subtypes()`, as `Condition` does.
"""

import dataclasses
import functools
import json
import math
import os
import typing
from collections.abc import Mapping, Sequence
from datetime import date, datetime, time, timedelta
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar

import numpy as np

from standout.errors import InputError
from standout.execution.files import replacing
from standout.patterns.text import value_text
from standout.patterns.values import kind_of, time_zone
from standout.table.addresses import without_password
from standout.table.column import Value

FORMAT = 2
# Properties that are written for other programs to read, and ignored on loading.
_DERIVED = ("description", "lift")
_MICROSECOND = timedelta(microseconds=1)

Record = TypeVar("Record")


def dumps(record: object, **more: Any) -> str:
    content = {"format": FORMAT, **_encode_record(record, tagged=True), **more}
    return json.dumps(content, indent=2, allow_nan=False) + "\n"


def save(record: object, path: str | os.PathLike[str]) -> None:
    text = dumps(record)
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def read(path: str | os.PathLike[str]) -> dict[str, Any]:
    """The content of a saved file, if this release can read its format."""
    try:
        content = json.loads(Path(path).expanduser().read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {without_password(str(path))}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a saved result: it is not valid JSON.") from error
    version = content.get("format") if isinstance(content, dict) else None
    if type(version) is not int or version < 1:
        raise InputError(f"{path} is not a saved result: it has no format number.")
    if version > FORMAT:
        raise InputError(
            f"{path} has format {version}, but this release reads up to {FORMAT}. Upgrade standout."
        )
    return typing.cast(dict[str, Any], content)


def load(
    path: str | os.PathLike[str], classes: Sequence[type[Record]], content: dict[str, Any] | None = None
) -> Record:
    """Read a file that holds an instance of one of the classes. Pass its `content` if that has been read."""
    content = content or read(path)
    try:
        return typing.cast(Record, _decode_tagged(content, classes, "result"))
    except (InputError, RecursionError) as error:
        raise InputError(f"{path} is not a usable saved result: {error}") from None


_AS_THEY_ARE = {str, int, bool, type(None)}


def plain(value: Any) -> Any:
    """A value as it would come back from JSON, so that saving changes nothing."""
    if type(value) in _AS_THEY_ARE:
        return value
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): item if type(item) in _AS_THEY_ARE else plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain(item) for item in value]
    if value is None or isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    return value_text(value)


def _tag(record_type: type) -> str:
    # Never inherited, or a subclass would load as its parent.
    return str(vars(record_type)["saved_as"])


@functools.cache
def _fields(record_type: Any) -> dict[str, tuple[Any, bool]]:
    """Each saved field's annotation, and whether it is required."""
    hints = typing.get_type_hints(record_type)
    return {
        field.name: (hints[field.name], field.default is field.default_factory is dataclasses.MISSING)
        for field in dataclasses.fields(record_type)
        if field.metadata.get("saved", True)
    }


def _choices(hint: Any) -> list[Any]:
    """The types that an annotation allows, other than None."""
    is_union = typing.get_origin(hint) in (UnionType, typing.Union)
    if is_union:
        return [
            each for choice in typing.get_args(hint) if choice is not NoneType for each in _choices(choice)
        ]
    return list(hint.subtypes()) if hasattr(hint, "subtypes") else [hint]


def _item_hints(hint: Any, count: int) -> tuple[Any, ...]:
    items = typing.get_args(hint)
    return items if typing.get_origin(hint) is tuple and items[-1] is not ... else items[:1] * count


def _encode(value: Any, hint: Any) -> Any:
    if value is None:
        return None
    hint, *others = _choices(hint)
    if dataclasses.is_dataclass(value):
        return _encode_record(value, tagged=bool(others))
    if others:
        return _encode_value(value)
    if typing.get_origin(hint) is dict:
        return {key: _encode(item, typing.get_args(hint)[1]) for key, item in value.items()}
    if typing.get_origin(hint) in (tuple, Sequence):
        return [_encode(item, of) for item, of in zip(value, _item_hints(hint, len(value)), strict=True)]
    return plain(hint(value) if hint in (int, float, bool) else value)


def _encode_record(record: Any, tagged: bool) -> dict[str, Any]:
    content: dict[str, Any] = {"type": _tag(type(record))} if tagged else {}
    for name in _DERIVED:
        if (item := getattr(record, name, None)) is not None:
            content[name] = plain(item) if isinstance(item, str) or math.isfinite(item) else None
    fields = _fields(record.__class__).items()
    return content | {name: _encode(getattr(record, name), hint) for name, (hint, _) in fields}


def _encode_value(value: Value) -> Any:
    if isinstance(value, timedelta):
        return {"microseconds": value // _MICROSECOND}
    if isinstance(value, date | time):
        zone = getattr(getattr(value, "tzinfo", None), "key", None)
        return {kind_of(value): value.isoformat()} | ({"zone": zone} if zone else {})
    return {"number": str(value)} if value in (math.inf, -math.inf) else plain(value)


def _decode(content: Any, hint: Any, where: str) -> Any:
    if hint is Any or (content is None and NoneType in typing.get_args(hint)):
        return content
    choices = _choices(hint)
    hint, origin = choices[0], typing.get_origin(choices[0])
    if len(choices) > 1:
        return (
            _decode_tagged(content, choices, where)
            if dataclasses.is_dataclass(hint)
            else _decode_value(content, where)
        )
    if dataclasses.is_dataclass(hint) and isinstance(content, dict):
        return _decode_record(content, hint, where)
    if origin is dict and isinstance(content, dict):
        return {
            key: _decode(item, typing.get_args(hint)[1], f"{where}[{key!r}]") for key, item in content.items()
        }
    if origin in (tuple, Sequence) and isinstance(content, list):
        hints = _item_hints(hint, len(content))
        if len(hints) == len(content):
            return tuple(_decode(item, hints[at], f"{where}[{at}]") for at, item in enumerate(content))
    if origin is Literal and content in typing.get_args(hint):
        return content
    fits = type(content) is not int or abs(content) < 2**63
    if hint is float and fits and (type(content) in (int, float) or content in ("inf", "-inf", "nan")):
        return float(content)
    if type(content) is hint and fits:
        return content
    raise _invalid(content, where)


def _decode_tagged(content: Any, classes: Sequence[Any], where: str) -> Any:
    tag = content.get("type") if isinstance(content, dict) else None
    for record_type in classes:
        if _tag(record_type) == tag:
            return _decode_record(content, record_type, where)
    raise _invalid(tag, f"{where}.type")


def _decode_record(content: dict[str, Any], record_type: Any, where: str) -> Any:
    given = {}
    for name, (hint, required) in _fields(record_type).items():
        if name in content:
            given[name] = _decode(content[name], hint, f"{where}.{name}")
        elif required:
            raise InputError(f"{where} lacks {name!r}.")
    return record_type(**given)


def _decode_value(content: Any, where: str) -> Value:
    try:
        match content:
            case str():
                return content
            case int() | float() if math.isfinite(content):
                return content
            case {"number": "inf" | "-inf" as text}:
                return float(text)
            case {"date": str(text)}:
                return date.fromisoformat(text)
            case {"datetime": str(text), "zone": str(zone)}:
                return datetime.fromisoformat(text).astimezone(time_zone(zone))
            case {"datetime": str(text)}:
                return datetime.fromisoformat(text)
            case {"time": str(text)}:
                return time.fromisoformat(text)
            case {"microseconds": int(count)}:
                return count * _MICROSECOND
    except (ValueError, OverflowError, KeyError, OSError):
        pass
    raise _invalid(content, where)


def _invalid(content: Any, where: str) -> InputError:
    return InputError(f"{where} cannot be {json.dumps(content)[:60]}.")
