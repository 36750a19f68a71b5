"""Find itemsets among others by a 64-bit key.

A set's key is the sum of its items' keys, so adding or removing an item is one addition. Keys are
not checked against the items: among the 20 million sets that a search may hold, two share one by a
chance of 1 in 100,000.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from standout.baskets.transactions import Codes, signed
from standout.execution.kernel import lean_kernel, step

Keys = NDArray[np.uint64]


class KeyTable(NamedTuple):
    """A hash table with open addressing. Each slot has a position in `keys`, or -1."""

    keys: Keys
    slots: NDArray[np.int32]


def _mix(keys: Any) -> Any:
    """Numbers that look random, one for each key: the end of Steele's SplitMix64."""
    keys = (keys ^ keys >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ keys >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return keys ^ keys >> np.uint64(31)


mixed = step(_mix)


def item_keys(n_items: int) -> Keys:
    """They are the same on every run."""
    return np.asarray(_mix(np.arange(1, n_items + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)))


def set_keys(itemsets: Codes, of_item: Keys) -> Keys:
    return np.asarray(of_item.take(itemsets.T).sum(axis=0))


def key_table(keys: Keys, room: int = 0) -> KeyTable:
    """A table of these keys, with `room` for more."""
    table = KeyTable(keys, np.full(2 << (len(keys) + room).bit_length(), -1, np.int32))
    _fill(table)
    return table._replace(keys=np.append(keys, np.empty(room, np.uint64))) if room else table


def positions(keys: Keys, wanted: Keys) -> NDArray[np.int32]:
    """Where each wanted key is among the keys, or -1. The answer has the shape of `wanted`."""
    found = np.empty(wanted.size, np.int32)
    _find_all(key_table(keys), wanted.ravel(), found)
    return found.reshape(wanted.shape)


@step
def position(table: KeyTable, key: np.uint64) -> int:
    return signed(table.slots[slot_for(table, key)])


@step
def slot_for(table: KeyTable, key: np.uint64) -> int:
    """The slot that holds the key, or else the free one where it belongs."""
    last = len(table.slots) - 1
    slot = signed(key) & last
    while table.slots[slot] >= 0 and table.keys[table.slots[slot]] != key:
        slot = (slot + 1) & last
    return slot


@lean_kernel
def _fill(table: KeyTable) -> None:
    for place in range(len(table.keys)):
        table.slots[slot_for(table, table.keys[place])] = place


@lean_kernel
def _find_all(table: KeyTable, wanted: Keys, found: NDArray[np.int32]) -> None:
    for place in range(len(wanted)):
        found[place] = position(table, wanted[place])
