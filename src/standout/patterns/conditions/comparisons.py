"""Conditions that compare a cell as it is: with a value, a set or a range, or with missing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, time

import numpy as np
from numpy.typing import NDArray

from standout.errors import InputError
from standout.patterns.conditions.base import Condition
from standout.patterns.dialects import Dialect
from standout.patterns.spelling import matching_levels
from standout.patterns.text import listed, literal, quoted, spoken, value_text
from standout.patterns.tokens import MIRRORED, ORDERINGS, Token, Tokens
from standout.patterns.values import HOLDS, kind_of, to_number, to_value
from standout.table.column import TEXT_KINDS, Column, Kind, Value
from standout.table.typing.levels import are_periods

_MOST_CHOICES = 50


class _Comparison(Condition):
    @property
    def implied_kind(self) -> Kind | None:
        return kind_of(self.named_values[-1]) if self.named_values else None

    def choices(self, column: Column) -> list[Condition]:
        """Conditions on the commonest levels, or on each of a few numbers, and on missing cells."""
        missing = column.missing()
        others: list[Condition] = [Range(self.column)]
        if column.coded and column.kind != "list":
            counts = np.bincount(column.values[~missing])
            commonest = np.sort((-counts).argsort(kind="stable")[:_MOST_CHOICES])
            levels = [column.levels[code] for code in commonest if counts[code]]
            others = [Equals(self.column, level) for level in levels]
            others += [Differs(self.column, level) for level in levels if len(levels) > 2]
        elif isinstance(self, Equals | Differs) and not column.coded:
            values = np.unique(column.values[~missing])
            few = values if len(values) <= _MOST_CHOICES else ()
            others = [replace(self, value=to_value(column, number)) for number in few]
        return others + [Missing(self.column)] * bool(missing.any())

    def _among(
        self, values: Sequence[Value], column: Column, order: Sequence[Value] = ()
    ) -> NDArray[np.bool_]:
        """The cells that hold one of the values. A level that the column lacks matches no cell."""
        if len(values) == 1 and column.kind in TEXT_KINDS and values[0] in column.levels:
            return np.asarray(column.values == column.levels.index(values[0]))
        for value in values:
            if not _fits(value, column):
                return self._wrong_kind(HOLDS[kind_of(value)], column)
        if column.coded:
            matches = matching_levels(values, column.levels, order)
            if matches.count(True) == 1:
                return np.asarray(column.values == matches.index(True))
            # The extra entry is the one that a missing cell's -1 looks up.
            return np.array([*matches, False]).take(column.values)
        return np.isin(column.values, [to_number(column, value) for value in values])


@dataclass(frozen=True)
class _OnValue(_Comparison):
    value: Value

    @property
    def named_values(self) -> tuple[Value, ...]:
        return (self.value,)


@dataclass(frozen=True)
class Equals(_OnValue):
    saved_as = "equals"

    @property
    def text(self) -> str:
        return f"{quoted(self.column)} = {literal(self.value)}"

    @property
    def phrase(self) -> str:
        return f"{self.column} is {spoken(self.value)}"

    @property
    def label(self) -> str:
        return value_text(self.value)

    def mask(self, column: Column) -> NDArray[np.bool_]:
        return self._among([self.value], column)

    def sql(self, dialect: Dialect, kind: Kind | None) -> list[str]:
        return [dialect.compare(self.column, "=", self.value)]

    @classmethod
    def read(cls, tokens: Tokens) -> Sequence[Condition] | None:
        if not tokens.ahead("text", "="):
            return None
        column, _, value = tokens.comparison()
        return [cls(column.name, tokens.value(column, value))]


@dataclass(frozen=True)
class Differs(_OnValue):
    saved_as = "differs"

    @property
    def text(self) -> str:
        return f"{quoted(self.column)} != {literal(self.value)}"

    @property
    def phrase(self) -> str:
        return f"{self.column} is not {spoken(self.value)}"

    @property
    def label(self) -> str:
        return f"not {value_text(self.value)}"

    def mask(self, column: Column) -> NDArray[np.bool_]:
        return ~(self._among([self.value], column) | column.missing())

    def sql(self, dialect: Dialect, kind: Kind | None) -> list[str]:
        return [dialect.compare(self.column, "<>", self.value), *dialect.not_nan(self.column, kind)]

    @classmethod
    def read(cls, tokens: Tokens) -> Sequence[Condition] | None:
        if tokens.ahead("text", "!="):
            column, _, value = tokens.comparison()
            return [cls(column.name, tokens.value(column, value))]
        if not tokens.ahead("text", "not"):
            return None
        column, _ = tokens.column(), tokens.take()
        tokens.expect("'in'", "in")
        return [cls(column.name, tokens.value(column, each)) for each in tokens.members()] or [
            Range(column.name)
        ]


@dataclass(frozen=True)
class OneOf(_Comparison):
    values: tuple[Value, ...]

    saved_as = "one_of"

    @property
    def named_values(self) -> tuple[Value, ...]:
        return self.values

    @property
    def text(self) -> str:
        return f"{quoted(self.column)} in {{{', '.join(map(literal, self.values))}}}"

    @property
    def phrase(self) -> str:
        return f"{self.column} is {listed(map(spoken, self.values), 'or') or 'nothing'}"

    @property
    def label(self) -> str:
        return ", ".join(map(value_text, self.values))

    def mask(self, column: Column) -> NDArray[np.bool_]:
        return self._among(self.values, column)

    def sql(self, dialect: Dialect, kind: Kind | None) -> list[str]:
        return [dialect.among(self.column, self.values)]

    @classmethod
    def read(cls, tokens: Tokens) -> Sequence[Condition] | None:
        if not tokens.ahead("text", "in") or tokens.ahead("text", "in", ("[", "(")):
            return None
        column, _ = tokens.column(), tokens.take()
        return [cls(column.name, tuple(tokens.value(column, each) for each in tokens.members()))]


@dataclass(frozen=True)
class Range(_Comparison):
    """Values between two ends. With neither, it says that the cell is not missing.

    `order` lists an ordered column's levels.
    """

    low: Value | None = None
    high: Value | None = None
    includes_low: bool = True
    includes_high: bool = False
    order: tuple[Value, ...] = ()

    saved_as = "range"

    def __post_init__(self) -> None:
        if self.order and any(end not in self.order for end in self.named_values):
            raise InputError(f"A range on column {self.column!r} ends at a level that is not in its order.")

    def levels(self) -> tuple[Value, ...]:
        """The levels of `order` that lie in the range."""
        start = 0 if self.low is None else self.order.index(self.low) + (not self.includes_low)
        stop = None if self.high is None else self.order.index(self.high) + self.includes_high
        return self.order[start:stop]

    @property
    def named_values(self) -> tuple[Value, ...]:
        return tuple(end for _, end in self._ends)

    @property
    def _ends(self) -> list[tuple[str, Value]]:
        """The ends that it has, each with the sign that goes between a cell and it."""
        ends = (
            (">=" if self.includes_low else ">", self.low),
            ("<=" if self.includes_high else "<", self.high),
        )
        return [(sign, end) for sign, end in ends if end is not None]

    @property
    def _is_of_periods(self) -> bool:
        """Months or the like. New data has later ones, so these are compared as text and not looked up."""
        texts = list(map(str, self.order))
        return are_periods(texts) and texts == sorted(texts)

    @property
    def implied_kind(self) -> Kind | None:
        return "category" if self.order and self._ends else super().implied_kind

    @property
    def text(self) -> str:
        name = quoted(self.column)
        match self._ends:
            case [(sign, end)]:
                return f"{name} {sign} {literal(end)}"
            case [(above, low), (below, high)]:
                return f"{literal(low)} {MIRRORED[above]} {name} {below} {literal(high)}"
        return f"{name} is not missing"

    @property
    def phrase(self) -> str:
        if not self._ends:
            return f"{self.column} is not missing"
        timed = isinstance(self.named_values[0], date | time)
        under, over = (
            ("before", "after") if timed else ("below", "above") if self.order else ("under", "over")
        )
        less, more = (
            ("earlier", "later") if timed else ("lower", "higher") if self.order else ("less", "more")
        )
        ends = [spoken(end) for end in self.named_values]
        if self.low is None:
            state = f"{ends[0]} or {less}" if self.includes_high else f"{under} {ends[0]}"
        elif self.high is None:
            state = f"{ends[0]} or {more}" if self.includes_low else f"{over} {ends[0]}"
        else:
            start = ends[0] if self.includes_low else f"{over} {ends[0]}"
            state = f"from {start} to {'' if self.includes_high else under + ' '}{ends[1]}"
        return f"{self.column} is {state}"

    @property
    def label(self) -> str:
        signs = {">=": "≥ ", ">": "> ", "<": "< ", "<=": "≤ "}
        if len(self._ends) == 2:
            signs |= {">=": "", "<=": ""}
        return " to ".join(signs[sign] + value_text(end) for sign, end in self._ends) or "(not missing)"

    def mask(self, column: Column) -> NDArray[np.bool_]:
        if not self._ends:
            return ~column.missing()
        tests = {">=": np.greater_equal, ">": np.greater, "<": np.less, "<=": np.less_equal}
        if self._is_of_periods and column.kind in TEXT_KINDS:
            texts = np.array(column.levels, np.str_)
            inside = np.all([tests[sign](texts, str(end)) for sign, end in self._ends], axis=0)
            return np.append(inside, False).take(column.values)
        if self.order:
            return self._among(self.levels(), column, self.order)
        if column.coded or not all(_fits(end, column) for end in self.named_values):
            return self._wrong_kind(HOLDS[kind_of(self.named_values[0])], column)
        first, *second = (tests[sign](column.values, to_number(column, end)) for sign, end in self._ends)
        return np.asarray(first & second[0] if second else first)

    def sql(self, dialect: Dialect, kind: Kind | None) -> list[str]:
        if self.order and self._ends and not self._is_of_periods:
            return [dialect.among(self.column, self.levels())]
        tests = [dialect.compare(self.column, sign, end) for sign, end in self._ends]
        tests = tests or [f"{dialect.name(self.column)} IS NOT NULL"]
        return tests + (dialect.not_nan(self.column, kind) if self.high is None else [])

    @classmethod
    def read(cls, tokens: Tokens) -> Sequence[Condition] | None:
        if tokens.ahead("text", "is", "not", "missing"):
            column, *_ = tokens.column(), tokens.take(), tokens.take(), tokens.take()
            return [cls(column.name)]
        if tokens.ahead("text", "in", ("[", "(")):
            column, _ = tokens.column(), tokens.take()
            ends = tokens.interval()
        elif tokens.ahead("text", ORDERINGS, "text", ORDERINGS):
            low, sign, column = tokens.take(), tokens.take(), tokens.column()
            ends = tokens.chain(low, sign)
        elif tokens.ahead("text", ORDERINGS) and not tokens.ahead("text", ORDERINGS, "text", "("):
            column, role, value = tokens.comparison()
            ends = [(role, value)]
        else:
            return None
        return [cls._with_end(tokens, column, *end) for end in ends]

    @classmethod
    def _with_end(cls, tokens: Tokens, column: Column, sign: str, token: Token) -> "Range":
        if column.coded and column.kind != "ordered":
            problem = f"Column {column.name!r} holds {HOLDS[column.kind]}, without an order."
            raise token.fault(f"{problem} Use =, != or in {{a, b}}.")
        value = tokens.value(column, token)
        if sign[0] == "<":
            return cls(column.name, high=value, includes_high=sign == "<=", order=column.levels)
        return cls(column.name, low=value, includes_low=sign == ">=", order=column.levels)

    def joined(self, later: Condition) -> Condition | None:
        """A later range closes this one on a side where it is open."""
        if isinstance(later, Range) and later.column == self.column:
            for lower, upper in ((self, later), (later, self)):
                if lower.high is None and upper.low is None:
                    return replace(lower, high=upper.high, includes_high=upper.includes_high)
        return None

    def choices(self, column: Column) -> list[Condition]:
        """None if it has an end, which an editor slides."""
        return [] if self._ends else super().choices(column)


@dataclass(frozen=True)
class Missing(_Comparison):
    saved_as = "missing"

    @property
    def text(self) -> str:
        return f"{quoted(self.column)} is missing"

    @property
    def phrase(self) -> str:
        return f"{self.column} is missing"

    @property
    def label(self) -> str:
        return "(missing)"

    def mask(self, column: Column) -> NDArray[np.bool_]:
        return column.missing()

    def sql(self, dialect: Dialect, kind: Kind | None) -> list[str]:
        return [dialect.is_missing(self.column, kind)]

    @classmethod
    def read(cls, tokens: Tokens) -> Sequence[Condition] | None:
        if not tokens.ahead("text", "is", "missing"):
            return None
        column, *_ = tokens.column(), tokens.take(), tokens.take()
        return [cls(column.name)]


def _fits(value: Value, column: Column) -> bool:
    kinds = {kind_of(value), column.kind}
    if column.kind in TEXT_KINDS:
        return "boolean" not in kinds or bool({"True", "False"} & set(map(str, column.levels)))
    return len(kinds) == 1 or kinds == {"date", "datetime"}
