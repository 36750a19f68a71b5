"""`swap_randomise`: how good the best subgroup looks when there is nothing to find."""

import math
from collections.abc import Iterator, Sequence
from contextlib import closing
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from standout.errors import InputError, unknown, whole_number
from standout.execution.progress import Progress
from standout.execution.run import Run, Workers
from standout.rows.opening import opened
from standout.rows.partitions import Partition, Rows
from standout.search.methods import Searcher
from standout.subgroups.discovery import Discovery
from standout.subgroups.options import Options
from standout.subgroups.prepare import prepare_mean
from standout.table.column import Column, Value
from standout.targets.averages.average import Mean
from standout.targets.goals import Goals

MAX_RUNS = 100_000
_SHARES_A_THREAD = 4
_NOT_SEARCH_OPTIONS = {
    "k",
    "diverse",
    "min_quality",
    "filters",
    "filter_threshold",
    "weights",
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
    """
    known = Options.__annotations__.keys() - _NOT_SEARCH_OPTIONS
    for name in search.keys() - known:
        raise unknown("option", name, sorted(known), " for swap_randomise")
    runs = whole_number("runs", runs, 1, MAX_RUNS)
    if Options(alpha=alpha).alpha is None:
        raise InputError("swap_randomise needs an alpha for its threshold.")
    options = Options(**search, k=1, diverse=False, alpha=None)
    with (
        Run(threads) as run,
        Run(1, None, progress) as shown,
        opened(data, target, options, run, client, ["swap_randomise"]) as table,
    ):
        prepared, info, values = prepare_mean(table, target, value, options, run)
        scope, searcher = prepared.scope, prepared.searcher
        searcher.repeated, rows = True, searcher.rows
        goals = options.goals(rows.size, len(searcher.space.axes), len(values), info.kind != "mean")
        trial = _Trial(searcher, scope.outcomes[0], values, goals)
        random = np.random.default_rng(options.seed)
        observed = trial.best()
        if observed == -math.inf:
            raise InputError("No subgroup meets the limits on size, so there is no quality to compare.")
        if run.workers:
            columns = [scope.cut(table.column(axis.name)) for axis in searcher.space.axes]
            qualities = trial.spread(columns, random, runs, run.workers, shown)
        else:
            qualities = trial.shuffled(random, runs, shown)
    return NullDistribution(tuple(qualities), observed, goals.quality.name, alpha)


@dataclass(frozen=True)
class _Trial:
    searcher: Searcher
    outcome: Column
    values: Sequence[Value | None]
    goals: Goals

    def best(self) -> float:
        searcher = self.searcher
        lists = (Discovery(searcher, Mean(searcher.rows, each), self.goals).run()[0] for each in self.values)
        return max((found[0].subgroup.quality for found in lists if found), default=-math.inf)

    def shuffled(self, random: np.random.Generator, runs: int, shown: Run) -> list[float]:
        rows, qualities = self.searcher.rows, []
        for done in range(runs):
            shown.report("Shuffling", done / runs)
            rows.each(_shuffle, self.outcome, random.permutation(rows.height))
            qualities.append(self.best())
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

        bare = replace(self, searcher=replace(self.searcher, rows=None))  # type: ignore[arg-type]
        found: dict[int, list[float]] = {}
        with closing(workers.spread(_shuffled_on_worker, (bare, columns), shares(), tick)) as results:
            found.update(results)
        return [quality for place in sorted(found) for quality in found[place]]


def _shuffled_on_worker(
    job: tuple[_Trial, list[Column]], share: tuple[np.random.Generator, int], run: Run
) -> list[float]:
    trial, columns = job
    rows = Rows(columns, [trial.outcome], None, run)
    rows.each(Partition.encode, trial.searcher.space.axes)
    searcher = replace(trial.searcher, rows=rows, space=deepcopy(trial.searcher.space))
    return replace(trial, searcher=searcher).shuffled(*share, run)


def _shuffle(partition: Partition, outcome: Column, order: NDArray[np.int64]) -> None:
    partition.outcomes = [outcome.take(order[partition.start : partition.start + len(partition)])]
