"""A table of any height as small tables, one after the other, for work that keeps every row."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from standout.patterns.conditions import Condition, Conditions
from standout.rows.batches.scan import Scan
from standout.table.column import Kind, Value
from standout.table.read import as_table
from standout.table.reading import Reading
from standout.table.table import Table


def masked_tables(
    scan: Scan, descriptions: Sequence[Conditions], kinds: Mapping[str, Kind], reading: Reading
) -> Iterator[tuple[Table, list[NDArray[np.bool_]]]]:
    """Each batch, read as the data behind a result was, and its rows that meet each description."""

    def tables() -> Iterator[Table]:
        for piece in scan.pieces(1):
            for content in piece():
                part = content if isinstance(content, Table) else scan.joined(content)
                if len(part if isinstance(part, Table) else part.frame):
                    yield as_table(part, kinds, reading, scan.typing((), inside=False))

    @cache
    def occurs(name: str, level: Value) -> bool:
        return any(level in table.column(name).levels for table in tables())

    def meets(condition: Condition, table: Table) -> NDArray[np.bool_]:
        """A level is matched by another spelling only if the whole table lacks it."""
        column = table.column(condition.column)
        rows = condition.mask(column)
        absent = [
            level for level in condition.named_values if isinstance(level, str) and level not in column.levels
        ]
        if not absent or (condition.mask(replace(column, levels=(*column.levels, *absent))) == rows).all():
            return rows
        elsewhere = (level for level in absent if occurs(column.name, level))
        return condition.mask(replace(column, levels=(*column.levels, *elsewhere)))

    for table in tables():
        yield table, [np.logical_and.reduce([meets(each, table) for each in own]) for own in descriptions]
