"""A result, or a subgroup's rows, as the text of a file."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from standout.change.records import Segment
from standout.errors import unknown
from standout.explorer.search import Search
from standout.hotspots.segment_text import ClusterSegment
from standout.patterns.design import Design
from standout.patterns.subgroup import Subgroup, TargetInfo
from standout.patterns.text import printable
from standout.present.spreadsheet import for_csv
from standout.results.base import name_of
from standout.subgroups.queries import rows_query
from standout.table.column import Kind
from standout.table.reading import Reading


class _EveryRow(NamedTuple):
    """What a query needs of a result in which no row is left out."""

    reading: Reading
    target: TargetInfo = TargetInfo("", "mean", is_column=False)
    design: Design = Design()
    subgroups: tuple[Subgroup, ...] = ()
    options: Mapping[str, Any] = {}
    kinds: Mapping[str, Kind] = {}


def export(search: Search, shown: Any, form: str, dialect: str) -> dict[str, str]:
    """`shown` is the search's result, or the part of it that the page's filter keeps."""
    writers: dict[str, Callable[[], str]] = {
        "html": lambda: replace(shown, data_name=name_of(search.dataset.file.name)).to_html(search.python()),
        "csv": lambda: for_csv(shown.to_polars()).write_csv(),
        "json": lambda: shown.to_json(),
        "sql": lambda: "\n".join(query(search, each, dialect) for each in shown),
        "py": search.python,
    }
    if not search.has_sql:
        del writers["sql"]
    if form not in writers:
        raise unknown("export", form, writers)
    return {"name": _file_name(search, f".{form}"), "text": writers[form]()}


def query(search: Search, subgroup: Subgroup | Segment | ClusterSegment, dialect: str) -> str:
    dataset, name = search.dataset, search.dataset.file.reading.get("table", "data")
    found = search.result if isinstance(subgroup, Subgroup) else _EveryRow(dataset.table.reading)
    text = rows_query(found, subgroup.conditions, name, dialect, dataset.table)
    # A description holds no line break, so nothing in it can end the comment.
    return f"-- {printable(subgroup.description)}\n{text};\n"


def export_rows(search: Search, members: NDArray[np.intp]) -> dict[str, str]:
    """As the file has them, and with its separator, on which the meaning of 1,5 depends."""
    table = search.dataset.table
    rows = for_csv(table.as_written()[pl.Series(members)])
    separator = table.separator if table.separator in (";", "\t", "|") else ","
    return {"name": _file_name(search, "-rows.csv"), "text": rows.write_csv(separator=separator)}


def _file_name(search: Search, ending: str) -> str:
    return f"{search.dataset.file.stem}-run{search.number}{ending}"
