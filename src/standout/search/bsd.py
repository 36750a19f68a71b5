"""BSD: exact search over bitsets with branch and bound, shared among threads or workers."""

import math
from functools import partial
from itertools import product

import numpy as np

from standout.search.axis import MAX_RANGES
from standout.search.bitsets import Bitsets, make_bitsets
from standout.search.branches import GAVE_UP, NEXT_BRANCH, Stack, falls_with_lows, new_stack, search_branches
from standout.search.problem import Problem
from standout.search.ranking import Ranking
from standout.search.space import Space
from standout.search.spreading import can_spread, spread
from standout.search.top import Top

MAX_BYTES = 1 << 30
WORK_FOR_THREADS = 5e6


def fits_bsd(space: Space, height: int) -> bool:
    choices = sum(space.choice_counts)
    return choices <= MAX_RANGES and choices * (height / 8 + 128) <= MAX_BYTES


def bsd(
    problem: Problem, ranking: Ranking, budget: float = math.inf, threads: int | None = None
) -> Top | None:
    """The top k, or None if that takes more than `budget` nanoseconds of work."""
    sets = make_bitsets(problem)
    top = problem.new_top(sets.fingerprint() if problem.merges_complements else 0)
    sides = [sets, sets.lows_first()] if ranking.two_sided and falls_with_lows(ranking, sets) else [sets]
    for depth, side in product(depths_for(problem.depth, len(sides) > 1), sides):
        root = new_stack(side, ranking, depth, np.zeros(2, np.int64), problem.rows.run.stop)
        search_branches(ranking, top, side, root, True, math.inf)
        if not problem.portion:
            # Most searches end before threads could start. Otherwise the unfinished branch is put back.
            search_branches(ranking, top, side, root, False, min(WORK_FOR_THREADS, budget))
            if not root.shared[GAVE_UP]:
                continue
            if threads is None and can_spread(problem):
                return spread(partial(bsd, ranking=ranking, budget=budget), problem, top)
            root.shared[:] -= 1
        _search_on_threads(problem, ranking, top, side, root, budget, threads)
        if root.shared[GAVE_UP]:
            return None
    return top


def depths_for(depth: int, needs_bar: bool) -> list[int]:
    """A short search first finds most of the bar, which spares much of the search of a weaker side."""
    return [2, depth] if needs_bar and depth > 2 else [depth]


def _search_on_threads(
    problem: Problem,
    ranking: Ranking,
    first: Top,
    sets: Bitsets,
    root: Stack,
    budget: float,
    threads: int | None,
) -> None:
    run, shared = problem.rows.run, root.shared

    def search(top: Top) -> None:
        own = new_stack(sets, ranking, len(root.path), shared, run.stop)
        own.kept[0], own.bounds[0], own.lengths[0] = root.kept[0], root.bounds[0], root.lengths[0]
        own.lows[0] = root.lows[0]
        search_branches(ranking, top, sets, own, False, budget / len(tops))

    def tick() -> None:
        # Later branches have longer lists, so the work done grows faster than their number.
        run.report("Searching", min(shared[NEXT_BRANCH] / max(root.lengths[0], 1), 1.0) ** 2)

    if portion := problem.portion:
        first.floor[0] = max(first.floor[0], portion.floor)
        places = range(portion.first, root.lengths[0], portion.every)
        # A portion may take its part of the budget twice over, since some are larger than others.
        allowed = 2 * budget / portion.every
        run.map(partial(_search_portion, ranking, first, sets, root, allowed), [places], tick=tick)
        return
    tops = [first] + [first.fork() for _ in range((threads or run.threads) - 1)]
    run.map(search, tops, tick=tick)
    for other in tops[1:]:
        first.merge(other)


def _search_portion(
    ranking: Ranking, top: Top, sets: Bitsets, stack: Stack, budget: float, places: range
) -> None:
    for place in places:
        stack.shared[NEXT_BRANCH], stack.lengths[0] = place, place + 1
        budget = search_branches(ranking, top, sets, stack, False, budget)
