"""Share the first branches of a depth-first search among threads, each with a list of its own."""

from collections.abc import Callable
from functools import partial

from standout.execution.arrays import Ints
from standout.execution.run import Run
from standout.search.branches import NEXT_BRANCH
from standout.search.top import Top

# Most searches end before threads could start, so the calling thread first does this much alone.
WORK_ALONE = 5e6


def report_branches(run: Run, shared: Ints, branches: int) -> None:
    # Later branches have longer lists, so the work done grows faster than their number.
    run.report("Searching", min(shared[NEXT_BRANCH] / max(branches, 1), 1.0) ** 2)


def search_on_threads(
    search: Callable[[Top, float], object],
    top: Top,
    run: Run,
    shared: Ints,
    branches: int,
    budget: float,
    threads: int | None,
) -> None:
    """Go on from where the calling thread gave up. `search` takes a list and its part of the budget."""
    shared -= 1  # That puts its unfinished branch back.
    tops = [top] + [top.fork() for _ in range((threads or run.threads) - 1)]
    tick = partial(report_branches, run, shared, branches)
    run.map(lambda own: search(own, budget / len(tops)), tops, tick=tick)
    for other in tops[1:]:
        top.merge(other)
