"""A table that is too large to load, and the two things that can be asked of it. Each takes one scan."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import filterfalse
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from standout.errors import unknown
from standout.execution.arrays import Floats, Ints
from standout.execution.run import Run
from standout.patterns.conditions import Conditions
from standout.patterns.described import is_description
from standout.rows.large.keys import Choices, GroupBy, Key, Meets, added_up, first_met, masks_of
from standout.table.column import TEXT_KINDS, Column
from standout.table.frames.column_source import ColumnSource
from standout.table.frames.polars_source import series_column
from standout.table.table import Table
from standout.table.typing.conform import in_order

NARROW_CELLS = 10_000_000
_SAMPLE_CELLS = 10_000_000
PREVIEW_ROWS = 100_000
_PREVIEW_CELLS = 2_000_000
# Groupings share a GROUP BY while so many rows of a sample fall into at most so many of its cells.
_TRIAL_ROWS, _TRIAL_CELLS = 40_000, 6_000


class Draw(NamedTuple):
    """Some rows in the order of the table, and the chance that each had of being drawn.

    `rates` are the chances that were asked for, before weights.
    """

    table: Table
    chances: Floats
    rates: Floats


@dataclass(frozen=True)
class GroupSums:
    """The groups of rows that agree in some keys, in the order of those. Each array has an entry a cell.

    `keys` has a `Column` for a key that is a column's name, and otherwise the key's numbers.
    `sums[i]` and `products[i, j]` are weighted sums of the values, each less its centre.
    """

    keys: list[Any]
    rows: Ints
    weights: Floats
    sums: Floats
    products: Floats

    def take(self, kept: NDArray[Any]) -> "GroupSums":
        keys = [key.take(kept) if isinstance(key, Column) else key[kept] for key in self.keys]
        return GroupSums(
            keys, self.rows[kept], self.weights[kept], self.sums[:, kept], self.products[..., kept]
        )


@dataclass(frozen=True)
class Lottery:
    """A row's chance is that of the first of the `strata` that it meets, times its weight."""

    strata: Choices
    rates: tuple[float, ...]
    weights: str | None
    seed: int

    @property
    def columns(self) -> list[str]:
        return GroupBy((self.strata,), {}, (), self.weights).columns

    def odds(self, table: Table, height: int) -> tuple[Floats, Floats]:
        """Each row's chance and its rate. The table may have no columns, and so no height of its own."""
        rates = np.array([*self.rates, 0.0]).take(first_met(self.strata, masks_of(table), height))
        return rates if self.weights is None else rates * table.column(self.weights).values, rates

    def winners(self, table: Table, start: int, height: int) -> NDArray[np.intp]:
        """Row n takes the nth number of one random stream, so batches and workers make no difference."""
        stream = np.random.PCG64(self.seed).advance(start)
        return np.flatnonzero(np.random.Generator(stream).random(height) < self.odds(table, height)[0])


