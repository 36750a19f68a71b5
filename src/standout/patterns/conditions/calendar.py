"""Conditions on a part of a date or time, such as `weekday(built) in {Sat, Sun}`."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from standout.errors import InputError, unknown
from standout.patterns.clock import PARTS, part_of
from standout.patterns.conditions.base import Condition
from standout.patterns.dialects import Dialect
from standout.patterns.text import listed, quoted
from standout.patterns.tokens import MIRRORED, ORDERINGS, Token, Tokens
from standout.patterns.values import HOLDS, is_zone
from standout.table.column import Column, Kind

_LONGEST_SET = 4
_TESTS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class _Sql(NamedTuple):
    """The weekday from Monday as 1, any other part, and an instant on a zone's clock or at least on UTC's."""

    weekday: str = "EXTRACT(ISODOW FROM {cell})"
    other: str = "EXTRACT({PART} FROM {cell})"
    in_zone: str | None = "({cell} AT TIME ZONE {zone})"
    in_utc: str | None = None


# MySQL's CONVERT_TZ gives NULL, and so no rows, on the many servers whose zone tables were never loaded.
_MYSQL = _Sql(
    "WEEKDAY({cell}) + 1",
    in_zone=None,
    in_utc="(TIMESTAMP '1970-01-01 00:00:00' + INTERVAL FLOOR(UNIX_TIMESTAMP({cell})) SECOND)",
)
_SQL = {
    "sqlite": _Sql(
        "(strftime('%w', {cell}) + 6) % 7 + 1",
        "CAST(strftime('%{letter}', {cell}) AS INTEGER)",
        None,
        "{cell}",
    ),
    "mysql": _MYSQL,
    "mariadb": _MYSQL,
    "bigquery": _Sql("MOD(EXTRACT(DAYOFWEEK FROM {cell}) + 5, 7) + 1", in_zone="DATETIME({cell}, {zone})"),
    "snowflake": _Sql("DAYOFWEEKISO({cell})", in_zone="CONVERT_TIMEZONE({zone}, {cell})"),
    "redshift": _Sql("(EXTRACT(DOW FROM {cell}) + 6) % 7 + 1"),
    "spark": _Sql("weekday({cell}) + 1", in_zone="convert_timezone({zone}, {cell})"),
    "trino": _Sql("day_of_week({cell})"),
    "clickhouse": _Sql("toDayOfWeek({cell})", in_zone="toTimeZone({cell}, {zone})"),
    "sqlserver": _Sql(
        "(DATEPART(WEEKDAY, {cell}) + @@DATEFIRST + 5) % 7 + 1",
        "DATEPART({PART}, {cell})",
        None,
        "SWITCHOFFSET({cell}, 0)",
    ),
    "oracle": _Sql(
        "TRUNC({cell}) - TRUNC({cell}, 'IW') + 1", "EXTRACT({PART} FROM CAST({cell} AS TIMESTAMP))"
    ),
}
_STRFTIME = {"hour": "H", "month": "m", "day": "d"}


@dataclass(frozen=True)
class Calendar(Condition):
    """The cell's `part` is one of `values`. Weekdays count from Monday as 1.

    `zone` is that of the column it was made for. Instants are read on that clock, in whatever zone they come.
    """

    part: str
    values: tuple[int, ...]
    zone: str | None = None

    saved_as = "calendar"

    def __post_init__(self) -> None:
        if self.part not in PARTS or not set(self.values) <= set(PARTS[self.part].values):
            raise InputError(f"{list(self.values)} are no values of a date's {self.part!r}.")
        if self.zone is not None and not is_zone(self.zone):
            raise InputError(f"There is no time zone {self.zone!r}.")
        object.__setattr__(self, "values", tuple(sorted(set(self.values))))

    @property
    def _runs(self) -> list[list[int]]:
        """The values in runs of neighbours, of which the first may wrap round, as in [[23, 0, 1], [12]]."""
        runs: list[list[int]] = []
        for value in self.values:
            if runs and runs[-1][-1] == value - 1:
                runs[-1].append(value)
            else:
                runs.append([value])
        cycle = PARTS[self.part].values
        if len(runs) > 1 and (runs[0][0], runs[-1][-1]) == (cycle[0], cycle[-1]):
            runs[0] = runs.pop() + runs[0]
        return runs

    @property
    def _left_out(self) -> list[int]:
        return [value for value in PARTS[self.part].values if value not in self.values]

    def _short(self, value: int) -> str:
        names = PARTS[self.part].names
        return names[value - 1][:3] if names else str(value)

    @property
    def subject(self) -> str:
        return f"{self.part}({self.column})"

    @property
    def text(self) -> str:
        name, runs, part = f"{self.part}({quoted(self.column)})", self._runs, PARTS[self.part]
        if len(self.values) == 1:
            return f"{name} = {self._short(self.values[0])}"
        if len(self._left_out) == 1:
            return f"{name} != {self._short(self._left_out[0])}"
        if len(runs) != 1 or (part.names and len(self.values) <= _LONGEST_SET):
            return f"{name} in {{{', '.join(self._short(value) for run in runs for value in run)}}}"
        first, last = runs[0][0], runs[0][-1]
        upper = f"< {last + 1}" if self.part == "hour" else f"<= {self._short(last)}"
        if not part.names and last == part.values[-1]:
            return f"{name} >= {first}"
        if not part.names and first == part.values[0]:
            return f"{name} {upper}"
        return f"{self._short(first)} <= {name} {upper}"

    @property
    def label(self) -> str:
        if self.part == "hour":
            return ", ".join(f"{run[0]:02}:00 to {run[-1] + 1:02}:00" for run in self._runs)
        spans = ([self._short(value) for value in run] for run in self._runs)
        return ", ".join(f"{span[0]} to {span[-1]}" if len(span) > 2 else ", ".join(span) for span in spans)

    @property
    def phrase(self) -> str:
        if not self.values:
            return f"{self.column} is in no {self.part}"
        if self.part == "hour":
            spans = [f"from {_o_clock(run[0])} to {_o_clock(run[-1] + 1)}" for run in self._runs]
            # Times are often kept in UTC, and a reader would take them for the local ones.
            return f"{self.column} is {listed(spans, 'or')}{' UTC' * (self.zone == 'UTC')}"
        names, runs = PARTS[self.part].names, self._runs
        words = {value: names[value - 1] if names else _ordinal(value) for value in PARTS[self.part].values}
        at, unit = "in" if self.part == "month" else "on", "" if names else " of the month"
        plural, conjunction = ("s", "and") if self.part == "weekday" else ("", "or")
        if len(self._left_out) == 1:
            return f"{self.column} is not {at} {words[self._left_out[0]]}{plural}{unit}"
        if len(runs) == 1 and len(self.values) > 2:
            last = "the end" if not names and runs[0][-1] == 31 else words[runs[0][-1]]
            return f"{self.column} is from {words[runs[0][0]]} to {last}{unit}"
        each = [words[value] + plural for run in runs for value in run]
        return f"{self.column} is {at} {listed(each, conjunction)}{unit}"

    @property
    def implied_kind(self) -> Kind | None:
        return None if self.part == "hour" else "datetime"  # An hour may be that of a time of day.

    def mask(self, column: Column) -> NDArray[np.bool_]:
        if column.kind not in (kinds := PARTS[self.part].kinds):
            return self._wrong_kind(HOLDS[kinds[0]], column)
        parts = part_of(self.part, column.values, column.zone and (self.zone or column.zone))
        # The last entry is the one that a missing cell's -1 looks up.
        return np.isin(np.arange(PARTS[self.part].values.stop + 1), self.values).take(parts)

    def sql(self, dialect: Dialect, kind: Kind | None) -> list[str]:
        forms, cell = _SQL.get(dialect.key, _Sql()), dialect.name(self.column)
        if self.zone:
            local = forms.in_zone or (forms.in_utc if self.zone == "UTC" else None)
            # Engines disagree on the sign of a zone that is only an offset.
            if local is None or self.zone.startswith(("+", "-")):
                raise InputError(
                    f"{dialect.key} cannot be relied on to read the clock of {self.zone}, which {self.text} "
                    "needs. Keep the local time in a column without a zone, and search that."
                )
            cell = local.format(cell=cell, zone=f"'{self.zone}'")
        form = forms.weekday if self.part == "weekday" else forms.other
        part = form.format(cell=cell, PART=self.part.upper(), letter=_STRFTIME.get(self.part))
        if len(self.values) > 2 and self.values[-1] - self.values[0] == len(self.values) - 1:
            return [f"{part} BETWEEN {self.values[0]} AND {self.values[-1]}"]
        return [f"{part} IN ({', '.join(map(str, self.values))})" if self.values else "1 = 0"]

    @classmethod
    def read(cls, tokens: Tokens) -> Sequence[Condition] | None:
        leading = tokens.ahead("text", ORDERINGS, "text", "(")
        function = tokens.peek(2 * leading)
        if not (leading or tokens.ahead("text", "(")) or function.text.casefold() not in PARTS:
            return None
        first = (tokens.take(), tokens.take()) if leading else None
        part, _, column = tokens.take().text.casefold(), tokens.take(), tokens.column()
        tokens.expect(")", ")")
        if column.kind not in PARTS[part].kinds:
            raise function.fault(f"Column {column.name!r} holds {HOLDS[column.kind]}, which have no {part}.")
        if first and tokens.ahead(ORDERINGS):
            values = _within(part, tokens.chain(*first))
        elif first:
            values = _within(part, [(MIRRORED[first[1].role], first[0])])
        else:
            values = _read_test(part, tokens)
        return [cls(column.name, part, tuple(values), column.zone)]

    def joined(self, later: Condition) -> Condition | None:
        if isinstance(later, Calendar) and replace(later, values=()) == replace(self, values=()):
            return replace(self, values=tuple(set(self.values) & set(later.values)))
        return None

    def choices(self, column: Column) -> list[Condition]:
        """Each single value, each with one more or one fewer, and the opposite."""
        cycle, own = PARTS[self.part].values, set(self.values)
        edges = {cycle[(end - cycle[0] + step) % len(cycle)] for run in self._runs for end, step in
                 ((run[0], -1), (run[0], 0), (run[-1], 0), (run[-1], 1))}  # fmt: skip
        sets = [own, *(own ^ {edge} for edge in sorted(edges)), set(cycle) - own, *({each} for each in cycle)]
        return list(dict.fromkeys(replace(self, values=tuple(values)) for values in sets if values))


def _read_test(part: str, tokens: Tokens) -> set[int]:
    """The values that pass what follows `hour(seen)`."""
    if sign := tokens.accept(*_TESTS):
        return _within(part, [(sign.role, tokens.expect("a value", "text"))])
    negated = tokens.accept("not")
    tokens.expect("=, !=, <, <=, >, >= or 'in'", "in")
    if tokens.ahead(("[", "(")):
        values = _within(part, tokens.interval())
    else:
        values = {_number(part, token, "=") for token in tokens.members()}
    return set(PARTS[part].values) - values if negated else values


def _within(part: str, tests: Sequence[tuple[str, Token]]) -> set[int]:
    """The values that pass one test, or lie between two ends. From 22 to 3 wraps round."""
    ends = sorted((sign[0] == "<", sign, _number(part, token, sign)) for sign, token in tests)
    needed = any if ends[0][2] > ends[-1][2] else all
    return {
        value for value in PARTS[part].values if needed(_TESTS[sign](value, end) for _, sign, end in ends)
    }


def _number(part: str, token: Token, sign: str) -> int:
    values, names = PARTS[part].values, PARTS[part].names
    if names:
        spellings = {name[:3]: at for at, name in enumerate(names, 1)}
        others = {name: at for at, name in enumerate(names, 1)}
        # People count weekdays from 0 or 1, and from Sunday or Monday, so only months may be numbers.
        others |= {str(at): at for at in values if part == "month"}
    else:
        spellings = {str(at): at for at in range(values.start, values.stop + (sign == "<"))}
        others = {f"{at:02}": at for at in spellings.values()}
        others |= {f"{text}:00": at for text, at in (spellings | others).items() if part == "hour"}
    known = {text.casefold(): at for text, at in (spellings | others).items()}
    if token.text.casefold() not in known:
        raise token.fault(str(unknown(part, token.text, spellings)))
    return known[token.text.casefold()]


def _o_clock(hour: int) -> str:
    return f"{hour:02}:00" if hour % 24 else "midnight"


def _ordinal(day: int) -> str:
    return f"the {day}{'th' if 10 < day < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(day % 10, 'th')}"
