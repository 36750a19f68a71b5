"""Databases that tests fill from frames."""

from contextlib import closing
from itertools import count

import polars as pl

_NUMBERS = count()
_TYPES = {pl.Int64: "BIGINT", pl.Float64: "DOUBLE PRECISION", pl.Boolean: "BOOLEAN", pl.Date: "DATE"}


class Engine:
    """A database that tests fill. `source` is its file or URL."""

    def __init__(self, dialect, source, connect):
        self.dialect, self.source, self.connect = dialect, source, connect

    def run(self, *statements, rows=()):
        """The rows that the last statement gives. With `rows`, it is run once for each."""
        with closing(self.connect()) as connection:
            cursor = connection.cursor()
            for statement in statements[: -1 if rows else None]:
                cursor.execute(statement)
            if rows:
                cursor.executemany(statements[-1], rows)
                return []
            return list(cursor.fetchall()) if cursor.description else []

    def put(self, frame):
        """The name of a new table with the frame's rows."""
        name, mark = f"table_{next(_NUMBERS)}", "`" if self.dialect == "mysql" else '"'
        if self.dialect == "duckdb":
            with closing(self.connect()) as connection:
                connection.from_arrow(frame.to_arrow()).create(name)
            return name
        types = _TYPES | {pl.Datetime: "DATETIME" if self.dialect == "mysql" else "TIMESTAMP"}
        columns = [
            f"{mark}{cells.name.replace(mark, 2 * mark)}{mark} {types.get(type(cells.dtype), 'TEXT')}"
            for cells in frame
        ]
        if self.dialect == "sqlite":
            frame = frame.with_columns(pl.col(pl.Date, pl.Datetime).cast(pl.String))
        places = ", ".join(["?" if self.dialect == "sqlite" else "%s"] * frame.width)
        create = f"CREATE TABLE {name} ({', '.join(columns)})"
        unsynced = ["PRAGMA synchronous = OFF"] * (self.dialect == "sqlite")
        self.run(*unsynced, create, f"INSERT INTO {name} VALUES ({places})", rows=frame.rows())
        return name
