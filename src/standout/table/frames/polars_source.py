"""Columns of a polars frame, which is also how files and Arrow tables are held."""

import json
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from importlib.util import find_spec
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from standout.table.column import Column
from standout.table.forks import polars_is_stuck
from standout.table.frames import arrays
from standout.table.frames.arrow_text import few_levels_column
from standout.table.frames.lists import list_column
from standout.table.names import listed

_FLOATS = {pl.Float64, pl.Float32, pl.Float16}
_NUMPY_INTEGERS = {pl.Int8, pl.Int16, pl.Int32, pl.Int64, pl.UInt8, pl.UInt16, pl.UInt32, pl.UInt64}
_TAG_TYPES = (pl.String, pl.Categorical, pl.Enum, pl.Null)
_UNSEARCHABLE = {pl.List, pl.Array, pl.Struct, pl.Binary}


class PolarsSource:
    """`declared` gives the level order of text columns that are not ordered, which polars cannot hold."""

    def __init__(self, frame: pl.DataFrame, declared: Mapping[str, Sequence[str]] | None = None) -> None:
        self.names = frame.columns
        self.height = frame.height
        extensions = [
            _stored(frame.to_series(at))
            for at, dtype in enumerate(frame.dtypes)
            if isinstance(dtype, pl.BaseExtension)
        ]
        self._frame = frame.with_columns(extensions) if extensions else frame
        self._declared = declared or {}

    def searchable(self, name: str) -> bool:
        series = self._frame.get_column(name)
        dtype = type(series.dtype)
        if dtype is pl.Object:
            return not arrays.holds_containers(series.to_list())
        return dtype not in _UNSEARCHABLE and not (dtype not in _FLOATS and series.dtype.is_nested())

    def lists(self, name: str) -> Column | None:
        series = self._frame.get_column(name)
        inner = getattr(series.dtype, "inner", None)
        # The type rules out most others without making a Python object of each cell.
        if series.dtype == pl.Object or inner in _TAG_TYPES or (inner and inner.is_integer()):
            return list_column(name, series.to_list())
        return None

    def column(self, name: str) -> Column:
        series = self._frame.get_column(name)
        if name in self._declared:
            levels, text = tuple(self._declared[name]), series_column(name, series)
            position = {level: place for place, level in enumerate(levels)}
            codes = np.array([position[str(level)] for level in text.levels], np.int32)
            return arrays.spread(Column(name, "category", codes, levels), text.values)
        return series_column(name, series)

    def text_names(self) -> list[str]:
        dtypes = zip(self.names, self._frame.dtypes, strict=True)
        return [name for name, dtype in dtypes if isinstance(dtype, pl.String) and name not in self._declared]

    def to_polars(self) -> pl.DataFrame:
        return self._frame.clone()

    def to_pandas(self) -> Any:
        import pandas as pd

        return pd.DataFrame({name: self._pandas_cells(name) for name in self.names})

    def _pandas_cells(self, name: str) -> Any:
        import pandas as pd

        from standout.table.frames.export import pandas_cells

        series = self._frame.get_column(name)
        if not self.searchable(name):
            return pd.Series(series.to_list(), dtype=object)
        if series.dtype == pl.String and name not in self._declared:
            return series.to_numpy()
        column = self.column(name)
        if type(series.dtype) in _NUMPY_INTEGERS and not series.has_nulls():
            return series.to_numpy()
        return pandas_cells(column)


def _stored(cells: pl.Series) -> pl.Series:
    """An extension type as the type that it is stored in, except that pandas' periods get their names."""
    dtype: Any = cells.dtype
    if dtype.ext_name() != "pandas.period" or not find_spec("pandas"):
        return cells.ext.storage()
    labels = period_labels(cells, f"period[{json.loads(dtype.ext_metadata())['freq']}]")
    return labels.cast(pl.Enum(labels.drop_nulls().unique().sort()))


def period_labels(cells: pl.Series, period_type: str) -> pl.Series:
    import pandas as pd

    counts = cells.ext.storage() if isinstance(cells.dtype, pl.BaseExtension) else cells
    distinct = counts.drop_nulls().unique()
    periods = pd.arrays.PeriodArray(distinct.to_numpy(), dtype=period_type)
    return counts.replace_strict(distinct, list(map(str, periods)), default=None, return_dtype=pl.String)


def arrow_source(table: Any, names: list[str], notes: list[str]) -> PolarsSource:
    """A pyarrow table. polars would forget the order of its dictionaries."""
    import pyarrow as pa

    columns = {name: _importable(cells) for name, cells in zip(names, table.columns, strict=True)}
    if skipped := [name for name, cells in columns.items() if cells is None]:
        notes.append(f"Left out {listed(skipped)}, of a type that cannot be read.")
    table = pa.table({name: cells for name, cells in columns.items() if cells is not None})
    frame = pl.DataFrame(table)
    declared = {}
    for field, chunks in zip(table.schema, table.columns, strict=True):
        if hasattr(field.type, "ordered") and frame[field.name].dtype in (pl.Categorical, pl.Enum):
            if hasattr(chunks, "combine_chunks"):
                chunks = chunks.combine_chunks()
            levels = [level for level in dict.fromkeys(chunks.dictionary.to_pylist()) if level is not None]
            if field.type.ordered:
                frame = frame.with_columns(frame[field.name].cast(pl.String).cast(pl.Enum(levels)))
            else:
                declared[field.name] = levels
    return PolarsSource(frame, declared)


