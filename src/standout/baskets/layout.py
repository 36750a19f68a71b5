"""Tell the baskets in a text file from what else people keep there: titles, headers, ids and totals.

The evidence throughout is that items recur, and that titles, column names and ids do not. A line names each
of its items once, whereas the rows of a table are equally long and may repeat a value.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain, groupby

import polars as pl

from standout.baskets.item_lists import vary_as_lists
from standout.baskets.transactions import NO_ITEM
from standout.errors import InputError, Message, Setting
from standout.table.formats.header import shape
from standout.table.formats.separators import MARKS, MOST_TITLES
from standout.table.names import counted, listed

FLAGS = {
    **dict.fromkeys(("1", "1.0", "1,0", "true", "t", "yes", "y", "x"), True),
    **dict.fromkeys(("0", "0.0", "0,0", "false", "f", "no", "n", "?"), False),
}
COLUMN_NAME = re.compile(
    r"(?i)(transaction|basket|order|invoice|item|product)(s|\(s\))?[ _]?(id|no|name|number)?|t?id"
)
_FOOTER = re.compile(
    r"(?i)(grand )?totals?(:| \d[\d ,.]*(baskets|transactions|rows|$))|(source|notes?):|"
    r"(generated|exported|printed)( on| at| by|:| \d)|end of (report|file)|\(?\d+ rows?\b"
)
_SAMPLE_CELLS = 20_000
# In fewer lines than this, a label that occurs only once is no surprise.
_ENOUGH_LINES = 10
_FEWEST_LINES = 5
_WIDEST_LOG = 12
_MOST_LEADS = 3
# First cells with this share of distinct values name their lines, and otherwise groups of lines.
_OWN_SHARE = 0.7
_DIGIT = re.compile(r"\d")
_AS_IT_IS = Message(" If every line is a basket just as it stands, say ", Setting("header", False), ".")
_WITHOUT_FIRST = Message(
    " If the first cells are no items, list them, as in ", Setting("ignore", ["column_1"]), "."
)

Rows = Sequence[list[str]]


class IsTable(Exception):
    """The text has named columns, which is a job for the table reader."""


def only_baskets(
    cells: pl.DataFrame, name: str, header: bool | None, notes: list[str], may_be_table: bool
) -> pl.DataFrame:
    """The cells less the lines above and below the baskets. Those that are no items are null."""
    cells = _without_footer(cells, notes)
    lines, rows, times = _sample(cells)
    start, new = _heading(lines, rows, times, bool(header))
    if start >= len(rows):
        raise InputError(f"There are no transactions below the header of {name}.")
    body = [row for row in rows[new:] if row not in rows[:start]] or rows[new:]
    odd = [place for place in range(start, new) if _is_unlike(rows[place], body, times)]
    names = _column_names(rows[:new], body, name, bool(header or odd)) if may_be_table else None
    if names and (header or not _is_like(names, body)):
        raise IsTable
    if names or (not header and _is_headless_table(body, times)):
        raise InputError(
            f"{name} looks like a table with no header. If it is one-hot or holds categories, add a line of "
            "names. If each line has a transaction and an item or a list, name the columns, as in ",
            *(Setting("header", False), ", ", Setting("transaction", "column_1"), ", "),
            *(Setting("item", f"column_{max(len(body[0]), 2)}"), ".", _WITHOUT_FIRST, _AS_IT_IS),
        )
    if odd and not header:
        raise InputError(
            f"Line {lines[odd[0]] + 1} of {name} ({', '.join(rows[odd[0]])[:60]}) may be a title or column "
            "names, since nothing in it occurs again. To skip it, say ",
            *(Setting("header", True), ".", _AS_IT_IS),
        )
    start = odd[-1] + 1 if odd else start
    if start > bool(header):
        notes.append(f"The baskets start on line {lines[start] + 1}. What is above is a title or header.")
    cells = cells.filter(pl.col("line") >= lines[start])
    # Files that were joined end to end say their names again.
    last_names = [
        names[-1]
        for names in rows[:start]
        if _are_names(names)
        and not names[-1].isdigit()
        and all(row == names for row in rows if names[-1] in row)
    ]
    if len(repeats := cells.filter(pl.col("label").is_in(last_names))["line"]):
        notes.append(f"Left out {counted(len(repeats), 'repeat')} of the header.")
        cells = cells.filter(~pl.col("line").is_in(repeats.implode()))
    body, leads = [row for row in rows[start:] if row[-1] not in last_names], list[str]()
    while len(leads) < _MOST_LEADS and (lead := _lead(body, times, name, bool(start))):
        leads.append(lead)
        body = [row[1:] for row in body if row[1:]]
    if not leads:
        return cells
    notes.append(f"Each line starts with {' and '.join(leads)}, which is not an item.")
    return cells.with_columns(pl.when(pl.col("line") == pl.col("line").shift(len(leads))).then("label"))


def _without_footer(cells: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    for _ in range(MOST_TITLES):
        start = cells["line"].search_sorted(cells["line"][-1])
        row = cells["label"][start:].to_list()
        if not start or not _FOOTER.match(text := " ".join(row)) or (cells["label"] == row[0]).sum() > 1:
            break
        notes.append(f"Left out a line below the baskets: {listed([text])}.")
        cells = cells.head(start)
    return cells


def _sample(cells: pl.DataFrame) -> tuple[list[int], Rows, dict[str, int]]:
    """The first lines' numbers and labels, and about how many lines of the whole file hold each label."""
    last = max(cells["line"][min(_SAMPLE_CELLS, cells.height - 1)], cells["line"][0] + 3 * _ENOUGH_LINES)
    sample = cells.filter(pl.col("line") <= last)
    lines, rows = sample.group_by("line", maintain_order=True).agg("label").to_dict(as_series=False).values()
    known = cells["label"].filter(cells["label"].is_in(sample["label"].implode()))
    times = dict(known.value_counts().iter_rows())
    for row in rows[:MOST_TITLES]:
        for label, n_cells in Counter(row).items():
            times[label] -= n_cells - 1
    return lines, rows, times


