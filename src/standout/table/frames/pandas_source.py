"""Columns of a pandas frame, read without polars or pyarrow."""

import sys
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import repeat
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from standout.errors import InputError
from standout.table.column import Column
from standout.table.frames import arrays
from standout.table.frames.arrow_text import few_levels_column
from standout.table.frames.lists import list_column
from standout.table.names import distinct_names

_FEW_OBJECTS, _MOST_OBJECTS = 128, 8191
_Objects = tuple[NDArray[Any], list[Any]]


def pandas_source(frame: Any) -> tuple["PandasSource", list[str]]:
    """A named index is data, and comes first, as it would in the frame's CSV file."""
    index = frame.index
    if levels := [
        at for at, name in enumerate(index.names) if name is not None and name not in frame.columns
    ]:
        frame = frame.reset_index(levels, allow_duplicates=True).set_axis(index)
    labels = _labels(frame.columns)
    for place in range(len(levels) * isinstance(frame.columns, pd.MultiIndex)):
        labels[place] = labels[place][0]
    names, notes = distinct_names(list(map(str, labels)))
    return PandasSource(frame, names), notes


def _labels(columns: Any) -> list[Any]:
    """pandas lists names that Arrow holds in a roundabout way."""
    is_arrow = getattr(columns.dtype, "storage", None) == "pyarrow"
    labels: list[Any] = columns.array.__arrow_array__().to_pylist() if is_arrow else [None]
    return labels if set(map(type, labels)) == {str} else list(columns.tolist())


def aligned(name: str, series: Any, index: Any) -> Any:
    """A Series in the order of a frame's rows. Labels that are mere positions need not match."""
    if series.index.equals(index):
        return series
    if series.index.is_unique and series.index.nlevels == index.nlevels:
        places = series.index.get_indexer(index)
        # A frame that was put together from several has each position many times.
        if (places >= 0).all() and (index.is_unique or len(series) != len(index)):
            return series.iloc[places]
    positions = pd.RangeIndex(len(index))
    if len(series) != len(index) or positions.equals(series.index) or positions.equals(index):
        return series
    raise InputError(
        f"The index of {name!r} does not match the table's. Give both the same labels, each once, "
        "or pass its .to_numpy() to pair the rows by position."
    )


@cache
def _has_quick_arrays() -> bool:
    """Whether pandas' private way to a column's array works. The public way takes as long as typing it."""
    try:
        cells = pd.DataFrame({"a": [1.0], "b": [2]})._get_column_array(1)
    except (AttributeError, TypeError):
        return False
    return isinstance(cells, np.ndarray) and cells.tolist() == [2]


class PandasSource:
    def __init__(self, frame: Any, names: list[str]) -> None:
        self.names = names
        self.index = frame.index
        self.height = len(frame)
        self._frame = frame
        self._positions = dict(zip(names, range(len(names)), strict=True))
        self._arrays: dict[str, Any] = {}
        self._objects: dict[str, Column | _Objects | None] = {}

    def _array(self, name: str) -> Any:
        if name in self._arrays:
            return self._arrays[name]
        if _has_quick_arrays():
            array = self._frame._get_column_array(self._positions[name])
        else:
            series = self._frame.iloc[:, self._positions[name]]
            array = series.to_numpy() if isinstance(series.dtype, np.dtype) else series.array
        self._arrays[name] = array
        return array

    def searchable(self, name: str) -> bool:
        if name in self._objects:
            return self._objects[name] is not None
        array = self._array(name)
        dtype = array.dtype
        if isinstance(array, np.ndarray) and dtype.kind == "O":
            objects = self._objects[name] = _read_objects(name, array)
            return objects is not None
        if isinstance(dtype, pd.ArrowDtype):
            from standout.table.frames.polars_source import arrow_source

            chunks = array.__arrow_array__()
            source = arrow_source(sys.modules["pyarrow"].table({name: chunks[:1]}), [name], [])
            return bool(source.names) and source.searchable(name)
        return dtype.kind not in "cSV"

    def lists(self, name: str) -> Column | None:
        return list_column(name, np.asarray(self._array(name)))

    def column(self, name: str) -> Column:
        if objects := self._objects.get(name):
            return _objects_column(name, objects)
        array = self._array(name)
        dtype = array.dtype
        if isinstance(dtype, np.dtype) and dtype.kind != "O":
            return arrays.array_column(name, np.asarray(array))
        if isinstance(dtype, pd.CategoricalDtype):
            return _categorical_column(name, array)
        if isinstance(dtype, pd.DatetimeTZDtype):
            instants = arrays.array_column(name, array.tz_convert(None).to_numpy())
            return replace(instants, zone=arrays.zone_name(dtype.tz, instants.values))
        if isinstance(dtype, pd.PeriodDtype | pd.IntervalDtype):
            return _categorical_column(name, pd.Categorical(array, ordered=True))
        if getattr(dtype, "storage", None) == "pyarrow":
            return _arrow_column(name, array.__arrow_array__())
        if hasattr(dtype, "numpy_dtype") and dtype.kind in "biuf":
            return arrays.array_column(name, array.to_numpy(dtype.numpy_dtype, na_value=0), array.isna())
        cells = np.asarray(array)
        if cells.dtype.kind != "O":
            return arrays.array_column(name, cells)
        return _objects_column(name, _read_objects(name, cells) or (np.full(len(cells), -1), []))

    def text_names(self) -> Iterator[str]:
        for name in self.names:
            array = self._array(name)
            dtype = array.dtype
            if isinstance(array, np.ndarray):
                is_text = dtype.kind == "O"
            elif isinstance(dtype, pd.ArrowDtype):
                is_text = "string" in (kind := str(dtype.pyarrow_dtype)) and "<" not in kind
            else:
                is_text = isinstance(dtype, pd.StringDtype)
            if is_text:
                yield name

    def to_polars(self) -> Any:
        import polars as pl

        return pl.DataFrame({name: self._series(name) for name in self.names})

    def _series(self, name: str) -> Any:
        import polars as pl

        from standout.table.frames.export import polars_series

        array = self._array(name)
        if not self.searchable(name):
            return pl.Series(name, list(array), pl.Object)
        if array.dtype.kind in "iu":
            whole = array if isinstance(array, np.ndarray) else array.to_numpy(object, na_value=None).tolist()
            return pl.Series(name, whole)
        return polars_series(self.column(name))

    def to_pandas(self) -> Any:
        frame = self._frame.set_axis(self.names, axis=1).copy()
        return frame.rename_axis([None if name in self.names else name for name in self.index.names])


