"""The first rows of a text file, sheet or frame, and what they show about its layout.

All the evidence comes from two facts about baskets. Items recur, whereas titles, names and ids do not. And a
basket lists each item once, anywhere in its row, whereas a column of a table keeps to values of its own.
"""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, pairwise, zip_longest

import polars as pl

from standout.baskets.transactions import NO_ITEM
from standout.table.formats.fit import shape

CELLS, ROWS = 10_000, 30  # A sample has at least as many of both.
FEWEST_ROWS = 5  # Fewer show no pattern.
UNLIKELY = 0.01  # What true baskets would show less often than this is something else.
MANY = 10
NEARLY_ALL = 0.9
LAST = -1  # As a place: the last filled cell of each row.
ANSWERS = {"yes": "no", "y": "n", "ja": "nein", "oui": "non", "sí": "no", "si": "no"}
YES = {"1", "1.0", "1,0", "true", "t", "x", *ANSWERS}
NO = {"0", "0.0", "0,0", "false", "f", "?", "-", *ANSWERS.values()}

Row = list[str]


@dataclass(frozen=True)
class Sample:
    rows: list[Row]  # An empty cell is "".
    times: Mapping[str, int]  # How many cells of all the data hold each label.
    names: Row = field(default_factory=list)
    is_sure: bool = False  # The user said that each row is a basket.
    whole_columns: list[pl.Series] = field(default_factory=list)  # Those of a frame.

    @cached_property
    def width(self) -> int:
        return max(map(len, self.rows), default=0)

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(filter(None, chain.from_iterable(self.rows)))

    def column(self, place: int) -> Row:
        """The filled cells in one place."""
        rows = self.lists if place == LAST else self.rows
        return [row[place] for row in rows if len(row) > max(place, 0) and row[place]]

    @cached_property
    def blank(self) -> str:
        """What stands where there is no item: nothing, or a word such as 0, no or NA."""
        blanks = {"": self.width * len(self.rows) - self.counts.total()}
        blanks |= {
            word: count for word, count in self.counts.items() if word.lower() in NO or word in NO_ITEM
        }
        return max(blanks, key=blanks.__getitem__)

    @cached_property
    def lists(self) -> list[Row]:
        """The rows less the blanks that fill them up."""
        return [trimmed(row, self.blank) for row in self.rows]

    @cached_property
    def has_gaps(self) -> bool:
        """Whether rows have blanks before their end, as lists have not."""
        return sum(self.blank not in row for row in self.lists) < NEARLY_ALL * len(self.rows)

    @cached_property
    def is_grid(self) -> bool:
        """Whether the rows have one number of cells, filled or not."""
        return self.width > 1 and _even_share(self.rows) >= NEARLY_ALL

    @cached_property
    def is_even(self) -> bool:
        """Whether the rows are filled as those of a table are, and not as lists that end anywhere."""
        return self.is_grid and (self.has_gaps or _even_share(self.lists) >= 3 / 4)

    @cached_property
    def repeats(self) -> bool:
        """Whether rows often hold a label twice."""
        rows = (list(filter(None, row)) for row in (self.rows if self.has_gaps else self.lists))
        return sum(len(set(row)) < len(row) for row in rows) > len(self.rows) / 5

    @cached_property
    def held(self) -> list[pl.Series | None]:
        """For each column that says yes or no or how many, the rows in which it says yes."""
        texts = (pl.Series(cells).replace("", None) for cells in zip_longest(*self.rows, fillvalue=""))
        return list(map(_held, self.whole_columns or texts))

    @cached_property
    def has_ids(self) -> bool:
        """Whether the first column of a table names its rows."""
        if not self.whole_columns:
            return len(set(self.column(0))) == len(self.rows)
        return self.width > 1 and self.held[0] is None and self.whole_columns[0].is_unique().all()

    def is_new(self, row: Row) -> bool:
        """Whether nothing in a row occurs in another."""
        return all(self.times[label] == row.count(label) for label in row if label)


def times_in(labels: pl.Series, wanted: pl.Series) -> dict[str, int]:
    counts = labels.filter(labels.is_in(wanted.implode())).alias("label").value_counts()
    return {str(label): count for label, count in counts.iter_rows()}


def trimmed(row: Row, blank: str = "") -> Row:
    """The first cell always stays."""
    end = len(row)
    while end > 1 and row[end - 1] in ("", blank):
        end -= 1
    return row[:end]


def numbered(names: Row) -> Row:
    """The names that run as item1, item2, item3 do, if most of them do."""
    pattern = shape(names[len(names) // 2]) if names else None
    run = [name for name in names if shape(name) == pattern and re.fullmatch(r"\D*[0-9]{1,9}", name)]
    numbers = [int(re.sub(r"\D", "", name)) for name in run]
    if run and not run[0].isdigit() and min(numbers) <= 1:
        numbers.sort()  # As text, item10 sorts before item2.
    return run if 2 * len(run) > len(names) > 1 and all(b == a + 1 for a, b in pairwise(numbers)) else []


def _even_share(rows: list[Row]) -> float:
    return max(Counter(map(len, rows)).values()) / len(rows)


def _held(cells: pl.Series) -> pl.Series | None:
    if cells.dtype == pl.Boolean:
        return cells.fill_null(False)
    if not cells.count():
        return cells.is_not_null()
    if cells.dtype == pl.String:
        words = cells.str.to_lowercase().fill_null("0")
        if words.is_in([*YES, *NO]).all():
            return words.is_in([*YES])
        if cells.cast(pl.Float64, strict=False).count() < cells.count():
            # Among empty cells, any one mark is a yes: a tick, or the item's name.
            return cells.is_not_null() if cells.has_nulls() and cells.n_unique() == 2 else None
    elif not cells.dtype.is_numeric():
        return None
    amounts = cells.cast(pl.Float64).fill_null(0).to_numpy()
    # Quantities are often zero, which tells them from ids and prices.
    is_often_zero = (amounts == 0).sum() > max(1, len(amounts) / 10)
    return pl.Series(amounts > 0) if is_often_zero or ((amounts == 0) | (amounts == 1)).all() else None
