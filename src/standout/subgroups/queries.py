"""Whole SQL queries for a result: one that repeats its figures, and one that selects a subgroup's rows."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Protocol

from standout.errors import InputError
from standout.patterns.cleaning import cell_sql
from standout.patterns.conditions import Condition, Conditions, Differs, Equals, Range
from standout.patterns.described import compared_columns
from standout.patterns.design import Design
from standout.patterns.dialects import Dialect, find_dialect
from standout.patterns.subgroup import Subgroup, TargetInfo
from standout.table.column import Kind, Value
from standout.table.reading import Reading
from standout.table.table import Table

_UNIONS_AT_ONCE = 400  # SQLite allows 500.


class Queried(Protocol):
    @property
    def target(self) -> TargetInfo: ...
    @property
    def subgroups(self) -> Sequence[Subgroup]: ...
    @property
    def design(self) -> Design: ...
    @property
    def options(self) -> Mapping[str, Any]: ...
    @property
    def kinds(self) -> Mapping[str, Kind]: ...
    @property
    def reading(self) -> Reading: ...


def figures_query(found: Queried, table: str, dialect: str | None) -> str:
    """A row for each subgroup: its number from 1, its `size` and its `mean`."""
    if not found.target.is_column:
        raise InputError(
            "The target was an array, which no table holds. Each subgroup's to_sql() still works."
        )
    query = _Query(found, find_dialect(dialect), [each for own in found.subgroups for each in own.conditions])
    name = query.dialect.name
    cells = [cell if cell == name(own) else f"{cell} AS {name(own)}" for own, cell in query.cells.items()]
    counted = name("counted_rows" if table == "counted" else "counted")
    selects = [query.figures(rank, each, counted) for rank, each in enumerate(found.subgroups, 1)]
    selects = selects or [f"SELECT {query.named('0', '0', '0.0')} FROM {counted} WHERE 1 = 0"]
    if len(selects) > _UNIONS_AT_ONCE:
        runs = (selects[start : start + _UNIONS_AT_ONCE] for start in range(0, len(selects), _UNIONS_AT_ONCE))
        selects = [f"SELECT * FROM ({_union(run)}) part" for run in runs]
    source = f"SELECT {', '.join(cells)}\n  FROM {query.table(table)}\n  WHERE {query.stored(query.scope)}"
    return f"WITH {counted} AS (\n  {source}\n)\n{_union(selects)}\nORDER BY 1"


def rows_query(
    found: Queried, conditions: Conditions, table: str, dialect: str | None, source: Table | None = None
) -> str:
    """The rows that are counted for a description. `source` has any columns that `found` never names."""
    query = _Query(found, find_dialect(dialect), conditions, source)
    dates = any(kind in ("date", "datetime") for kind in query.kinds.values())
    comment = (
        f"-- In {query.dialect.key} SQL.{' Dates must be stored as dates, or as year-month-day.' * dates}"
    )
    return f"{comment}\nSELECT * FROM {query.table(table)}\nWHERE {query.stored([*conditions, *query.scope])}"


class _Query:
    """`cells` has the SQL that reads each column. `scope` selects the rows with a target and a weight."""

    def __init__(
        self, found: Queried, dialect: Dialect, conditions: Iterable[Condition], source: Table | None = None
    ) -> None:
        self.target, self.dialect, self.weights = found.target, dialect, found.options.get("weights")
        target, described = self.target, [each for own in self.target.described.values() for each in own]
        variables = [
            name for name in (target.model.columns if target.model else [target.name]) if target.is_column
        ]
        variables = [name for name in variables if name not in target.described]
        if target.is_column and target.model and "time" in target.model.settings:
            variables.append(str(target.model.settings["time"]))
        self.scope: list[Condition] = list(map(Range, [*variables, *compared_columns(tuple(described))]))
        self.scope += [
            Differs(name, each) for name in variables for each in found.design.markers.get(name, ())
        ]
        self.is_counted = found.design.weights_are != "sampling" and self.weights is not None
        self.scope += [] if self.weights is None else [Range(self.weights, 0, includes_low=False)]
        implied = {each.column: each.implied_kind for each in [*self.scope, *described, *conditions]}
        self.kinds = {name: found.kinds.get(name, kind) for name, kind in implied.items()}
        reading = found.reading if source is None else source.reading
        if source is not None:
            self.kinds = {name: source.column(name).kind for name in implied}
        self.dialect = dialect.after(found.reading if source is None else source.reading_of(implied))
        self.cells = {name: cell_sql(name, kind, reading, dialect) for name, kind in self.kinds.items()}

    def table(self, name: str) -> str:
        return ".".join(map(self.dialect.name, str(name).split(".")))

    def stored(self, conditions: Iterable[Condition]) -> str:
        """A test of the table's own cells."""
        return self._test(conditions, replace(self.dialect, name=self.cells.__getitem__))

    def named(self, *figures: str) -> str:
        names = map(self.dialect.name, ("subgroup", "size", "mean"))
        return ", ".join(f"{figure} AS {name}" for figure, name in zip(figures, names, strict=True))

    def figures(self, rank: int, subgroup: Subgroup, rows: str) -> str:
        rows += f" WHERE {self._test(subgroup.conditions, self.dialect)}"
        size = f"SUM({self.dialect.name(str(self.weights))})" if self.is_counted else "COUNT(*)"
        target, model = self.target, self.target.model
        if model is None:
            y = self._number(target.name, target.value if subgroup.value is None else subgroup.value)
            mean = f"AVG({y})" if self.weights is None else f"{self._sum(y)} / {self._sum()}"
            return f"SELECT {self.named(str(rank), size, mean)} FROM {rows}"
        figure = _FIGURES.get(model.kind)
        if len(model.columns) != 2 or "time" in model.settings or not (figure or model.kind == "AUC"):
            raise InputError(
                f"There is no SQL for the {target.name}. Each subgroup's to_sql() selects its rows."
            )
        first, second = model.columns
        x = self._number(first, target.value)
        if figure:
            y = self._number(second, model.settings.get("treated"))
            return f"SELECT {self.named(str(rank), size, figure(self._sum, x, y))} FROM {rows}"
        # Each positive row beats the negative ones with a lower score, and half of those with the same.
        score, misses = self.dialect.name(second), self._sum(f"(1 - {x})")
        sums = f"{size} AS n, {self._sum(x)} AS hits, {misses} AS misses"
        scores = f"SELECT {sums}, SUM({misses}) OVER (ORDER BY {score}) AS below FROM {rows} GROUP BY {score}"
        area = "SUM(hits * (below - misses / 2)) / (SUM(hits) * SUM(misses))"
        return f"SELECT {self.named(str(rank), 'SUM(n)', area)} FROM ({scores}) scores"

    def _test(self, conditions: Iterable[Condition], dialect: Dialect) -> str:
        tests = (test for each in conditions for test in each.sql(dialect, self.kinds.get(each.column)))
        return " AND ".join(dict.fromkeys(tests)) or "1 = 1"

    def _number(self, name: str, value: Value | None) -> str:
        """A variable as a double: 1 or 0 if a value of it is counted."""
        cell, kind = self.dialect.name(name), self.kinds.get(name)
        if conditions := self.target.described.get(name):
            yes = int(value is not False)
            cell = f"CASE WHEN {self._test(conditions, self.dialect)} THEN {yes} ELSE {1 - yes} END"
        elif value is not None or kind == "boolean":
            test = self._test([Equals(name, True if value is None else value)], self.dialect)
            cell = f"CASE WHEN {test} THEN 1 ELSE 0 END"
        elif kind not in (None, "number"):
            raise InputError(f"There is no SQL for a figure of {name!r}, as it does not hold plain numbers.")
        return f"CAST({cell} AS {self.dialect.double_type})"

    def _sum(self, *factors: str) -> str:
        weight = [] if self.weights is None else [self._number(self.weights, None)]
        return f"SUM({' * '.join([*weight, *factors])})" if weight or factors else "COUNT(*)"


Sum = Callable[..., str]


def _union(selects: Sequence[str]) -> str:
    return "\nUNION ALL\n".join(selects)


def _moment(total: Sum, x: str, y: str) -> str:
    return f"({total(x, y)} - {total(x)} * {total(y)} / {total()})"


def _slope(total: Sum, x: str, y: str) -> str:
    return f"{_moment(total, x, y)} / {_moment(total, x, x)}"


# For the model targets of two variables whose figure follows from sums.
_FIGURES: dict[str, Callable[[Sum, str, str], str]] = {
    "Rate": lambda total, events, exposure: f"{total(events)} / {total(exposure)}",
    "Regression": _slope,
    "Effect": lambda total, outcome, treated: _slope(total, treated, outcome),
    "Correlation": lambda total, x, y: (
        f"{_moment(total, x, y)} / SQRT({_moment(total, x, x)} * {_moment(total, y, y)})"
    ),
}
