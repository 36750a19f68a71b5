"""The error that bad input raises, and the checks that every entry point shares."""

import difflib
from collections.abc import Iterable
from numbers import Integral


class InputError(ValueError):
    """The data or options cannot be used. The message names the cause."""


def unknown(what: str, given: object, known: Iterable[object], where: str = "") -> InputError:
    """An error for a name that does not exist, which suggests the nearest one that does."""
    names = {str(name).casefold(): name for name in known}
    nearest = difflib.get_close_matches(str(given).casefold(), names, n=1)
    if nearest:
        advice = f"Did you mean {names[nearest[0]]!r}?"
    else:
        listed = ", ".join(repr(name) for name in list(names.values())[:12])
        advice = f"Choose from {listed}{', ...' if len(names) > 12 else '.'}"
    return InputError(f"There is no {what} {given!r}{where}. {advice}")


def whole_number(option: str, given: object, least: int, most: int | None = None) -> int:
    """Check that an option is an integer within its limits."""
    if isinstance(given, Integral) and not isinstance(given, bool):
        number = int(given)
        if number >= least and (most is None or number <= most):
            return number
    limits = f"of at least {least}" if most is None else f"from {least} to {most:,}"
    raise InputError(f"{option} must be a whole number {limits}, not {given!r}.")
