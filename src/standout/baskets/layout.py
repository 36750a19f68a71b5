"""Tell the baskets in a text file from what else people keep there: titles, headers and row numbers.

The evidence throughout is that items recur, and that titles, column names and ids do not.
"""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby

import polars as pl

from standout.baskets.transactions import NO_ITEM
from standout.errors import InputError, Message, Setting
from standout.table.formats.separators import MOST_TITLES
from standout.table.names import counted
from standout.table.typing.patterns import looks_temporal

FLAGS = {
    **dict.fromkeys(("1", "1.0", "1,0", "true", "t", "yes", "y", "x"), True),
    **dict.fromkeys(("0", "0.0", "0,0", "false", "f", "no", "n", "?"), False),
}

_SAMPLE_CELLS = 20_000
# In fewer lines than this, a label that occurs only once is no surprise.
_ENOUGH_LINES = 10
COLUMN_NAME = re.compile(
    r"(?i)(transaction|basket|order|invoice|item|product)(s|\(s\))?[ _]?(id|no|name|number)?|t?id"
)
_FOOTER = re.compile(
    r"(?i)# |(grand )?totals?(:| \d[\d ,.]*(baskets|transactions|rows|$))|(source|notes?):|"
    r"(generated|exported|printed)( on| at| by|:| \d)|end of (report|file)|\(?\d+ rows?\b"
)
_WIDEST_LOG = 12
_MOST_LEADS = 3
AS_IT_IS = Message(" If every line is a basket just as it stands, say ", Setting("header", False), ".")

Rows = Sequence[list[str]]


class IsTable(Exception):
    """The text has named columns, which is a job for the table reader."""


def only_baskets(
    cells: pl.DataFrame, name: str, header: bool | None, notes: list[str], may_be_table: bool
) -> pl.DataFrame:
    """The cells less the lines above and below the baskets. Those that are no items are null."""
    lines, rows, times = _sample(cells)
    if may_be_table:
        _check_not_one_hot(rows[:200], name)
    if len(repeats := _repeated_header(cells, lines, rows, times)):
        notes.append(f"Left out {counted(len(repeats), 'repeat')} of the header.")
        cells = cells.filter(~pl.col("line").is_in(repeats.implode()))
        lines, rows, times = _sample(cells)
    skipped, doubtful = _heading(lines, rows, times, bool(header))
    if skipped >= len(rows):
        raise InputError(f"There are no transactions below the header of {name}.")
    body = rows[skipped + doubtful :]
    odd = [place for place in range(skipped, skipped + doubtful) if _is_unlike(rows[place], body, times)]
    if may_be_table and _has_columns(rows[: skipped + doubtful], body, bool(header or odd)):
        raise IsTable
    if not header:
        _check_not_headless_table(body, times, name)
    if odd and not header:
        raise InputError(
            f"Line {lines[odd[0]] + 1} of {name} ({', '.join(rows[odd[0]])[:60]}) may be a title or column "
            "names, since nothing in it occurs again. To skip it, say ",
            *(Setting("header", True), ".", AS_IT_IS),
        )
    skipped = odd[-1] + 1 if odd else skipped
    if skipped > bool(header):
        notes.append(f"The baskets start on line {lines[skipped] + 1}. What is above is a title or header.")
    cells = _without_footer(cells, notes) if len(body) >= _ENOUGH_LINES else cells
    cells = cells.filter(pl.col("line") >= lines[skipped])
    body, leads = rows[skipped : bisect(lines, cells["line"][-1])], list[str]()
    while len(leads) < _MOST_LEADS and (lead := _lead(body, times, name, bool(skipped))):
        leads.append(lead)
        body = [row[1:] for row in body if row[1:]]
    if not leads:
        return cells
    notes.append(f"Each line starts with {' and '.join(leads)}, which is not an item.")
    return cells.with_columns(pl.when(pl.col("line") == pl.col("line").shift(len(leads))).then("label"))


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


