"""A miner's options, declared once for its checks, the command's flags, the explorer's form and `to_python`.

A table is a dataclass that derives from `OptionTable`, with one `option(...)` for each field. To add an
option, add its field and the parameter of the miner's function. A test holds the two against each other.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, ClassVar, Literal, NamedTuple

from standout.errors import InputError, Message, Setting, unknown, whole_number
from standout.execution.records import fields_of

# How a value is typed on the command line, and entered in the form. "columns" and "words" are lists,
# and "by_column" is one value for all columns or a list for each.
Control = Literal[
    "number", "number_or_word", "choice", "switch", "text", "column", "columns", "words", "by_column"
]
Check = Callable[[str, Any], Any]


def _as_given(name: str, given: Any) -> Any:
    return given


class Takes(NamedTuple):
    """The values of an option. `check(name, value)` raises an `InputError`, or returns the value to keep.

    `choices` are values with their labels. The form offers those alone, whatever the control.
    """

    control: Control
    check: Check = _as_given
    choices: Mapping[Any, str] = {}
    off: str = ""  # What False means, if a column may be that.


class Option(NamedTuple):
    """`label` names it in the form and in reports, `help` explains it, and `blank` says what None means.

    The form shows it "first", among the "more" options, or not at all.
    """

    default: Any
    takes: Takes
    label: str
    help: str
    blank: str = ""
    form: Literal["first", "more"] | None = "more"


def option(
    default: Any,
    takes: Takes,
    label: str,
    help: str,
    *,
    blank: str = "",
    form: Literal["first", "more"] | None = "more",
) -> Any:
    """A field of an `OptionTable`: see `Option`."""
    return field(default=default, metadata={"option": Option(default, takes, label, help, blank, form)})


def as_list(given: object) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def is_number(given: object) -> bool:
    return isinstance(given, Real) and not isinstance(given, bool) and math.isfinite(given)


def whole(least: int, most: int | None = None) -> Takes:
    return Takes("number", lambda name, given: whole_number(name, given, least, most))


def such_that(holds: Callable[[Any], object], rule: str, control: Control = "number") -> Takes:
    """Values for which a test holds. `rule` follows the option's name in the error: "must be a share"."""

    def check(name: str, given: Any) -> Any:
        if not holds(given):
            raise InputError(Setting(name), f" {rule}, not {given!r}.")
        return given

    return Takes(control, check)


def choice(**labels: str) -> Takes:
    """One of some words, each with its label in the form."""

    def check(name: str, given: Any) -> Any:
        if not isinstance(given, str) or given not in labels:
            raise unknown(Message(Setting(name), " option"), given, labels)
        return given

    return Takes("choice", check, labels)


def _names(name: str, given: Any) -> list[str]:
    return list(dict.fromkeys(map(str, as_list(given))))


def _one_name(name: str, given: Any) -> Any:
    if isinstance(given, Iterable) and not isinstance(given, str):
        raise InputError(Setting(name), " must be the name of a column.")
    return given


def _is_switch(given: object) -> bool:
    return isinstance(given, bool) or getattr(given, "dtype", None) == "bool"


NUMBER = such_that(is_number, "must be a number")
SWITCH = such_that(_is_switch, "must be True or False", "switch")
AUTO_SWITCH = such_that(
    lambda given: _is_switch(given) or str(given) == "auto", "must be True, False or 'auto'", "switch"
)._replace(choices={"auto": "Automatic", True: "Yes", False: "No"})
TEXT = Takes("text")
COLUMN = Takes("column", _one_name)
COLUMNS = Takes("columns", _names)
WORDS = Takes("words", _names)

# These say how the work is done, and are no part of a result. `Run` checks them.
_RUN_OPTIONS = {
    "threads": Option(None, Takes("number"), "Threads", "All cores by default.", form=None),
    "time_limit": Option(
        None,
        Takes("number"),
        "Time limit (s)",
        "Seconds after which the best so far is returned.",
        "no limit",
    ),
    "progress": Option(
        None, SWITCH, "Progress", "Show a progress bar (the default on a terminal).", form=None
    ),
}


@dataclass(kw_only=True)
class OptionTable:
    """Checks each option as it is made. A subclass checks combinations in its own `__post_init__`."""

    # The public function that takes these options, and the options of `Run` that it takes too.
    function: ClassVar[str]
    run_options: ClassVar[tuple[str, ...]] = ("threads", "progress")

    def __post_init__(self) -> None:
        for each in fields_of(type(self)):
            given = getattr(self, each.name)
            if given is not each.default:
                setattr(self, each.name, each.metadata["option"].takes.check(each.name, given))

    @classmethod
    def declared(cls) -> dict[str, Option]:
        """Every option of the function, by name."""
        own = {each.name: each.metadata["option"] for each in fields_of(cls)}
        return own | {name: _RUN_OPTIONS[name] for name in cls.run_options}

    @classmethod
    def among(cls, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """The table's own options among a call's arguments, as in `Options(**Options.among(locals()))`."""
        return {each.name: arguments[each.name] for each in fields_of(cls) if each.name in arguments}

    @classmethod
    def changed(cls, options: Mapping[str, Any]) -> dict[str, Any]:
        """The options that differ from their defaults."""
        declared = cls.declared()
        return {
            name: value
            for name, value in options.items()
            # min_size=1 is a row, and 1.0 is all of them.
            if name in declared and repr(value) != repr(declared[name].default)
        }

    def by_name(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields_of(type(self))}


def in_words(setting: Setting, options: Mapping[str, Option]) -> str:
    """An option in a message, for a reader who writes no code: “Look for: Low values”."""
    known = options.get(setting.name)
    label = known.label if known else setting.name.replace("_", " ").capitalize()
    return f"“{label}: {value_in_words(setting.value, known)}”" if setting.has_value else f"“{label}”"


def value_in_words(value: object, option: Option | None) -> str:
    for own, label in option.takes.choices.items() if option else ():
        if own == value:
            return label
    if isinstance(value, bool):
        return "on" if value else "off"
    if value is None:
        return (option and option.blank) or "none"
    return ", ".join(map(str, as_list(value)))
