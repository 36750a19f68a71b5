"""A description as the target, such as `bill >= 600`. Each table gains a column of yes and no for it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from standout.change.options import ChangeOptions
from standout.errors import InputError, unknown
from standout.patterns.conditions import Conditions
from standout.patterns.described import described_column, is_description
from standout.patterns.parse import parse
from standout.table.table import Table
from standout.targets.variables import SavedDescription

if TYPE_CHECKING:
    from standout.rows.large.table import LargeTable


def target_conditions(table: "Table | LargeTable", target: object) -> Conditions:
    """There are none unless the target is a description."""
    if isinstance(target, SavedDescription):
        return target.conditions
    if not is_description(target) or target in table.columns:
        return ()
    if isinstance(table, Table):
        return parse(str(target), table)
    from standout.rows.large.scope import parse_for

    return parse_for(table, str(target))


def with_described(
    tables: Sequence["Table | LargeTable"], name: str, conditions: Conditions, options: ChangeOptions
) -> tuple[list["Table | LargeTable"], ChangeOptions]:
    """The options then leave the description's own columns out of the search."""
    sources = list(dict.fromkeys(each.column for each in conditions))
    if options.by in sources:
        raise InputError(
            f"The column {options.by!r} is in the target, so it cannot also tell the sides apart."
        )
    wider: list[Table | LargeTable] = []
    for table, place in zip(tables, ("", " in the baseline"), strict=False):
        if lacking := [each for each in sources if each not in table.columns]:
            raise unknown("column", lacking[0], table.columns, place)
        if isinstance(table, Table):
            wider.append(table.replacing({name: described_column(name, conditions, table.column)}, []))
        else:
            from standout.rows.large.described import DescribedTable

            wider.append(DescribedTable(table, name, conditions))
    return wider, replace(options, ignore=[*(options.ignore or ()), *sources])
