"""What every finding that is a set of conditions can do."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from standout.patterns.conditions import Condition
from standout.patterns.mask import implied_kinds, mask
from standout.patterns.sql import to_sql
from standout.patterns.text import describe
from standout.table.column import Kind
from standout.table.reading import Reading


class DescribedRows:
    """A base for records with these fields. `kinds` and `reading` say how new data must be read."""

    if TYPE_CHECKING:
        conditions: tuple[Condition, ...]
        kinds: dict[str, Kind]
        reading: Reading

    @property
    def description(self) -> str:
        return describe(self.conditions)

    def mask(self, data: object) -> NDArray[np.bool_]:
        """Which rows of a file or table meet the description. It needs only the columns that are named."""
        from standout.table.read import as_table

        return mask(self.conditions, as_table(data, self.column_kinds(), self.reading))

    def to_sql(self, dialect: str | None = None) -> str:
        """A WHERE expression for the same rows, in standard SQL or in a database's own dialect."""
        return to_sql(self.conditions, self.column_kinds(), dialect, self.reading)

    def column_kinds(self) -> dict[str, Kind]:
        return implied_kinds(self.conditions) | self.kinds

    def kinds_among(self, known: dict[str, Kind]) -> dict[str, Kind]:
        """Those of a table's kinds that the conditions need."""
        return {each.column: known[each.column] for each in self.conditions if each.column in known}


class DescribedList:
    """A base for results that are a sequence of such findings."""

    if TYPE_CHECKING:

        def __iter__(self) -> Iterator[DescribedRows]: ...

    def column_kinds(self) -> dict[str, Kind]:
        """The columns that the findings name, and how new data must be read for them to apply."""
        return {name: kind for finding in self for name, kind in finding.column_kinds().items()}
