"""Pinned subgroups side by side, and the rows that they share."""

from functools import cache
from typing import Any

import numpy as np

from standout import figures
from standout.errors import InputError
from standout.explorer.dataset import OpenData
from standout.explorer.focus import Focus
from standout.explorer.workspace import State


def comparison(state: State) -> dict[str, Any]:
    """`shared[i][j]` is the part of pin i's rows that lie in pin j, or None if their tables differ.

    Rows count as they do in pin i's own run. A pin that cannot be measured is `waiting`, with the reason.
    """
    pinned, shown, waiting = [], [], []
    for pin in state.pins:
        try:
            focus = Focus.of(state.search(pin.run), pin.where, pin.value)
            shown.append(_pin(focus) | {"pin": pin._asdict()})
            pinned.append(focus)
        except InputError as error:
            waiting.append({"pin": pin._asdict(), "reason": str(error)})
    members, sizes = [each.members() for each in pinned], [each.row_counts() for each in pinned]
    covers = [np.zeros(len(each.search.dataset.table), np.bool_) for each in pinned]
    for cover, rows in zip(covers, members, strict=True):
        cover[rows] = True
    same_rows = cache(OpenData.has_rows_of)

    def shared(one: int, other: int) -> dict[str, Any] | None:
        if not same_rows(pinned[one].search.dataset, pinned[other].search.dataset):
            return None
        rows = int(sizes[one].sum(where=covers[other][members[one]]))
        share = rows / int(sizes[one].sum())
        return {"rows": rows, "share": share, "text": figures.percent(share)}

    places = range(len(pinned))
    table = [[shared(one, other) for other in places] for one in places]
    return {"pins": shown, "waiting": waiting, "shared": table}


def _pin(focus: Focus) -> dict[str, Any]:
    conditions = [{"column": each.column, "text": each.text} for each in focus.conditions]
    return {**focus.figures(), "search": focus.search.summary(), "conditions": conditions}
