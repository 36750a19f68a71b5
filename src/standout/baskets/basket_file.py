"""Read text with a basket on each line, as people really save it."""

import re
from dataclasses import replace

import polars as pl

from standout.baskets.item_lists import are_bracketed, are_lists, are_surely_lists, split_lists, unquoted
from standout.baskets.layout import only_baskets
from standout.baskets.transactions import Baskets, from_labels
from standout.errors import InputError, Setting
from standout.table.formats.separators import MARKS, MOST_TITLES, guess_separator
from standout.table.options import FileOptions

_HEAD = 200
_QUANTITY = r"^(.+?)\s*=\s*(-?[0-9]+(?:\.[0-9]*)?)$"


def parse_baskets(
    lines: pl.Series, name: str, options: FileOptions, notes: list[str], may_be_table: bool = True
) -> Baskets:
    """With `header=False` no line or cell is taken for a title or an id. It may raise `IsTable`."""
    if lines[0].startswith("```"):
        lines = lines.set(lines.str.starts_with("```"), "")
    lines, item_names = _without_spmf_lines(lines, name, notes)
    if item_names is not None:
        options = replace(options, header=False)
    elif options.header is not False and (remarks := lines.str.starts_with("# ")).sum() > 1:
        notes.append(f"Left out the {remarks.sum():,} lines that start with '# '.")
        lines = lines.set(remarks, "")
        options = replace(options, header=None) if remarks[0] else options
    lines, header = _without_ids(lines, options, notes)
    cells = split_lists(lines, name, options.separator, notes)
    if item_names:
        cells = cells.with_columns(pl.col("label").replace(item_names))
    elif header is not False and cells.height:
        cells = only_baskets(cells, name, header, notes, may_be_table)
        if are_surely_lists(cells.head(_HEAD * 50).filter(pl.col("line").is_last_distinct())["label"]):
            advice = f"Each line of {name} ends in a list. If that is the basket, name its column, as in "
            raise InputError(advice, Setting("header", False), ", ", Setting("item", "column_3"), ".")
    basket, labels = cells["line"].rle_id().to_numpy(), _without_quantities(cells["label"], name, notes)
    return from_labels(basket, labels, int(basket[-1]) + 1 if len(basket) else 0, notes)


def _without_spmf_lines(
    lines: pl.Series, name: str, notes: list[str]
) -> tuple[pl.Series, dict[str, str] | None]:
    """In SPMF's files of numbers, other lines start with @, # or %. Those like @ITEM=1=tea name the items."""
    remarks = lines.str.contains("^[@#%]")
    numbers = lines.filter(~remarks).head(_HEAD)
    numbers = numbers.filter(numbers != "")
    if not len(numbers) or not numbers.str.contains(r"^[-:\d\s]*$").all():
        return lines, None
    if numbers.str.contains(r" -1 -2\s*$|^[\d ]+:\d+:[\d ]+$").all():
        raise InputError(
            f"{name} holds SPMF's sequences or utilities. Put just the items of a basket on each line."
        )
    if not remarks.any():
        return lines, None
    notes.append(f"Left out the {remarks.sum():,} lines that start with @, # or %.")
    named = (re.fullmatch(r"@ITEM=(\d+)=(.+)", line.strip()) for line in lines.filter(remarks))
    return lines.set(remarks, ""), {match[1]: match[2] for match in named if match}


def _without_ids(lines: pl.Series, options: FileOptions, notes: list[str]) -> tuple[pl.Series, bool | None]:
    """The lists of lines such as "R1: tea, jam", and whether a header is still above them."""
    top = lines.filter(lines != "").head(_HEAD)
    body = top.slice(min(MOST_TITLES, max(len(top) // 10, 1)))
    for mark in f"{MARKS}: " if len(body) > 2 and not are_bracketed(body) else ():
        pattern = rf"""^\s*"?(?P<id>[\w#][\w#./ :-]*?)"?\s*\x{{{ord(mark):x}}}\s*(?P<list>.*)$"""
        found = body.str.extract_groups(pattern).struct.unnest().drop_nulls()
        if found.height >= 0.9 * len(body) and _are_ids_and_lists(found["id"], found["list"], mark, options):
            parts, header = lines.str.extract_groups(pattern).struct.unnest(), options.header
            # An id with no list is an empty basket, and any other line that does not fit is left as it is.
            lists = unquoted(parts["list"]).fill_null(lines)
            first = int(parts["id"].is_not_null().arg_max() or 0)
            if (
                header is not False
                and not re.search(r"\d", parts["id"][first])
                and found["id"].str.contains(r"\d").all()
            ):
                lists, header = lists.scatter(range(first + 1), ""), False
            notes.append(f"Each line starts with an id, such as {found['id'][0]!r}, which is not an item.")
            return lists, header
    return lines, options.header


def _are_ids_and_lists(ids: pl.Series, lists: pl.Series, mark: str, options: FileOptions) -> bool:
    numbered = ids.str.contains(r"\d").all()
    if not (ids.is_unique().all() or (mark in ": " and ids.str.contains(r"^\p{L}+\W?\d+$").all())):
        return False
    if are_bracketed(whole := unquoted(lists)):
        return True
    # A mark that also separates the items makes the id a cell like the others.
    outer = guess_separator(lists.to_list(), "").mark
    if mark in (outer, options.separator) or (mark == " " and not numbered):
        return False
    if mark in MARKS and lists.filter(whole == lists).str.contains(mark, literal=True).any():
        return False
    return bool(options.separator or guess_separator(whole.to_list(), "").mark) or (
        numbered and mark != " " and are_lists(whole)
    )


def _without_quantities(labels: pl.Series, name: str, notes: list[str]) -> pl.Series:
    """Orange writes two of tea as tea=2. Elsewhere that is an item, unless plain tea is one too."""
    if not labels.str.contains("=", literal=True).any():
        return labels
    distinct = labels.unique()
    stems = distinct.str.extract(_QUANTITY, 1)
    if not stems.count() or not (
        ".basket" in name.lower() or 2 * stems.is_in(distinct.implode()).sum() > stems.count()
    ):
        return labels
    notes.append(
        f"Read labels such as {distinct.filter(stems.is_not_null()).min()!r} as an item and its quantity."
    )
    none = (labels.str.extract(_QUANTITY, 2).cast(pl.Float64) <= 0).fill_null(False)
    return labels.str.replace(_QUANTITY, "${1}").set(none, None)
