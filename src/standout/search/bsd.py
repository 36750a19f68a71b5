"""BSD: exact search over bitsets with branch and bound, shared among threads or workers."""

import math
from functools import partial
from itertools import product

import numpy as np

from standout.execution.run import Run
from standout.search.axis import MAX_RANGES
from standout.search.bitsets import Bitsets, make_bitsets
from standout.search.branches import GAVE_UP, NEXT_BRANCH, Stack, falls_with_lows, new_stack, search_branches
from standout.search.problem import Portion, Problem
from standout.search.ranking import Ranking
from standout.search.space import Space
from standout.search.spreading import can_spread, spread
from standout.search.threads import WORK_ALONE, report_branches, search_on_threads
from standout.search.top import Top

MAX_BYTES = 1 << 30


def fits_bsd(space: Space, height: int) -> bool:
    choices = sum(space.choice_counts)
    return choices <= MAX_RANGES and choices * (height / 8 + 128) <= MAX_BYTES


def bsd(
    problem: Problem, ranking: Ranking, budget: float = math.inf, threads: int | None = None
) -> Top | None:
    """The top k, or None if that takes more than `budget` nanoseconds of work."""
    run, sets = problem.rows.run, make_bitsets(problem)
    top = problem.new_top(sets.fingerprint() if problem.merges_complements else 0)
    sides = [sets, sets.lows_first()] if ranking.two_sided and falls_with_lows(ranking, sets) else [sets]
    for depth, side in product(depths_for(problem.depth, len(sides) > 1), sides):
        root = new_stack(side, ranking, depth, np.zeros(2, np.int64), run.stop)
        search_branches(ranking, top, side, root, True, math.inf)
        if problem.portion:
            _search_portion(problem.portion, ranking, top, side, root, budget, run)
        else:
            search_branches(ranking, top, side, root, False, min(WORK_ALONE, budget))
            if not root.shared[GAVE_UP]:
                continue
            if threads is None and can_spread(problem):
                return spread(partial(bsd, ranking=ranking, budget=budget), problem, top)
            search = partial(_search_from, ranking, side, root)
            search_on_threads(search, top, run, root.shared, root.lengths[0], budget, threads)
        if root.shared[GAVE_UP]:
            return None
    return top


def depths_for(depth: int, needs_bar: bool) -> list[int]:
    """A short search first finds most of the bar, which spares much of the search of a weaker side."""
    return [2, depth] if needs_bar and depth > 2 else [depth]


def _search_from(ranking: Ranking, sets: Bitsets, root: Stack, top: Top, budget: float) -> None:
    """Search the root's branches with a stack of this thread's own."""
    own = new_stack(sets, ranking, len(root.path), root.shared, root.stop)
    own.kept[0], own.bounds[0], own.lengths[0] = root.kept[0], root.bounds[0], root.lengths[0]
    own.lows[0] = root.lows[0]
    search_branches(ranking, top, sets, own, False, budget)


def _search_portion(
    portion: Portion, ranking: Ranking, top: Top, sets: Bitsets, root: Stack, budget: float, run: Run
) -> None:
    """A worker's share of the branches. It may take its part of the budget twice over, as some are larger."""
    top.floor[0], branches = max(top.floor[0], portion.floor), int(root.lengths[0])

    def search(left: float) -> None:
        for place in range(portion.first, branches, portion.every):
            root.shared[NEXT_BRANCH], root.lengths[0] = place, place + 1
            left = search_branches(ranking, top, sets, root, False, left)

    run.map(search, [2 * budget / portion.every], tick=partial(report_branches, run, root.shared, branches))
