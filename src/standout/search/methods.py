"""Choose a search method from an estimate of the work, never from the clock, so that results repeat."""

import math
from dataclasses import dataclass, field

from standout.search.beam import beam
from standout.search.bsd import bsd, fits_bsd, step_work
from standout.search.problem import Objective, Problem
from standout.search.rows import Rows
from standout.search.sdmap import sdmap, sdmap_work
from standout.search.space import Space
from standout.search.top import Hit, Top
from standout.targets.ranking import Ranking

METHODS = ("auto", "bsd", "sdmap", "beam")

# Work is in rough nanoseconds of one thread, if no bound prunes anything.
_EXACT_ONCE = 6e10
_EXACT_EACH_ROUND = 6e7
_HOPEFUL_ATTEMPT = 3e9
_BEAM_WORK = 2.5e7
_WIDTHS = 8, 50


@dataclass
class Searcher:
    """Runs a call's searches, and remembers whether all of them were exhaustive."""

    space: Space
    rows: Rows
    depth: int
    method: str = "auto"
    beam_width: int | None = None
    repeated: bool = False  # Whether the whole call is one of many.
    exact: bool = True
    notes: dict[str, None] = field(default_factory=dict)

    def top(
        self,
        objective: Objective,
        k: int,
        *,
        floor: float = -math.inf,
        merges_complements: bool = False,
        priced: bool = True,
        once: bool = False,
    ) -> list[Hit]:
        """The best k. A search that runs only `once` may spend far more on being exact than a round may."""
        k = int(min(k, self.space.descriptions(self.depth)))
        problem = Problem(self.space, self.rows, objective, self.depth, k, floor, merges_complements, priced)
        top = self._exhaustive(problem, objective, once) if isinstance(objective, Ranking) else None
        if top is None:
            self.exact = False
            top = beam(problem, self.beam_width or self._width(k, once))
        if self.rows.run.stop[0]:
            self.exact = False
        return top.hits()

    def out_of_time(self) -> bool:
        """Whether to stop here, which leaves the result inexact."""
        self.exact &= not self.rows.run.out_of_time()
        return bool(self.rows.run.stop[0])

    def _exhaustive(self, problem: Problem, ranking: Ranking, once: bool) -> Top | None:
        if self.method == "beam":
            return None
        if self.method == "sdmap":
            return sdmap(problem, ranking)
        height = self.rows.height
        by_tables = sdmap_work(self.space, height, self.depth)
        if self.method == "auto" and (self.repeated or not once):
            return sdmap(problem, ranking) if by_tables <= _EXACT_EACH_ROUND else None

        fits, each = fits_bsd(self.space, height), step_work(height)
        if self.method == "bsd":
            budget = max(by_tables, _HOPEFUL_ATTEMPT) if by_tables <= _EXACT_ONCE else math.inf
            top = bsd(problem, ranking, budget) if fits else None
            if top is None:
                self.notes[
                    "Bitsets suit this table badly, so method='sdmap' did the search. The result is the same."
                ] = None
            return top or sdmap(problem, ranking)

        by_bits = self.space.descriptions(self.depth) * each
        if fits and by_bits <= min(by_tables, _EXACT_ONCE):
            return bsd(problem, ranking)
        # Bounds often prune nearly everything, but they seldom prune pairs of conditions.
        budget = by_tables / 2 if by_tables <= _EXACT_ONCE else _HOPEFUL_ATTEMPT
        hopeful = fits and self.space.descriptions(min(self.depth, 2)) * each < budget
        if by_tables <= _EXACT_ONCE:
            return (bsd(problem, ranking, budget) if hopeful else None) or sdmap(problem, ranking)
        # Whether this attempt succeeds decides the result, so it must not depend on how threads interleave.
        return bsd(problem, ranking, budget, threads=1) if hopeful else None

    def _width(self, k: int, once: bool) -> int:
        each_parent = self.rows.size * len(self.space.axes) / 5 + 30 * len(self.space.families[0])
        least, most = (max(k, 20), max(k, 100)) if once else _WIDTHS
        return int(min(max(_BEAM_WORK / each_parent / self.depth, least), most))
