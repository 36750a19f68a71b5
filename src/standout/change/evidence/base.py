"""How the search ranks segments, whatever the rows are.

A segment can depart from the rest in its volume (its part of the rows) or in its rate (their mean). Each
of these aspects has a test of its own. `events.py` and `cells.py` supply them for the two kinds of table.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum
from functools import reduce
from typing import NamedTuple, Protocol, Self

import numpy as np

from standout.change.comparing.observations import Mask
from standout.execution.arrays import Floats, Ints
from standout.search.statistics import Statistics
from standout.stats.calibration import DIGIT_NATS, UNMOVED_SHARE

_GROUPS_IN_CACHE = 8192


class Aspect(Enum):
    VOLUME = "volume"
    RATE = "rate"


class Departure(NamedTuple):
    """How far some groups moved from how others did.

    `nats` is the evidence, and `effect` the size of the departure, with its sign. `movement` is its own
    move over the others', so under 1 where they did the moving. `importance`, from 0 to 1, is how much it
    bears on the metric.
    """

    nats: Floats
    effect: Floats
    movement: Floats
    importance: Floats | float = 1.0


@dataclass(frozen=True, kw_only=True)
class ChangeObjective(ABC):
    """Ranks by the evidence beyond `needed` and the description's cost, so what may pass ranks above 0.

    Among those, a departure that bears little on the metric ranks lower, unless the objective is `plain`.
    """

    statistics: Statistics
    aspects: tuple[Aspect, ...]
    needed: float = 0.0
    min_size: int = 1
    is_plain: bool = False
    slack = DIGIT_NATS
    may_overstate = False  # Whether it leaves out noise that the test allows for.

    @abstractmethod
    def departure(self, aspect: Aspect, inside: Floats, outside: Floats) -> Departure:
        """From sums of the terms, as [term, group]."""

    @property
    def max_size(self) -> int:
        return self.statistics.rows.size - 1

    def plain(self, aspect: Aspect) -> Self:
        """The evidence for one aspect alone, by which a description is pruned and tuned."""
        return replace(self, aspects=(aspect,), needed=0.0, is_plain=True)

    @np.errstate(all="ignore")
    def compare(self, aspect: Aspect, inside: Ints, outside: Ints) -> Departure:
        floats = self.statistics.floats
        return self.departure(aspect, floats(inside)[1:], floats(outside)[1:])

    def rank(self, sums: Ints, costs: Floats) -> Floats:
        ranks = np.full(len(sums), -np.inf)
        wanted = np.flatnonzero(self.statistics.rows.sizes(sums) >= self.min_size)
        for start in range(0, len(wanted), _GROUPS_IN_CACHE):
            part = wanted[start : start + _GROUPS_IN_CACHE]
            ranks[part] = reduce(np.maximum, self.aspect_ranks(sums.take(part, axis=0), costs[part]))
        return ranks

    @np.errstate(all="ignore")
    def aspect_ranks(self, sums: Ints, costs: Floats) -> list[Floats]:
        floats = self.statistics.floats
        inside = floats(sums)[1:]
        outside = floats(self.statistics.whole[None])[1:] - inside
        ranks = []
        for aspect in self.aspects:
            nats, _, movement, importance = self.departure(aspect, inside, outside)
            margin = np.fmax(nats - costs - self.needed, -np.inf)
            if not self.is_plain:
                # A segment and its complement have the same evidence. The one that moved is the cause.
                share = importance * np.fmax(np.sqrt(np.fmin(movement, 1)), UNMOVED_SHARE)
                margin = np.fmin(margin, margin * share)
            ranks.append(margin)
        return ranks


class Evidence(Protocol):
    """Masks are over the rows that are searched. `rest` is what no segment holds."""

    @property
    def aspects(self) -> tuple[Aspect, ...]: ...

    @property
    def has_few_cells(self) -> bool:
        """Whether a few departures could pass for all the noise between cells."""

    def objectives(self, rest: Mask, needed: float) -> Iterator[ChangeObjective]:
        """What the search ranks among the rest. Each is tried in turn, until a segment passes."""

    def z(self, aspect: Aspect, inside: Mask, rest: Mask) -> float:
        """The normal deviate, from 0 up, of a segment's departure from the rest."""

    def freedom_left(self, inside: Mask, rest: Mask) -> float:
        """A limit to the degrees of freedom of a second try. The last few cells look alike by chance."""

    def sums(self, aspect: Aspect, rows: Mask) -> Floats:
        """Some rows' amount and exposure for a rate, or their volume and 1, as [those two, side]."""

    def differs_in_level(self, inside: Mask, rest: Mask) -> bool:
        """Whether a change in the segment's volume would move the metric."""
