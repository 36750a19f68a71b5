"""`swap_randomise`: how good the best subgroup looks when there is nothing to find."""

import math
from collections.abc import Iterator, Sequence
from contextlib import closing
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from standout.errors import InputError, unknown, whole_number
from standout.execution.progress import Progress
from standout.execution.run import Run, Workers
from standout.rows.partitions import Partition, Rows, cells_of
from standout.search.encoded import Encoded
from standout.search.methods import Searcher
from standout.search.space import Space
from standout.subgroups.discovery import discover
from standout.subgroups.limits import depth_for, goals_for
from standout.subgroups.options import Options
from standout.subgroups.prepare import prepare
from standout.subgroups.question import Question, open_for
from standout.table.column import Column
from standout.targets.averages.names import find_quality
from standout.targets.base import Measure
from standout.targets.column import PlainColumn
from standout.targets.goals import Goals

MAX_RUNS = 100_000
_SHARES_A_THREAD = 4
_NOT_SEARCH_OPTIONS = {
    "k",
    "diverse",
    "min_quality",
    "budget",
    "filters",
    "filter_threshold",
    "weights",
    "weights_are",
    "extremes",
    "groups",
    "adjust_for",
}


@dataclass(frozen=True, repr=False)
class NullDistribution(Sequence[float]):
    """The best quality of each search on a shuffled target, and the `observed` best on the real one."""

    qualities: tuple[float, ...]
    observed: float
    quality: str
    alpha: float

    @property
    def threshold(self) -> float:
        """Chance exceeds this at most `alpha` of the time. It is infinite if the runs are too few."""
        allowed = math.floor(self.alpha * (len(self) + 1) + 1e-9)
        return sorted(self.qualities)[-allowed] if allowed else math.inf

    def p_value(self, quality: float | None = None) -> float:
        """The chance of a best quality this high, by default the observed one, if nothing stands out."""
        quality = self.observed if quality is None else quality
        return (1 + sum(each >= quality - 1e-9 * abs(quality) for each in self)) / (1 + len(self))

    def plot(self, *, width: int | None = None) -> Any:
        """An Altair chart of the shuffled qualities, the threshold and the observed best."""
        from standout.present.charts.null import null_distribution

        return null_distribution(self, width)

    def __len__(self) -> int:
        return len(self.qualities)

    @overload
    def __getitem__(self, index: int) -> float: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[float, ...]: ...
    def __getitem__(self, index: int | slice) -> float | tuple[float, ...]:
        return self.qualities[index]

    def __repr__(self) -> str:
        verdict = f"Above {self.threshold:.4g} is significant"
        if self.threshold == math.inf:
            verdict = f"It takes {math.ceil(1 / self.alpha - 1 - 1e-9):,} for anything to be significant"
        return (
            f"In {len(self):,} shuffles the median best {self.quality} was {np.median(self.qualities):.4g}. "
            f"{verdict} at {self.alpha:g}. "
            f"The real best is {self.observed:.4g} (p = {self.p_value():.2g})."
        )


