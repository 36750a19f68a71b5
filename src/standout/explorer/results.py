"""A search's result as a table that the page can sort, filter and page through."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import polars as pl

from standout.baskets import text as basket_text
from standout.baskets.bundles import sides_together
from standout.baskets.results import Itemsets, Rules
from standout.change import text as change_text
from standout.change.result import Change
from standout.explorer.filtering import RANK, Filter
from standout.explorer.focus import mark
from standout.explorer.listings import glossary, main_listing
from standout.explorer.paging import page_of
from standout.explorer.search import Search
from standout.hotspots import segment_text
from standout.hotspots import text as hotspot_text
from standout.hotspots.result import Hotspots
from standout.hotspots.scoring import is_significant
from standout.hotspots.segments import Segmentation
from standout.patterns.text import value_text
from standout.present.listing import NOTHING, Listing
from standout.subgroups.findings import Findings

Lines = tuple[Listing, list[dict[str, Any]]]

_PAGE = 50
# The listing's headings whose figures have another name in the result's frame.
_FRAME_NAMES = {
    "class": "value",
    "rows": "size",
    "overall": "baseline",
    "interval": "interval_low",
    "of total": "part_of_total",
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
    kept = wanted.kept(frame)
    if isinstance(found, Rules):
        # A pair is listed once. The filter comes first, so that the rule which it asks for is the one kept.
        sides = sides_together(kept).list.sort()
        kept = kept.filter((pl.col("lhs").list.len() != 1) | sides.is_first_distinct())
    if sort in keys:
        kept = kept.sort(keys[sort], descending=descending, nulls_last=True, maintain_order=True)
    elif isinstance(found, Hotspots) and found:
        # The significant rules lead. Among those and among the others, the hottest cluster's come first.
        order = [place for own in hotspot_text.by_cluster(found).values() for place in own]
        order.sort(key=lambda place: not is_significant(found[place]))
        kept = kept.sort(pl.col(RANK).replace_strict(order, list(range(len(found)))))
    shown, page = page_of(len(kept), start, _PAGE)
    whole, rows = _LINES[type(found)](found, kept[RANK][shown].to_list())
    return {
        # The page has that as its title.
        "heading": [line.removeprefix(NOTHING).lstrip() for line in whole.heading],
        "has_drivers": isinstance(found, Findings) and bool(found.drivers),
        "stands_out": not isinstance(found, Hotspots | Segmentation) or bool(found.stands_out),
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


def _rules(found: Hotspots, places: list[int]) -> Lines:
    whole, rows = _subgroups(found, places)
    hot = hotspot_text.hot_labels(found)
    for row, rule in zip(rows, (found[at] for at in places), strict=False):
        is_part = bool(hot) and rule.cluster not in hot
        row["remark"] = hotspot_text.title(found, rule.cluster) + ". It is not hot as a whole." * is_part
    return whole, rows


def _clusters(found: Segmentation, places: list[int]) -> Lines:
    whole = replace(segment_text.listing(found), noun="segment")
    return whole, [
        {
            "rank": whole.labels[at],
            "parts": [each.text for each in found[at].conditions],
            "remark": found[at].name,
            "cells": [column[at] for column in whole.columns.values()],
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


_LINES: dict[type, Callable[[Any, list[int]], Lines]] = {
    Findings: _subgroups,
    Hotspots: _rules,
    Segmentation: _clusters,
    Change: _segments,
    Itemsets: _baskets,
    Rules: _baskets,
}
