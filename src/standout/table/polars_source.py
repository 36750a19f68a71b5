"""Columns of a polars frame."""

from typing import Any

import numpy as np
import polars as pl

from standout.table.arrays import BOOLEAN_LEVELS
from standout.table.column import Column


class PolarsSource:
    def __init__(self, frame: pl.DataFrame) -> None:
        self._frame = frame
        self.names = frame.columns
        self.height = frame.height

    def searchable(self, name: str) -> bool:
        return not self._frame[name].dtype.is_nested()

    def column(self, name: str) -> Column:
        series = self._frame[name]
        if series.dtype == pl.Boolean:
            return Column(name, "boolean", series.cast(pl.Int32).fill_null(-1).to_numpy(), BOOLEAN_LEVELS)
        if series.dtype.is_numeric():
            return Column(name, "number", series.cast(pl.Float64).to_numpy())
        ordered = isinstance(series.dtype, pl.Enum)
        if not ordered:
            series = series.cast(pl.String)
            series = series.cast(pl.Enum(series.unique().drop_nulls().sort()))
        codes = series.to_physical().cast(pl.Int32).fill_null(-1).to_numpy().astype(np.int32)
        return Column(name, "ordered" if ordered else "category", codes, tuple(series.dtype.categories))

    def to_polars(self) -> pl.DataFrame:
        return self._frame.clone()

    def to_pandas(self) -> Any:
        return self._frame.to_pandas()