def swap_randomise(
    data: object,
    target: object,
    value: object = None,
    *,
    runs: int = 100,
    alpha: float = 0.05,
    threads: int | None = None,
    progress: bool | Progress | None = None,
    client: object = None,
    **search: Any,
) -> NullDistribution:
    """Shuffle the target `runs` times, and keep the best quality of each textbook search.

    `search` takes the options of `find_subgroups` that decide which subgroups exist and how they rank,
    and `seed`. With a Dask `client`, its workers share out the runs.

    >>> import standout
    >>> orders = {"region": ["east"] * 30 + ["west"] * 70, "late": [1] * 24 + [0] * 69 + [1] * 7}
    >>> shuffles = standout.swap_randomise(orders, "late", runs=50)
    >>> shuffles.observed > shuffles.threshold
    True
    """
    known = Options.__annotations__.keys() - _NOT_SEARCH_OPTIONS
    for name in search.keys() - known:
        raise unknown("option", name, sorted(known), " for swap_randomise")
    runs = whole_number("runs", runs, 1, MAX_RUNS)
    if Options(alpha=alpha).alpha is None:
        raise InputError("swap_randomise needs an alpha for its threshold.")
    options, asked = Options(**search, k=1, diverse=False, alpha=None), PlainColumn(target)
    with (
        Run(threads) as run,
        Run(1, None, progress) as shown,
        open_for(data, asked, options, run, client, ["swap_randomise"]) as source,
    ):
        prepared = prepare(Question.of(source, asked, value, options), options, run)
        question, searcher = prepared.question, replace(prepared.searcher, repeated=True)
        goals = goals_for(options, question.direction, searcher.rows.size)
        trial = _Shuffles(searcher.space, options, question.outcomes[0], question.measures, goals)
        random = np.random.default_rng(options.seed)
        observed = trial.best(replace(searcher))
        if observed == -math.inf:
            raise InputError("No subgroup meets the limits on size, so there is no quality to compare.")
        if run.workers:
            cells = [searcher.rows.gather(partial(cells_of, each.name)) for each in prepared.columns]
            columns = [replace(each, values=own) for each, own in zip(prepared.columns, cells, strict=True)]
            qualities = trial.spread(columns, random, runs, run.workers, shown)
        else:
            qualities = trial.shuffled(searcher, random, runs, shown)
    return NullDistribution(tuple(qualities), observed, find_quality(options.quality).name, alpha)


@dataclass(frozen=True)
class _Shuffles:
    """A search without its rows, so that it can travel to workers."""

    space: Space
    options: Options
    outcome: Column
    measures: Sequence[Measure]
    goals: Goals

    def best(self, searcher: Searcher) -> float:
        lists = (
            discover(searcher, [each.bind(searcher.rows, self.goals)]).subgroups for each in self.measures
        )
        return max((found[0].quality for found in lists if found), default=-math.inf)

    def shuffled(self, searcher: Searcher, random: np.random.Generator, runs: int, shown: Run) -> list[float]:
        rows, qualities = searcher.rows, []
        for done in range(runs):
            shown.report("Shuffling", done / runs)
            rows.each(_shuffle, self.outcome, random.permutation(rows.height))
            # On a copy, so that no run searches the words that an earlier one picked.
            qualities.append(self.best(replace(searcher)))
        return qualities

    def spread(
        self, columns: list[Column], random: np.random.Generator, runs: int, workers: Workers, shown: Run
    ) -> list[float]:
        """The same as `shuffled`: each share starts with the generator as the shares before it leave it."""
        step = math.ceil(runs / workers.slots / _SHARES_A_THREAD)

        def shares() -> Iterator[tuple[np.random.Generator, int]]:
            for start in range(0, runs, step):
                yield deepcopy(random), min(step, runs - start)
                for _ in range(step):
                    random.permutation(len(self.outcome.values))

        def tick() -> None:
            shown.report("Shuffling", len(found) * step / runs)

        found: dict[int, list[float]] = {}
        with closing(workers.spread(_shuffled_on_worker, (self, columns), shares(), tick)) as results:
            found.update(results)
        return [quality for place in sorted(found) for quality in found[place]]


def _shuffled_on_worker(
    job: tuple[_Shuffles, list[Column]], share: tuple[np.random.Generator, int], run: Run
) -> list[float]:
    trial, columns = job
    encoded = Encoded.of(deepcopy(trial.space), Rows.of(columns, [trial.outcome], None, run))
    depth, options = depth_for(trial.options.depth, len(trial.space.axes)), trial.options
    return trial.shuffled(
        Searcher(encoded, depth, options.method, options.beam_width, repeated=True), *share, run
    )


def _shuffle(partition: Partition, outcome: Column, order: NDArray[np.int64]) -> None:
    partition.replace_outcomes([outcome.take(order[partition.span])])