def _importable(cells: Any) -> Any:
    """A pyarrow column in a type that polars knows, or None if it has none."""
    import pyarrow as pa

    if pa.types.is_run_end_encoded(cells.type):
        import pyarrow.compute as pc

        return _importable(pc.run_end_decode(cells))
    if pa.types.is_decimal256(cells.type):
        return cells.cast(pa.string()).cast(pa.float64())
    if pa.types.is_timestamp(cells.type) and (zone := cells.type.tz or "").startswith(("+", "-")):
        instants = cells.drop_null().cast(pa.timestamp("us", "UTC"), safe=False).cast(pa.int64()).to_numpy()
        name = arrays.zone_name(datetime.strptime(zone, "%z").tzinfo or UTC, instants)
        return cells.cast(pa.timestamp(cells.type.unit, name))
    if pa.types.is_primitive(cells.type) and not pa.types.is_interval(cells.type):
        return cells
    try:
        pl.DataFrame(pa.table({"cells": cells[:1]}))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
        return None
    return cells


def series_column(name: str, series: pl.Series) -> Column:
    # polars takes a name such as "^a$" for a pattern.
    series, dtype = series.alias("") if name.startswith("^") else series, series.dtype
    if type(dtype) in _FLOATS:
        return arrays.array_column(name, series.to_numpy())
    if type(dtype) in _NUMPY_INTEGERS or isinstance(dtype, pl.Boolean):
        if not series.has_nulls():
            return arrays.array_column(name, series.to_numpy())
        filled = series.fill_null(strategy="zero").to_numpy()
        return arrays.array_column(name, filled, series.is_null().to_numpy())
    if isinstance(dtype, pl.String | pl.Null):
        return _text_column(name, series if isinstance(dtype, pl.String) else series.cast(pl.String))
    if isinstance(dtype, pl.Categorical):
        return _categorical_column(name, series)
    if isinstance(dtype, pl.Enum):
        return Column(name, "ordered", _codes(series), tuple(dtype.categories.to_list()))
    if isinstance(dtype, pl.Datetime):
        instants = arrays.array_column(name, series.to_numpy())
        return Column(name, "datetime", instants.values, zone=dtype.time_zone)
    if isinstance(dtype, pl.Date | pl.Duration):
        return arrays.array_column(name, series.to_numpy())
    if isinstance(dtype, pl.Time):
        return Column(name, "time", np.floor(series.to_physical().to_numpy() / 1000))
    if dtype.is_numeric():
        # Through text, a decimal becomes the float nearest to it, as it would in a file.
        numbers = (series.cast(pl.String) if dtype.is_decimal() else series).cast(pl.Float64).to_numpy()
        if dtype.is_float() or not (np.abs(numbers) >= arrays.EXACT_INTEGERS).any():
            return Column(name, "number", numbers)
    return arrays.object_column(name, series.to_list())


def _text_column(name: str, series: pl.Series) -> Column:
    # Some versions of polars end the process when they hand Arrow a name that holds a NUL.
    if column := few_levels_column(name, series.alias("")):
        return column
    if polars_is_stuck():
        return arrays.object_column(name, series.to_list())
    levels = series.gather(series.arg_unique()).drop_nulls().sort()  # `unique` would copy the text.
    codes = _codes_by_hash(series, levels) if 16 * len(levels) > len(series) else None
    if codes is None:
        codes = _codes(series.cast(pl.Enum(levels)))
    return Column(name, "category", codes, tuple(levels.to_list()))


def _codes_by_hash(series: pl.Series, levels: pl.Series) -> NDArray[np.int32] | None:
    """Sorting hashes is quicker than looking up very many levels. None if two levels have one hash."""
    rows = series.is_not_null().to_numpy().nonzero()[0]
    hashes = series.drop_nulls().hash().to_numpy()
    order = hashes.argsort()
    ordered = hashes[order]
    places = np.append(0, np.cumsum(ordered[1:] != ordered[:-1]))
    if places[-1] + 1 != len(levels):
        return None
    codes = np.full(len(series), -1, np.int32)
    codes[rows[order]] = levels.hash().to_numpy().argsort()[places]
    return codes


def _categorical_column(name: str, series: pl.Series) -> Column:
    """Its codes number the strings of all such columns in the process, so only used ones are looked up."""
    if polars_is_stuck():
        return arrays.object_column(name, series.to_list())
    codes = _codes(series).astype(np.intp)
    used = np.flatnonzero(np.bincount(codes + 1)[1:])
    labels = pl.Series(used, dtype=series.to_physical().dtype).cat.to(series.dtype).to_list()
    levels = arrays.text_column(name, labels)
    rank = np.full(used.max(initial=0) + 2, -1, np.int32)
    rank[used] = levels.values
    return Column(name, "category", rank.take(codes), levels.levels)


def _codes(enum: pl.Series) -> NDArray[np.int32]:
    # With a missing cell they come as floats, and fmax turns its NaN into -1.
    codes = enum.to_physical().to_numpy()
    return (np.fmax(codes, -1) if enum.has_nulls() else codes).astype(np.int32)
