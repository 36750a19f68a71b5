"""A search's result as a table that the page can sort, filter and page through."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import polars as pl

from standout.baskets import text as basket_text
from standout.change import text as change_text
from standout.change.result import Change
from standout.explorer.filtering import RANK, Filter
from standout.explorer.focus import mark
from standout.explorer.listings import glossary, main_listing
from standout.explorer.paging import page_of
from standout.explorer.search import Search
from standout.patterns.text import value_text
from standout.present.listing import Listing
from standout.subgroups.findings import Findings

Lines = tuple[Listing, list[dict[str, Any]]]

_PAGE = 50
# The listing's headings whose figures have another name in the result's frame.
_FRAME_NAMES = {
    "class": "value",
    "rows": "size",
    "overall": "baseline",
    "interval": "interval_low",
    "p": "p_value",
    **dict.fromkeys(("z", "chi2", "wracc"), "quality"),
}


def results(search: Search, wanted: Filter, sort: str, descending: bool, start: int) -> dict[str, Any]:
    """Each row has its `rank`, the `parts` of its description and its `cells`. A `mark` draws its bar."""
    found = search.result
    frame = found.to_polars()
    names = {name: name for name in (RANK, *frame.columns)} | _FRAME_NAMES
    names |= {found.wording.heading: "mean"} if isinstance(found, Findings) else {}
    keys = {heading: name for heading, name in names.items() if name in (RANK, *frame.columns)}
    kept = wanted.kept(frame).sort(
        keys.get(sort, RANK), descending=descending, nulls_last=True, maintain_order=True
    )
    shown, page = page_of(len(kept), start, _PAGE)
    lines: Callable[[Any, list[int]], Lines] = (
        _subgroups if isinstance(found, Findings) else _segments if isinstance(found, Change) else _baskets
    )
    whole, rows = lines(found, kept[RANK][shown].to_list())
    return {
        "heading": whole.heading,
        "notes": list(map(search.worded, found.notes)),
        "noun": whole.noun,
        "columns": list(whole.columns),
        "sortable": list(keys) if search.can_be_filtered else [],
        "meanings": glossary(found),
        "rows": rows,
        "similar": [] if rows else wanted.similar(frame),
        "page": page,
    }


def _subgroups(found: Findings, places: list[int]) -> Lines:
    whole, subgroups = main_listing(found), list(found)
    if not subgroups and found.closest_miss:
        subgroups, places = [found.closest_miss], [0]
    return whole, [
        {
            "rank": whole.labels[at],
            "parts": [each.text for each in subgroups[at].conditions],
            "cells": [column[at] for column in whole.columns.values()],
            "where": subgroups[at].description,
            "value": None if (value := subgroups[at].value) is None else value_text(value),
            "mark": mark(subgroups[at]),
        }
        for at in places
    ]


def _segments(change: Change, places: list[int]) -> Lines:
    """All of them, and last what moved everywhere, since together they make up the change."""
    whole = change_text.listing(change)
    lines = [
        ([each.text for each in change.own_conditions(segment)], change_text.sentence(change, segment))
        for segment in change
    ]
    lines.append((["everywhere"], "Had every row moved as those outside the segments did."))
    return whole, [
        {
            "rank": label,
            "parts": parts,
            "remark": remark,
            "cells": [column[at] for column in whole.columns.values()],
        }
        for at, (label, (parts, remark)) in enumerate(zip(whole.labels, lines, strict=False))
    ]


def _baskets(found: Any, places: list[int]) -> Lines:
    """There may be millions, so only the page is written out."""
    page: pl.DataFrame = found.to_polars()[places]
    written = basket_text.listing(replace(found, rows=page), len(places))
    rows = [
        {
            "rank": f"{at + 1:,}",
            "parts": list(map(str, row.get("items") or row["lhs"])),
            "implies": None if "rhs" not in row else str(row["rhs"]),
            "cells": [column[line] for column in written.columns.values()],
        }
        for line, (at, row) in enumerate(zip(places, page.iter_rows(named=True), strict=True))
    ]
    heading = f"In {found.transactions:,} baskets, with {basket_text.threshold(found)}."
    return replace(written, heading=[heading]), rows
