"""A control of a form, as the page draws it."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from standout.option_table import Option, as_list
from standout.targets.wording import capitalised


class Field(NamedTuple):
    """`control` is that of an option, or "lines". `blank` says what an empty one means."""

    name: str
    label: str
    control: str
    value: Any = None
    default: Any = None
    choices: Sequence[tuple[Any, str]] = ()
    blank: str = ""
    help: str = ""
    advanced: bool = False
    required: bool = False
    problem: str = ""

    @classmethod
    def of(cls, name: str, option: Option) -> Self:
        choices = option.takes.choices
        if option.takes.control == "switch" and option.default is None:
            choices = {None: capitalised(option.blank or "automatic"), True: "On", False: "Off"}
        return cls(
            name,
            option.label,
            "choice" if choices else option.takes.control,
            option.default,
            option.default,
            list(choices.items()),
            option.blank,
            option.help,
            option.form == "more",
        )

    def given(self, value: Any, columns: Sequence[str]) -> Self:
        """With the user's value, unless that was for another miner, target or file, and is not on offer."""
        if self.control == "columns":
            value = [name for name in as_list(value or ()) if name in columns] or None
        elif self.control == "words" and value is not None:
            value = list(map(str, as_list(value)))
        choices = [own for own, _ in self.choices]
        offered = {"choice": choices, "column": [None, *choices, *columns]}.get(self.control)
        return self if offered is not None and value not in offered else self._replace(value=value)
