"""Choose a search method from an estimate of the work, never from the clock, so that results repeat."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from standout.errors import Message, Setting
from standout.execution.records import with_fields
from standout.rows.partitions import Rows
from standout.search.beam import beam
from standout.search.branches import step_work
from standout.search.bsd import bsd, fits_bsd
from standout.search.choices import Path
from standout.search.encoded import Encoded
from standout.search.problem import KernelObjective, Objective, Problem, Rescoring
from standout.search.sdmap import sdmap, sdmap_work
from standout.search.space import Space
from standout.search.thinning import thinned
from standout.search.top import Hit, Top, rounded
from standout.search.widening import unfinished, with_best_terms, with_refining_terms

if TYPE_CHECKING:
    from standout.search.sorted_rows.search import RowGoal, RowSearch

MAX_LISTED = 100_000
_BY_TABLES = Setting("method", "sdmap")

# Work is in rough nanoseconds of one thread, if no bound prunes anything.
_EXACT_ONCE = 6e10
_EXACT_EACH_ROUND = 2.5e7
_HOPEFUL_ATTEMPT = 3e9
# Bitsets may try so many times longer for a quality with weak bounds: ahead of the tables, or of a beam.
_LONGER_THAN_TABLES, _LONGER_THAN_BEAM = 2.5, 5
_BEAM_WORK = 2.5e7
_NUMPY_WORK = 40
_WIDTHS = 8, 50
_NEARBY_WIDTH = 10
# A hit with this much evidence in a sample, beyond its cost, is no accident of the sample.
_CLEAR_NATS = 8.0
_FEW_RESCORED, _MOST_RESCORED = 150, 20_000


@dataclass
class Searcher:
    """Runs a call's searches, and remembers whether all of them were exhaustive."""

    encoded: Encoded
    depth: int
    method: str = "auto"
    beam_width: int | None = None
    repeated: bool = False  # Whether the whole call is one of many.
    exact: bool = True
    notes: list[str] = field(default_factory=list)

    @property
    def space(self) -> Space:
        return self.encoded.space

    @property
    def rows(self) -> Rows:
        return self.encoded.rows

    def note(self, text: str) -> None:
        """Tell the user once, however many rounds or classes have cause to."""
        if text not in self.notes:
            self.notes.append(text)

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
        """The best k. A search that runs only `once` may spend far more on being exact than a round may.

        It may give axes to more tags or words, so read the hits in the `space` as it is afterwards.
        """
        self.encoded = with_best_terms(self.encoded, objective, k)
        problem = Problem(self.encoded, objective, self.depth, k, floor, merges_complements, priced)
        hits = self._best(problem, once)
        if unfinished(self.space):
            self.exact = False
            self.encoded = with_refining_terms(self.encoded, objective, hits, self.depth)
            if self.encoded is not problem.encoded and not self.out_of_time():
                hits = self._best(replace(problem, encoded=self.encoded), once)
        return hits

    def top_by_rows(self, goal: "RowGoal", k: int, floor: float, merges_complements: bool) -> list[Hit]:
        """The best k by a quality that is read from the rows. Where that cannot be exact, as `top`."""
        from standout.search.sorted_rows.search import RowSearch, fits_sorted

        if self.method != "beam" and fits_sorted(self.space, self.rows) and not unfinished(self.space):
            most = int(min(k, self.space.descriptions(self.depth), MAX_LISTED))
            problem = Problem(self.encoded, goal.limits, self.depth, most, floor, merges_complements, False)
            search = RowSearch(problem, goal)
            if self._exhaustive(problem, True, search):
                self.exact &= not self.rows.run.stop[0]
                return search.hits()
        return self.top(
            goal.summed(), k, floor=floor, merges_complements=merges_complements, once=True, priced=False
        )

    def nearby(self, objective: Objective, k: int, seeds: Sequence[Path] = ()) -> list[Hit]:
        """The best k of a narrow beam. It only refines what a search has found, so `exact` stays as it is."""
        problem = Problem(self.encoded, objective, self.depth, k)
        return beam(thinned(problem) or problem, self.beam_width or _NEARBY_WIDTH, seeds=seeds).hits()

    def _best(self, problem: Problem, once: bool) -> list[Hit]:
        objective, k, floor = problem.objective, problem.k, problem.floor
        if type(objective) is KernelObjective or not isinstance(objective, Rescoring):
            return self._hits(problem, k, once)
        # Rescore ever longer lists, until what was left out cannot beat the k-th.
        count, known, reached = 8 * k, dict[Path, Hit](), floor
        while True:
            hits = self._hits(replace(problem, k=count, floor=reached), k, once)
            new = [hit for hit in hits if hit.path not in known]
            descriptions = [list(map(self.space.condition, hit.path)) for hit in new]
            ranks = objective.rescore(descriptions, np.array([hit.rank for hit in new])).tolist()
            known |= {hit.path: hit._replace(rank=rank) for hit, rank in zip(new, ranks, strict=True)}
            best = sorted(
                (known[hit.path] for hit in hits), key=lambda hit: (-rounded(hit.rank), len(hit.path))
            )[:k]
            if len(hits) < count or best[-1].rank >= hits[-1].rank:
                break
            if count >= (_MOST_RESCORED if once and self.exact else _FEW_RESCORED) or self.out_of_time():
                self.exact = False
                break
            count *= 8
            if self.exact and len(best) == k and best[-1].rank > 0:
                reached = max(floor, best[-1].rank * (1 - 1e-7))
        return [hit for hit in best if hit.rank >= floor]

    def _hits(self, problem: Problem, wanted: int, once: bool) -> list[Hit]:
        """A beam is as wide as the `wanted` results need, however many more are listed for rescoring."""
        k = problem.k
        if not self.space.set_columns:
            k = int(min(k, self.space.descriptions(self.depth)))
        problem = with_fields(problem, k=min(k, MAX_LISTED))
        top = (self._at_ceiling(problem) if once else None) or self._exhaustive(problem, once)
        if top is not None and not self.space.set_columns:
            self.exact &= not self.rows.run.stop[0]
            return top.hits()
        width = self.beam_width or self._width(min(k, wanted), once)
        if top is None and not once and (sample := thinned(problem)):
            self.exact = False
            if hits := beam(replace(sample, floor=_CLEAR_NATS), width).hits():
                return hits
        # Only a beam tries sets of values. It is exhaustive for a single condition.
        self.exact &= top is not None and self.depth == 1
        top = beam(problem, width, top)
        self.exact &= not self.rows.run.stop[0]
        return top.hits()

    def _at_ceiling(self, problem: Problem) -> Top | None:
        """A full list of shorter descriptions with the highest rank there is. Longer ones lose the tie."""
        ceiling = getattr(problem.objective, "ceiling", math.inf)
        for depth in range(2, self.depth) if ceiling < math.inf and not self.space.set_columns else ():
            shorter = replace(problem, depth=depth, floor=max(problem.floor, ceiling * (1 - 2e-9)))
            top = replace(self, depth=depth, notes=[])._exhaustive(shorter, True)
            if top is None or top.filled[0] == problem.k:
                return top
        return None

    def out_of_time(self) -> bool:
        """Whether to stop here, which leaves the result inexact."""
        self.exact &= not self.rows.run.out_of_time()
        return bool(self.rows.run.stop[0])

    def _exhaustive(self, problem: Problem, once: bool, search: "RowSearch | None" = None) -> Top | None:
        if self.method == "beam":
            return None
        height, ranking = self.rows.height, problem.ranking
        in_tables = search.by_tables if search else partial(sdmap, problem)
        by_tables = sdmap_work(self.space, height, self.depth)
        if ranking is None:
            by_tables = 3 * by_tables + _NUMPY_WORK * self.space.descriptions(self.depth)
            if once and not self.repeated:
                by_tables *= getattr(problem.objective, "effort", 1)
        if self.method == "auto" and (self.repeated or not once):
            return in_tables() if by_tables <= _EXACT_EACH_ROUND else None
        if self.method == "bsd" and (self.space.set_columns or ranking is None):
            cause = "sets of values" if ranking else "this target or quality"
            self.note(Message("Bitsets do not serve ", cause, ", so ", _BY_TABLES, " did the exact search."))
        if self.method == "sdmap" or self.space.set_columns or ranking is None:
            return in_tables() if self.method != "auto" or by_tables <= _EXACT_ONCE / 6 else None

        in_bits = search.by_bits if search else partial(bsd, problem, ranking)
        laid_out = self.rows.size if search else height
        fits, each = self.rows.can_gather and fits_bsd(self.space, laid_out), step_work(laid_out)
        if self.method == "bsd":
            budget = max(by_tables, _HOPEFUL_ATTEMPT) if by_tables <= _EXACT_ONCE else math.inf
            top = in_bits(budget) if fits else None
            if top is None:
                self.note(
                    Message(
                        "Bitsets suit this table badly, so ",
                        _BY_TABLES,
                        " did the search. The result is the same.",
                    )
                )
            return top or in_tables()

        by_bits = self.space.descriptions(self.depth) * each
        if fits and by_bits <= min(by_tables, _EXACT_ONCE):
            return in_bits()
        # Bounds often prune nearly everything, but they seldom prune pairs of conditions.
        by_pairs = self.space.descriptions(min(self.depth, 2)) * each if fits else math.inf
        is_weak = search is not None or ranking.favours_small
        if by_tables <= _EXACT_ONCE:
            budget = by_tables / 3 * (_LONGER_THAN_TABLES if is_weak else 1)
            return (in_bits(budget) if by_pairs < by_tables / 9 else None) or in_tables()
        # Whether this attempt succeeds decides the result, so it must not depend on how threads interleave.
        budget = _HOPEFUL_ATTEMPT * (_LONGER_THAN_BEAM if is_weak else 1)
        return in_bits(budget, threads=1) if by_pairs < budget / 3 else None

    def _width(self, k: int, once: bool) -> int:
        each_parent = self.rows.size * len(self.space.axes) / 5 + 30 * len(self.space.families[0])
        least, most = (min(max(k, 20), 1000), min(max(k, 100), 1000)) if once else _WIDTHS
        return int(min(max(_BEAM_WORK / each_parent / self.depth, least), most))
