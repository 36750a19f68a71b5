"""A target's variables, as columns of a table."""

from dataclasses import replace

from standout.errors import InputError
from standout.table.column import Column
from standout.table.read import column_from
from standout.table.table import Table
from standout.targets.base import Target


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
    """A column of the table, or an array with a value for each of its rows."""
    if isinstance(target, Target):
        raise InputError(
            f"This needs a column or an array, not a model target such as {type(target).__name__}."
        )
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
    return column