def repeats_its_header(lines: pl.Series) -> bool:
    """Whether these are the lines of a one-hot table whose cells hold the name of their column."""
    top = lines.filter(lines != "").head(5 * _ENOUGH_LINES).to_list() or [""]
    mark = max(MARKS + "\x1f", key=top[-1].count)
    names, *rows = (line.split(mark)[1:] for line in top if line.count(mark) == top[-1].count(mark))
    pairs = (pair for row in rows for pair in zip(row, names, strict=True))
    has_gaps = any(2 * mark in line.rstrip(mark) for line in top)
    return has_gaps and all(names) and all(cell in ("", name) for cell, name in pairs)


def are_numbered(names: Sequence[str]) -> bool:
    """Whether these are column names such as item1, item2, item3."""
    parts = [re.fullmatch(r"(\D*)([0-9]{1,9})", name) for name in names]
    stems = {(part[1], int(part[2]) - place) if part else None for place, part in enumerate(parts)}
    return len(names) > 1 and len(stems) == 1 and None not in stems


def _are_names(row: list[str]) -> bool:
    return are_numbered(row) or are_numbered(row[1:])


def _is_new(row: list[str], times: Mapping[str, int]) -> bool:
    return all(times[label] == 1 for label in row)


def _heading(lines: Sequence[int], rows: Rows, times: Mapping[str, int], has_header: bool) -> tuple[int, int]:
    """Where the first rows end that are surely titles or column names, and where those that may be."""
    sure = new = int(has_header)
    has_gaps = lines[-1] - lines[0] > 1.2 * len(lines) + MOST_TITLES
    for place, row in enumerate(rows[sure : min(MOST_TITLES, len(rows) - 1)], sure):
        below = [other for other in rows[place + 1 :] if other != row]
        spans_all = len(below) >= max(_FEWEST_LINES - 1, 0.7 * len(rows) - MOST_TITLES) and len(
            row
        ) + 1 >= max(map(len, below))
        # Columns named 0, 1, 2 may meet row numbers further down, but no items.
        numbered = spans_all and _are_names(row) and all(set(row).isdisjoint(other[1:]) for other in below)
        if not numbered and not _is_new(row, times):
            break
        new = place + 1
        stands_apart = lines[new] > lines[place] + 1 and not has_gaps and len(below) >= _FEWEST_LINES
        # One label above every column is a unit, a group's name or a ruled line.
        if (
            numbered
            or stands_apart
            or (spans_all and len(set(row)) == 1 < len(row))
            or all(map(COLUMN_NAME.fullmatch, row))
        ):
            sure = new
    return sure, new


def _is_unlike(row: list[str], body: Rows, times: Mapping[str, int]) -> bool:
    """Whether a row of new labels has more of them than any such basket, or a longer one than any item."""
    once = [times[label] == 1 for other in body for label in other]
    return len(body) >= (_FEWEST_LINES if 3 * sum(once) < len(once) else _ENOUGH_LINES) and (
        not any(len(other) >= len(row) and _is_new(other, times) for other in body)
        or max(map(len, row)) > max(len(label) for other in body for label in other)
    )


def _is_like(row: list[str], body: Rows) -> bool:
    """Whether a row has an id such as R7 above R12, and so names no columns."""
    pairs = zip(row, body[0], strict=False)
    has_id = any(shape(cell) == shape(below) and _DIGIT.search(cell) for cell, below in pairs)
    return has_id and not (_are_names(row) or _is_one_hot(body))


def _repeat_values(rows: Rows) -> float:
    """The share of rows that hold a label twice, apart from what only fills them up."""
    texts = ([label for label in row if label not in NO_ITEM] for row in rows)
    items = (row[: max((at + 1 for at, label in enumerate(row) if label != "0"), default=0)] for row in texts)
    return sum(len(set(row)) < len(row) for row in items) / len(rows)


