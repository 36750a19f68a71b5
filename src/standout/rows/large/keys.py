"""What rows can be grouped by, and the sums of each group in a batch of rows.

Sums travel as a frame with a row for each cell, and the `key_names` and `terms` of a `GroupBy` as columns.
"""

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from standout.errors import InputError
from standout.execution.arrays import Floats
from standout.execution.kernel import lean_kernel
from standout.patterns.conditions import Condition, Conditions
from standout.table.column import TEXT_KINDS, Column
from standout.table.frames.export import polars_series
from standout.table.table import Table

MOST_CELLS = 2_000_000
_WORD = 2**31 - 1  # The largest integer of every database.
_DENSE_CELLS = 1 << 18


@dataclass(frozen=True)
class Binned:
    """A key that numbers a cell by how many of the `edges` it reaches. A missing cell reaches them all."""

    column: str
    edges: tuple[float, ...]


Choices = tuple[Conditions, ...]
"""A key that numbers a row by the first of these descriptions that it meets, or by their count if none."""

Key = str | Binned | Choices
"""A column's name is the key of its own values."""

Meets = Callable[[Condition], NDArray[np.bool_]]


class TooManyCells(InputError):
    def __init__(self, *pieces: object) -> None:
        super().__init__(*pieces or [f"The rows fall into more than the limit of {MOST_CELLS:,} groups."])


def key_size(key: Binned | Choices) -> int:
    return len(key.edges if isinstance(key, Binned) else key) + 1


def key_columns(key: Key) -> list[str]:
    if isinstance(key, tuple):
        return [condition.column for description in key for condition in description]
    return [key if isinstance(key, str) else key.column]


def first_met(choices: Choices, meets: Meets, height: int) -> NDArray[np.unsignedinteger]:
    codes, is_left = np.zeros(height, np.min_scalar_type(len(choices))), np.ones(height, np.bool_)
    for description in choices:
        is_left &= ~reduce(operator.and_, map(meets, description)) if description else False
        codes += is_left.view(np.uint8)
    return codes


def masks_of(table: Table) -> Meets:
    return cache(lambda condition: condition.mask(table.column(condition.column)))


@dataclass(frozen=True)
class GroupBy:
    """One GROUP BY. `centres` has the columns to add up, and what to take from each first."""

    keys: tuple[Key, ...]
    centres: Mapping[str, float]
    where: Conditions = ()
    weights: str | None = None

    @property
    def columns(self) -> list[str]:
        names = [name for key in (*self.keys, (self.where,)) for name in key_columns(key)]
        return list(dict.fromkeys([*names, *self.centres, *filter(None, [self.weights])]))

    @property
    def conditions(self) -> list[Condition]:
        choices = (key for key in (*self.keys, (self.where,)) if isinstance(key, tuple))
        return [condition for key in choices for description in key for condition in description]

    @property
    def by_value(self) -> list[str]:
        return [key for key in self.keys if isinstance(key, str)]

    @cached_property
    def words(self) -> list[list[Binned | Choices]]:
        """The numbered keys, in runs that share an integer. One that follows from others is left out."""
        words: list[list[Binned | Choices]] = [[]]
        for key in self.keys:
            if not isinstance(key, str) and not self._follows(key):
                if math.prod(map(key_size, [*words[-1], key])) > _WORD:
                    words.append([])
                words[-1].append(key)
        return words

    @property
    def key_names(self) -> list[str]:
        values = (f"value_{place}" for place in range(len(self.by_value)))
        return [*(f"word_{place}" for place in range(len(self.words))), *values]

    @property
    def terms(self) -> dict[str, tuple[int, ...] | None]:
        """Each sum's name, and the variables that it multiplies the weight by. None counts the rows."""
        places = range(len(self.centres))
        factors = [(), *((place,) for place in places), *combinations_with_replacement(places, 2)]
        return {"size": None} | {"_".join(["sum", *map(str, each)]): each for each in factors}

    def decoded(self, cells: pl.DataFrame) -> dict[Key, pl.Series]:
        """Each key's value in each cell."""
        codes: dict[Key, NDArray[Any]] = {}
        for name, keys in zip(self.key_names, self.words, strict=False):
            word = cells[name].to_numpy()
            for key in reversed(keys):
                word, codes[key] = np.divmod(word, key_size(key))
        for each in self.keys:
            if isinstance(each, tuple) and each not in codes:
                codes[each] = first_met(each, lambda condition: codes[(condition,),] == 0, len(cells))
        values: dict[Key, pl.Series] = {name: cells[f"value_{at}"] for at, name in enumerate(self.by_value)}
        return {key: pl.Series(own.astype(np.int64)) for key, own in codes.items()} | values

    def tally(self, table: Table, meets: Meets) -> pl.DataFrame:
        """The cells of a batch."""
        height, weights = len(table), np.zeros(0)
        words = [_word(keys, table, meets) for keys in self.words]
        columns = [table.column(name) for name in self.by_value]
        values = np.empty((height, len(self.centres)))
        for place, (name, centre) in enumerate(self.centres.items()):
            values[:, place] = _numbers(table.column(name)) - centre
        if self.weights is not None:
            weights = _numbers(table.column(self.weights))
        sizes = (math.prod(map(key_size, each)) for each in self.words)
        places, count = _places([*zip(words, sizes, strict=True), *map(_value_codes, columns)], height)
        if self.where:
            places[first_met((self.where,), meets, height) > 0] = -1
        sums, examples = np.zeros((count, len(self.terms))), np.zeros(count, np.int64)
        _add_terms(places, weights, values, sums, examples)
        sums, examples = sums[sums[:, 0] > 0], examples[sums[:, 0] > 0]
        cells = [pl.Series(word[examples].astype(np.int64)) for word in words]
        cells += [key_series(column.take(examples)) for column in columns]
        names = [*self.key_names, *self.terms]
        return pl.DataFrame(dict(zip(names, [*cells, *sums.T], strict=True)))

    def merged(self, parts: Sequence[pl.DataFrame]) -> pl.DataFrame:
        cells = pl.concat([part for part in parts if part.height] or parts[:1], how="vertical_relaxed")
        return added_up(cells, self.key_names)

    def _follows(self, key: Binned | Choices) -> bool:
        """Whether each of its conditions is a key by itself."""
        if isinstance(key, Binned):
            return False
        alone = [((condition,),) for description in key for condition in description]
        return alone != [key] and all(each in self.keys for each in alone)


