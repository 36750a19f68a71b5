"""A search's result as a table that the page can sort, filter and page through."""

from dataclasses import asdict, replace
from typing import Any

import polars as pl

from standout.baskets import text as basket_text
from standout.errors import InputError
from standout.explorer.focus import mark
from standout.explorer.listings import glossary, listings
from standout.explorer.paging import page_of
from standout.explorer.search import Search
from standout.patterns.text import condition_text, value_text
from standout.present.listing import Listing

_PAGE = 50
_RANK = "#"
# The listing's headings whose figures have another name in the result's frame.
_FRAME_NAMES = {
    _RANK: _RANK,
    "class": "value",
    "rows": "size",
    "overall": "baseline",
    "interval": "interval_low",
    "p": "p_value",
    **dict.fromkeys(("z", "chi2", "wracc"), "quality"),
}


def results(search: Search, text: str, sort: str, descending: bool, start: int) -> dict[str, Any]:
    frame = search.result.to_polars()
    # Any other heading names the target's own statistic, such as "share".
    key = _FRAME_NAMES.get(sort, sort if sort in frame.columns else "mean")
    ranks = _ranks(frame, text, key, descending)
    shown, page = page_of(len(ranks), start, _PAGE)
    places = ranks[shown].to_list()
    whole, rows = (
        _baskets(search, frame, places) if search.miner.takes_baskets else _subgroups(search, places)
    )
    return {
        "heading": whole.heading,
        "notes": list(map(search.dataset.named, search.result.notes)),
        "noun": whole.noun,
        "columns": list(whole.columns),
        "meanings": glossary(search.result),
        "rows": rows,
        "page": page,
    }


def clusters(search: Search) -> dict[str, Any]:
    listed = listings(search.findings)[1]
    if listed is None:
        raise InputError(f"Run {search.number} has no clusters.")
    return asdict(listed)


def _ranks(frame: pl.DataFrame, text: str, key: str, descending: bool) -> pl.Series:
    """The positions of the rows that hold every word of the text, in the order asked for."""
    words = [
        pl.col(name).cast(pl.List(pl.String)).list.join(" ")
        if dtype == pl.List
        else pl.col(name).cast(pl.String)
        for name, dtype in frame.schema.items()
        if name in ("description", "value", "items", "lhs", "rhs")
    ]
    said = pl.concat_str(words, separator=" ", ignore_nulls=True).str.to_lowercase()
    kept = frame.lazy().with_row_index(_RANK)
    for word in text.lower().split():
        kept = kept.filter(said.str.contains(word, literal=True))
    return (
        kept.sort(key, descending=descending, nulls_last=True, maintain_order=True)
        .select(_RANK)
        .collect()[_RANK]
    )


def _subgroups(search: Search, places: list[int]) -> tuple[Listing, list[dict[str, Any]]]:
    found = search.findings
    whole, subgroups = listings(found)[0], list(found)
    if not subgroups and found.closest_miss:
        subgroups, places = [found.closest_miss], [0]
    return whole, [
        {
            "rank": whole.labels[at],
            "parts": list(map(condition_text, subgroups[at].conditions)),
            "cells": [column[at] for column in whole.columns.values()],
            "where": subgroups[at].description,
            "value": None if (value := subgroups[at].value) is None else value_text(value),
            "mark": mark(subgroups[at]),
        }
        for at in places
    ]


def _baskets(search: Search, frame: pl.DataFrame, places: list[int]) -> tuple[Listing, list[dict[str, Any]]]:
    """There may be millions, so only the page is written out."""
    found, page = search.result, frame[places]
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