def _repeated_header(
    cells: pl.DataFrame, lines: Sequence[int], rows: Rows, times: Mapping[str, int]
) -> pl.Series:
    """The later lines that say the numbered column names again, as when files are joined end to end."""
    for line, row in zip(lines, rows[:MOST_TITLES], strict=False):
        spans_all = are_numbered(row[1:]) and len(row) >= max(map(len, rows))
        if spans_all and not row[1].isdigit() and times[row[1]] > 1:
            holders = cells.filter(pl.col("label").is_in(row)).group_by("line").len()
            if (holders["len"] == len(row)).all() and _ENOUGH_LINES * len(holders) <= cells["line"][-1]:
                return holders.filter(pl.col("line") > line)["line"]
    return cells["line"].clear()


def _without_footer(cells: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    for _ in range(MOST_TITLES):
        start = cells["line"].search_sorted(cells["line"][-1])
        row = cells["label"][start:].to_list()
        if not _FOOTER.match(text := " ".join(row)) or (cells["label"] == row[0]).sum() > 1:
            break
        notes.append(f"Left out a line below the baskets: {text[:60]!r}.")
        cells = cells.head(start)
    return cells


def are_numbered(names: Sequence[str]) -> bool:
    """Whether these are column names such as item1, item2, item3."""
    parts = [re.fullmatch(r"(\D*)([0-9]{1,9})", name) for name in names]
    stems = {(part[1], int(part[2]) - place) if part else None for place, part in enumerate(parts)}
    return len(names) > 1 and len(stems) == 1 and None not in stems


def _is_new(row: list[str], times: Mapping[str, int]) -> bool:
    return all(times[label] == 1 for label in row)


def _is_unlike(row: list[str], body: Rows, times: Mapping[str, int]) -> bool:
    """Whether a row of new labels has more of them than any such basket, or a longer one than any item."""
    return len(body) >= _ENOUGH_LINES and (
        not any(len(other) >= len(row) and _is_new(other, times) for other in body)
        or max(map(len, row)) > max(len(label) for other in body for label in other)
    )


def _heading(lines: Sequence[int], rows: Rows, times: Mapping[str, int], has_header: bool) -> tuple[int, int]:
    """How many first rows are surely titles or column names, and how many after them may be."""
    sure = new = int(has_header)
    has_gaps = lines[-1] - lines[0] > 1.2 * len(lines) + MOST_TITLES
    for place, row in enumerate(rows[sure : min(MOST_TITLES, len(rows) - 1)], sure):
        below = rows[place + 1 :]
        # Columns named 0, 1, 2 may meet row numbers further down, but no items.
        numbered = (
            (are_numbered(row) or are_numbered(row[1:]))
            and len(below) > 3
            and len(row) + 1 >= max(map(len, below))
            and set(row).isdisjoint(label for other in below for label in other[1:])
        )
        if not numbered and not _is_new(row, times):
            break
        new = place + 1
        stands_apart = lines[new] > lines[place] + 1 and not has_gaps and len(rows) >= _ENOUGH_LINES
        # A unit, a group's name or a ruled line, above every column.
        spans_all = len(set(row)) == 1 < len(row) >= max(map(len, below)) and len(rows) >= _ENOUGH_LINES
        is_named = row[0].startswith("# ") or all(map(COLUMN_NAME.fullmatch, row))
        if numbered or stands_apart or spans_all or is_named:
            sure = new
    return sure, new - sure


def _repeats(rows: Rows) -> int:
    """How many rows hold a label twice, as those of a table do whose columns share their values."""
    items = ([label for label in row if label not in NO_ITEM] for row in rows)
    return sum(len(set(row)) < len(row) for row in items)


def _check_not_one_hot(rows: Rows, name: str) -> None:
    body = rows[max(1, min(MOST_TITLES, len(rows) // 2)) :]
    # The first cell of a row may be its name. Quantities show themselves by their many zeros.
    values = [label.lower() for row in body for label in row[1:] if label not in NO_ITEM]
    flags = Counter(map(FLAGS.get, values))
    if 2 * sum(not (label in FLAGS or label[-1].isdigit()) for label in values) > len(values) - flags[False]:
        return  # Words, in rows that are filled up with zeros.
    only_bits = bool(values) and {label for row in body for label in row} == {"0", "1"} != set(rows[0])
    if only_bits or (
        _repeats(body) and (flags[None] < 0.1 * len(values) or flags[False] > 0.3 * len(values))
    ):
        if len(set(rows[0])) < len(rows[0]) and all(label.lower() in FLAGS for label in rows[0]):
            raise InputError(
                f"{name} looks like a one-hot table with no header. Add the items' names.", AS_IT_IS
            )
        if len(rows) > 2 and len(set(rows[0])) < len(rows[0]) <= len(set(rows[1])) > 3:
            advice = "Keep only the one that names the items."
            raise InputError(f"{name} looks like a one-hot table with two header rows. {advice}", AS_IT_IS)
        if len(set(rows[0])) == len(rows[0]):
            raise IsTable


def _even_width(rows: Rows) -> int:
    """The number of cells that nearly all rows have, or 0."""
    ((width, count),) = Counter(map(len, rows)).most_common(1)
    return width if count >= 0.9 * len(rows) else 0


def _has_columns(heading: Rows, body: Rows, is_header: bool) -> bool:
    """Whether a row above the body names its columns, other than as item1, item2 and so on."""
    width, widest = _even_width(body), max(map(len, body))
    for names in reversed(heading):
        if len(set(names)) < 2 or any(
            are_numbered(each) and (not _repeats(body) or COLUMN_NAME.match(each[0]))
            for each in (names, names[1:])
        ):
            continue
        telling = len(body) >= _ENOUGH_LINES or any(map(COLUMN_NAME.fullmatch, names)) or _repeats(body)
        if (len(names) in (width, width - 1) and (telling or is_header)) or (
            is_header and len(names) >= widest
        ):
            return True
    return False


def _check_not_headless_table(body: Rows, times: Mapping[str, int], name: str) -> None:
    """Refuse a table whose rows are not baskets: it would be mined without complaint, to no purpose."""
    if (width := _even_width(body)) < 2 or len(body) <= 5:
        return
    body = [row for row in body if len(row) == width]
    columns = list(zip(*body, strict=True))
    varied = len(set(map(tuple, body))) > 0.5 * len(body)
    for place, cells in enumerate(columns if varied and width <= _WIDEST_LOG else ()):
        # What names the transactions has many values, which recur together or in no other column.
        ids, elsewhere = set(cells), set[str]().union(*columns[:place], *columns[place + 1 :])
        in_runs = len(list(groupby(cells))) == len(ids) < 0.9 * len(body)
        recur = 3 * sum(map(times.__getitem__, ids)) > 4 * len(ids)
        apart = recur and sum(cell in elsewhere for cell in cells) <= len(cells) / 10
        if len(ids) >= max(3 if in_runs else 5, min(len(body) / 50, 50)) and (in_runs or apart):
            raise InputError(
                f"{name} may have a transaction and one item on each line. If so, name the columns, as in ",
                *(Setting("header", False), ", ", Setting("transaction", "column_1"), ", "),
                *(Setting("item", f"column_{width}"), ".", AS_IT_IS),
            )
    if len(body) >= _ENOUGH_LINES and 2 * _repeats(body) > len(body):
        advice = "Add a line that names its columns, and the items will be column=value."
        raise InputError(f"{name} looks like a table of categories with no header. {advice}", AS_IT_IS)


def _lead(rows: Rows, times: Mapping[str, int], name: str, has_header: bool) -> str | None:
    """What the first cell of each row is, if it is not an item."""
    firsts = [row[0] for row in rows]
    if len(rows) < (3 if has_header else _ENOUGH_LINES) or all(len(row) == 1 for row in rows):
        return None
    if all(row[0] == str(len(row) - 1) for row in rows) and len(set(firsts)) > 1:
        return "its number of items"
    if all(map(looks_temporal, firsts[:200])):
        return "a date or time"
    if _is_new(firsts, times) or (has_header and are_numbered(firsts)):
        return "a number or id of its own"
    if are_numbered(firsts):
        raise InputError(
            f"The lines of {name} start with {firsts[0]}, {firsts[1]}, {firsts[2]} and so on, which may be "
            "row numbers or items. If they are row numbers, add a header and say ",
            *(Setting("header", True), ".", AS_IT_IS),
        )
    return None
