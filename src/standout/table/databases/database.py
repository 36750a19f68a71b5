"""One table or query of a database."""

import os
import re
from collections.abc import Generator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from standout.errors import InputError, Setting, unknown
from standout.table.addresses import is_database, without_password
from standout.table.databases.drivers import database_errors, dialect_of, fetch, label
from standout.table.forks import require_polars
from standout.table.formats.part import Part
from standout.table.names import listed

_COMMENTS = r"(?:\s|--[^\n]*(?:\n|$)|/\*.*?\*/)*+"
_QUERY_START = re.compile(
    rf"{_COMMENTS}(?:\(|(?:select|with|values|from|table|pivot|unpivot)\b)", re.I | re.S
)
_QUERY_END = re.compile(r";(?:[\s;]|--[^\n']*(?:\n|$))*+$")

# Each gives a table's catalog, schema and name; whether the name alone finds it; and whether it has row ids.
_CATALOGS = {
    "sqlite": """SELECT NULL, NULL, name, 1, type = 'table' AND sql NOT LIKE '%WITHOUT%ROWID%'
        FROM (SELECT * FROM sqlite_master UNION ALL SELECT * FROM sqlite_temp_master)
        WHERE type IN ('table', 'view') AND substr(name, 1, 7) <> 'sqlite_'""",
    "duckdb": """SELECT table_catalog, table_schema, table_name,
        table_catalog IN (current_database(), 'temp') AND table_schema IN (current_schema(), 'main'),
        table_type = 'BASE TABLE' FROM information_schema.tables""",
    "postgres": """SELECT NULL::text AS catalog, nspname::text, relname::text,
        pg_table_is_visible(pg_class.oid), relkind IN ('r', 'm')
        FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
        WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND nspname NOT IN ('pg_catalog', 'information_schema')""",
    "mysql": """SELECT NULL, table_schema, table_name, table_schema = DATABASE(), 0
        FROM information_schema.tables
        WHERE table_schema NOT IN ('information_schema', 'performance_schema', 'mysql', 'sys')""",
}


class Relation(NamedTuple):
    """A table or view. `name` is the shortest by which a query finds it."""

    name: str
    path: tuple[str, ...]
    has_row_ids: bool = False


class Database:
    """`source` is a file, a URL or a connection. With neither a table nor a query, it must have one table."""

    def __init__(self, source: Any, table: str | None = None, query: str | None = None) -> None:
        if not is_database(source):
            given = Setting("table" if query is None else "query")
            raise InputError(given, f" is for a database, and {_what_else(source)}.")
        if table is not None and query is not None:
            raise InputError("Give ", Setting("table"), " or ", Setting("query"), ", not both.")
        for option, text in {"table": table, "query": query}.items():
            if not isinstance(text, str | None):
                raise InputError(Setting(option), f" must be text, not {type(text).__name__}.")
        if query is not None and not _QUERY_START.match(query):
            raise InputError(Setting("query"), " must be one SELECT statement: the database is only read.")
        require_polars("read a database")
        self._source, self._table, self._query = source, table, query
        with database_errors(source):
            self.dialect = dialect_of(source)

    def __repr__(self) -> str:
        return f"Database({label(self._source)!r})"

    def tables(self) -> list[str]:
        """The names of the tables and views, or none where the engine's catalog is not known here."""
        return [each.name for each in self._relations]

    @cached_property
    def relation(self) -> Relation | None:
        """The table that is read, or None for a query."""
        if self._query is not None:
            return None
        if self._table is None:
            return self._only_relation()
        if self.dialect not in _CATALOGS:
            return Relation(self._table, tuple(self._table.split(".")))
        for spelling in (str, str.casefold):
            wanted = spelling(self._table)
            matches = [each for each in self._relations if spelling(each.name) == wanted]
            matches = matches or [each for each in self._relations if wanted in map(spelling, _names(each))]
            if len(matches) == 1:
                return matches[0]
        raise unknown("table", self._table, self.tables(), f" in {label(self._source)}")

    @property
    def from_clause(self) -> str:
        """What follows FROM. Inside brackets, a query can be no statement that writes."""
        if self.relation:
            return ".".join(map(self.quoted, self.relation.path))
        return f"(\n{_QUERY_END.sub('', self._query or '')}\n) given"

    @cached_property
    def columns(self) -> list[str]:
        return self.frame(f"SELECT * FROM {self.from_clause} WHERE 1 = 0").columns

    @cached_property
    def height(self) -> int:
        return int(self.frame(f"SELECT COUNT(*) FROM {self.from_clause}").item())

    def quoted(self, name: str) -> str:
        if self.dialect == "bigquery":
            return "`" + name.replace("\\", "\\\\").replace("`", "\\`") + "`"
        mark = "`" if self.dialect == "mysql" else '"'
        return mark + name.replace(mark, 2 * mark) + mark

    def frames(self, sql: str) -> Generator[pl.DataFrame, None, None]:
        return fetch(self._source, self.dialect, sql)

    def frame(self, sql: str) -> pl.DataFrame:
        with database_errors(self._source):
            return stacked(list(self.frames(sql)))

    def part(self, frame: pl.DataFrame) -> Part:
        """Some of its rows, for `read_table` to type. SQLite holds dates as text, and often numbers."""
        name = f"Table {self.relation.name!r}" if self.relation else "The query's result"
        texts = [cells.name for cells in frame if cells.dtype == pl.String and self.dialect == "sqlite"]
        return Part(name, frame, folder_columns=texts)

    def read(self) -> Part:
        part = self.part(self.frame(f"SELECT * FROM {self.from_clause}"))
        if not part.frame.height:
            raise InputError(f"{part.file} has no rows.")
        return part

    @cached_property
    def _relations(self) -> list[Relation]:
        if self.dialect not in _CATALOGS:
            return []
        relations = []
        for *path, is_visible, has_row_ids in self.frame(_CATALOGS[self.dialect]).iter_rows():
            path = [name for name in path if name is not None]
            relations.append(
                Relation(".".join(path[-1:] if is_visible else path[-2:]), tuple(path), bool(has_row_ids))
            )
        return sorted(relations)

    def _only_relation(self) -> Relation:
        relations, name = self._relations, label(self._source)
        if len(relations) == 1:
            return relations[0]
        if not relations and self.dialect in _CATALOGS:
            raise InputError(f"There is no table in {name}.")
        known = (
            f"There are {len(relations):,} tables in {name}: {listed(self.tables())}. " if relations else ""
        )
        raise InputError(
            f"{known}Say what to read with ", Setting("table", ...), " or ", Setting("query", ...), "."
        )


def stacked(frames: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """Batches as one frame. Python's objects say nothing of a column that is empty in a batch."""
    return pl.concat(
        [frame for frame in frames if frame.height] or frames[:1], how="vertical_relaxed", rechunk=True
    )


def _what_else(source: object) -> str:
    if not isinstance(source, str | os.PathLike):
        return f"a {type(source).__name__} is no connection"
    is_there = os.path.exists(Path(source).expanduser())  # noqa: PTH110 (Path.exists raises on a long name)
    return (
        f"{without_password(str(source))} {'is no SQLite or DuckDB file' if is_there else 'does not exist'}"
    )


def _names(relation: Relation) -> list[str]:
    """Its name with and without its schema and catalog."""
    path = relation.path
    return [*(".".join(path[start:]) for start in range(len(path))), f"{path[0]}.{path[-1]}"]
