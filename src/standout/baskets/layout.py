"""Tell the baskets in a text file from what else people keep there: titles, headers and row numbers.

The evidence throughout is that items recur, and that titles, column names and ids do not.
"""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import NoReturn

import polars as pl

from standout.errors import InputError
from standout.table.names import counted

FLAGS = {
    **dict.fromkeys(("1", "1.0", "1,0", "true", "t", "yes", "y", "x"), True),
    **dict.fromkeys(("0", "0.0", "0,0", "false", "f", "no", "n", "?"), False),
}
# What programs write to fill up a short row. `None` is left out, since it can be a real label.
PADDING = ["NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "<NA>"]
MOST_TITLES = 6

_SAMPLE_CELLS = 20_000
# In fewer lines than this, a label that occurs only once is no surprise.
_ENOUGH_LINES = 10
_COLUMN_NAME = re.compile(
    r"(?i)(transaction|basket|order|invoice|item|product)(s|\(s\))?[ _]?(id|no|name|number)?|t?id"
)
_FOOTER = re.compile(
    r"(?i)# |(grand )?totals?(:| \d[\d ,.]*(baskets|transactions|rows|$))|(source|notes?):|"
    r"(generated|exported|printed)( on| at| by|:| \d)|end of (report|file)|\(?\d+ rows?\b"
)
AS_IT_IS = "If every line is a basket just as it stands, say header=False (--no-header)."

Rows = Sequence[list[str]]


class OneHotError(Exception):
    """The text has a column for each item, which is a job for the table reader."""


def only_baskets(cells: pl.DataFrame, name: str, header: bool | None, notes: list[str]) -> pl.DataFrame:
    """The cells less the lines above and below the baskets. A line's first is null if it is no item."""
    lines, rows, times = _sample(cells)
    if len(repeats := _repeated_header(cells, lines, rows, times)):
        notes.append(f"Left out {counted(len(repeats), 'repeat')} of the header.")
        cells = cells.filter(~pl.col("line").is_in(repeats.implode()))
        lines, rows, times = _sample(cells)
    skipped, doubtful = _heading(lines, rows, times, bool(header))
    if skipped >= len(rows):
        raise InputError(f"There are no transactions below the header of {name}.")
    body = rows[skipped + doubtful :]
    if not header:
        _check_not_long(rows[: skipped + doubtful], body, name)
    odd = [place for place in range(skipped, skipped + doubtful) if _is_unlike(rows[place], body, times)]
    if odd and not header:
        if len(rows[odd[-1]]) > 2 and len(rows[odd[-1]]) >= max(map(len, body)):
            _refuse_table(rows[odd[-1]], name)
        raise InputError(
            f"Line {lines[odd[0]] + 1} of {name} ({', '.join(rows[odd[0]])[:60]}) may be a title or column "
            f"names, since nothing in it occurs again. To skip it, say header=True (--header). {AS_IT_IS}"
        )
    skipped = odd[-1] + 1 if odd else skipped
    if skipped > bool(header):
        notes.append(f"The baskets start on line {lines[skipped] + 1}. What is above is a title or header.")
    cells = _without_footer(cells, notes) if len(body) >= _ENOUGH_LINES else cells
    cells = cells.filter(pl.col("line") >= lines[skipped])
    if lead := _lead(rows[skipped : bisect(lines, cells["line"][-1])], times, name, bool(skipped)):
        notes.append(f"The first cell of each line is {lead}, and was not taken as an item.")
        return cells.with_columns(pl.when(~pl.col("line").is_first_distinct()).then("label"))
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
        is_named = row[0].startswith("# ") or all(map(_COLUMN_NAME.fullmatch, row))
        if numbered or stands_apart or spans_all or is_named:
            sure = new
    return sure, new - sure


def check_not_one_hot(cells: pl.DataFrame, name: str) -> None:
    rows = cells.group_by("line", maintain_order=True).agg("label")["label"].to_list()
    body = rows[max(1, min(MOST_TITLES, len(rows) // 2)) :]
    # The first cell of a row may be its name. Quantities show themselves by their many zeros.
    values = [label.lower() for row in body for label in row[1:] if label not in PADDING]
    flags = Counter(map(FLAGS.get, values))
    repeats = any(len(set(row)) < len(row) for row in body)
    only_bits = bool(values) and {label for row in body for label in row} == {"0", "1"} != set(rows[0])
    if only_bits or (repeats and (flags[None] < 0.1 * len(values) or flags[False] > 0.3 * len(values))):
        if len(set(rows[0])) < len(rows[0]) and all(label.lower() in FLAGS for label in rows[0]):
            raise InputError(
                f"{name} looks like a one-hot table with no header. Add the items' names. {AS_IT_IS}"
            )
        if len(rows) > 2 and len(set(rows[0])) < len(rows[0]) <= len(set(rows[1])) > 3:
            raise InputError(
                f"{name} looks like a one-hot table with two header rows. Keep only the one that names "
                f"the items. {AS_IT_IS}"
            )
        raise OneHotError


def _check_not_long(heading: Rows, body: Rows, name: str) -> None:
    """Refuse a table whose rows are not baskets: it would be mined without complaint, to no purpose."""
    ((width, n_regular),) = Counter(map(len, body)).most_common(1)
    if width < 2 or n_regular < 0.9 * len(body):
        return
    names = next((row for row in reversed(heading) if len(row) in (width, width - 1)), [])
    if len(names) > 1 and (len(body) >= _ENOUGH_LINES or any(map(_COLUMN_NAME.fullmatch, names))):
        if are_numbered(names) or are_numbered(names[1:]):
            return
        _refuse_table(names, name)
    firsts = [row[0] for row in body]
    n_ids, n_runs = len(set(firsts)), len(list(groupby(firsts)))
    apart = set(firsts).isdisjoint(label for row in body for label in row[1:])
    varied = len(set(map(tuple, body))) > 0.9 * len(body) >= 5 and max(3, len(body) / 50) <= n_ids < len(body)
    if varied and (n_runs == n_ids or (width == 2 and apart)):
        raise InputError(
            f"{name} may have a transaction and one item on each line. If so, give it a header and name the "
            f"columns with transaction= and item=. {AS_IT_IS}"
        )


def _refuse_table(names: list[str], name: str) -> NoReturn:
    raise InputError(
        f"{name} looks like a table with the columns {', '.join(map(repr, names[:8]))}. "
        "If it has an item on each row, name the columns with transaction= and item=. "
        "If it has a basket on each row, say header=True (--header)."
    )


def _lead(rows: Rows, times: Mapping[str, int], name: str, has_header: bool) -> str | None:
    """What the first cell of each row is, if it is not an item."""
    firsts = [row[0] for row in rows]
    if len(rows) < (3 if has_header else _ENOUGH_LINES) or all(len(row) == 1 for row in rows):
        return None
    if all(row[0] == str(len(row) - 1) for row in rows) and len(set(firsts)) > 1:
        return "its number of items"
    if _is_new(firsts, times) or (has_header and are_numbered(firsts)):
        return "a number or id of its own"
    if are_numbered(firsts):
        raise InputError(
            f"The lines of {name} start with {firsts[0]}, {firsts[1]}, {firsts[2]} and so on, which may be "
            "row numbers or items. If they are row numbers, add a header and say header=True (--header). "
            + AS_IT_IS
        )
    return None