def _categorical_column(name: str, array: Any) -> Column:
    categories = array.categories.tolist()
    if categories and all(isinstance(category, bool) for category in categories):
        return arrays.spread(arrays.object_column(name, categories), array.codes)
    labels = [category if type(category) is str else arrays.label_of(category) for category in categories]
    if len(set(labels)) == len(labels):
        codes, levels = array.codes.astype(np.int32), tuple[Any, ...](labels)
    else:
        merged = arrays.spread(arrays.text_column(name, labels, declared=True), array.codes)
        codes, levels = merged.values, merged.levels
    return Column(name, "ordered" if array.ordered else "category", codes, levels)


def _arrow_column(name: str, chunks: Any) -> Column:
    import pyarrow as pa

    if chunks.type not in (pa.large_string(), pa.string()):
        from standout.table.frames.polars_source import arrow_source

        return arrow_source(pa.table({name: chunks}), [name], []).column(name)
    strings = chunks if chunks.type == pa.large_string() else chunks.cast(pa.large_string())
    if column := few_levels_column(name, strings):
        return column
    import pyarrow.compute as pc

    encoded = strings.combine_chunks().dictionary_encode()
    order = pc.sort_indices(encoded.dictionary)
    levels = tuple(encoded.dictionary.take(order).to_numpy(zero_copy_only=False).tolist())
    rank = np.full(len(levels) + 1, -1, np.int32)
    rank[order.to_numpy()] = np.arange(len(levels))
    return Column(name, "category", rank.take(encoded.indices.fill_null(-1).to_numpy()), levels)


@cache
def _kernels() -> Any:
    """Loaded only for columns of objects, since they bring numba with them."""
    from standout.table.frames import text_kernels

    return text_kernels


def _objects_column(name: str, objects: Column | _Objects) -> Column:
    if isinstance(objects, Column):
        return objects
    return arrays.spread(arrays.object_column(name, objects[1]), objects[0])


def _read_objects(name: str, cells: NDArray[Any]) -> Column | _Objects | None:
    """Plain text as a column, and other cells as positions in a shorter list of objects.

    None if some are lists, records or bytes.
    """
    # Readers reuse one object for equal strings, and addresses are far quicker to number than text.
    kernels, room = _kernels(), min(_FEW_OBJECTS + len(cells) // 8, _MOST_OBJECTS)
    codes, firsts = np.empty(len(cells), np.int32), np.empty(room, np.int64)
    count = kernels.number_words(np.frombuffer(np.ascontiguousarray(cells), np.int64), codes, firsts)
    if count >= 0:
        distinct = cells[firsts[:count]].tolist()
        if set(map(type, distinct)) != {str}:
            return None if arrays.holds_containers(distinct) else (codes, distinct)
        levels = sorted(set(distinct))
        if levels != distinct:
            kernels.renumber(codes, np.fromiter(map(bisect_left, repeat(levels), distinct), np.int32, count))
        return Column(name, "category", codes, tuple(levels))
    # Only text is numbered by value, because pandas takes True and 1 for the same value.
    if pd.api.types.infer_dtype(cells, skipna=True) == "string":
        codes, labels = pd.factorize(cells)
        # pandas 3.0 compares texts only up to a NUL.
        if (labels[codes[codes >= 0]] == cells[codes >= 0]).all():
            return codes, labels.tolist()
    return None if arrays.holds_containers(cells) else (np.arange(len(cells)), cells.tolist())
