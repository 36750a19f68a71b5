"""Read Parquet files, with the types that pandas keeps in them, and Arrow's own files."""

import base64
import io
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import polars as pl

from standout.errors import InputError, Message, Setting
from standout.table.formats.part import Part
from standout.table.frames.polars_source import period_labels
from standout.table.names import listed
from standout.table.zones import zone_with_offsets

_ANY_ZONE = "POLARS_IGNORE_TIMEZONE_PARSE_ERROR"
_FAILURES = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError)


def read_parquet(
    file: str, source: bytes | Path, rows: slice = slice(None), places: list[int] | None = None
) -> Part:
    """`places` are the positions of the columns to read, if not all."""
    with scanning(file, source) as query:
        query = query if places is None else query.select(pl.nth(places))
        part = _collected(file, query[rows])
        part.frame = pl.DataFrame(list(map(_with_named_zone, part.frame)))
    _restore_pandas(part, source)
    return part


def read_arrow(file: str, content: bytes) -> Part:
    try:
        return _collected(file, pl.scan_ipc(content))
    except _FAILURES as error:
        raise InputError(f"{file} is cut short or not an Arrow file: {str(error).splitlines()[0]}") from None


@contextmanager
def scanning(file: str, source: bytes | Path) -> Iterator[pl.LazyFrame]:
    switched = False
    try:
        # polars refuses a whole file over a zone such as +05:30, unless this variable is set.
        schema = base64.b64decode(pl.read_parquet_metadata(_opened(source)).get("ARROW:schema", ""))
        if switched := _ANY_ZONE not in os.environ and bool(re.search(rb"[-+]\d\d:\d\d", schema)):
            os.environ[_ANY_ZONE] = "1"
        yield pl.scan_parquet(source, glob=False, hive_partitioning=False)
    except _FAILURES as error:
        raise InputError(f"{file} is cut short or not a Parquet file: {str(error).splitlines()[0]}") from None
    finally:
        if switched:
            os.environ.pop(_ANY_ZONE, None)


def _opened(source: bytes | Path) -> io.BytesIO | Path:
    return io.BytesIO(source) if isinstance(source, bytes) else source


def _collected(file: str, query: pl.LazyFrame) -> Part:
    """The columns that polars can read. A fault that is not of a column's type is the whole file's."""
    with suppress(pl.exceptions.InvalidOperationError):
        return Part(file, query.collect())
    columns, skipped = [], []
    for place, name in enumerate(query.collect_schema()):
        try:
            columns.append(query.select(pl.nth(place)).collect().to_series())
        except pl.exceptions.InvalidOperationError:
            skipped.append(name)
    return Part(file, pl.DataFrame(columns), [f"Left out {listed(skipped)}, of a type that cannot be read."])


def _with_named_zone(cells: pl.Series) -> pl.Series:
    dtype = cells.dtype
    if not isinstance(dtype, pl.Datetime) or not re.fullmatch(
        r"[-+]\d\d:\d\d", zone := dtype.time_zone or ""
    ):
        return cells
    instants = cells.to_physical().cast(pl.Datetime(dtype.time_unit, "UTC"))
    minutes = int(zone[0] + "1") * (60 * int(zone[1:3]) + int(zone[4:]))
    name = zone_with_offsets(instants.drop_nulls().dt.epoch("us").to_numpy(), minutes * 60_000_000)
    return instants.dt.convert_time_zone(name or "UTC")


def _restore_pandas(part: Part, source: bytes | Path) -> None:
    index = part.frame.get_column("__index_level_0__", default=None)
    if index is not None and index.dtype.is_integer():
        part.frame = part.frame.drop(index.name)
        part.notes.append("Left out the row numbers that pandas saved.")
    try:
        columns = json.loads(pl.read_parquet_metadata(_opened(source))["pandas"])["columns"]
        periods = {c["field_name"]: c["numpy_type"] for c in columns if c["numpy_type"].startswith("period[")}
        ordered = [c["field_name"] for c in columns if (c["metadata"] or {}).get("ordered")]
    except (KeyError, TypeError, ValueError, AttributeError):
        return
    for name in filter(part.frame.__contains__, [*periods, *ordered]):
        try:
            if name in periods:
                part.frame = part.frame.with_columns(period_labels(part.frame[name], periods[name]))
            elif part.frame[name].dtype == pl.Categorical:
                part.declared[name] = _dictionary(source, name)
            else:
                continue
            part.ordered.add(name)
        except ImportError as error:
            problem = f"Column {name!r} has an order or periods that cannot be read without {error.name}"
            if name in periods:
                part.frame = part.frame.drop(name)
                part.notes.append(f"{problem}, and was left out.")
            else:
                part.notes.append(Message(f"{problem}. Give its order with ", Setting("types", ...), "."))


def _dictionary(source: bytes | Path, name: str) -> list[str]:
    """pandas keeps the order of levels in the file's dictionaries, which polars does not hand out."""
    import pyarrow.parquet as pq

    chunks: Any = pq.ParquetFile(_opened(source)).read([name]).column(0).chunks
    return list(dict.fromkeys(level for chunk in chunks for level in chunk.dictionary.to_pylist()))
