"""Turn a column back into cells of polars or pandas, without pyarrow."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from standout.table.column import Column

if TYPE_CHECKING:
    import polars as pl


def polars_series(column: Column) -> pl.Series:
    import polars as pl

    if column.coded:
        dtype = pl.Boolean if column.kind == "boolean" else pl.String
        levels = pl.Series(column.name, [*column.levels, None], dtype)
        cells = levels.gather(np.where(column.values < 0, len(column.levels), column.values))
        return cells.cast(pl.Enum(levels.drop_nulls())) if column.kind == "ordered" else cells
    numbers = pl.Series(column.name, column.values, nan_to_null=True)
    if column.kind == "number":
        return numbers
    microseconds = numbers.cast(pl.Int64)
    if column.kind == "duration":
        return microseconds.cast(pl.Duration("us"))
    moments = microseconds.cast(pl.Datetime("us", column.zone))
    return (
        moments if column.kind == "datetime" else moments.cast(pl.Date if column.kind == "date" else pl.Time)
    )


def pandas_cells(column: Column) -> Any:
    import pandas as pd

    missing = column.missing()
    if column.kind == "boolean":
        return pd.arrays.BooleanArray(column.values == 1, missing) if missing.any() else column.values == 1
    if column.coded:
        return pd.Categorical.from_codes(column.values, column.levels, ordered=column.kind == "ordered")
    if column.kind == "number":
        return column.values
    if column.kind == "time":
        return pd.Series(polars_series(column).to_list(), dtype=object).to_numpy()
    cells = column.values.astype("m8[us]")
    if column.kind == "duration":
        return cells
    moments = pd.array(cells.view("M8[us]"))
    return moments.tz_localize("UTC").tz_convert(column.zone) if column.zone else moments
