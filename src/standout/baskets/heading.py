"""Tell the titles, column names and totals in a text file from its baskets."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import polars as pl

from standout.baskets.layout import fits_one_hot, has_own_marks
from standout.baskets.sample import FEWEST_ROWS, UNLIKELY, Row, Sample, numbered, trimmed
from standout.baskets.tags import are_tags, have_digits, have_one_pattern
from standout.baskets.transactions import NO_ITEM
from standout.table.formats.fit import shape
from standout.table.formats.separators import MOST_TITLES
from standout.table.names import counted, listed

_COLUMN_NAME = re.compile(
    r"(?i)(transaction|basket|order|invoice|item|product)(s|\(s\))?[ _]?(id|no|name|number)?|t?id"
)
_FOOTER = re.compile(
    r"(?i)(grand )?totals?(:| \d[\d ,.]*(baskets|transactions|rows|$))|(source|notes?):|"
    r"(generated|exported|printed)( on| at| by|:| \d)|end of (report|file)|\(?\d+ rows?\b"
)


def find_heading(sample: Sample, lines: Sequence[int], has_header: bool) -> tuple[int, int]:
    """How many first rows are surely no baskets, and how many are unlikely to be. `lines` numbers them."""
    sure = unlikely = int(has_header)
    gaps = [place for place, (line, after) in enumerate(pairwise(lines)) if after > line + 1]
    for place in range(sure, min(MOST_TITLES, (len(lines) + 1) // 2)):
        row = sample.rows[place]
        below = replace(sample, rows=[other for other in sample.rows[place + 1 :] if other != row])
        if below.rows and _are_names(row, below):
            sure = place + 1
        elif not sample.is_new(row) or _has_id(row, below):
            break
        elif len(below.rows) >= FEWEST_ROWS:
            chance = _chance(row, below)
            unlikely = place + 1 if chance < UNLIKELY else unlikely
            stands_apart = place in gaps and (chance < UNLIKELY or place == gaps[-1])
            # One label above every column is a unit, a group's name or a ruled line.
            is_names = row.count(row[0]) == len(row) > 2 or (below.is_grid and chance < UNLIKELY**2)
            sure = place + 1 if stands_apart or (is_names and _spans(row, below)) else sure
    return sure, max(sure, unlikely)


def column_names(heading: Sequence[Row], body: Sample) -> list[Row]:
    """The rows of a heading that have a cell for each column."""
    is_table = body.is_grid or body.has_gaps
    rows = (row for row in heading if _spans(row, body))
    return [row for row in rows if numbered(row) or (is_table and len(trimmed(row)) <= body.width)]


def _spans(row: Row, below: Sample) -> bool:
    """R writes no name above its row numbers."""
    return len(trimmed(row)) >= max(2, below.width - (below.width > 3))


def _has_id(row: Row, below: Sample) -> bool:
    """Whether a row has an id like those below it, and so is a basket however rare its items are."""
    return len(below.rows) >= FEWEST_ROWS and below.has_ids and have_one_pattern([row[0], *below.column(0)])


def _are_names(row: Row, below: Sample) -> bool:
    """Whether a row shows by itself that it is no basket."""
    names = list(filter(None, row))
    if all(map(_COLUMN_NAME.fullmatch, names)):
        return not any(name in below.counts for name in names)
    if below.is_new(row) and _lacks_digits(row, below):
        return True
    has_all = _spans(row, below) and len(set(names)) == len(names)
    return has_all and (_are_places(row, below) or _head_table(row, below))


def _lacks_digits(row: Row, below: Sample) -> bool:
    """Whether a row has a word above a column of ids or numbers."""
    words = (place for place, cell in enumerate(row) if cell not in NO_ITEM and not have_digits([cell]))
    whole = (cells for cells in map(below.column, words) if len(cells) == len(below.rows) > 2)
    return any(have_one_pattern(cells) or (have_digits(cells) and are_tags(cells, below)) for cells in whole)


def _are_places(row: Row, below: Sample) -> bool:
    """Whether a row is item1, item2 or 0, 1, 2 and so on. If items look the same, its rows must be padded."""
    if not (run := numbered(row)):
        return False
    items = {label for other in below.rows for label in other[1:]}
    if shape(run[0]) not in map(shape, items):
        return len(below.rows) > 2
    is_padded = below.is_grid and any(below.blank in other for other in [row, *below.rows])
    return is_padded and (not run[0].isdigit() or (run[0] == "0" and below.blank != "0"))


def _head_table(row: Row, below: Sample) -> bool:
    """Whether a row is unlike the columns below it, which are plainly no baskets, or names their marks."""
    if sum(name not in below.column(place) for place, name in enumerate(row) if name) <= len(row) / 2:
        return len(below.rows) >= FEWEST_ROWS and all(row[1:]) and has_own_marks(below)
    repeats = len(below.rows) >= FEWEST_ROWS and below.is_even and below.repeats
    return repeats or fits_one_hot(replace(below, names=row))


def _chance(row: Row, below: Sample) -> float:
    """How likely a basket is to have only new labels, as this row has, and to look as they do."""
    labels = list(filter(None, row))
    # The chance that a cell holds a new label, as Good and Turing estimate it.
    n_cells = below.counts.total() - below.counts[below.blank]
    new_share = (sum(below.times[label] == 1 for label in below.counts) + 1) / (n_cells + 1)
    if not set(map(_look, labels)) <= set(map(_look, below.counts)):
        return new_share ** len(labels) / (len(below.counts) + 1)
    has_peer = any(len(other) >= len(labels) and below.is_new(other) for other in below.lists)
    return 1 if has_peer else new_share ** len(labels)


def _look(label: str) -> tuple[bool, bool, int]:
    return have_digits([label]), label[0].isupper(), label.count(" ")


def without_repeats(
    cells: pl.DataFrame, heading: Sequence[Row], body: Sample, notes: list[str]
) -> pl.DataFrame:
    """Files that were joined end to end have their header again."""
    for names in (list(filter(None, row)) for row in heading):
        times = {body.times[name] for name in names}
        if len(names) > 1 and len(times) == 1 and times != {1} and body.counts.keys().isdisjoint(names):
            again = cells.filter(pl.col("label") == names[-1])["line"]
            notes += [f"Left out {counted(len(again), 'repeat')} of the header."] if len(again) else []
            cells = cells.filter(~pl.col("line").is_in(again.implode()))
    return cells


def without_footer(cells: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    """The cells less any last lines that are worded as a total or a source, and start with no item."""
    for _ in range(MOST_TITLES):
        start = cells["line"].search_sorted(cells["line"][-1])
        row = cells["label"][start:].to_list()
        if not start or not _FOOTER.match(text := " ".join(row)) or (cells["label"] == row[0]).sum() > 1:
            break
        notes.append(f"Left out a line below the baskets: {listed([text])}.")
        cells = cells.head(start)
    return cells
