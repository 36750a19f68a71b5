"""Read text with a basket on each line, as people really save it."""

import re
from collections.abc import Sequence

import polars as pl

from standout.baskets.item_lists import are_bracketed, split_lists, unquoted
from standout.baskets.layout import IsTable, only_baskets, repeats_its_header
from standout.baskets.transactions import Baskets, from_labels
from standout.errors import InputError
from standout.table.formats.separators import MARKS, MOST_TITLES, guess_separator
from standout.table.names import counted, listed
from standout.table.options import FileOptions

_HEAD = 200
_QUANTITY = r"^(.+?)\s*=\s*(-?[0-9]+(?:\.[0-9]*)?)$"


def parse_baskets(
    lines: pl.Series,
    name: str,
    options: FileOptions,
    notes: list[str],
    ignored: Sequence[int] = (),
    may_be_table: bool = True,
) -> Baskets:
    """With `header=False` no line or cell is taken for a title or an id. It may raise `IsTable`.

    `ignored` are the places, from 1, of cells that are no items.
    """
    lines, item_names, header = _without_remarks(lines, name, options.header, notes)
    if may_be_table and header is not False and repeats_its_header(lines):
        raise IsTable
    lines, header = _without_ids(lines, header, options.separator, notes)
    cells = split_lists(lines, name, options.separator, notes)
    if ignored:
        cells = cells.filter(~pl.col("line").cum_count().over("line").is_in(ignored))
    if item_names:
        cells = cells.with_columns(pl.col("label").replace(item_names))
    elif header is not False and cells.height:
        cells = only_baskets(cells, name, header, notes, may_be_table)
    basket, labels = cells["line"].rle_id().to_numpy(), _without_quantities(cells["label"], name, notes)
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
    header = False if is_spmf else None if header and lines[0].startswith("#") else header
    return lines.set(remarks, ""), {match[1]: match[2] for match in named if match}, header


def _without_ids(
    lines: pl.Series, header: bool | None, separator: str | None, notes: list[str]
) -> tuple[pl.Series, bool | None]:
    """The lists of lines such as "R1: tea, jam", and whether a header is still above them."""
    top = lines.filter(lines != "").head(_HEAD)
    body = top.slice(min(MOST_TITLES, max(len(top) // 10, 1)))
    for mark in (
        (*MARKS, "->", "=>", ":", "=", " - ", " ") if len(body) > 2 and not are_bracketed(body) else ()
    ):
        pattern = rf"""(?s)^\s*"?(?P<id>[\w#][\w#./ :!-]*?|)"?\s*{pl.escape_regex(mark)}\s*(?P<list>.*)$"""
        found = body.str.extract_groups(pattern).struct.unnest().drop_nulls()
        if found.height >= 0.9 * len(body) and _are_ids_and_lists(
            found["id"], found["list"], mark, separator
        ):
            parts = lines.str.extract_groups(pattern).struct.unnest()
            # An id with no list is an empty basket, and any other line that does not fit is left as it is.
            lists = unquoted(parts["list"]).fill_null(lines)
            # Titles and a header have no id of digits before a list, and do not end in an item.
            words = found["list"].str.extract_all(r"\w+").explode().implode()
            is_basket = parts["id"].str.contains(r"\d") & parts["list"].str.contains(r"\w")
            first = int((is_basket | lines.str.extract(r"(\w+)\W*$").is_in(words)).arg_max() or 0)
            above = lines.head(first).filter(lines.head(first) != "")
            if len(above) and header is not False and found["id"].str.contains(r"\d").all():
                notes.append(f"Left out {counted(len(above), 'line')} above the baskets: {listed(above)}.")
                lists, header = lists.scatter(range(first), ""), False
            notes.append(f"Each line starts with an id, such as {found['id'][0]!r}, which is not an item.")
            return lists, header
    return lines, header


def _are_ids_and_lists(ids: pl.Series, lists: pl.Series, mark: str, separator: str | None) -> bool:
    """A mark that also separates the items makes the id a cell like the others."""
    numbered, whole = ids.str.contains(r"\d").all(), unquoted(lists)
    # The ids of a table's rows may recur, but then it may be a log. A number before a space may be an amount.
    may_recur = ids.str.contains(r"^\p{L}+\W?\d+$").all() if mark == " " else mark not in MARKS
    if not (ids.is_unique().all() or (may_recur and ids.n_unique() > 2)):
        return False
    if are_bracketed(whole):
        return True
    uses = lists.filter(whole == lists).str.contains(mark, literal=True).sum()
    if mark == separator or (mark != " " and uses > (0 if mark in MARKS else len(lists) / 10)):
        return False
    inner = separator or guess_separator(whole.to_list(), " " if numbered else "").mark
    return bool(inner) and (mark != " " or (numbered and inner != " "))


def _without_quantities(labels: pl.Series, name: str, notes: list[str]) -> pl.Series:
    """Orange writes two of tea as tea=2. Elsewhere that is an item, unless plain tea is one too."""
    if not labels.str.contains("=", literal=True).any():
        return labels
    distinct = labels.unique()
    stems = distinct.str.extract(_QUANTITY, 1)
    if not stems.count() or not (".basket" in name.lower() or stems.is_in(distinct.implode()).any()):
        return labels
    notes.append(
        f"Read labels such as {distinct.filter(stems.is_not_null()).min()!r} as an item and its quantity."
    )
    none = (labels.str.extract(_QUANTITY, 2).cast(pl.Float64) <= 0).fill_null(False)
    return labels.str.replace(_QUANTITY, "${1}").set(none, None)