class LargeTable(ABC):
    """`columns` and `height` are the whole table's."""

    def __init__(self, columns: list[str], height: int, run: Run) -> None:
        self.columns, self.height, self.run = columns, height, run
        self._latest: Table | None = None

    def draw(
        self,
        chances: Mapping[Conditions, float],
        columns: Iterable[str],
        weights: str | None = None,
        seed: int = 0,
    ) -> Draw:
        """Draw each row with the chance of the first description that it meets, times its weight if any."""
        lottery = Lottery(tuple(chances), tuple(chances.values()), weights, _own_seed(seed))
        names = self.known([*columns, *lottery.columns])
        if lottery.columns:
            self.preview(lottery.columns)
        self._latest = table = self._draw(lottery, names)
        row_chances, rates = lottery.odds(table, len(table))
        return Draw(table, np.minimum(row_chances, 1), rates)

    def preview(self, columns: Iterable[str]) -> Table:
        """Some rows of these columns and perhaps others, to learn their types from: the latest sample."""
        names = self.known(columns)
        if self._latest is None or not set(names) <= set(self._latest.columns):
            rows = min(PREVIEW_ROWS, max(_PREVIEW_CELLS // max(len(names), 1), PREVIEW_ROWS // 10))
            return self.draw({(): rows / self.height}, names or self.columns[:1]).table
        return self._latest

    def narrowed(self, wanted: Callable[[str], bool], required: Iterable[str]) -> "Table | Self":
        """The wanted columns in memory, if they fit. Otherwise this table."""
        names = self._needed(wanted, required)
        return self.draw({(): 1.0}, names).table if self.height * len(names) <= NARROW_CELLS else self

    def sample(self, wanted: Callable[[str], bool], required: Iterable[str]) -> Table:
        """The wanted columns of as many random rows as fit in memory."""
        names = self._needed(wanted, required)
        return self.draw({(): min(_SAMPLE_CELLS / max(self.height * len(names), 1), 1.0)}, names).table

    def _needed(self, wanted: Callable[[str], bool], required: Iterable[str]) -> Sequence[str]:
        return self.known([*filterfalse(is_description, required), *filter(wanted, self.columns)])

    def tally(
        self,
        groupings: Sequence[Sequence[Key]],
        values: Mapping[str, float] | Sequence[str] = (),
        where: Conditions = (),
        weights: str | None = None,
    ) -> list[GroupSums]:
        """For each list of keys, the cells of all the rows that meet `where`.

        `values` are the columns to add up. As a mapping, it gives a centre to take from each, so that
        squares keep their precision. In a cell where a value is missing, its sums mean nothing.
        """
        centres = dict(values) if isinstance(values, Mapping) else dict.fromkeys(values, 0.0)
        whole = GroupBy(tuple(key for keys in groupings for key in keys), centres, where, weights)
        preview = self.preview(whole.columns)
        plans = _shared_plans(groupings, whole, preview)
        distinct = list({id(plan): plan for plan in plans}.values())
        frames = dict(zip(map(id, distinct), self._tally(distinct), strict=True))
        decoded = {id(plan): plan.decoded(frames[id(plan)]) for plan in distinct}
        return [
            _cells(keys, plan, decoded[id(plan)], frames[id(plan)], preview)
            for keys, plan in zip(groupings, plans, strict=True)
        ]

    @abstractmethod
    def _draw(self, lottery: Lottery, names: list[str]) -> Table: ...

    @abstractmethod
    def _tally(self, plans: Sequence[GroupBy]) -> list[pl.DataFrame]: ...

    def known(self, columns: Iterable[str]) -> list[str]:
        """The names in the order of the table, if it has them all."""
        wanted = set(columns)
        for name in wanted.difference(self.columns):
            raise unknown("column", name, self.columns)
        return [name for name in self.columns if name in wanted]


def _own_seed(seed: int) -> int:
    """Simulated data are often made from the very stream that a small seed starts."""
    return int(np.random.SeedSequence([seed, *b"standout"]).generate_state(1)[0])


def tally_batch(plans: Sequence[GroupBy], table: Table) -> list[pl.DataFrame]:
    meets: Meets = masks_of(table)
    return [plan.tally(table, meets) for plan in plans]


def _shared_plans(groupings: Sequence[Sequence[Key]], whole: GroupBy, preview: Table) -> list[GroupBy]:
    """A plan for each grouping. A row costs the same however many keys a plan has, so they share few."""
    step = slice(None, None, len(preview) // _TRIAL_ROWS + 1)
    trial = Table(ColumnSource(preview.column(name).take(step) for name in whole.columns))
    meets = masks_of(trial)
    shared: list[tuple[Key, ...]] = []
    places = []
    for keys in groupings:
        for place, others in enumerate(shared):
            both = tuple(dict.fromkeys([*others, *keys]))
            if both == others or len(GroupBy(both, {}).tally(trial, meets)) <= _TRIAL_CELLS:
                shared[place] = both
                break
        else:
            place = len(shared)
            shared.append(tuple(dict.fromkeys(keys)))
        places.append(place)
    plans = [replace(whole, keys=keys) for keys in shared]
    return [plans[place] for place in places]


def _cells(
    keys: Sequence[Key], plan: GroupBy, decoded: Mapping[Key, pl.Series], frame: pl.DataFrame, preview: Table
) -> GroupSums:
    own = {f"key_{place}": decoded[key] for place, key in enumerate(keys)}
    frame = added_up(frame.select(list(plan.terms)).with_columns(**own), list(own))
    width, sums = len(plan.centres), frame.select(list(plan.terms)).to_numpy().T
    products = np.zeros((width, width, frame.height))
    one, other = np.triu_indices(width)
    products[one, other] = products[other, one] = sums[2 + width :]
    columns = [
        _like(preview.column(key), frame[name]) if isinstance(key, str) else frame[name].to_numpy()
        for name, key in zip(own, keys, strict=True)
    ]
    return GroupSums(columns, sums[0].astype(np.int64), sums[1], sums[2 : 2 + width], products)


def _like(example: Column, cells: pl.Series) -> Column:
    """Values of a column, with its kind and the order of its levels."""
    if not cells.count():
        return replace(
            example, values=np.full(len(cells), -1 if example.coded else np.nan, example.values.dtype)
        )
    column = series_column(example.name, cells)
    if example.kind not in TEXT_KINDS or column.kind not in TEXT_KINDS:
        return column
    if example.kind == "category" and list(example.levels) == sorted(example.levels):
        return column
    order = dict.fromkeys(map(str, (*example.levels, *column.levels)))
    return replace(in_order(column, list(order)), kind=example.kind)
