"""Columns whose cells are lists of tags. Each distinct list is a level, spelled as JSON."""

import json
from collections.abc import Collection, Iterable
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from standout.table.column import Column
from standout.table.frames import arrays

_LISTS = (list, tuple, set, frozenset, np.ndarray)


def _are_tags(cells: Iterable[Any]) -> bool:
    """Whether cells are lists of text or of whole numbers, to judge by the first item."""
    for cell in cells:
        if isinstance(cell, _LISTS) and getattr(cell, "ndim", 1) == 1:
            for item in cell:
                if item is not None:
                    return isinstance(item, str | Integral) and not isinstance(item, bool)
        elif isinstance(cell, complex) or arrays.holds_containers([cell]):
            return False
    return True


def list_column(name: str, cells: Collection[Any]) -> Column | None:
    """None unless the cells are lists of tags. A plain cell among them counts as a list of one."""
    if not _are_tags(cells):
        return None
    spell = json.JSONEncoder(ensure_ascii=False).encode
    texts = [None if tags is None else spell(tags) for tags in map(_tags, cells)]
    return replace(arrays.text_column(name, texts), kind="list")


def _tags(cell: Any) -> list[str] | None:
    if not isinstance(cell, _LISTS):
        return None if arrays.is_missing(cell) else [arrays.label_of(cell)]
    tags = [arrays.label_of(item) for item in cell if not arrays.is_missing(item)]
    return sorted(tags) if isinstance(cell, set | frozenset) else tags
