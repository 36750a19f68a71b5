"""Columns of a pandas frame."""

from typing import Any

import numpy as np

from standout.table.arrays import BOOLEAN_LEVELS, array_column, text_column
from standout.table.column import Column


class PandasSource:
    def __init__(self, frame: Any) -> None:
        self._frame = frame
        self.names = [str(label) for label in frame.columns]
        self.height = len(frame)

    def searchable(self, name: str) -> bool:
        return True

    def column(self, name: str) -> Column:
        import pandas as pd

        series = self._frame.iloc[:, self.names.index(name)]
        dtype = series.dtype
        if isinstance(dtype, pd.CategoricalDtype):
            codes = series.array.codes.astype(np.int32)
            return Column(
                name, "ordered" if dtype.ordered else "category", codes, tuple(map(str, dtype.categories))
            )
        if dtype.kind == "b":
            return Column(
                name, "boolean", series.astype("Int32").to_numpy(np.int32, na_value=-1), BOOLEAN_LEVELS
            )
        if dtype.kind in "iuf":
            return array_column(name, series.to_numpy(np.float64, na_value=np.nan))
        codes, labels = series.factorize()
        return text_column(name, codes, [str(label) for label in labels])

    def to_polars(self) -> Any:
        import polars as pl

        return pl.from_pandas(self._frame)

    def to_pandas(self) -> Any:
        return self._frame.copy()
