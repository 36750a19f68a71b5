"""Each column's type and distribution."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from standout import figures
from standout.explorer.paging import matching, page_of
from standout.patterns.text import value_text
from standout.patterns.values import DAY, to_value
from standout.table.column import Column
from standout.table.screening import skip_reason
from standout.table.table import Table

_PAGE = 24
_LEVELS_SHOWN = 5
_LEVELS_TO_ORDER = 5000
_BARS = 24


def profiles(table: Table, columns: Sequence[str], text: str, start: int) -> dict[str, Any]:
    names = matching(columns, text)
    shown, page = page_of(len(names), start, _PAGE)
    return {"columns": [_profile(table.column(name)) for name in names[shown]], "page": page}


def commonest(column: Column, most: int) -> list[tuple[int, int]]:
    """The positions and counts of a coded column's commonest levels, in the levels' own order."""
    counts = np.bincount(column.values + 1, minlength=len(column.levels) + 1)[1:]
    return [(at, int(counts[at])) for at in sorted(np.argsort(-counts, kind="stable")[:most].tolist())]


def _profile(column: Column) -> dict[str, Any]:
    missing = int(column.missing().sum())
    return {
        "name": column.name,
        "kind": column.kind,
        "missing": missing and figures.percent(missing / len(column.values)),
        "skipped": skip.reason if (skip := skip_reason(column)) else None,
        **(_levels(column) if column.coded else _histogram(column)),
    }


def _levels(column: Column) -> dict[str, Any]:
    rows, levels = len(column.values), column.levels
    common = commonest(column, _LEVELS_SHOWN)
    if column.kind == "category":
        common.sort(key=lambda level: -level[1])
    can_order = column.kind == "ordered" and len(levels) <= _LEVELS_TO_ORDER
    return {
        "distinct": len(levels),
        "order": list(map(value_text, levels)) if can_order else None,
        "levels": [
            {"label": value_text(levels[at]), "count": count, "share": figures.percent(count / rows)}
            for at, count in common
        ],
    }


def _histogram(column: Column) -> dict[str, Any]:
    cells = column.values[np.isfinite(column.values)]
    if not len(cells):
        return {}
    low, high = cells.min(), cells.max()
    # Halves, so that the widest of spans does not overflow.
    span = high / 2 - low / 2
    if column.kind == "number" and span < 1000 and (cells == np.rint(cells)).all():
        # Every bar gets as many whole numbers as the next, or some would stand out for no reason.
        places = (cells - low) // math.ceil((high - low + 1) / _BARS)
    else:
        places = np.minimum((cells / 2 - low / 2) / (span or 1) * _BARS, _BARS - 1)
    return {
        "bars": np.bincount(places.astype(np.intp)).tolist(),
        "ends": [_end(column, low, span), _end(column, high, span)],
    }


def _end(column: Column, number: float, span: float) -> str:
    text = value_text(to_value(column, number))
    if column.kind == "datetime" and span > DAY:
        return text.partition("T")[0]
    return figures.short(number) if column.kind == "number" and len(text) > 8 else text
