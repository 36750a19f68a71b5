"""Take columns from whichever library holds them. Each is imported only if the data needs it."""

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from standout.errors import InputError
from standout.table.column import Column
from standout.table.forks import require_polars
from standout.table.frames import arrays
from standout.table.frames.source import Source
from standout.table.names import distinct_names
from standout.table.table import Table


def series_cells(name: str, cells: Any) -> Column:
    """A column from a NumPy array, a list, or a pandas, polars or Arrow series, with its text as it is."""
    if is_a(cells, "pandas", "Index") or is_a(cells, "pandas.api.extensions", "ExtensionArray"):
        cells = sys.modules["pandas"].Series(cells)
    if (frame := series_frame(name, cells)) is not None:
        return Table(*frame_source(frame)).column(name)
    if hasattr(cells, "__array__"):
        array = np.asarray(cells)
        absent = np.ma.getmaskarray(cells).ravel() if isinstance(cells, np.ma.MaskedArray) else None
        array = array[:, 0] if array.shape[1:] == (1,) else array
        nested = array.ndim != 1 or (array.dtype.kind == "O" and arrays.holds_containers(array))
        if not nested and array.dtype.kind not in "cSV":
            return arrays.array_column(name, array, absent)
    elif isinstance(cells, Sequence) and not isinstance(cells, str) and not arrays.holds_containers(cells):
        return arrays.object_column(name, list(cells))
    raise InputError(f"{name!r} must hold one number, word or date for each row.")


@contextmanager
def lazy_errors(kind: str) -> Iterator[None]:
    """A lazy table's own library reads its files, and seldom says which of them failed."""
    of_polars = getattr(sys.modules.get("polars.exceptions"), "PolarsError", OSError)
    try:
        yield
    except InputError:
        raise
    except (ValueError, KeyError, OSError, of_polars) as error:
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise InputError(
            f"The {kind} cannot be read ({type(error).__name__}: {cause}). "
            "If it reads files, pass their folder or pattern as the data to learn which one is at fault."
        ) from error


def series_frame(name: str, cells: Any) -> Any:
    """A pandas, polars or Arrow series as a frame of its own library, or None for anything else."""
    if is_a(cells, "pandas", "Series"):
        return cells.reset_index(drop=True).to_frame(name)
    if is_a(cells, "polars", "Series"):
        return cells.rename(name).to_frame()
    if is_a(cells, "pyarrow", "Array") or is_a(cells, "pyarrow", "ChunkedArray"):
        return sys.modules["pyarrow"].table({name: cells})
    return None


def is_a(data: object, library: str, class_name: str) -> bool:
    # A library that is not imported cannot have made the data.
    return isinstance(data, getattr(sys.modules.get(library), class_name, ()))


def frame_source(data: Any) -> tuple[Source, list[str]]:
    if is_a(data, "pandas", "DataFrame"):
        from standout.table.frames.pandas_source import pandas_source

        return pandas_source(data)
    if is_a(data, "dask.dataframe", "DataFrame"):
        with lazy_errors("Dask table"):
            data = data.compute()
        return frame_source(data)
    import polars as pl

    from standout.table.frames.polars_source import PolarsSource, arrow_source

    if isinstance(data, pl.LazyFrame):
        require_polars("run a lazy query")
        with lazy_errors("LazyFrame"):
            data = data.collect()
    if isinstance(data, pl.DataFrame):
        return PolarsSource(data), []
    if is_a(data, "pyarrow", "Table") or is_a(data, "pyarrow", "RecordBatch"):
        names, notes = distinct_names(data.column_names)
        return arrow_source(data, names, notes), notes
    if isinstance(data, np.ndarray) and data.ndim == 2 and not data.dtype.names:
        data = {f"x{place}": data[:, place : place + 1] for place in range(data.shape[1])}
    if isinstance(data, np.ndarray) and data.dtype.names:
        data = {name: data[name] for name in data.dtype.names}
    if isinstance(data, Mapping):
        return _mapping_source(data)
    if hasattr(data, "__arrow_c_stream__") and hasattr(data, "columns"):
        return PolarsSource(pl.DataFrame(data)), []
    raise InputError(
        "The data must be a path, a pandas, polars or Arrow table, a matrix or a dict of columns, "
        f"not {type(data).__name__}."
    )


def _mapping_source(data: Mapping[Any, Any]) -> tuple[Source, list[str]]:
    from standout.table.frames.column_source import ColumnSource

    names, notes = distinct_names([str(label) for label in data])
    cells = dict(zip(names, data.values(), strict=True))
    if series := {name: each for name, each in cells.items() if is_a(each, "pandas", "Series")}:
        from standout.table.frames.pandas_source import aligned

        index = next(iter(series.values())).index
        cells |= {name: aligned(name, each, index) for name, each in series.items()}
    nested = {n: c for n, c in cells.items() if isinstance(c, list) and arrays.holds_containers(c)}
    columns = (series_cells(n, [None] * len(c) if n in nested else c) for n, c in cells.items())
    # A pandas or polars category was made one on purpose.
    texts = [n for n, c in cells.items() if not re.match("(?i)categor|enum", str(getattr(c, "dtype", "")))]
    plain = ColumnSource(columns, texts=texts)
    if not nested:
        return plain, notes
    import polars as pl

    from standout.table.frames.polars_source import PolarsSource

    frame = plain.to_polars().with_columns(pl.Series(name, c, pl.Object) for name, c in nested.items())
    return PolarsSource(frame), notes
