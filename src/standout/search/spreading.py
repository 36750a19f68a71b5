"""Share out an exact search of a small table among a cluster's workers, each with a copy of the rows."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from operator import attrgetter
from typing import Any

import numpy as np

from standout.execution.run import Run
from standout.rows.partitions import Rows
from standout.search.problem import Problem, Share
from standout.search.ranking import Ranking
from standout.search.top import Top
from standout.table.column import Column

Method = Callable[[Problem], Top | None]

# More shares even out the load and learn sooner what to prune, but each repeats the first level.
_SHARES_A_THREAD = 4


def can_spread(problem: Problem) -> bool:
    rows = problem.rows
    return bool(rows.run.workers) and rows.can_gather and isinstance(problem.objective, Ranking)


def spread(method: Method, problem: Problem, top: Top) -> Top | None:
    """Add what each share finds to `top`. None if the method gives up on one."""
    run = problem.rows.run
    assert run.workers
    parts = problem.rows.each(attrgetter("codes", "stats", "weights"))
    arrays = [None if own[0] is None else np.concatenate(own) for own in zip(*parts, strict=True)]
    count = run.workers.slots * _SHARES_A_THREAD
    shares = (
        Share(number, count, float(top.floor[0]))
        for number in range(count)
        if not (number and run.out_of_time())
    )
    job = method, replace(problem, rows=None), arrays  # type: ignore[arg-type]
    done = 0

    def tick() -> None:
        run.report("Searching", done / count)

    with closing(run.workers.spread(_search_share, job, shares, tick)) as results:
        for _, found in results:
            if found is None:
                return None
            top.merge(found)
            done += 1
    run.out_of_time()
    return top


def _search_share(job: tuple[Method, Problem, list[Any]], share: Share, run: Run) -> Top | None:
    method, problem, (codes, stats, weights) = job
    rows = Rows([], [Column("", "number", stats[:, 1])], weights, run)
    (partition,) = rows.partitions
    partition.codes, partition.stats = codes.copy(), stats
    return method(replace(problem, rows=rows, share=share))
