"""The fast way from text with few levels to a column, through Arrow's C stream interface.

pandas and polars both keep text in Arrow buffers. Their own ways to number it take two to six times as long,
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


class _Schema(Structure):
    _fields_ = (("format", c_char_p), ("name", c_void_p), ("metadata", c_void_p), ("flags", c_int64))
    _fields_ += (("n_children", c_int64), ("children", c_void_p), ("dictionary", c_void_p))
    _fields_ += (("release", _Release), ("private_data", c_void_p))


class _Chunk(Structure):
    _fields_ = (("length", c_int64), ("null_count", c_int64), ("offset", c_int64), ("n_buffers", c_int64))
    _fields_ += (("n_children", c_int64), ("buffers", c_void_p), ("children", c_void_p))
    _fields_ += (("dictionary", c_void_p), ("release", _Release), ("private_data", c_void_p))


class _Stream(Structure):
    _fields_ = (
        ("get_schema", CFUNCTYPE(c_int, c_void_p, POINTER(_Schema))),
        ("get_next", CFUNCTYPE(c_int, c_void_p, POINTER(_Chunk))),
    )


_open_capsule = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def few_levels_column(name: str, strings: Any) -> Column | None:
    """A category from a polars Series or a pyarrow ChunkedArray, or None if its library should do the work."""
    if "numba" not in sys.modules and len(strings) < _ROWS_WORTH_LOADING_NUMBA:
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
    import standout.table.text_kernels as kernels

    room = min(max(64, rows // 16), _MOST_LEVELS)
    levels = np.empty((room, kernels.LEVEL_FIELDS), np.int64)
    slots = np.zeros(8 << room.bit_length(), np.int16)
    codes = np.empty(rows, np.int32)
    done = n_levels = 0
    for chunk in chunks:
        if chunk.length:
            part = codes[done : done + chunk.length]
            n_levels = kernels.number_strings(
                chunk.buffers, views, chunk.offset, part, slots, levels, n_levels
            )
            done += chunk.length
            if n_levels < 0:
                return None
    if done != rows:
        return None
    labels = [ctypes.string_at(*place).decode() for place in levels[:n_levels, :2].tolist()]
    ordered = sorted(labels)
    position = dict(zip(ordered, range(n_levels), strict=True))
    kernels.renumber(codes, np.array([-1, *map(position.get, labels)], np.int32))
    return Column(name, "category", codes, tuple(ordered))
