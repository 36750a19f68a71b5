"""The medians of nested sets of values, all in one pass."""

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats, Ints
from standout.execution.kernel import lean_kernel


def shrinking_medians(values: Floats, bins: NDArray[np.int32], count: int) -> tuple[Floats, Floats]:
    """For each bin below `count`, how many values lie in higher bins, and their median."""
    order = values.argsort()
    bins = bins[order].astype(np.min_scalar_type(count))
    links = np.arange(len(values) + 1) + np.array([[-1], [1]])
    figures, ends = np.zeros((2, count)), np.bincount(bins, minlength=count).cumsum()
    _remove_in_turn(values[order], bins.argsort(kind="stable"), ends, links, figures)
    return figures[0], figures[1]


@lean_kernel
def _remove_in_turn(values: Floats, leaving: Ints, ends: Ints, links: Ints, figures: Floats) -> None:
    """The sorted values are a linked list, along which the lower middle one moves a step at a time."""
    previous, following, size, gone = links[0], links[1], len(values), 0
    middle = (size - 1) >> 1
    for turn in range(figures.shape[1]):
        for place in leaving[gone : ends[turn]]:
            if size & 1:
                middle = previous[middle] if place >= middle else middle
            else:
                middle = following[middle] if place <= middle else middle
            following[previous[place]], previous[following[place]] = following[place], previous[place]
            size -= 1
        gone = ends[turn]
        if size:
            figures[0, turn] = size
            figures[1, turn] = (values[middle] + values[middle if size & 1 else following[middle]]) / 2
