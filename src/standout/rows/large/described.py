"""A large table with one more column, which says whether each row meets a description."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
import polars as pl

from standout.patterns.conditions import Conditions, Range
from standout.patterns.described import DescribedColumn, compared_columns, described_column, source_names
from standout.rows.large.keys import Choices, GroupBy, Key
from standout.rows.large.table import Draw, GroupSums, LargeTable, Lottery
from standout.table.table import Table


class DescribedTable(LargeTable):
    """It puts each question to the other table, in terms of that one's own columns."""

    def __init__(self, table: LargeTable, name: str, conditions: Conditions) -> None:
        super().__init__([*table.columns, name], table.height, table.run)
        self._table, self._name = table, name
        # The column's three values, and a description for each. A row has the first that it meets.
        self._values = DescribedColumn(
            name, "boolean", np.array([1, 0, -1], np.int32), (False, True), conditions=conditions
        )
        self._known: Conditions = tuple(map(Range, compared_columns(conditions)))
        self._cases: Choices = ((*conditions, *self._known), self._known, ())

    def draw(
        self,
        chances: Mapping[Conditions, float],
        columns: Iterable[str],
        weights: str | None = None,
        seed: int = 0,
    ) -> Draw:
        rates, own = [*chances.values(), 0.0], dict[Conditions, float]()
        for description, place in self._spelt_out(tuple(chances)):
            own.setdefault(description, rates[place])
        names = [*(name for name in columns if name != self._name), *source_names(self._values)]
        sample = self._table.draw(own, names, weights, seed)
        column = described_column(self._name, self._values.conditions, sample.table.column)
        self._latest = sample.table.replacing({self._name: column}, [])
        return sample._replace(table=self._latest)

    def tally(
        self,
        groupings: Sequence[Sequence[Key]],
        values: Mapping[str, float] | Sequence[str] = (),
        where: Conditions = (),
        weights: str | None = None,
    ) -> list[GroupSums]:
        """`where` may only ask that the column is not missing. Several cells may have the same keys."""
        if Range(self._name) in where:
            where = (*(each for each in where if each != Range(self._name)), *self._known)
        found = self._table.tally([list(map(self._key, keys)) for keys in groupings], values, where, weights)
        for keys, cells in zip(groupings, found, strict=True):
            for at, key in enumerate(keys):
                if key == self._name:
                    cells.keys[at] = self._values.take(cells.keys[at])
                elif isinstance(key, tuple):
                    places = [place for _, place in self._spelt_out(key)]
                    cells.keys[at] = np.array([*places, len(key)])[cells.keys[at]]
        return found

    def _key(self, key: Key) -> Key:
        if isinstance(key, tuple):
            return tuple(description for description, _ in self._spelt_out(key))
        return self._cases[:2] if key == self._name else key

    def _spelt_out(self, choices: Choices) -> Iterator[tuple[Conditions, int]]:
        """Choices that do not name the column, each with the place of the one that it stands for."""
        if all(each.column != self._name for description in choices for each in description):
            yield from zip(choices, range(len(choices)), strict=True)
            return
        for case, conditions in enumerate(self._cases):
            for place, description in enumerate((*choices, ())):
                if all(each.mask(self._values)[case] for each in description if each.column == self._name):
                    yield (*conditions, *(each for each in description if each.column != self._name)), place

    def _draw(self, lottery: Lottery, names: list[str]) -> Table:
        return self._table._draw(lottery, names)

    def _tally(self, plans: Sequence[GroupBy]) -> list[pl.DataFrame]:
        return self._table._tally(plans)
