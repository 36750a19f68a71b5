"""Portion out an exact search of a small table among a cluster's workers, each with a copy of the rows."""

from collections.abc import Callable
from contextlib import closing
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from standout.execution.arrays import Ints
from standout.execution.run import Run
from standout.rows.partitions import Partition, Rows
from standout.rows.scope import own_part
from standout.search.counting import Codes
from standout.search.encoded import Encoded
from standout.search.problem import KernelObjective, Portion, Problem
from standout.search.ranking import Ranking
from standout.search.space import Space
from standout.search.statistics import Statistics
from standout.search.top import Top
from standout.table.column import Column

Method = Callable[[Problem], Top | None]

# More portions even out the load and learn sooner what to prune, but each repeats the first level.
_PORTIONS_A_THREAD = 4


class _Job(NamedTuple):
    """A problem as plain arrays, which can travel."""

    method: Method
    space: Space
    ranking: Ranking
    settings: dict[str, Any]
    codes: Codes
    sums: Ints
    weights: Ints | None
    size: int
    whole: Ints


def can_spread(problem: Problem) -> bool:
    rows = problem.rows
    return bool(rows.run.workers) and rows.can_gather and problem.ranking is not None


def spread(method: Method, problem: Problem, top: Top) -> Top | None:
    """Add what each portion finds to `top`. None if the method gives up on one."""
    run = problem.rows.run
    assert run.workers and problem.ranking
    count = run.workers.slots * _PORTIONS_A_THREAD
    portions = (
        Portion(number, count, float(top.floor[0]))
        for number in range(count)
        if not (number and run.out_of_time())
    )
    rows, statistics = problem.rows, problem.objective.statistics
    job = _Job(
        method,
        problem.space,
        problem.ranking,
        {name: getattr(problem, name) for name in ("depth", "k", "floor", "merges_complements", "priced")},
        rows.gather(problem.encoded.codes),
        rows.gather(statistics.array),
        None if rows.size == rows.height else rows.gather(attrgetter("weights")),
        rows.size,
        statistics.whole,
    )
    done = 0

    def tick() -> None:
        run.report("Searching", done / count)

    with closing(run.workers.spread(_search_portion, job, portions, tick)) as results:
        for _, found in results:
            if found is None:
                return None
            top.merge(found)
            done += 1
    run.out_of_time()
    return top


def _search_portion(job: _Job, portion: Portion, run: Run) -> Top | None:
    rows = Rows(
        len(job.codes), job.size, run, [Partition({}, [Column("", "number", job.sums[:, 1])], job.weights, 0)]
    )
    encoded = Encoded(job.space, rows, rows.derive(own_part, job.codes.copy()))
    statistics = Statistics(rows, rows.derive(own_part, job.sums), job.whole, np.ones(1), np.zeros(1))
    objective = KernelObjective(statistics, job.ranking)
    return job.method(Problem(encoded, objective, portion=portion, **job.settings))
