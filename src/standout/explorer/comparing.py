"""Pinned subgroups side by side, and the rows that they share."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from standout.explorer.focus import Focus
from standout.patterns.mask import mask
from standout.patterns.text import condition_text
from standout.present import figures


def comparison(pinned: Sequence[Focus]) -> dict[str, Any]:
    """`shared[i][j]` is the part of pin i's rows that lie in pin j, or None if their rows cannot be matched."""
    masks = [mask(each.conditions, each.search.dataset.table) for each in pinned]

    def shared(one: int, other: int) -> dict[str, Any] | None:
        if pinned[one].search.dataset.path != pinned[other].search.dataset.path or len(masks[one]) != len(masks[other]):
            return None
        both = int(np.count_nonzero(masks[one] & masks[other]))
        share = both / int(np.count_nonzero(masks[one]))
        return {"rows": both, "share": share, "text": figures.percent(share)}

    return {
        "pins": [
            {
                **each.figures(),
                "search": each.search.summary(),
                "conditions": [{"column": part.column, "text": condition_text(part)} for part in each.conditions],
            }
            for each in pinned
        ],
        "shared": [[shared(one, other) for other in range(len(pinned))] for one in range(len(pinned))],
    }
