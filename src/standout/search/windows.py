"""Look for a narrow range of one column, such as a few bad days, that the grid's wide bins would dilute."""

from dataclasses import replace

import numpy as np

from standout.patterns.values import roundest, to_value
from standout.search.polish import Draft, Polisher, Term

_EDGES = 254
_WIDTHS = np.array([1, 2, 3, 5, 8])
# In a smaller table, a bin of the grid holds few rows as it is.
_FEWEST_ROWS = 1500
# In a taller one a window still holds a thousand rows of a sample of this size. It is tested on all its rows.
_MOST_ROWS = 250_000


def best_window(polisher: Polisher) -> Draft | None:
    """The best run of a few of about 250 bins, tuned. None if none repays its cost."""
    space, rows, objective = polisher.space, polisher.rows, polisher.objective
    grids = {}
    for column, axis in enumerate(space.axes if rows.size >= _FEWEST_ROWS and objective.slack else ()):
        if axis.fine and axis.ranges:
            step = -(-len(axis.fine[0]) // _EDGES)
            grids[column] = [side[::step].copy() for side in axis.fine]
    if not grids:
        return None
    named = [(space.axes[column].name, above) for column, (_, above) in grids.items()]
    best, draft = 0.0, None
    stride = max(rows.height // _MOST_ROWS, 1)
    for (column, (below, above)), sums in zip(
        grids.items(), replace(objective.statistics, stride=stride).by_bin((), named), strict=True
    ):
        running, cost = sums.cumsum(axis=0), space.costs[column, 1]
        start, width = (np.add.outer(np.arange(len(above)), _WIDTHS) < len(above)).nonzero()
        stop = start + _WIDTHS[width]
        ranks = polisher.ranks(running[stop] - running[start], cost * stride)
        if ranks.max() > best:
            axis, best, ends = space.axes[column], ranks.max(), (start[ranks.argmax()], stop[ranks.argmax()])
            low, high = (to_value(axis.column, roundest(axis.column, below[end], above[end])) for end in ends)
            draft = Draft((Term(column, axis.between(low, high), cost),))
    return draft and polisher.tuned(draft)
