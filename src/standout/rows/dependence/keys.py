"""Columns that may name a repeated unit, such as a customer. The target plays no part here.

Two rows of one customer agree in the customer's other columns. So do two rows of one age in `age_group`,
but that column changes smoothly from one age to the next, and a customer's columns do not.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from standout.execution.arrays import Floats, Ints
from standout.rows.dependence.names import names_category, names_identifier, names_time, names_unit
from standout.table.column import Column

FEWEST_UNITS = 40

_FEWEST_PAIRS = 20
_MOST_PAIRS = 200
_MOST_TRIED = 50
_FEWEST_DIFFERING = 12
_MOST_EXCEPTIONS = 0.03
_ALIKE = 0.3
_MOST_STATES = 60  # So few levels with only a coarser category above them are a hierarchy, not units.
_DENSE = 0.3


class Key(NamedTuple):
    """`pairs` is [2, pair]: rows of the sample that share a value."""

    column: Column
    levels: int
    pairs: Ints
    is_named: bool
    is_identifier: bool

    @property
    def is_label(self) -> bool:
        """Otherwise it is a quantity, such as the customer's income, that happens to tell the units apart."""
        return self.is_identifier or self.column.coded


def keys(columns: Sequence[Column], sample: Floats) -> Iterator[Key]:
    """`sample` is [column, row], with the rows in random order."""
    places = [place for place, each in enumerate(columns) if _may_be_key(each)]
    ordered = np.sort(sample[places], axis=1)
    same = ordered[:, 1:] == ordered[:, :-1]
    repeated = np.count_nonzero(same[:, 1:] > same[:, :-1], axis=1)
    levels = np.count_nonzero(ordered[:, 1:] > ordered[:, :-1], axis=1) + 1
    repeating = np.flatnonzero((repeated >= _FEWEST_PAIRS) & (levels >= FEWEST_UNITS)).tolist()

    def unlikeliness(at: int) -> tuple[bool, bool, bool]:
        column = columns[places[at]]
        is_named = names_identifier(column.name) or names_unit(column.name)
        return not is_named, not column.coded, not is_whole(ordered[at])

    # Each is compared with every other column, so of a very wide table only the likeliest are tried.
    for at in sorted(sorted(repeating, key=unlikeliness)[:_MOST_TRIED]):
        if key := _key(columns, sample, places[at], ordered[at], int(levels[at])):
            yield key


def is_whole(values: Floats) -> bool:
    return bool((np.floor(values) == values).sum() == np.count_nonzero(values == values))


def _may_be_key(column: Column) -> bool:
    return column.kind == "number" or (column.kind == "category" and len(column.levels) >= FEWEST_UNITS)


def _key(columns: Sequence[Column], sample: Floats, place: int, ordered: Floats, levels: int) -> Key | None:
    column, same = columns[place], np.concatenate([[False], ordered[1:] == ordered[:-1], [False]])
    # The first and the last row of each repeated value, in the order of the values.
    ends = np.array([np.flatnonzero(same[1:] > same[:-1]), np.flatnonzero(same[1:] < same[:-1])])
    pairs = sample[place].argsort()[ends[:, :: ends.shape[1] // _MOST_PAIRS + 1]]
    one, other = sample[:, pairs[0]], sample[:, pairs[1]]
    strangers = one[:, np.random.default_rng(0).permutation(one.shape[1])]
    differing, by_chance = (np.count_nonzero(np.abs(one - each) > 0, axis=1) for each in (other, strangers))
    is_constant = (by_chance >= _FEWEST_DIFFERING) & (differing <= _MOST_EXCEPTIONS * by_chance)
    is_constant[place] = False

    is_label = column.coded or is_whole(one[place])
    if is_label and names_identifier(column.name):
        return Key(column, levels, pairs, is_named=True, is_identifier=True)
    if is_label and names_unit(column.name):
        closeness = np.delete(_closeness(one, other, strangers), place)
        is_unit = is_constant.any() or (closeness > max(_ALIKE, 4 / np.sqrt(one.shape[1]))).any()
        return Key(column, levels, pairs, is_named=True, is_identifier=True) if is_unit else None
    if not is_constant.any():
        return None
    if column.coded:
        has_figures = any(not columns[each].coded for each in np.flatnonzero(is_constant).tolist())
        is_hierarchy = names_category(column.name) or (levels <= _MOST_STATES and is_constant.sum() == 1)
        return Key(column, levels, pairs, False, False) if has_figures or not is_hierarchy else None
    constants = one[is_constant]
    is_rough = _closeness(constants[:, 1:], constants[:, :-1], strangers[is_constant, 1:]) < _ALIKE
    is_dense = levels >= _DENSE * (np.nanmax(ordered) - ordered[0])
    is_identifier = bool(is_label and is_dense and not names_time(column.name))
    needed = 1 if is_label else 2
    return Key(column, levels, pairs, False, is_identifier) if is_rough.sum() >= needed else None


def _closeness(cells: Floats, partners: Floats, strangers: Floats) -> Floats:
    """By column, from 0 if a row is no closer to its partner than to a stranger, to 1 if it always is."""
    near, far = np.abs(cells - partners), np.abs(cells - strangers)
    closer, further = np.count_nonzero(near < far, axis=1), np.count_nonzero(near > far, axis=1)
    return np.asarray((closer - further) / np.maximum(closer + further, 1))
