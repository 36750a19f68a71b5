"""Wild values of a numeric target: strays that would hide every group, or the signal of one group."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from standout import figures
from standout.errors import Message, Setting
from standout.execution.arrays import Floats, dot
from standout.patterns.conditions import Conditions
from standout.patterns.design import Wild
from standout.patterns.text import describe
from standout.rows.partitions import Partition, figure_weights, first_outcome
from standout.search.methods import Searcher
from standout.search.polish import Draft, Polisher
from standout.search.problem import KernelObjective
from standout.search.ranking import Ranking
from standout.search.statistics import Together, load_statistics
from standout.search.surprise import rate_table
from standout.stats.calibration import WILD_GAP, WINSORISED_SHARE
from standout.targets.goals import Goals

_MOST_WILD = 0.05  # Of the rows, though three may be wild in any table.
_FEWEST_ORDINARY = 10
_WILD_VARIANCE = 1 / 3  # Of the whole. Values that hold less of it hide little.
_TAIL_VARIANCE = 0.6
_HANDFUL_VARIANCE = 0.7
_HANDFUL = 10
_GATHERING_ALPHA = 0.02
_SAMPLED = 4000


@dataclass(frozen=True)
class Extremes:
    """`wild` values are left out of every comparison. Winsorising must keep those within `reach`."""

    wild: Wild | None = None
    reach: tuple[float, ...] = ()
    notes: tuple[str, ...] = ()


NO_EXTREMES = Extremes()


@dataclass(frozen=True)
class _Gathering:
    conditions: Conditions
    size: int
    nats: float


@np.errstate(over="ignore", invalid="ignore")
def examine_extremes(searcher: Searcher, name: str, goals: Goals) -> Extremes:
    if not searcher.rows.can_gather or searcher.rows.size < _FEWEST_ORDINARY:
        return NO_EXTREMES
    tail = _Tail(searcher, name, goals)
    if not np.isfinite(tail.variance):
        return NO_EXTREMES
    reach: tuple[float, ...] = ()
    for count in tail.gaps():
        group = tail.gathering(count, searcher.depth)
        if group is None or group.size < goals.min_size:
            return Extremes(tail.wild(count), reach, (tail.wild_note(count, group),))
        reach = reach or tail.reach(count)
    return Extremes(None, reach or tail.gathered_reach(), () if reach else tuple(tail.handful_notes()))


class _Tail:
    """The rows furthest from the median, furthest first. A `count` means so many of the first."""

    def __init__(self, searcher: Searcher, name: str, goals: Goals) -> None:
        self.searcher, self.name, self.goals, self.size = searcher, name, goals, searcher.rows.size
        self.values, self.weights = searcher.rows.gather(first_outcome), searcher.rows.gather(figure_weights)
        self.mean = float(dot(self.weights, self.values)) / self.size
        some = np.sort(self.values[:: len(self.values) // _SAMPLED + 1])
        self.median = float(some[len(some) // 2])
        self.pulled = (
            some[int(WINSORISED_SHARE / 2 * len(some))],
            some[-1 - int(WINSORISED_SHARE / 2 * len(some))],
        )
        distances, usual = np.abs(self.values - self.median), np.sort(np.abs(some - self.median))
        self.usual = float(usual[-1 - int(_MOST_WILD * len(some))])
        least = usual[max(len(some) - 2 * max(int(_MOST_WILD * len(some)), _HANDFUL), 0)]
        (far,) = (distances > least).nonzero()
        far = far[(-distances[far]).argsort()]
        self.far, self.distances = self.values[far], np.append(distances[far], least)
        self.masses = self.weights[far]
        self.rows = np.cumsum(
            np.ones(len(far)) if self.size == len(self.values) else self.masses, dtype=np.int64
        )
        self.variance = float(dot(self.weights, (self.values - self.mean) ** 2))
        self.held = np.cumsum(self.masses * (self.far - self.mean) ** 2) / (self.variance or 1.0)

    def gaps(self) -> list[int]:
        """The counts after which the next value is several times nearer, largest first."""
        is_gap = (self.distances[:-1] >= WILD_GAP * self.distances[1:]) & (self.distances[1:] > 0)
        is_few = self.rows <= max(_MOST_WILD * self.size, 3)
        counts = np.flatnonzero(is_gap & is_few & (self.held >= _WILD_VARIANCE))[::-1] + 1
        # Where nearly all values are one and the same, the few others are the whole story.
        varied = np.count_nonzero(self.values != self.median) if len(counts) else 0
        return [count for count in counts.tolist() if varied - count >= max(count, _FEWEST_ORDINARY)]

    def gathering(self, count: int, depth: int) -> _Gathering | None:
        """The group in which these rows gather, if chance does not explain that."""
        searcher, rows, size = self.searcher, self.searcher.rows, int(self.rows[count - 1])
        if size < 2:
            return None
        marks = partial(_is_beyond, self.median, self.distances[count - 1])
        statistics = load_statistics(rows, Together([marks]), centred=True)
        if not statistics.deviation:
            return None
        share = statistics.origins[0]
        rates = rate_table(
            np.array([-share, 1 - share]) * statistics.factors[0], np.array([1 - share, share])
        )
        ranking = Ranking(
            rows.size,
            rows.count_bits,
            statistics.deviation,
            max_size=rows.size - 1,
            by_evidence=True,
            rates=rates,
        )
        objective, own = KernelObjective(statistics, ranking), replace(searcher, depth=depth, notes=[])
        hits = own.top(objective, 1)
        if not hits or hits[0].rank < math.log(depth / _GATHERING_ALPHA):
            return None
        polisher = Polisher(own.encoded, objective)
        draft = polisher.tuned(polisher.pruned(Draft.of(hits[0].path, own.space)))
        size = int(rows.sizes_of([draft.conditions])[0])
        return _Gathering(draft.shown(own.space), size, polisher.rank(draft) + draft.cost)

    def gathered_reach(self) -> tuple[float, ...]:
        """The `reach` of a tail with no gap, if it says more of a group than the winsorised values do."""
        count = int(np.count_nonzero(self.distances[:-1] > WILD_GAP * self.usual))
        if (
            count < _HANDFUL
            or self.held[count - 1] < _TAIL_VARIANCE
            or not (group := self.gathering(count, 1))
        ):
            return ()
        inside = self.searcher.rows.gather(lambda partition: partition.inside(group.conditions))
        scores = self.values.clip(*self.pulled)
        scores -= self.weights @ scores / self.size
        variance = self.weights @ scores**2 / self.size * group.size * (1 - group.size / self.size)
        return self.reach(count) if (self.weights * inside @ scores) ** 2 < 2 * group.nats * variance else ()

    def reach(self, count: int) -> tuple[float, float]:
        """As far as the typical one of these, on each side that has some."""
        own = self.far[:count]
        low, high = (float(np.median(side)) if len(side) else self.median for side in self._sides(own))
        return low, high

    def wild(self, count: int) -> Wild:
        is_ordinary = np.abs(self.values - self.median) < self.distances[count - 1]
        values = self.values[is_ordinary]
        mean = float(np.average(values, weights=self.weights[is_ordinary]))
        return Wild(float(values.min()), float(values.max()), int(self.rows[count - 1]), mean)

    def wild_note(self, count: int, group: _Gathering | None) -> Message:
        wild = self.wild(count)
        is_one = wild.rows == 1
        share = self._part_of_total(count)
        return Message(
            f"{self._named(count)} far from all others ({_span(np.array([wild.low, wild.high]))})",
            f", and hold{'s' * is_one} {share:.0%} of the total" if share > 0.5 else "",
            f". Lines are compared with the mean without {'it' if is_one else 'them'}.",
            self._too_small(group),
        )

    def handful_notes(self) -> Iterator[Message]:
        """On a few rows that hold most of the total, or stand apart in a group too small to list."""
        few = np.flatnonzero(self.rows < max(self.goals.min_size, _HANDFUL + 1))
        sums = np.cumsum(self.masses * (self.far - self.mean))[few]
        masses = np.cumsum(self.masses)[few]
        between = sums**2 / (masses * np.maximum(1 - masses / self.size, 1e-9)) / (self.variance or 1.0)
        group = None
        if len(few) and between.max() >= _HANDFUL_VARIANCE:
            group = self.gathering(count := int(between.argmax()) + 1, self.searcher.depth)
        if group and group.size < self.goals.min_size:
            yield Message(f"{self._named(count)} far from all others.", self._too_small(group))
        elif len(few) and self._part_of_total(len(few)) > 0.5:
            count = next(count for count in range(1, len(few) + 1) if self._part_of_total(count) > 0.5)
            if self.rows[count - 1] * 2 * _HANDFUL <= np.count_nonzero(self.values):
                share = self._part_of_total(count)
                yield Message(
                    f"{self._named(count, 'hold')} {share:.0%} of the total, so any mean turns on few rows."
                )

    def _sides(self, values: Floats) -> tuple[Floats, Floats]:
        return values[values < self.median], values[values > self.median]

    def _part_of_total(self, count: int) -> float:
        part = float(self.masses[:count] @ self.far[:count]) / (self.mean * self.size or 1.0)
        return part if part > 0.5 and self.values.min() >= 0 else 0.0

    def _named(self, count: int, verb: str = "lie") -> str:
        rows = int(self.rows[count - 1])
        if rows == 1:
            return f"One value of {self.name!r}, {_span(self.far[:1])}, {verb}s"
        return f"{rows:,} values of {self.name!r} ({_span(self.far[:count])}) {verb}"

    @staticmethod
    def _too_small(group: _Gathering | None) -> Message:
        if group is None:
            return Message()
        return Message(
            f" They gather in the {figures.rows(group.size)} with {describe(group.conditions)}. ",
            "To list so small a group, use ",
            Setting("min_size", group.size),
            ".",
        )


def _span(values: Floats) -> str:
    return " to ".join(dict.fromkeys(figures.short(float(each)) for each in (values.min(), values.max())))


def _is_beyond(median: float, distance: float, partition: Partition) -> Floats:
    return (np.abs(first_outcome(partition) - median) >= distance).astype(np.float64)
