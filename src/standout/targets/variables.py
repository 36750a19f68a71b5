"""A target's variables, as columns of a table."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from standout.errors import InputError
from standout.patterns.conditions import Conditions
from standout.patterns.described import DescribedColumn, described_column, is_description
from standout.patterns.parse import parse
from standout.table.column import Column
from standout.table.read import column_from
from standout.table.table import Table
from standout.targets.base import Target


class SavedDescription(str):
    """A description that an earlier call has read. Other rows need not hold the levels that it names."""

    conditions: Conditions


def target_columns(table: Table, target: Target) -> list[Column]:
    """An array with no name of its own is called after its role."""
    columns = [target_column(table, each) for each in target.variables]
    return [
        replace(column, name=role) if column.name == "target" and not is_name(given) else column
        for column, given, role in zip(columns, target.variables, target.roles, strict=True)
    ]


def is_name(target: object) -> bool:
    return not hasattr(target, "__len__") or isinstance(target, str)


def target_column(table: Table, target: object) -> Column:
    """A column of the table, a description, or an array with a value for each of its rows."""
    if isinstance(target, Target):
        raise InputError(
            f"This needs a column or an array, not a model target such as {type(target).__name__}."
        )
    if isinstance(target, SavedDescription):
        return described_column(str(target), target.conditions, table.column)
    if is_description(target) and target not in table.columns:
        return described_column(str(target), parse(str(target), table), table.column)
    if is_name(target):
        if (column := table.column(str(target))).kind == "list":
            raise InputError(f"Column {column.name!r} holds lists, so it cannot be the target.")
        return column
    if (
        isinstance(target, list | tuple)
        and 1 < len(target) < len(table)
        and all(isinstance(each, str) and each in table.columns for each in target)
    ):
        raise InputError(f"For several targets at once, use standout.Means{tuple(target)!r}.")
    name = getattr(target, "name", None)
    column = column_from(name if isinstance(name, str) and name else "target", target, table)
    if len(column.values) != len(table):
        raise InputError(
            f"The target has {len(column.values):,} values, but the data has {len(table):,} rows."
        )
    # Arithmetic keeps a series' name: (guess - frame.pay).abs() is called pay, and is no pay.
    return replace(column, name="target") if _is_misnamed(column, table) else column


def described_in(columns: Iterable[Column]) -> dict[str, Conditions]:
    return {each.name: each.conditions for each in columns if isinstance(each, DescribedColumn)}


def _is_misnamed(column: Column, table: Table) -> bool:
    if column.name not in table.columns or not table.searchable(column.name):
        return False
    own = table.column(column.name)
    return own.levels != column.levels or not np.array_equal(own.values, column.values, equal_nan=True)
