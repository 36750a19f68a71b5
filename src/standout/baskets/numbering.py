"""Number the items in Python's lists, at several times the speed of a dict.

The kernels read the lists through Python's stable C interface, and an object's `id` is its address. They hold
the interpreter's lock and touch only built-in types, whose methods cannot fail or run a user's code.
"""

import sys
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
_text_length = _function("PyUnicode_GetLength", types.intp, types.intp)
_whole = _function("PyLong_AsLongLongAndOverflow", types.int64, types.intp, types.intp)


class Addresses(NamedTuple):
    baskets: int
    distinct: int
    list_type: int
    text_type: int
    item_type: int
    overflow: int
    """Of the flag that is set for a whole number beyond 64 bits."""


def sizes_of(baskets: list[Any]) -> Ints | None:
    """Each basket's length. None unless all are plain lists, tuples or sets, and the kernels are safe."""
    has_lock = getattr(sys, "_is_gil_enabled", lambda: True)()
    if not (has_lock and sys.hash_info.algorithm.startswith("siphash") and not sys.hash_info.cutoff):
        return None
    sizes = np.empty(len(baskets), np.int64)
    return sizes if _measure(id(baskets), (id(list), id(tuple), id(set), id(frozenset)), sizes) else None


def numbered(baskets: list[Any], sizes: Ints) -> tuple[Ints, list[Any]] | None:
    """Each item's place among the distinct ones, and those in the order of their first appearance.

    None unless all are plain texts or all are 64-bit numbers, and no basket's size has changed. Texts are
    told apart by length and hash: two of a million share those once in 30 million logs.
    """
    kind = int if type(next(chain.from_iterable(baskets), None)) is int else str
    starts, overflow, distinct = np.append(0, sizes.cumsum()), np.zeros(1, np.intc), list[Any]()
    where = Addresses(id(baskets), id(distinct), id(list), id(str), id(kind), overflow.ctypes.data)
    codes, keys, row = np.empty(starts[-1], np.int64), np.empty(0, np.uint64), 0
    while row < len(baskets):
        table = key_table(keys, room=max(_FIRST_ROOM, 3 * len(keys), int(sizes[row])))
        row = _look_up(where, starts, row, table, codes, overflow)
        if row < 0:
            return None
        keys = table.keys[: len(distinct)]
    return codes, distinct


def numbered_by_dict(baskets: list[Any]) -> tuple[Ints, list[Any]]:
    """The same for any items."""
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
    """Number baskets from `row` on while the table has room. Return the next row, or -1 to give up."""
    lock = _lock()
    n_known, is_text = _length(where.distinct), where.item_type == where.text_type
    while 0 <= row < len(starts) - 1 and n_known + starts[row + 1] - starts[row] <= len(table.keys):
        basket, size = _element(where.baskets, row), starts[row + 1] - starts[row]
        items = basket if _type_of(basket) == where.list_type else _as_list(basket)
        # Another thread may have changed the basket since it was measured.
        is_plain = items != 0 and _length(items) == size
        for place in range(size if is_plain else 0):
            item = _element(items, place)
            if _type_of(item) != where.item_type:
                is_plain = False
                break
            if is_text:
                # The hash is of the bytes in memory, which "ab" and "\u6261" share.
                key = np.uint64(_hash(item) + _text_length(item))
            else:
                key = mixed(np.uint64(_whole(item, where.overflow)))
                is_plain &= overflow[0] == 0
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
