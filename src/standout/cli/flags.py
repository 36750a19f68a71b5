"""A command's flags, made from its miner's table of options."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, TypeVar

from cyclopts import Group, Parameter

from standout.cli.arguments import flag, given, items, lists_by_column, number, number_or_word
from standout.errors import InputError
from standout.option_table import Option, OptionTable

_REPEATED = ("columns", "words", "by_column")
_PLACEHOLDERS = {"number": "NUMBER", "column": "COLUMN", "columns": "COLUMN"}


class Flags:
    """The text that the user gave for each option, or None. Decorate a subclass with `flags_of`."""

    table: ClassVar[type[OptionTable]]

    def options(self, columns: Collection[str] = ()) -> dict[str, Any]:
        """The given options, as the miner takes them."""
        declared, texts = self.table.declared(), given(**vars(self))
        turned_off = {name: False for name in declared if texts.pop(f"no_{name}", False)}
        return {
            name: _value(name, declared[name], text, columns) for name, text in texts.items()
        } | turned_off


OwnFlags = TypeVar("OwnFlags", bound=Flags)


def flags_of(table: type[OptionTable], heading: str) -> Callable[[type[OwnFlags]], type[OwnFlags]]:
    """Give a class a field for each option, which cyclopts turns into a flag under this heading."""

    def with_fields(flags: type[OwnFlags]) -> type[OwnFlags]:
        flags.table = table
        flags.__annotations__ = {name: _annotation(name, each) for name, each in table.declared().items()}
        for name, each in table.declared().items():
            if each.takes.off:
                flags.__annotations__[f"no_{name}"] = Annotated[
                    bool | None, Parameter(negative=(), help=each.takes.off)
                ]
        for name in flags.__annotations__:
            setattr(flags, name, None)
        grouped = Parameter(name="*", group=Group(heading, sort_key=5), show_default=False)
        return grouped(dataclass(frozen=True, kw_only=True)(flags))

    return with_fields


def _annotation(name: str, option: Option) -> Any:
    control = option.takes.control
    type_ = bool if control == "switch" else list[str] if control in _REPEATED else str
    parameter = Parameter(
        name=[flag(name), f"-{name}"] if len(name) == 1 else None,
        help=_help(option),
        metavar=_PLACEHOLDERS.get(control),
        allow_leading_hyphen=control == "text",
    )
    return Annotated[type_ | None, parameter]


def _help(option: Option) -> str:
    control, sentences = option.takes.control, [option.help]
    if control == "choice":
        sentences.append(f"One of {', '.join(option.takes.choices)}.")
    elif control in ("columns", "words"):
        sentences.append("Write a,b or repeat it.")
    default = option.blank if option.default is None else option.default
    if default:
        sentences.append(f"Default: {'on' if default is True else default}.")
    return " ".join(sentences)


def _value(name: str, option: Option, text: Any, columns: Collection[str]) -> object:
    match option.takes.control:
        case "number":
            return None if text.lower() == "none" else number(flag(name), text)
        case "number_or_word":
            return number_or_word(text)
        case "column" if option.takes.off and text.lower() == "false" and text not in columns:
            return False
        case "columns" | "words":
            return items(text, columns)
        case "by_column":
            return _one_or_by_column(flag(name), text, columns)
    return text


def _one_or_by_column(option: str, texts: list[str], columns: Collection[str]) -> object:
    if all("=" in text for text in texts):
        return lists_by_column(option, texts, columns)
    if len(texts) > 1:
        raise InputError(f"Give {option} once for all columns, or as COLUMN=A,B for each, but not both.")
    return number_or_word(texts[0])
