"""A search's result as a table that the page can sort, filter and page through."""

from dataclasses import replace
from typing import Any, NamedTuple

import polars as pl

from standout.baskets import text as basket_text
from standout.errors import InputError, Message
from standout.explorer.focus import mark
from standout.explorer.listings import glossary, listings
from standout.explorer.paging import page_of
from standout.explorer.search import Search
from standout.hotspots.result import Hotspots
from standout.patterns.text import value_text
from standout.present.listing import Listing

_PAGE = 50
_SIMILAR = 8
_RANK = "#"
_ITEM_COLUMNS = ("items", "lhs", "rhs")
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


class Filter(NamedTuple):
    """Words that a description must hold, or whole items between commas. `side` is "lhs", "rhs" or either."""

    text: str = ""
    side: str = ""

    def kept(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The rows that pass, each with its position."""
        frame = frame.with_row_index(_RANK)
        if not self.text.strip():
            return frame
        if "description" not in frame.columns:
            return frame.filter(self._items(frame).list.contains(item) for item in self._wanted(frame))
        texts = [pl.col(name).cast(pl.String) for name in ("description", "value") if name in frame.columns]
        said = pl.concat_str(texts, separator=" ", ignore_nulls=True).str.to_lowercase()
        return frame.filter(said.str.contains(word, literal=True) for word in self.text.lower().split())

    def similar(self, frame: pl.DataFrame) -> list[str]:
        """The commonest items whose names hold the text, for a user who has typed only a part of one."""
        if "description" in frame.columns or not self.text.strip():
            return []
        names = frame.select(item=self._items(frame, as_written=True).explode())["item"]
        found = names.filter(names.str.to_lowercase().str.contains(self.text.strip().lower(), literal=True))
        return (
            found.value_counts().sort("count", "item", descending=[True, False])["item"][:_SIMILAR].to_list()
        )

    def _items(self, frame: pl.DataFrame, as_written: bool = False) -> pl.Expr:
        names = [self.side] if self.side in frame.columns else set(_ITEM_COLUMNS) & set(frame.columns)
        items = pl.concat_list(sorted(names)).cast(pl.List(pl.String))
        return items if as_written else items.list.eval(pl.element().str.to_lowercase())

    def _wanted(self, frame: pl.DataFrame) -> list[str]:
        whole = self.text.strip().lower()
        is_one = "," not in whole or frame.select(self._items(frame).list.contains(whole).any()).item()
        return [whole] if is_one else [item.strip() for item in whole.split(",") if item.strip()] or [whole]


def results(search: Search, wanted: Filter, sort: str, descending: bool, start: int) -> dict[str, Any]:
    frame = search.result.to_polars()
    # Any other heading names the target's own statistic, such as "share".
    key = next((name for name in (_FRAME_NAMES.get(sort), sort, "mean") if name in frame.columns), _RANK)
    key = _RANK if sort == _RANK else key
    ranks = wanted.kept(frame).sort(key, descending=descending, nulls_last=True, maintain_order=True)[_RANK]
    shown, page = page_of(len(ranks), start, _PAGE)
    places, is_baskets = ranks[shown].to_list(), search.question.miner.takes_baskets
    whole, rows = _baskets(search, frame, places) if is_baskets else _subgroups(search, places)
    return {
        "heading": whole.heading,
        "notes": list(map(search.worded, search.result.notes)),
        "noun": whole.noun,
        "columns": list(whole.columns),
        "meanings": glossary(search.result),
        "rows": rows,
        "similar": [] if rows else wanted.similar(frame),
        "page": page,
    }


def filtered(search: Search, wanted: Filter) -> Any:
    """The result with only what passes a filter, and a note that says so."""
    found = search.result
    if not wanted.text.strip():
        return found
    kept = wanted.kept(found.to_polars())
    note = Message(f"Only the {len(kept):,} of {len(found):,} that match {wanted.text.strip()!r} are listed.")
    if search.question.miner.takes_baskets:
        return replace(found, rows=kept.drop(_RANK), notes=(note, *found.notes))
    return replace(found, subgroups=tuple(found[at] for at in kept[_RANK]), notes=[note, *found.notes])


def _subgroups(search: Search, places: list[int]) -> tuple[Listing, list[dict[str, Any]]]:
    found = search.findings
    whole, subgroups = listings(found)[0], list(found)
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
