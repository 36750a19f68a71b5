"""Number the items in Python's lists, at several times the speed of a dict.

The kernels read the lists through Python's stable C interface, and an object's `id` is its address. They hold
the interpreter's lock and touch only built-in types, whose methods cannot fail or run a user's code.
"""

from collections import defaultdict
from itertools import chain, count
from typing import Any, NamedTuple

import numpy as np
from numba import types

from standout.baskets.lookup import KeyTable, key_table, mixed, slot_for
from standout.baskets.transactions import signed
from standout.execution.arrays import Ints
from standout.execution.kernel import lean_kernel, step

_FIRST_ROOM = 4096
_FAR = np.uint64(0x9E3779B97F4A7C15)


def _function(name: str, result: Any, *arguments: Any) -> Any:
    return types.ExternalFunction(name, result(*arguments))


_lock = _function("PyGILState_Ensure", types.intc)
_unlock = _function("PyGILState_Release", types.void, types.intc)
_type = _function("PyObject_Type", types.intp, types.intp)
_release = _function("Py_DecRef", types.void, types.intp)
_length = _function("PyObject_Size", types.intp, types.intp)
_as_list = _function("PySequence_List", types.intp, types.intp)
_element = _function("PyList_GetItem", types.intp, types.intp, types.intp)
_append = _function("PyList_Append", types.intc, types.intp, types.intp)
_hash = _function("PyObject_Hash", types.intp, types.intp)
_whole = _function("PyLong_AsLongLongAndOverflow", types.int64, types.intp, types.intp)


class Addresses(NamedTuple):
    baskets: int
    distinct: int
    list_type: int
    text_type: int
    whole_type: int
    overflow: int
    """Of the flag that is set for a whole number beyond 64 bits."""


def sizes_of(baskets: list[Any]) -> Ints | None:
    """The length of each basket, or None unless all are plain lists, tuples or sets."""
    sizes = np.empty(len(baskets), np.int64)
    return sizes if _measure(id(baskets), (id(list), id(tuple), id(set), id(frozenset)), sizes) else None


def numbered(baskets: list[Any], sizes: Ints) -> tuple[Ints, list[Any]]:
    """Each item's place among the distinct ones, and those in the order of their first appearance.

    Texts are told apart by their 64-bit hashes: two of a million share one once in 30 million logs.
    """
    starts, overflow, distinct = np.append(0, sizes.cumsum()), np.zeros(1, np.intc), list[Any]()
    where = Addresses(id(baskets), id(distinct), id(list), id(str), id(int), overflow.ctypes.data)
    codes, keys, row = np.empty(starts[-1], np.int64), np.empty(0, np.uint64), 0
    while row < len(baskets):
        table = key_table(keys, room=max(_FIRST_ROOM, 3 * len(keys), int(sizes[row])))
        row = _look_up(where, starts, row, table, codes, overflow)
        if row < 0:
            return _numbered_by_dict(baskets)
        keys = table.keys[: len(distinct)]
    return codes, distinct


def _numbered_by_dict(baskets: list[Any]) -> tuple[Ints, list[Any]]:
    code_of: dict[Any, int] = defaultdict(count().__next__)
    return np.fromiter(map(code_of.__getitem__, chain.from_iterable(baskets)), np.int64), list(code_of)


@lean_kernel
def _measure(baskets: int, kinds: tuple[int, ...], sizes: Ints) -> bool:
    lock, row = _lock(), 0
    while row < len(sizes) and _type_of(_element(baskets, row)) in kinds:
        sizes[row] = _length(_element(baskets, row))
        row += 1
    _unlock(lock)
    return row == len(sizes)


@lean_kernel
def _look_up(where: Addresses, starts: Ints, row: int, table: KeyTable, codes: Ints, overflow: Any) -> int:
    """Number baskets from `row` on while the table has room. Return the next row, or -1 at another type."""
    lock = _lock()
    n_known = _length(where.distinct)
    while 0 <= row < len(starts) - 1 and n_known + starts[row + 1] - starts[row] <= len(table.keys):
        basket, size = _element(where.baskets, row), starts[row + 1] - starts[row]
        items = basket if _type_of(basket) == where.list_type else _as_list(basket)
        # Another thread may have changed the basket since it was measured.
        is_plain = items != 0 and _length(items) == size
        for place in range(size if is_plain else 0):
            item = _element(items, place)
            kind = _type_of(item)
            if kind == where.text_type:
                key = np.uint64(_hash(item))
            elif kind == where.whole_type:
                # Moved, or 0 would have the key of the empty text.
                key = mixed(np.uint64(_whole(item, where.overflow)) ^ _FAR)
                is_plain &= overflow[0] == 0
            else:
                is_plain = False
                break
            slot = slot_for(table, key)
            if table.slots[slot] < 0:
                table.slots[slot], table.keys[n_known] = n_known, key
                is_plain &= _append(where.distinct, item) == 0
                n_known += 1
            codes[starts[row] + place] = table.slots[slot]
        if items != basket:
            _release(items)
        row = row + 1 if is_plain else -1
    _unlock(lock)
    return row


@step
def _type_of(thing: int) -> int:
    kind = _type(thing)
    _release(kind)
    return signed(kind)