def _is_one_hot(rows: Rows) -> bool:
    """Whether the rows hold little but yes and no, or numbers with many zeros. A first cell may be a name."""
    labels = [label.lower() for row in rows for label in row[1:] if label not in NO_ITEM]
    flags, words = Counter(map(FLAGS.get, labels)), sum(not (x in FLAGS or x[-1].isdigit()) for x in labels)
    is_bits = {label for row in rows for label in row} == {"0", "1"}
    return (is_bits or any(len(set(row)) < len(row) for row in rows)) and (
        flags[None] < 0.1 * len(labels) or (flags[False] > 0.3 * len(labels) and 2 * words < flags[None])
    )


def _even_width(rows: Rows) -> int:
    """The number of cells that nearly all rows have, or 0."""
    ((width, count),) = Counter(map(len, rows)).most_common(1)
    return width if count >= 0.9 * len(rows) else 0


def _column_names(heading: Rows, body: Rows, name: str, is_header: bool) -> list[str] | None:
    """A row above the body that names its columns, other than as the places of a basket."""
    width, widest, is_one_hot = _even_width(body), max(map(len, body)), _is_one_hot(body)
    repeats = is_one_hot or _repeat_values(body) > 0
    wide = [
        row
        for row in heading
        if len(row) in (width, width - 1) or ((is_header or is_one_hot) and len(row) >= widest)
    ]
    if is_one_hot and len(wide) > 1 and len(set(wide[0])) < len(wide[0]):
        advice = "Keep only the one that names the items."
        raise InputError(f"{name} looks like a one-hot table with two header rows. {advice}", _AS_IT_IS)
    for names in wide:
        are_places = _are_names(names) and not is_one_hot and (not repeats or COLUMN_NAME.match(names[-1]))
        is_telling = (
            is_header or repeats or len(body) >= _ENOUGH_LINES or any(map(COLUMN_NAME.fullmatch, names))
        )
        if len(set(names)) > 1 and is_telling and not are_places:
            return names
    return None


def _is_headless_table(body: Rows, times: Mapping[str, int]) -> bool:
    """Such a table would be mined without complaint, to no purpose."""
    if _is_one_hot(body):
        return True
    if len(body) <= _FEWEST_LINES or _start_with_counts(body):
        return False
    if width := _even_width(body):
        body = [row for row in body if len(row) == width]
    # A log with empty cells has uneven rows, but its first columns are whole.
    columns, labels = list(zip(*body, strict=False)), Counter(chain.from_iterable(body))
    if width and (_repeat_values(body) > 0.5 or any(map(vary_as_lists, columns))):
        return True
    varied = len(set(map(tuple, body))) > 0.5 * len(body)
    for cells in columns if varied and 1 < len(columns) <= _WIDEST_LOG else ():
        # What names the transactions of a log has many values, which recur together or in no other column.
        ids = Counter(cells)
        shared = [label for label, count in ids.items() if labels[label] > count]
        apart = 10 * sum(ids[label] for label in shared) <= len(cells) and 4 * len(shared) <= len(ids)
        recur = len(ids) < 0.9 * len(body) and NO_ITEM.isdisjoint(ids)
        in_runs = bool(width) and recur and len(list(groupby(cells))) == len(ids)
        if width:  # The sample of a long, shuffled log shows each transaction once.
            recur = 3 * sum(map(times.__getitem__, ids)) > 4 * len(ids)
        else:
            is_short = len(body) < 2 * _ENOUGH_LINES
            recur = len(ids) < _OWN_SHARE * len(body) and not is_short and all(map(_DIGIT.search, ids))
        if len(ids) >= max(3 if in_runs else 5, min(len(body) / 50, 50)) and (in_runs or (recur and apart)):
            return True
    return False


def _start_with_counts(rows: Rows) -> bool:
    return all(row[0] == str(len(row) - 1) for row in rows) and len({row[0] for row in rows}) > 1


def _lead(rows: Rows, times: Mapping[str, int], name: str, has_header: bool) -> str | None:
    """What the first cell of each row is, if it is not an item."""
    firsts = [row[0] for row in rows]
    if len(rows) < (3 if has_header else _FEWEST_LINES) or all(len(row) == 1 for row in rows):
        return None
    if _start_with_counts(rows):
        return "its number of items"
    is_enough, shapes = has_header or len(rows) >= _ENOUGH_LINES, set(map(shape, firsts))
    have_own_shape = len(shapes) <= 2 and len(set(firsts)) >= _OWN_SHARE * len(rows)
    have_own_shape = have_own_shape and shapes.isdisjoint(shape(label) for row in rows for label in row[1:])
    if have_own_shape or (is_enough and _is_new(firsts, times)) or (has_header and are_numbered(firsts)):
        return "a number or id of its own"
    if is_enough and are_numbered(firsts):
        raise InputError(
            f"The lines of {name} start with {firsts[0]}, {firsts[1]}, {firsts[2]} and so on, which may be "
            "row numbers or items.",
            *(_WITHOUT_FIRST, _AS_IT_IS),
        )
    return None
