"""Form the next level from the sets that enough of their subsets have selected."""

import numpy as np
from numpy.typing import NDArray

from standout.baskets.expansion import Extensions, ItemsetLevel
from standout.baskets.transactions import CODE, Codes
from standout.execution.kernel import lean_kernel, step
from standout.execution.machine import peek
from standout.execution.run import Run

_SMALL = 500_000


def elect(level: ItemsetLevel, votes: Extensions, needed: int, n_items: int, run: Run) -> ItemsetLevel:
    """The sets with `needed` votes. Each gets the precision of the last vote it needs, best votes first."""
    n, length = len(votes.item), level.itemsets.shape[1] + 1
    most = n // needed
    elected = ItemsetLevel(np.empty((most, length), CODE), np.empty(most, CODE), np.empty(most))
    memory = np.empty((n, length), CODE), np.empty((2, n), CODE), np.empty(n_items + 1, CODE)

    def tally(_: None) -> int:
        return _elect(level.itemsets, votes, needed, memory, elected, run.stop)

    (n_elected,) = run.map(tally, [None], small=n < _SMALL)
    return ItemsetLevel(elected.itemsets[:n_elected], elected.support[:n_elected], elected.risk[:n_elected])


@lean_kernel
def _elect(
    parents: Codes,
    votes: Extensions,
    needed: int,
    memory: tuple[Codes, Codes, Codes],
    elected: ItemsetLevel,
    stop: NDArray[np.int64],
) -> int:
    sets, orders, places = memory
    n, length = sets.shape
    for vote in range(n):
        carried = votes.item[vote]
        for column in range(length - 1):
            item = parents[votes.parent[vote], column]
            sets[vote, column] = min(item, carried)
            carried = max(item, carried)
        sets[vote, length - 1] = carried
        orders[length & 1, vote] = vote
    for column in range(length - 1, -1, -1):
        if peek(stop, 0):
            return 0
        _sort_by(sets, column, orders[~column & 1], orders[column & 1], places)
    order = orders[0]
    n_elected = start = 0
    for end in range(1, n + 1):
        differs = end == n
        for column in range(0 if differs else length):
            differs |= sets[order[start], column] != sets[order[end], column]
        if not differs:
            continue
        if end - start >= needed:
            for column in range(length):
                elected.itemsets[n_elected, column] = sets[order[start], column]
            elected.support[n_elected] = votes.support[order[start]]
            elected.risk[n_elected] = _nth_least(votes.risk, order, start, end, needed)
            n_elected += 1
        start = end
    return n_elected


@step
def _sort_by(sets: Codes, column: int, order: Codes, new_order: Codes, places: Codes) -> None:
    """One stable pass of a radix sort whose digits are items."""
    for item in range(len(places)):
        places[item] = 0
    for vote in range(len(order)):
        places[sets[vote, column] + 1] += 1
    for item in range(1, len(places)):
        places[item] += places[item - 1]
    for vote in order:
        new_order[places[sets[vote, column]]] = vote
        places[sets[vote, column]] += 1


@step
def _nth_least(risk: NDArray[np.float64], order: Codes, start: int, end: int, nth: int) -> float:
    least = np.inf
    for vote in range(start, end):
        no_greater = 0
        for other in range(start, end):
            no_greater += risk[order[other]] <= risk[order[vote]]
        least = min(least, risk[order[vote]] if no_greater >= nth else np.inf)
    return least
