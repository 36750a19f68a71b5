"""Read a description into conditions on a table's columns."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from standout.errors import InputError
from standout.patterns.conditions import Condition
from standout.patterns.text import EVERYTHING
from standout.patterns.tokens import Tokens

if TYPE_CHECKING:
    from standout.table.table import Table


def parse(text: str, table: "Table") -> tuple[Condition, ...]:
    """The conditions of a description such as `smoker = true and 50 <= age < 70`."""
    if not isinstance(text, str):
        raise InputError(f'A description is text, such as "age >= 50", not {text!r}.')
    if text.strip() == EVERYTHING:
        return ()
    tokens = Tokens(text, table)
    conditions: list[Condition] = []
    while True:
        for condition in _clause(tokens):
            _add(conditions, condition)
        if tokens.accept("end"):
            return tuple(conditions)
        if tokens.ahead("or"):
            raise tokens.peek().fault("Conditions join with 'and' only. For a choice, write x in {a, b}.")
        tokens.expect("'and' or the end", "and")


def _clause(tokens: Tokens) -> Sequence[Condition]:
    for kind in Condition.subtypes():
        if conditions := kind.read(tokens):
            return conditions
    tokens.expect("a column name", "text")
    if tokens.accept("is"):
        tokens.accept("not")
        raise tokens.unexpected("'missing'")
    raise tokens.unexpected("=, !=, <, <=, >, >=, 'in', 'is' or 'has'")


def _add(conditions: list[Condition], new: Condition) -> None:
    for position, old in enumerate(conditions):
        if joined := old.joined(new):
            conditions[position] = joined
            return
    conditions.append(new)
