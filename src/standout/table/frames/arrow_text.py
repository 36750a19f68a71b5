"""The fast way from text with few, short levels to a column, through Arrow's C stream interface.

pandas and polars both keep text in Arrow buffers. Their own ways to number it take two to four times as long,
which is more than many a search.
"""

import ctypes
import sys
from ctypes import CFUNCTYPE, POINTER, Structure, c_char_p, c_int, c_int64, c_void_p
from typing import Any

import numpy as np

from standout.table.column import Column

_MOST_LEVELS = 4096
_ROWS_WORTH_LOADING_NUMBA = 5_000_000
_STRING_VIEWS, _LARGE_STRINGS = b"vu", b"U"
_Release = CFUNCTYPE(None, c_void_p)


def _fields(field_type: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, field_type) for name in names.split()]


class _Schema(Structure):
    _fields_ = (
        *_fields(c_char_p, "format name metadata"),
        *_fields(c_int64, "flags n_children"),
        *_fields(c_void_p, "children dictionary"),
        ("release", _Release),
        ("private_data", c_void_p),
    )


class _Chunk(Structure):
    _fields_ = (
        *_fields(c_int64, "length null_count offset n_buffers n_children"),
        *_fields(c_void_p, "buffers children dictionary"),
        ("release", _Release),
        ("private_data", c_void_p),
    )


class _Stream(Structure):
    _fields_ = (
        ("get_schema", CFUNCTYPE(c_int, c_void_p, POINTER(_Schema))),
        ("get_next", CFUNCTYPE(c_int, c_void_p, POINTER(_Chunk))),
    )


_open_capsule = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def few_levels_column(name: str, strings: Any) -> Column | None:
    """A category from a polars Series or a pyarrow ChunkedArray, or None to leave it to its library."""
    if not sys.modules.get("numba") and len(strings) < _ROWS_WORTH_LOADING_NUMBA:
        return None
    capsule = strings.__arrow_c_stream__()
    address = _open_capsule(capsule, b"arrow_array_stream")
    stream, schema = _Stream.from_address(address), _Schema()
    if stream.get_schema(address, schema):
        return None
    # Levels point into the chunks, so all of them are held until the end.
    held: list[Structure] = [schema]
    try:
        if schema.format not in (_STRING_VIEWS, _LARGE_STRINGS):
            return None
        while not stream.get_next(address, chunk := _Chunk()) and chunk.release:
            held.append(chunk)
        return _from_chunks(name, len(strings), held[1:], schema.format == _STRING_VIEWS)
    finally:
        for part in held:
            part.release(ctypes.addressof(part))


def _from_chunks(name: str, rows: int, chunks: list[Structure], views: bool) -> Column | None:
    import standout.table.frames.text_kernels as kernels

    room = min(max(64, rows // 16), _MOST_LEVELS)
    levels = np.empty((room, kernels.LEVEL_FIELDS), np.int64)
    slots, shortcuts = np.zeros(8 << room.bit_length(), np.int16), np.zeros(kernels.SHORTCUTS, np.int16)
    codes = np.empty(rows, np.int32)
    done = n_levels = 0
    for chunk in chunks:
        if chunk.length:
            part = codes[done : done + chunk.length]
            n_levels = kernels.number_strings(
                chunk.buffers, views, chunk.offset, part, slots, shortcuts, levels, n_levels
            )
            done += chunk.length
            if n_levels < 0:
                return None
    if done != rows:
        return None
    labels = [ctypes.string_at(*place).decode() for place in levels[:n_levels, :2].tolist()]
    ordered = sorted(labels)
    position = dict(zip(ordered, range(n_levels), strict=True))
    kernels.renumber(codes, np.fromiter(map(position.get, labels), np.int32, n_levels))
    return Column(name, "category", codes, tuple(ordered))
