"""Build columns from NumPy arrays and Python objects. Every kind of frame comes through here."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from standout.table.column import Column, Kind
from standout.table.zones import zone_with_offsets

BOOLEAN_LEVELS = (False, True)
DAY = 86_400_000_000
EXACT_INTEGERS = 2**53
_MICROSECOND = timedelta(microseconds=1)
_EPOCH = datetime(1970, 1, 1)
# The first match counts: a bool is also a number, and a datetime also a date.
_OBJECT_KINDS: list[tuple[Any, Kind]] = [
    ((bool, np.bool_), "boolean"),
    ((timedelta, np.timedelta64), "duration"),
    ((Real, Decimal), "number"),
    ((datetime, np.datetime64), "datetime"),
    (date, "date"),
    (time, "time"),
]
_CONTAINERS = (list, tuple, set, frozenset, dict, bytes, bytearray, np.ndarray)


def spread(column: Column, codes: NDArray[Any]) -> Column:
    """The column's cells at the given positions, where -1 stands for a missing cell."""
    cells = np.empty(len(column.values) + 1, column.values.dtype)
    cells[:-1] = column.values
    cells[-1] = -1 if column.coded else np.nan
    return Column(column.name, column.kind, cells.take(codes), column.levels, column.zone)


def text_column(name: str, labels: Sequence[str | None], *, declared: bool = False) -> Column:
    """A category with a cell for each label. Its levels are sorted, unless their order is `declared`."""
    distinct = [label for label in dict.fromkeys(labels) if label is not None]
    levels = tuple(distinct if declared else sorted(distinct))
    position: dict[str | None, int] = dict(zip(levels, range(len(levels)), strict=True))
    position[None] = -1
    return Column(name, "category", np.fromiter(map(position.get, labels), np.int32, len(labels)), levels)


def label_of(cell: object) -> str:
    """A cell as the name of a level. 7 and 7.0 are one: in pandas, a missing cell makes 7 a float."""
    if isinstance(cell, float | np.floating) and cell.is_integer() and abs(float(cell)) <= EXACT_INTEGERS:
        return str(int(cell))
    return str(cell)


def array_column(name: str, array: NDArray[Any], absent: NDArray[np.bool_] | None = None) -> Column:
    """A column from an array of any type but bytes or records. Cells marked `absent` are missing."""
    match array.dtype.kind:
        case "b":
            column = Column(name, "boolean", array.astype(np.int32), BOOLEAN_LEVELS)
        case "f":
            numbers = np.ascontiguousarray(_as_written(array), np.float64)
            column = Column(name, "number", numbers, is_single=array.itemsize == 4)
        case "i" | "u":
            column = _integer_column(name, array)
        case "M":
            kind: Kind = "date" if np.datetime_data(array.dtype)[0] in "YMWD" else "datetime"
            column = Column(name, kind, _microseconds(array.astype("M8[us]", copy=False)))
        case "m":
            column = Column(name, "duration", _microseconds(array.astype("m8[us]", copy=False)))
        case _:
            column = object_column(name, array.tolist())
    if absent is None:
        return column
    values = np.where(absent, -1 if column.coded else np.nan, column.values)
    return Column(name, column.kind, values, column.levels, column.zone, column.is_single)


