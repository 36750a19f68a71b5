"""BSD: exact search over bitsets with branch and bound, shared among threads or workers."""

import math
from functools import partial

import numpy as np

from standout.search.axis import MAX_RANGES
from standout.search.bitsets import Bitsets, make_bitsets
from standout.search.branches import GAVE_UP, NEXT_BRANCH, Stack, new_stack, search_branches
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
    run, depth, sets = problem.rows.run, problem.depth, make_bitsets(problem)
    first = problem.new_top(sets.fingerprint() if problem.merges_complements else 0)
    shared = np.zeros(2, np.int64)

    def search(top: Top) -> None:
        own = new_stack(sets, ranking, depth, shared, run.stop)
        own.kept[0], own.bounds[0], own.lengths[0] = root.kept[0], root.bounds[0], root.lengths[0]
        own.lows[0] = root.lows[0]
        search_branches(ranking, top, sets, own, False, budget / len(tops))

    def tick() -> None:
        # Later branches have longer lists, so the work done grows faster than their number.
        run.report("Searching", min(shared[NEXT_BRANCH] / max(root.lengths[0], 1), 1.0) ** 2)

    root = new_stack(sets, ranking, depth, shared, run.stop)
    search_branches(ranking, first, sets, root, True, math.inf)
    if portion := problem.portion:
        first.floor[0] = max(first.floor[0], portion.floor)
        places = range(portion.first, root.lengths[0], portion.every)
        # A portion may take its part of the budget twice over, since some are larger than others.
        allowed = 2 * budget / portion.every
        run.map(partial(_search_portion, ranking, first, sets, root, allowed), [places], tick=tick)
        return None if shared[GAVE_UP] else first
    # Most searches end before threads could start. Otherwise the unfinished branch is put back.
    search_branches(ranking, first, sets, root, False, min(WORK_FOR_THREADS, budget))
    if not shared[GAVE_UP]:
        return first
    if threads is None and can_spread(problem):
        return spread(partial(bsd, ranking=ranking, budget=budget), problem, first)
    shared -= 1
    tops = [first] + [first.fork() for _ in range((threads or run.threads) - 1)]
    run.map(search, tops, tick=tick)
    for other in tops[1:]:
        first.merge(other)
    return None if shared[GAVE_UP] else first


def _search_portion(
    ranking: Ranking, top: Top, sets: Bitsets, stack: Stack, budget: float, places: range
) -> None:
    for place in places:
        stack.shared[NEXT_BRANCH], stack.lengths[0] = place, place + 1
        budget = search_branches(ranking, top, sets, stack, False, budget)
