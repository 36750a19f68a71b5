"""A page of a table's rows, as text."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from standout.explorer.paging import page_of
from standout.patterns.text import value_text
from standout.patterns.values import to_value
from standout.table.column import Column
from standout.table.table import Table

_ROWS, _COLUMNS = 20, 40
_LONGEST_CELL = 200


def page_of_rows(
    table: Table, members: NDArray[np.intp], leading: Sequence[str], start: int, first_column: int
) -> dict[str, Any]:
    """The `leading` columns come first. A row's number counts from 1, and a missing cell is None."""
    names = [
        name
        for name in dict.fromkeys([*leading, *table.columns])
        if table.searchable(name) or table.holds_tags(name)
    ]
    across, column_page = page_of(len(names), first_column, _COLUMNS)
    down, page = page_of(len(members), start, _ROWS)
    columns = [table.column(name).take(members[down]) for name in names[across]]
    return {
        "numbers": (members[down] + 1).tolist(),
        "columns": [
            {
                "name": each.name,
                "numeric": each.kind == "number",
                "leading": each.name in leading,
                "cells": _texts(each),
            }
            for each in columns
        ],
        "page": page,
        "column_page": column_page,
    }


def _texts(column: Column) -> list[str | None]:
    return [
        None if missing else value_text(to_value(column, number))[:_LONGEST_CELL]
        for number, missing in zip(column.values.tolist(), column.missing().tolist(), strict=True)
    ]