def _as_written(floats: NDArray[Any]) -> NDArray[Any]:
    """Narrow floats as their shortest decimals, as in a CSV file: 0.7, and not 0.699999988079071."""
    if floats.itemsize >= 8:
        return floats
    # Computed values that never recur have no short decimals, and are named by no condition.
    probe = floats[:: len(floats) // 256 + 1]
    probe = probe[np.isfinite(probe)]
    if (
        len(np.unique(probe)) == len(probe) > 64
        and np.mean(_rounded(probe, 6).astype(floats.dtype) == probe) < 0.5
    ):
        return floats
    wide = floats.astype(np.float64)
    left = np.flatnonzero(np.isfinite(floats) & (floats != np.rint(floats)))
    for digits in range(np.finfo(floats.dtype).precision, 10):
        rounded = _rounded(floats[left], digits)
        fits = rounded.astype(floats.dtype) == floats[left]
        wide[left[fits]], left = rounded[fits], left[~fits]
    return wide


def _rounded(floats: NDArray[Any], digits: int) -> NDArray[np.float64]:
    wide = floats.astype(np.float64)
    scale = 10.0 ** np.clip(digits - 1 - np.floor(np.log10(np.abs(wide) + 1e-300)), 0, 60)
    return np.asarray(np.rint(wide * scale) / scale)


def _microseconds(array: NDArray[Any]) -> NDArray[np.float64]:
    counts = array.view(np.int64).astype(np.float64)
    counts[np.isnat(array)] = np.nan
    return counts


def _integer_column(name: str, integers: NDArray[Any]) -> Column:
    numbers = integers.astype(np.float64)
    if integers.itemsize > 4 and len(numbers) and max(integers.max(), -int(integers.min())) > EXACT_INTEGERS:
        distinct, codes = np.unique(integers, return_inverse=True)
        if (np.diff(distinct.astype(np.float64)) == 0).any():
            return spread(text_column(name, [str(integer) for integer in distinct.tolist()]), codes)
    return Column(name, "number", numbers)


def holds_containers(cells: Any) -> bool:
    return any(issubclass(cell_type, _CONTAINERS) for cell_type in set(map(type, cells)))


def object_column(name: str, cells: list[Any]) -> Column:
    """A column from Python objects: of their kind if they share one, and otherwise of their text."""
    if set(map(type, cells)) <= {str, type(None)}:
        return text_column(name, cells)
    absent = np.fromiter(map(is_missing, cells), np.bool_, len(cells))
    present = [cell for cell, gone in zip(cells, absent.tolist(), strict=True) if not gone]
    return spread(_present_column(name, present), np.where(absent, -1, np.cumsum(~absent) - 1))


def is_missing(cell: Any) -> bool:
    # pandas' NA is the one missing value that refuses to be compared.
    return cell is None or type(cell).__name__ == "NAType" or bool(cell != cell)


def _present_column(name: str, cells: list[Any]) -> Column:
    types = set(map(type, cells))
    kinds = {next((kind for base, kind in _OBJECT_KINDS if issubclass(t, base)), "category") for t in types}
    if kinds == {"boolean"}:
        return array_column(name, np.array(cells, np.bool_))
    if kinds == {"number"}:
        if all(issubclass(t, Integral | Decimal) for t in types) and _merge_as_floats(cells):
            return text_column(name, [str(cell) for cell in cells])
        return Column(name, "number", np.array(cells, np.float64))
    if kinds == {"duration"}:
        return array_column(name, np.array(cells, "m8[us]"))
    if kinds == {"date"}:
        days = np.array([cell.toordinal() for cell in cells], np.float64) - _EPOCH.toordinal()
        return Column(name, "date", days * DAY)
    if kinds == {"time"}:
        clocks = [datetime.combine(_EPOCH, cell, None) for cell in cells]
        return Column(name, "time", _since(_EPOCH, clocks))
    if kinds and kinds <= {"date", "datetime"}:
        zones: set[Any] = {getattr(cell, "tzinfo", None) for cell in cells}
        if zones == {None}:
            return array_column(name, np.array(cells, "M8[us]"))
        if None not in zones:
            instants = _since(_EPOCH.replace(tzinfo=UTC), cells)
            offsets = np.array([cell.utcoffset() // _MICROSECOND for cell in cells])
            zone = (
                zone_name(zones.pop(), instants) if len(zones) == 1 else zone_with_offsets(instants, offsets)
            )
            return Column(name, "datetime", instants, zone=zone or "UTC")
    return text_column(name, [label_of(cell) for cell in cells])


def _merge_as_floats(numbers: list[Any]) -> bool:
    large = {number for number in numbers if EXACT_INTEGERS <= abs(number) < np.inf}
    return len({float(Decimal(str(number))) for number in large} - {np.inf, -np.inf}) < len(large)


def _since(start: datetime, moments: list[datetime]) -> NDArray[np.float64]:
    return np.array([(moment - start) // _MICROSECOND for moment in moments], np.float64)


def zone_name(zone: tzinfo, instants: NDArray[np.float64]) -> str:
    """A name that `zoneinfo` and polars know. Failing that it is UTC, which keeps the instants."""
    if name := getattr(zone, "key", None) or getattr(zone, "zone", None):
        return str(name)
    offset = (zone.utcoffset(None) or timedelta()) // _MICROSECOND
    return zone_with_offsets(instants[~np.isnan(instants)], offset) or "UTC"
