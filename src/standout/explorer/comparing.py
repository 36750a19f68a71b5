"""Pinned subgroups side by side, and the rows that they share."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from standout import figures
from standout.explorer.focus import Focus
from standout.patterns.text import condition_text
from standout.rows.partitions import as_bits


def comparison(pinned: Sequence[Focus]) -> dict[str, Any]:
    """`shared[i][j]` is the part of pin i's rows that lie in pin j, or None if their tables differ."""
    datasets = [each.search.dataset for each in pinned]
    sources = [(each.path, each.reading.get("sheet"), len(each.table)) for each in datasets]
    covers = []
    for each, dataset in zip(pinned, datasets, strict=True):
        inside = np.zeros(len(dataset.table), np.bool_)
        inside[each.members()] = True
        covers.append(as_bits(inside))

    def count(one: int, other: int) -> int:
        return int(np.bitwise_count(covers[one] & covers[other]).sum())

    def shared(one: int, other: int) -> dict[str, Any] | None:
        if sources[one] != sources[other]:
            return None
        share = count(one, other) / count(one, one)
        return {"rows": count(one, other), "share": share, "text": figures.percent(share)}

    places = range(len(pinned))
    return {
        "pins": list(map(_pin, pinned)),
        "shared": [[shared(one, other) for other in places] for one in places],
    }


def _pin(focus: Focus) -> dict[str, Any]:
    conditions = [{"column": each.column, "text": condition_text(each)} for each in focus.conditions]
    return {**focus.figures(), "search": focus.search.summary(), "conditions": conditions}