def added_up(cells: pl.DataFrame, keys: Sequence[str]) -> pl.DataFrame:
    """One row for each combination of keys, in their order."""
    cells = cells.group_by(keys).sum().sort(keys, nulls_last=True) if keys else cells.sum()
    if cells.height > MOST_CELLS:
        raise TooManyCells
    return cells


def key_series(column: Column) -> pl.Series:
    """A column's cells in a type that does not depend on its batch."""
    if column.missing().all():
        return pl.Series([None] * len(column.values))
    series = polars_series(column)
    return series.cast(pl.String) if column.kind in TEXT_KINDS else series


def _numbers(column: Column) -> Floats:
    if column.kind == "boolean" or (column.coded and column.missing().all()):
        return np.where(column.missing(), np.nan, column.values)
    if column.coded:
        raise InputError(f"Column {column.name!r} must hold numbers, but holds text.")
    return column.values


def _word(keys: Sequence[Binned | Choices], table: Table, meets: Meets) -> NDArray[np.unsignedinteger]:
    word = np.zeros(len(table), np.min_scalar_type(math.prod(map(key_size, keys))))
    for key in keys:
        word *= key_size(key)
        if isinstance(key, Binned):
            word += np.searchsorted(key.edges, _numbers(table.column(key.column)), "right").astype(word.dtype)
        else:
            word += first_met(key, meets, len(table))
    return word


def _value_codes(column: Column) -> tuple[NDArray[Any], int]:
    """A code for each cell's value, and a bound on the codes."""
    if column.coded:
        return column.values + 1, len(column.levels) + 1
    values = np.unique(column.values)
    return values.searchsorted(column.values), len(values)


def _places(keys: Sequence[tuple[NDArray[Any], int]], height: int) -> tuple[NDArray[np.int64], int]:
    """A number for each combination of codes, and a bound on those numbers."""
    places, count = np.zeros(height, np.int64), 1
    for codes, size in keys:
        places *= size
        places += codes
        count *= size
        if count > _DENSE_CELLS:
            seen, places = np.unique(places, return_inverse=True)
            count = len(seen)
    return places, count


@lean_kernel
def _add_terms(
    places: NDArray[np.int64], weights: Floats, values: Floats, sums: Floats, examples: NDArray[np.int64]
) -> None:
    """Add each row's terms to its cell's, and note the row as an example. A place of -1 is no cell."""
    width = values.shape[1]
    for row in range(len(places)):
        cell = places[row]
        if cell < 0:
            continue
        examples[cell] = row
        weight = weights[row] if len(weights) else 1.0
        sums[cell, 0] += 1
        sums[cell, 1] += weight
        term = 2 + width
        for one in range(width):
            amount = weight * values[row, one]
            sums[cell, 2 + one] += amount
            for other in range(one, width):
                sums[cell, term] += amount * values[row, other]
                term += 1
