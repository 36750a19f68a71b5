"""Fayyad and Irani's cuts: split where the classes' entropy falls most, while that repays its description."""

import heapq
import math

import numpy as np

from standout.execution.arrays import Floats, Ints


def entropy_cuts(values: Floats, cells: Floats, classes: Ints, weights: Ints | None, most_bins: int) -> Ints:
    """Cuts among a column's distinct `values`. If `most_bins` ends it early, the most useful are kept."""
    present = ~np.isnan(cells)
    places, classes = values.searchsorted(cells[present]), classes[present]
    order = places.argsort()
    places, classes = places[order], classes[order]
    counts = np.ones(len(order)) if weights is None else weights[present][order].astype(np.float64)

    def split(first: int, last: int) -> list[tuple[float, int, int, int]]:
        """The accepted cut of the values from `first` to before `last`, if there is one."""
        if last - first < 2:
            return []
        rows = slice(*places.searchsorted([first, last]))
        sizes, spread, kinds = np.zeros((3, 2, last - first))
        for label in np.unique(classes[rows]):
            below = np.bincount(
                places[rows] - first, counts[rows] * (classes[rows] == label), last - first
            ).cumsum()
            sides = np.array([below, below[-1] - below])
            sizes, spread, kinds = sizes + sides, spread + _n_log_n(sides), kinds + (sides > 0)
        # Each side's size times its entropy. The last cut leaves all on the left.
        bits = _n_log_n(sizes) - spread
        cut = int(bits[:, :-1].sum(axis=0).round(9).argmin())
        size, kind, gain = sizes[0, -1], kinds[0, -1], bits[0, -1] - bits[:, cut].sum()
        parts = (kinds[:, cut] * bits[:, cut] / sizes[:, cut]).sum()
        price = math.log2(size - 1) + math.log2(3 ** int(kind) - 2) - kind * bits[0, -1] / size + parts
        return [(-gain, first + cut + 1, first, last)] if gain > price else []

    cuts, waiting = list[int](), split(0, len(values))
    while waiting and len(cuts) < most_bins - 1:
        _, cut, first, last = heapq.heappop(waiting)
        cuts.append(cut)
        for each in split(first, cut) + split(cut, last):
            heapq.heappush(waiting, each)
    return np.array(sorted(cuts), np.int64)


def _n_log_n(counts: Floats) -> Floats:
    return counts * np.log2(np.maximum(counts, 1))
