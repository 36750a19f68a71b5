"""Take a table from wherever the user has it."""

import os
from collections.abc import Mapping
from typing import Any

from standout.table.column import Column, Kind
from standout.table.pandas_source import PandasSource
from standout.table.table import Table
from standout.table.text import read_text


def read_table(source: Any) -> Table:
    if type(source).__module__.startswith("pandas"):
        return Table(PandasSource(source))
    import polars as pl

    from standout.table.polars_source import PolarsSource

    if isinstance(source, str | os.PathLike):
        return Table(PolarsSource(pl.read_csv(read_text(source).encode(), infer_schema_length=None)))
    return Table(PolarsSource(pl.DataFrame(source)))


def as_table(data: Any, kinds: Mapping[str, Kind] | None = None) -> Table:
    return data if isinstance(data, Table) else read_table(data)


def column_from(name: str, cells: Any) -> Column:
    return as_table({name: cells}).column(name)
