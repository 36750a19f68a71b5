"""A large table in a database. The sample is drawn and the cells are added up there, where SQL can say how.

Where it cannot, the columns that are needed are fetched in batches, and pass through Python.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace

import polars as pl

from standout.errors import InputError
from standout.execution.run import Run
from standout.patterns.conditions import Conditions, Range
from standout.patterns.dialects import find_dialect
from standout.patterns.sql import to_sql
from standout.patterns.values import to_value
from standout.rows.batches.scan import Scan
from standout.rows.large.keys import MOST_CELLS, Binned, Choices, GroupBy, TooManyCells, key_series, key_size
from standout.rows.large.sources import RereadTable, merged, plan_columns
from standout.rows.large.table import Lottery, tally_batch
from standout.rows.large.typist import CellOptions, Typist, compact
from standout.table.databases.database import Database, stacked
from standout.table.formats.part import Part

_MOST_BINS, _MOST_VALUES = 256, 8
_TICKETS = 2**31 - 1  # A prime.
_PLACE = "standout_place"
# Each row's number in a stored table. Other tables and queries have their rows numbered as they come.
_ROW_IDS = {"postgres": "ctid", "duckdb": "rowid", "sqlite": "_rowid_"}
# A whole number below _TICKETS for each row: a hash of its number {0} where that repeats a sample.
_TICKET = {
    "postgres": "(hashint8extended({0}, {seed}) & 2147483647)",
    "duckdb": "(hash(hash({0}) + {seed}) % 2147483647)",
    "sqlite": "(({0} % 2147483647 * 1103515245 + {seed}) % 2147483647"
    " * (({0} % 2147483647 * 1664525 + 1013904223) % 2147483647) % 2147483647)",
    "mysql": "RAND({seed}) * 2147483647",
    "bigquery": "RAND() * 2147483647",
    "snowflake": "UNIFORM(0, 2147483646, RANDOM({seed}))",
}
# Text that differs only in letter case or trailing spaces would otherwise share a group.
_EXACTLY = {"mysql": "CAST({} AS BINARY)", "sqlite": "{} COLLATE BINARY"}


class DatabaseTable(RereadTable):
    def __init__(self, scan: Scan, database: Database, run: Run, options: CellOptions) -> None:
        super().__init__(scan, database.height, run, options)
        self._database = database

    def _drawn(self, lottery: Lottery, names: list[str]) -> Part:
        database, typist, stage = self._database, self._typist(lottery.columns), "Drawing a sample"
        with suppress(InputError):
            frame = stacked(list(self._frames(stage, QueryWriter(database, typist).draw(lottery, names))))
            if _PLACE in frame:  # Threads of the database finish in any order.
                frame = frame.sort(_PLACE).drop(_PLACE)
            return database.part(frame)
        drawn, start = [], 0
        for frame in self._fetched(stage, names):
            drawn.append(compact(frame[lottery.winners(typist.typed(frame), start, frame.height)]))
            start += frame.height
        return database.part(stacked(drawn))

    def _tally(self, plans: Sequence[GroupBy]) -> list[pl.DataFrame]:
        names = plan_columns(plans) or self.columns[:1]
        typist, stage = self._typist(names), "Counting all rows"
        try:
            queries = [QueryWriter(self._database, typist).tally(plan) for plan in plans]
            answers = [stacked(list(self._frames(stage, query))) for query in queries]
        except InputError:
            # A type that SQL will not compare, such as PostgreSQL's money. A lost link fails again here.
            frames = (frame for frame in self._fetched(stage, names) if frame.height)
            return merged(plans, (tally_batch(plans, typist.typed(frame)) for frame in frames))
        return [_as_cells(plan, answer, typist) for plan, answer in zip(plans, answers, strict=True)]

    def _fetched(self, stage: str, names: Sequence[str]) -> Iterator[pl.DataFrame]:
        database = self._database
        return self._frames(
            stage, f"SELECT {', '.join(map(database.quoted, names))} FROM {database.from_clause}"
        )

    def _frames(self, stage: str, sql: str) -> Iterator[pl.DataFrame]:
        self.run.report(stage)
        with closing(self._database.frames(sql)) as frames:
            for frame in frames:
                yield frame
                self.run.report(stage)


class QueryWriter:
    """Our two queries in one dialect. It raises `InputError` for what SQL would not do as Python does."""

    def __init__(self, database: Database, typist: Typist) -> None:
        if database.dialect not in _TICKET:
            raise InputError("This engine's SQL is not known here.")
        self._database, self._typist, self._dialect = database, typist, find_dialect(database.dialect)

    def draw(self, lottery: Lottery, names: Sequence[str]) -> str:
        database, engine = self._database, self._database.dialect
        limits = [self._dialect.literal(float(rate * _TICKETS)) for rate in (*lottery.rates, 0)]
        limit = self._case(lottery.strata, limits)
        limit += "" if lottery.weights is None else f" * {self._number(lottery.weights)}"
        columns, source = ", ".join(map(self._dialect.name, names)), database.from_clause
        ticket, place = _TICKET[engine], _ROW_IDS.get(engine)
        if place and not (
            database.relation and database.relation.has_row_ids and place not in database.columns
        ):
            source = f"(SELECT {columns}, row_number() OVER () AS {_PLACE} FROM {source}) numbered"
            place = _PLACE
        number = place
        if place == "ctid":
            ticket = ticket.replace("hashint8", "hashtid")
            number = "(ctid::text::point)[0] * 65536 + (ctid::text::point)[1]"
        columns += f", {number} AS {_PLACE}" if place else ""
        ticket = ticket.format(place, seed=lottery.seed % _TICKETS)
        # PostgreSQL expects few rows to pass an equality, and only then scans in parallel.
        return f"SELECT {columns} FROM {source} WHERE CASE WHEN {ticket} < {limit} THEN 1 END = 1"

    def tally(self, plan: GroupBy) -> str:
        if len(plan.centres) > _MOST_VALUES:
            raise InputError("There are too many products to add up.")
        name, exactly = self._dialect.name, _EXACTLY.get(self._database.dialect)
        keys = [*map(self._word, plan.words), *map(name, plan.by_value)]
        inner = [f"{key} AS {alias}" for key, alias in zip(keys, plan.key_names, strict=True)]
        for place, (column, centre) in enumerate(plan.centres.items()):
            shift = f" - ({self._dialect.literal(float(centre))})" if centre else ""
            inner.append(f"{self._number(column)}{shift} AS number_{place}")
        weight = [] if plan.weights is None else ["weight"]
        inner += [f"{self._number(plan.weights)} AS weight"] if plan.weights is not None else []
        factors = (
            [] if own is None else [*weight, *(f"number_{at}" for at in own)] for own in plan.terms.values()
        )
        sums = [f"SUM({' * '.join(own)})" if own else "COUNT(*)" for own in factors]
        texts = [
            f"value_{at}" for at, own in enumerate(plan.by_value) if self._typist.kinds[own] == "category"
        ]
        groups = [*plan.key_names, *(exactly.format(text) for text in texts if exactly)]
        outer = [*plan.key_names, *(f"{own} AS {alias}" for own, alias in zip(sums, plan.terms, strict=True))]
        rows = f"SELECT {', '.join(inner)} FROM {self._database.from_clause} WHERE {self._test(plan.where)}"
        grouped = f"GROUP BY {', '.join(groups)} LIMIT {MOST_CELLS + 1}"
        return f"SELECT {', '.join(outer)} FROM ({rows}) keyed {grouped}"

    def _word(self, keys: Sequence[Binned | Choices]) -> str:
        """The sum of each key's code times the codes that the later keys have between them."""
        terms, step = [], 1
        for key in reversed(keys):
            codes = [str(code * step) for code in range(key_size(key))]
            terms.append(self._bins(key, codes) if isinstance(key, Binned) else self._case(key, codes))
            step *= key_size(key)
        return " + ".join(terms) or "0"

    def _case(self, choices: Choices, results: Sequence[str]) -> str:
        whens = [
            f"WHEN {self._test(each)} THEN {result}" for each, result in zip(choices, results, strict=False)
        ]
        return f"CASE {' '.join(whens)} ELSE {results[-1]} END" if whens else results[-1]

    def _bins(self, key: Binned, results: Sequence[str]) -> str:
        """A binary search, so that a row meets few comparisons."""
        if len(key.edges) > _MOST_BINS:
            raise InputError("There are too many bins.")
        if not key.edges:
            return results[0]
        middle = len(key.edges) // 2
        below = self._bins(replace(key, edges=key.edges[:middle]), results[: middle + 1])
        above = self._bins(replace(key, edges=key.edges[middle + 1 :]), results[middle + 1 :])
        edge = key.edges[middle]
        if self._typist.kinds[key.column] == "datetime":
            moment = to_value(self._typist.bare(key.column), math.ceil(edge))
            test = self._test((Range(key.column, high=moment),))
        else:
            test = f"{self._number(key.column)} < {self._dialect.literal(edge)}"
        return f"CASE WHEN {test} THEN {below} ELSE {above} END"

    def _test(self, conditions: Conditions) -> str:
        for each in conditions:
            self._require_plain(each.column)
            texts = [own for own in each.named_values if isinstance(own, str)]
            levels = self._typist.bare(each.column).levels
            if levels and not set(texts) <= set(levels):
                raise InputError("A level may have another spelling here.")
        return to_sql(conditions, self._typist.kinds, self._dialect.key)

    def _number(self, column: str) -> str:
        self._require_plain(column)
        if self._typist.kinds[column] != "number":
            raise InputError("Only numbers are added up in SQL.")
        return f"CAST({self._dialect.name(column)} AS {self._dialect.double_type})"

    def _require_plain(self, column: str) -> None:
        if not self._typist.is_plain(column):
            raise InputError("The column is not read as it is stored.")


def _as_cells(plan: GroupBy, answer: pl.DataFrame, typist: Typist) -> pl.DataFrame:
    """The database's answer in the types that `GroupBy.tally` gives."""
    if answer.height > MOST_CELLS:
        raise TooManyCells
    answer.columns = [*plan.key_names, *plan.terms]  # Some engines change their case.
    words, values = plan.key_names[: len(plan.words)], plan.key_names[len(plan.words) :]
    keys = [
        key_series(typist.column(answer[alias].alias(name))).alias(alias)
        for alias, name in zip(values, plan.by_value, strict=True)
    ]
    sums = pl.col(list(plan.terms)).cast(pl.Float64).fill_null(float("nan"))
    return plan.merged([answer.with_columns(pl.col(words).cast(pl.Int64), *keys, sums)])
