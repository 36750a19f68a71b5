"""What a driver returns, as a polars frame. A cell has the same type whichever driver fetched it."""

import json
import uuid
from collections.abc import Sequence
from datetime import timedelta
from decimal import Decimal
from typing import Any

import polars as pl

from standout.table.frames.arrays import object_column
from standout.table.frames.export import polars_series

_PLAIN_TYPES = {int: pl.Int64, float: pl.Float64, str: pl.String, bool: pl.Boolean, bytes: pl.Binary}
_DAYS_A_MONTH = 30  # As PostgreSQL and DuckDB compare intervals.


def rows_frame(names: Sequence[str], rows: Sequence[Any], dialect: str) -> pl.DataFrame:
    """Rows of Python objects, as tuples or as dicts."""
    if rows and isinstance(rows[0], dict):
        rows = [tuple(row.values()) for row in rows]
    columns = zip(*rows, strict=True) if rows else [()] * len(names)
    return pl.DataFrame(
        [_series(cells, dialect).alias(name) for name, cells in zip(names, columns, strict=True)]
    )


def arrow_frame(names: Sequence[str], batch: Any) -> pl.DataFrame:
    """A pyarrow batch or table."""
    columns = zip(names, batch.schema, batch.columns, strict=True)
    return pl.DataFrame([_arrow_series(field, cells).alias(name) for name, field, cells in columns])


def _series(cells: Sequence[Any], dialect: str) -> pl.Series:
    types = set(map(type, cells)) - {type(None)}
    if not types:
        return pl.Series(cells, dtype=pl.Null)
    if len(types) == 1 and (dtype := _PLAIN_TYPES.get(next(iter(types)))):
        series = pl.Series(cells, dtype=dtype, strict=False)
        if series.null_count() == cells.count(None):  # Otherwise an integer is too large.
            return series
    if types & {bytes, memoryview, bytearray}:
        return pl.Series([cell if cell is None else _bytes(cell) for cell in cells], dtype=pl.Binary)
    if types == {list} and all(isinstance(item, str | None) for cell in cells for item in cell or ()):
        return pl.Series(cells, dtype=pl.List(pl.String))
    if types & {dict, list, tuple, set}:
        return pl.Series([cell if cell is None else json.dumps(cell, default=str) for cell in cells])
    if dialect == "mysql":
        if len(types) > 1:  # Its drivers give the date 0000-00-00 as text.
            cells = [None if str(cell).startswith("0000-00-00") else cell for cell in cells]
        if types == {timedelta} and not any(cell.days for cell in cells if cell):  # And a TIME as a duration.
            return pl.Series(cells, dtype=pl.Duration("ns")).to_physical().cast(pl.Time)
    return polars_series(object_column("", list(cells)))


def _bytes(cell: object) -> bytes:
    return bytes(cell) if isinstance(cell, bytes | memoryview | bytearray) else str(cell).encode()


def _arrow_series(field: Any, cells: Any) -> pl.Series:
    own_type = (field.metadata or {}).get(b"POSTGRESQL:type")
    cells = cells.combine_chunks() if hasattr(cells, "chunks") else cells
    cells = getattr(cells, "storage", cells)
    if str(field.type) == "month_day_nano_interval":
        spans = [
            span and timedelta(span.months * _DAYS_A_MONTH + span.days, microseconds=span.nanoseconds // 1000)
            for span in cells.to_pylist()
        ]
        return pl.Series(spans, dtype=pl.Duration("us"))
    series = pl.Series(cells)
    if own_type == b"numeric":  # It comes as text.
        numbers = series.cast(pl.Float64)
        if (numbers.abs() >= 2**53).any():
            return _series([cell and Decimal(cell) for cell in series], "postgres")
        return numbers
    if own_type == b"uuid":
        return pl.Series([cell and str(uuid.UUID(bytes=cell)) for cell in series], dtype=pl.String)
    return series / 100 if own_type == b"money" else series
