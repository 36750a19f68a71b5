"""Read a description into conditions on a table's columns."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from standout.errors import InputError
from standout.patterns.conditions import Condition, Differs, Equals, Missing, OneOf, Range
from standout.patterns.text import EVERYTHING, KEYWORDS
from standout.patterns.values import HOLDS, coerce
from standout.table.column import Column, Value

if TYPE_CHECKING:
    from standout.table.table import Table

_TOKEN = re.compile(
    r"""(?P<quoted>"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|`(?:[^`\\]|\\.)*+`)
      | (?P<word>[^\s=!<>≤≥≠,{}\[\]()&|"'`][^\s=!<>≤≥≠,{}\[\]()&|"]*)
      | (?P<sign>[=!<>]=|<>|&&|\S)""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(
    r"""\\([\\"'`]|[nrt]|x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4})"""
)
_SPELLINGS = {"==": "=", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">=", "&": "and", "&&": "and", "|": "or"}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!="}
_ORDERINGS = ("<", "<=", ">", ">=")


class _Token(NamedTuple):
    role: str  # "text" for a name or value, "end", or else the keyword or sign itself
    text: str
    start: int


def parse(text: str, table: "Table") -> tuple[Condition, ...]:
    """The conditions of a description such as `smoker = true and 50 <= age < 70`."""
    if not isinstance(text, str):
        raise InputError(f'A description is text, such as "age >= 50", not {text!r}.')
    if text.strip() == EVERYTHING:
        return ()
    parser = _Parser(text, table)
    conditions: list[Condition] = []
    while True:
        for condition in parser.clause():
            _add(conditions, condition)
        if parser.accept("end"):
            return tuple(conditions)
        if parser.next.role == "or":
            raise parser.fault(
                parser.next, "Conditions join with 'and' only. For a choice, write x in {a, b}."
            )
        parser.expect("'and' or the end", "and")


def _add(conditions: list[Condition], new: Condition) -> None:
    """Append a condition, or let it close a range that is open on that side."""
    for position, old in enumerate(conditions):
        if isinstance(old, Range) and isinstance(new, Range) and old.column == new.column:
            for lower, upper in ((old, new), (new, old)):
                if lower.high is None and upper.low is None:
                    conditions[position] = replace(lower, high=upper.high, includes_high=upper.includes_high)
                    return
    conditions.append(new)


def _tokens(text: str) -> Iterator[_Token]:
    words: list[re.Match[str]] = []  # Neighbouring words make one name or value, as in job = shop owner.
    for match in [*_TOKEN.finditer(text), None]:
        if match and match.lastgroup == "word" and match[0].casefold() not in KEYWORDS:
            words.append(match)
            continue
        if words:
            yield _Token("text", text[words[0].start() : words[-1].end()], words[0].start())
            words = []
        if match is None:
            yield _Token("end", "", len(text))
        elif match.lastgroup == "quoted":
            yield _Token("text", _ESCAPE.sub(_unescape, match[0][1:-1]), match.start())
        else:
            yield _Token(_SPELLINGS.get(match[0], match[0].casefold()), match[0], match.start())


def _unescape(match: re.Match[str]) -> str:
    return match[0].encode().decode("unicode_escape") if match[1][0].isalpha() else match[1]


class _Parser:
    def __init__(self, text: str, table: "Table") -> None:
        self._table = table
        self._rest = _tokens(text)
        self.next = next(self._rest)

    def accept(self, *roles: str) -> _Token | None:
        token = self.next
        if token.role not in roles:
            return None
        self.next = next(self._rest, token)
        return token

    def expect(self, wanted: str, *roles: str) -> _Token:
        if token := self.accept(*roles):
            return token
        token = self.next
        if token.role in ('"', "'", "`"):
            raise self.fault(token, "This quote is never closed.")
        found = "the end" if token.role == "end" else repr(token.text)
        hint = (
            "" if token.role == "end" else " Put quotes around a name or value with signs or keywords in it."
        )
        raise self.fault(token, f"Expected {wanted}, but found {found}.{hint}")

    def fault(self, token: _Token, message: str) -> InputError:
        return InputError(f"At character {token.start + 1} of the description: {message}")

    def clause(self) -> list[Condition]:
        first = self.expect("a column name", "text")
        if self.accept("is"):
            name, negated = self._column(first).name, self.accept("not")
            self.expect("'missing'", "missing")
            return [Range(name) if negated else Missing(name)]
        if self.next.role in ("in", "not"):
            return self._membership(self._column(first))
        sign = self.expect("=, !=, <, <=, >, >=, 'in' or 'is'", *_MIRRORED).role
        second = self.expect("a value", "text")
        if sign in _ORDERINGS and (other := self.accept(*_ORDERINGS)):
            if other.role[0] != sign[0]:
                raise self.fault(other, "Both signs of a range must point the same way.")
            column, third = self._column(second), self.expect("a value", "text")
            return [self._compare(column, _MIRRORED[sign], first), self._compare(column, other.role, third)]
        if not self._is_column(first) and self._is_column(second):
            return [self._compare(self._column(second), _MIRRORED[sign], first)]
        return [self._compare(self._column(first), sign, second)]

    def _membership(self, column: Column) -> list[Condition]:
        negated = self.accept("not")
        self.expect("'in'", "in")
        opening = self.expect("{ for a set, or [ for a range", "{", *(() if negated else ("[", "(")))
        if opening.role == "{":
            values: list[Value] = []
            while not self.accept("}"):
                if values:
                    self.expect("a comma or }", ",")
                values.append(self._value(column, self.expect("a value", "text")))
            if negated:
                return [Differs(column.name, value) for value in values] or [Range(column.name)]
            return [OneOf(column.name, tuple(values))]
        low = self.expect("a value", "text")
        self.expect("a comma", ",")
        high = self.expect("a value", "text")
        closing = self.expect("] or ) after a range's two ends (a set is written {a, b, c})", "]", ")")
        return [
            self._compare(column, ">=" if opening.role == "[" else ">", low),
            self._compare(column, "<=" if closing.role == "]" else "<", high),
        ]

    def _compare(self, column: Column, sign: str, token: _Token) -> Condition:
        if sign in _ORDERINGS and column.kind in ("category", "boolean"):
            problem = f"Column {column.name!r} holds {HOLDS[column.kind]}, without an order."
            raise self.fault(token, f"{problem} Use =, != or in {{a, b}}.")
        value = self._value(column, token)
        if sign not in _ORDERINGS:
            return Equals(column.name, value) if sign == "=" else Differs(column.name, value)
        if sign[0] == "<":
            return Range(column.name, high=value, includes_high=sign == "<=", order=column.levels)
        return Range(column.name, low=value, includes_low=sign == ">=", order=column.levels)

    def _is_column(self, token: _Token) -> bool:
        return token.text in self._table.columns

    def _column(self, token: _Token) -> Column:
        with self._at(token):
            return self._table.column(token.text)

    def _value(self, column: Column, token: _Token) -> Value:
        with self._at(token):
            return coerce(column, token.text)

    @contextlib.contextmanager
    def _at(self, token: _Token) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise self.fault(token, str(error)) from None
