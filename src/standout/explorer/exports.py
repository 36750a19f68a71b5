"""A result, or a subgroup's rows, as the text of a file."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from standout.errors import unknown
from standout.explorer.search import Search
from standout.patterns.subgroup import Subgroup
from standout.patterns.text import printable
from standout.present.spreadsheet import for_csv


def export(search: Search, form: str, dialect: str | None) -> dict[str, str]:
    writers: dict[str, Callable[[], str]] = {
        "html": lambda: search.result.to_html(search.python()),
        "csv": lambda: for_csv(search.result.to_polars()).write_csv(),
        "json": lambda: search.result.to_json(),
        "sql": lambda: "\n".join(query(each, dialect) for each in search.findings),
        "py": search.python,
    }
    if form not in writers:
        raise unknown("export", form, writers)
    return {"name": _file_name(search, f".{form}"), "text": writers[form]()}


def query(subgroup: Subgroup, dialect: str | None) -> str:
    # A description holds no line break, so nothing in it can end the comment.
    return f"-- {printable(subgroup.description)}\nSELECT * FROM data\nWHERE {subgroup.to_sql(dialect)};\n"


def export_rows(search: Search, members: NDArray[np.intp]) -> dict[str, str]:
    rows = search.dataset.table.as_written()[pl.Series(members)]
    return {"name": _file_name(search, "-rows.csv"), "text": for_csv(rows).write_csv()}


def _file_name(search: Search, ending: str) -> str:
    return f"{Path(search.dataset.name).name.partition('.')[0] or 'standout'}-run{search.number}{ending}"
