"""Read text with a basket on each line, as people really save it."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import polars as pl

from standout.baskets.heading import column_names, find_heading, without_footer, without_repeats
from standout.baskets.item_lists import are_bracketed, are_lists, split_lists, unquoted, without_quantities
from standout.baskets.layout import Layout, fitting, key_places, list_places
from standout.baskets.sample import CELLS, LAST, NEARLY_ALL, ROWS, Row, Sample, times_in
from standout.baskets.tags import have_digits, have_one_pattern, tag_places
from standout.baskets.transactions import Baskets, from_labels
from standout.errors import InputError, Message, Setting
from standout.table.formats.fit import shape
from standout.table.formats.separators import MARKS, MOST_TITLES, guess_separator
from standout.table.names import counted, listed

CELL = "\x1f"  # Between the cells of a sheet's row.
_HEAD = 200
_ID_MARKS = (CELL, "\t", "->", "=>", ": ", " - ", ";", "|", ",", ":", "=", " ")
# An id may be in brackets of its own, and has a colon only as a time of day has.
_ID = r"[(\[]\w+[)\]]|[\w#](?:[\w#./ !@+)-]|:\d)*?|"
_SKIP = Message(" To skip it, say ", Setting("header", True), ".")
_AS_IT_IS = Message(" If every line is a basket just as it stands, say ", Setting("header", False), ".")


class IsTable(Exception):
    """The text has named columns, which is a job for the table reader."""


def parse_baskets(
    lines: pl.Series,
    name: str,
    separator: str | None,
    header: bool | None,
    ignored: Collection[int],
    notes: list[str],
) -> Baskets:
    """With `header=False` no line or cell is taken for a title or an id. It may raise `IsTable`."""
    lines, item_names, header = _without_remarks(lines, name, header, notes)
    cells, has_ids = _cells(lines, name, separator, notes)
    no_items = {*ignored, 0} if has_ids else set(ignored)
    if item_names:
        cells = cells.with_columns(pl.col("label").replace(item_names))
    elif header is not False and cells.height:
        cells = without_quantities(without_footer(cells, notes), ".basket" in name.lower(), notes)
        cells, no_items = _only_baskets(cells, name, header, no_items, has_ids, notes)
    basket = cells["line"].rle_id().to_numpy()
    labels = _without_places(cells, no_items)
    return from_labels(basket, labels, int(basket[-1]) + 1 if len(basket) else 0, notes)


def _without_remarks(
    lines: pl.Series, name: str, header: bool | None, notes: list[str]
) -> tuple[pl.Series, dict[str, str], bool | None]:
    """The other lines, the names that SPMF gives as @ITEM=1=tea, and whether a header is still to come."""
    numbers = lines.filter(lines.str.contains("^[^@#%]")).head(_HEAD)
    is_spmf = len(numbers) > 0 and numbers.str.contains(r"^[-:\d\s]*$").all()
    if is_spmf and numbers.str.contains(r" -1 -2\s*$|^[\d ]+:\d+:[\d ]+$").all():
        raise InputError(
            f"{name} holds SPMF's sequences or utilities. Put just the items of a basket on each line."
        )
    remarks = lines.str.contains("^[@#%]" if is_spmf else "^```" if header is False else "^```|^# ")
    if not remarks.any():
        return lines, {}, header
    notes.append(f"Left out {counted(int(remarks.sum()), 'remark')}: {listed(lines.filter(remarks))}.")
    named = (re.fullmatch(r"@ITEM=(\d+)=(.+)", line.strip()) for line in lines.filter(remarks))
    header = None if header and remarks[0] else header
    return lines.set(remarks, ""), {match[1]: match[2] for match in named if match}, header


def _cells(lines: pl.Series, name: str, separator: str | None, notes: list[str]) -> tuple[pl.DataFrame, bool]:
    """The cells of the lines that are not blank, and whether the first of each is an id before a list."""
    lines = _without_empty_columns(lines)
    top = lines.filter(lines != "").head(_HEAD)
    body = top.slice(min(MOST_TITLES, len(top) // 4))
    inner = None if separator == CELL else separator
    mark = next((mark for mark in _ID_MARKS if _have_ids(body, mark, inner)), None)
    if mark is None:
        cells = split_lists(lines, name, separator, notes)
    else:
        ids, lists = _ids_and_lists(lines, mark)
        firsts = ids.fill_null("").to_frame("label").with_row_index("line")
        cells = pl.concat([firsts, split_lists(unquoted(lists).fill_null(lines), name, inner, notes)])
        cells = cells.sort("line", maintain_order=True)
        notes.append(f"Each line starts with an id, such as {_ids_and_lists(body, mark)[0][-1]!r}.")
    filled = np.zeros(len(lines), np.bool_)
    filled[cells["line"].filter(cells["label"] != "").to_numpy()] = True
    return cells.filter(filled[cells["line"].to_numpy()]), mark is not None


def _without_empty_columns(lines: pl.Series) -> pl.Series:
    """A spreadsheet ends every line with a separator for each empty column, whatever is in its cells."""
    endings = lines.filter(lines != "").head(_HEAD).str.extract(f"([{MARKS}]*)$")
    return lines.str.strip_suffix(min(endings, key=len, default=""))


def _ids_and_lists(lines: pl.Series, mark: str) -> tuple[pl.Series, pl.Series]:
    pattern = rf"""(?s)^ *"?({_ID})"? *(?:{pl.escape_regex(mark)}|$)\s*(.*)$"""
    ids, lists = lines.str.extract_groups(pattern).struct.unnest()
    return ids, lists


def _have_ids(lines: pl.Series, mark: str, separator: str | None) -> bool:
    """Whether lines are as "R1: tea, jam" is: a mark after their first cell, and others between the rest."""
    if mark == separator or lines.str.contains(mark, literal=True).sum() <= max(1, len(lines) / 2):
        return False
    ids, written = (cells.drop_nulls() for cells in _ids_and_lists(lines, mark))
    are_numbers, lists = have_digits(list(filter(None, ids))), unquoted(written).to_list()
    if len(ids) < NEARLY_ALL * len(lines) or not (are_numbers or (mark != " " and len(ids) > 2)):
        return False
    if are_bracketed(lists):
        return True
    if not (separator or guess_separator(lists, " " if are_numbers and mark != " " else "").mark):
        return False
    # Spaces are in items too. Now and then so is a colon, but never a separator.
    again = written.filter(written == unquoted(written)).str.contains(mark, literal=True).sum()
    is_once = again <= (0 if mark in MARKS + CELL else len(lines) / 10)
    if ids.is_unique().all():
        return is_once or mark == " "
    if mark == " " and have_one_pattern(ids.to_list()):
        is_once = not any(shape(ids[0]) in shape(text) for text in lists)
    # Where the ids recur, these may be the rows of a log, or start with a time of day.
    return is_once and are_lists(lists) and not lines.str.contains(r"^[\d\W]*\d:\d\d").all()


def _sample(cells: pl.DataFrame) -> tuple[Sample, list[int]]:
    """The first rows, and the numbers of their lines."""
    last = max(cells["line"][min(CELLS, cells.height - 1)], cells["line"][0] + ROWS)
    top = cells.head(cells["line"].search_sorted(last, "right"))
    lines, rows = top.group_by("line", maintain_order=True).agg("label").to_dict(as_series=False).values()
    return Sample(rows, times_in(cells["label"], top["label"])), lines


def _only_baskets(
    cells: pl.DataFrame, name: str, header: bool | None, no_items: set[int], has_ids: bool, notes: list[str]
) -> tuple[pl.DataFrame, set[int]]:
    """The cells below any heading, and all the places that hold no items."""
    sample, lines = _sample(cells)
    sure, start = find_heading(sample, lines, bool(header))
    if start == len(lines):
        raise InputError(f"There are no transactions below the header of {name}.")
    heading = sample.rows[:start]
    rows = [row for row in sample.rows[start:] if row not in heading] or sample.rows[start:]
    body = _checked(Sample(rows, sample.times, is_sure=bool(header or no_items)), heading, name)
    if start > sure and not header:
        doubt = f"Line {lines[sure] + 1} of {name} ({listed(filter(None, heading[sure]))}) may be a title"
        raise InputError(doubt, " or column names, since nothing in it occurs again.", _SKIP, _AS_IT_IS)
    if start > bool(header):
        notes.append(f"The baskets start on line {lines[start] + 1}. What is above is a title or header.")
    if not header and sample.is_new(rows[0]):
        notes.append(Message(f"Line {lines[start] + 1} was kept, though nothing in it occurs again.", _SKIP))
    cells = without_repeats(cells.filter(pl.col("line") >= lines[start]), heading, body, notes)
    tags = {} if has_ids else tag_places(body, bool(start), no_items)
    for place, is_sure in tags.items():
        examples = listed(list(dict.fromkeys(body.column(place)))[:3])
        if not is_sure:
            doubt = (
                f"The lines of {name} have cells such as {examples}, which may be ids, row numbers or items."
            )
            raise InputError(doubt, _options_for_tags({*no_items, *tags} - {LAST}, body), _AS_IT_IS)
        notes.append(f"Each line has a number or id, such as {examples}, which is not an item.")
    return cells, {*no_items, *tags}


def _checked(body: Sample, heading: list[Row], name: str) -> Sample:
    """The sample with any names of columns, if it has an item in each cell."""
    names = column_names(heading, body)
    body = replace(body, names=next((row for row in names if len(set(row)) > 1), []))
    # pandas writes 7 as 7.0 in a column with empty cells, which the table reader undoes.
    has_floats = bool(body.names) and any(re.fullmatch(r"\d+\.0", label) for label in body.counts)
    if (fits := fitting(body)) == [Layout.ITEMS] and not has_floats:
        return body
    if Layout.ONE_HOT in fits and len(names) > 1 and len(set(names[0])) < len(names[0]):
        problem = "with two header rows. Keep only the one that names the items."
    elif body.names:
        raise IsTable
    elif Layout.LISTS in fits:
        lists = Setting("item", f"column_{list_places(body)[0] + 1}")
        problem = Message(
            "with no header. To read its lists, say ", Setting("header", False), ", ", lists, "."
        )
    elif Layout.LOG in fits and Layout.ONE_HOT not in fits:
        problem = Message("with no header.", _options_for_tags(key_places(body), body))
    else:
        problem = Message(
            "with no header. Add a line of names, or say ", Setting("header", True), " if it has one."
        )
    kind = "one-hot table" if Layout.ONE_HOT in fits else "table"
    raise InputError(f"{name} looks like a {kind} ", problem, _AS_IT_IS)


def _options_for_tags(places: Collection[int], body: Sample) -> Message:
    """Tags may name the transactions of a log, or only stand beside a basket."""
    names = [f"column_{place + 1}" for place in range(body.width)]
    values = [set(body.column(place)) for place in range(body.width)]
    # A receipt is finer than its day or customer. Items have names, or else more values than quantities.
    key = max(places, key=lambda place: len(values[place]))
    item = max(
        (place for place in range(body.width) if place != key),
        key=lambda at: (at not in places, any(map(str.isalpha, "".join(values[at]))), len(values[at])),
    )
    return Message(
        " If it has a transaction and one item on each line, name their columns, as in ",
        *(Setting("header", False), ", ", Setting("transaction", names[key]), ", "),
        *(Setting("item", names[item]), "."),
        " If it has a basket on each, leave out what is no item, as in ",
        *(Setting("ignore", [names[place] for place in sorted(places)]), "."),
    )


def _without_places(cells: pl.DataFrame, places: Collection[int]) -> pl.Series:
    """The labels, with those in these places missing."""
    labels, line = cells["label"].replace("", None), cells["line"].to_numpy()
    if places:
        place = np.arange(len(line)) - line.searchsorted(line)
        filled = labels.is_not_null().arg_true().to_numpy()
        lasts = filled[np.diff(line[filled], append=-1) != 0] if LAST in places else []
        labels = labels.set(pl.Series(np.isin(place, list(places))), None).scatter(lasts, None)
    return labels
