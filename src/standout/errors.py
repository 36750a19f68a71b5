"""The error that bad input raises, messages that name options, and the checks that every entry point shares.

A message that names an option gives it as a `Setting`, between the pieces of its text:

>>> error = InputError("To see them all, use ", Setting("diverse", False), ".")
>>> print(error)
To see them all, use diverse=False.

The command then writes `--no-diverse`, and the explorer and the report write the option's label.
A note is made in the same way, with `Message` in place of `InputError`.
"""

import difflib
from collections.abc import Callable, Iterable
from numbers import Integral
from typing import NamedTuple, Self

_NO_VALUE = ()


class Setting(NamedTuple):
    """An option in a message. Python writes `k` for Setting("k"), `k=3` with 3, and `k=` with `...`."""

    name: str
    value: object = _NO_VALUE

    @property
    def has_value(self) -> bool:
        return self.value is not ... and self.value != _NO_VALUE

    def __str__(self) -> str:
        if self.has_value:
            return f"{self.name}={self.value!r}"
        return f"{self.name}=" if self.value is ... else self.name


class Message(str):
    """Text in Python's wording, which keeps its pieces so that `worded` can say it in another.

    To add to a message or an error, pass it as a piece. An f-string or `+` would lose its settings.
    """

    pieces: tuple[str | Setting, ...]

    def __new__(cls, *given: object) -> Self:
        pieces = tuple(piece for each in given for piece in _pieces(each))
        message = super().__new__(cls, "".join(map(str, pieces)))
        message.pieces = pieces
        return message


class InputError(ValueError):
    """The data or options cannot be used. The message names the cause."""

    def __init__(self, *pieces: object) -> None:
        super().__init__(Message(*pieces))


def _pieces(given: object) -> tuple[str | Setting, ...]:
    if isinstance(given, InputError):
        given = given.args[0]
    if isinstance(given, Message):
        return given.pieces
    return (given if isinstance(given, Setting) else str(given),)


def worded(message: object, wording: Callable[[Setting], str]) -> str:
    """An error or a note, with each option that it names put into a surface's own words."""
    return "".join(wording(piece) if isinstance(piece, Setting) else piece for piece in _pieces(message))


def unknown(what: str, given: object, known: Iterable[object], where: str = "") -> InputError:
    """An error for a name that does not exist, which suggests the nearest one that does."""
    names = {str(name).casefold(): name for name in known}
    nearest = difflib.get_close_matches(str(given).casefold(), names, n=1)
    if nearest:
        advice = f"Did you mean {names[nearest[0]]!r}?"
    else:
        listed = ", ".join(repr(name) for name in list(names.values())[:12])
        advice = f"Choose from {listed}{', ...' if len(names) > 12 else '.'}"
    return InputError("There is no ", what, f" {given!r}{where}. {advice}")


def whole_number(option: str, given: object, least: int, most: int | None = None) -> int:
    """Check that an option is an integer within its limits."""
    if isinstance(given, Integral) and not isinstance(given, bool):
        number = int(given)
        if number >= least and (most is None or number <= most):
            return number
    limits = f"of at least {least}" if most is None else f"from {least} to {most:,}"
    raise InputError(Setting(option), f" must be a whole number {limits}, not {given!r}.")
