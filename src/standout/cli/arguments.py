"""Turn the text of options into the values that the Python functions take."""

import csv
import io
import shlex
from collections.abc import Collection, Iterable
from contextvars import ContextVar
from pathlib import PurePath
from typing import Any

from standout.errors import InputError, Setting, unknown, worded
from standout.table.addresses import without_password

# What the user typed, and the file that it names, for a report to show.
command_line: ContextVar[str] = ContextVar("command_line")
data_file: ContextVar[str] = ContextVar("data_file")


def given(**options: Any) -> dict[str, Any]:
    """The options that the user set. The defaults of the rest stand in the Python function alone."""
    return {name: value for name, value in options.items() if value is not None}


def flag(option: str) -> str:
    return "--" + option.replace("_", "-")


def as_flag(setting: Setting) -> str:
    """An option in a message, as it is typed."""
    if not setting.has_value or setting.value is True:
        return flag(setting.name)
    if setting.value is False:
        return flag(f"no_{setting.name}")
    return f"{flag(setting.name)} {shlex.quote(_as_typed(setting.value))}"


def _as_typed(value: object) -> str:
    """A list is written as `items` reads it."""
    if isinstance(value, list | tuple):
        csv.writer(line := io.StringIO(), lineterminator="").writerow(value)
        return line.getvalue()
    return "none" if value is None else str(value)


def without_passwords(error: InputError, arguments: Iterable[str]) -> InputError:
    """A database's URL in the wrong place on the command line is quoted in the error, perhaps as a path."""
    message = worded(error, as_flag)
    for typed in (argument for argument in arguments if without_password(argument) != argument):
        typed = typed.partition("=")[2] if typed.startswith("--") else typed
        for spelling in (typed, str(PurePath(typed))):
            if spelling in message:
                error = InputError(message := message.replace(spelling, without_password(typed)))
    return error


def items(texts: Iterable[str], whole: Collection[str] = ()) -> list[str]:
    """Split lists such as a,b or a,"b, c". A text that is among `whole` is one item, commas and all."""
    split = ([text] if text in whole else _split(text) for text in texts)
    return [item for part in split for item in part]


def _split(text: str) -> list[str]:
    try:
        return [item.strip() for item in next(csv.reader([text], skipinitialspace=True))]
    except csv.Error:
        raise InputError(f"Cannot read {text!r} as a list with commas.") from None


def number(option: str, text: str) -> int | float:
    """An int where the text is whole, since 1 may mean a row and 1.0 all rows. 5% is 0.05."""
    try:
        if text.endswith("%"):
            return float(text[:-1]) / 100
        return int(text) if text.lstrip("+-").isdigit() else float(text)
    except ValueError:
        raise InputError(f"{option} takes a number, not {text!r}.") from None


def number_or_word(text: str) -> int | float | str:
    try:
        return number("", text)
    except InputError:
        return text


def column_and_rest(text: str, columns: Collection[str]) -> tuple[str, str | None]:
    """Split COLUMN or COLUMN=REST. Either side may contain `=`: the longest name that is a column wins."""
    ends = [len(text), *(at for at in reversed(range(len(text))) if text[at] == "=")]
    for end in ends:
        for name in (text[:end], text[:end].strip()):
            if name in columns:
                return name, text[end + 1 :].strip() if end < len(text) else None
    raise unknown("column", text.partition("=")[0].strip(), columns)


def target_and_value(target: str, value: str | None, columns: Collection[str]) -> tuple[str, str | None]:
    """The column and value that --target and --value give between them."""

    if describes(target, columns):
        return target, value
    name, attached = column_and_rest(target, columns)
    if attached is not None and value is not None:
        raise InputError(f"The target has two values: {attached!r} in --target, and {value!r} in --value.")
    return name, value if attached is None else attached


def describes(text: str, columns: Collection[str]) -> bool:
    """Whether a target is a description. COLUMN=VALUE is none, unless it goes on: `plan=max and age>50`."""
    from standout.patterns.described import is_description

    try:
        clauses = (column_and_rest(text, columns)[1] or "").split(" and ")[1:]
    except InputError:
        return is_description(text)
    return any(is_description(clause) and any(name in clause for name in columns) for clause in clauses)


def lists_by_column(option: str, texts: Iterable[str], columns: Collection[str]) -> dict[str, list[str]]:
    """Gather repeated COLUMN=A,B options."""
    lists: dict[str, list[str]] = {}
    for text in texts:
        name, rest = column_and_rest(text, columns)
        if not rest:
            raise InputError(f"{option} needs values after the column, as in {name}=a,b.")
        lists.setdefault(name, []).extend(items([rest]))
    return lists
