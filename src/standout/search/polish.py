"""Make a description from the grid fit to print: drop what does not earn its place, and tune its cuts."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats, Ints
from standout.patterns.conditions import Condition, Equals, Range
from standout.patterns.text import value_text
from standout.patterns.values import roundest, to_number, to_value
from standout.rows.partitions import Rows
from standout.search.choices import REFUNDS, THRESHOLD, Path, column_of, pack, unpack
from standout.search.encoded import Encoded
from standout.search.problem import Objective, RankingCuts, Rescoring
from standout.search.space import Space
from standout.stats.calibration import CONDITION_GAIN, NEGATION_GAIN
from standout.table.column import Value

End = Literal["low", "high"]

# One move of a cut may at most halve or double the subgroup, so that it stays the one that was tested.
_MOST_GROWTH = 2.0
_NEARLY_STOPPED = 1.6  # A cut that moved so far may have further to go.
# Another column is tried where the evidence has so many nats, and that column gains this share as much.
_STRONG_NATS = 30.0
_NEARLY_AS_GOOD = 0.7


class Term(NamedTuple):
    column: int
    condition: Condition
    cost: float


@dataclass(frozen=True)
class Draft:
    terms: tuple[Term, ...]

    @classmethod
    def of(cls, path: Path, space: Space) -> "Draft":
        costs = space.choice_costs(np.array(path)).tolist()
        return cls(
            tuple(map(Term, (unpack(choice)[0] for choice in path), map(space.condition, path), costs))
        )

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return tuple(term.condition for term in self.terms)

    @property
    def axes(self) -> set[int]:
        return {term.column for term in self.terms}

    @property
    def cost(self) -> float:
        return sum(term.cost for term in self.terms) - float(REFUNDS[len(self.terms)])

    def shown(self, space: Space) -> tuple[Condition, ...]:
        conditions = tuple(space.axes[term.column].shown(term.condition) for term in self.terms)
        for term in self.terms:
            conditions = space.axes[term.column].restated(conditions)
        return conditions

    def swapping(self, position: int, *terms: Term) -> "Draft":
        return Draft((*self.terms[:position], *terms, *self.terms[position + 1 :]))


@dataclass(frozen=True)
class Polisher:
    """Each further digit in a cut must gain the objective's slack, and the share `rounding` of the rank."""

    encoded: Encoded
    objective: Objective
    rounding: float = 0.0
    _sums: dict[tuple[Condition, ...], Ints] = field(
        default_factory=dict, init=False, repr=False, compare=False
    )

    @property
    def space(self) -> Space:
        return self.encoded.space

    @property
    def rows(self) -> Rows:
        return self.encoded.rows

    def sums(self, draft: Draft) -> Ints:
        if (conditions := draft.conditions) not in self._sums:
            self._sums[conditions] = self.objective.statistics.sums(conditions)
        return self._sums[conditions]

    def size(self, draft: Draft) -> int:
        return int(self.rows.sizes(self.sums(draft)))

    def rank(self, draft: Draft, cost: float | None = None) -> float:
        ranks = self.ranks(self.sums(draft)[None], draft.cost if cost is None else cost)
        if hasattr(self.objective, "rescore"):  # Testing for the protocol would take longer than the rank.
            ranks = self.objective.rescore([draft.conditions], ranks)
        return float(ranks[0])

    def identity(self, draft: Draft, merges_complements: bool = False) -> int:
        """A number that two drafts share if they have the same rows."""
        tally = self.sums(draft)[:1]
        return int(
            min(tally, self.objective.statistics.whole[:1] - tally)[0] if merges_complements else tally[0]
        )

    def pruned(self, draft: Draft) -> Draft:
        """Drop each condition, or end of a range, that does not repay its cost or adds too little."""
        rank = self.rank(draft)
        while True:
            looser, strength = [(self.rank(each), each) for each in self.looser(draft)], self._strength(draft)
            enough = [
                (own, each)
                for own, each in looser
                if own >= rank or _worth(draft, each) * self._strength(each) > strength
            ]
            if not enough:
                return draft
            rank, draft = max(enough, key=lambda pair: pair[0])

    def tuned(self, draft: Draft) -> Draft:
        """Move each cut in turn to its best value, where each digit costs the objective's slack."""
        ends, tuned = self._tunable(draft), draft
        # The other cuts are placed first, or the first cut would be tuned to their places on the grid.
        for position, end in ends[1:]:
            tuned = self._moved(tuned, position, end, 0.0)
        for position, end in ends:
            before = self.size(tuned)
            tuned = self._moved(tuned, position, end, self.objective.slack)
            if self.objective.slack and self.size(tuned) > _NEARLY_STOPPED * before:
                tuned = self._moved(tuned, position, end, self.objective.slack)
        # Such an objective was tuned by its bound, which may have misled.
        return (
            draft if isinstance(self.objective, Rescoring) and self.rank(tuned) < self.rank(draft) else tuned
        )

    def tuning_cost(self, draft: Draft) -> float:
        """What a draft costs on top if its cuts are chosen among all values, and not only on the grid."""
        axes = [self.space.axes[draft.terms[position].column] for position, _ in self._tunable(draft)]
        return sum(math.log(axis.distinct / max(axis.present - 2, 1)) for axis in axes)

    def with_best_columns(self, draft: Draft) -> Draft:
        """Swap in a condition on another column, if only the coarse grid made it look worse."""
        space, rank = self.space, self.rank(draft)
        tunable = np.array([axis.fine is not None for axis in space.axes])
        for position in range(len(draft.terms) if rank > _STRONG_NATS and self.objective.slack else 0):
            tunable[[term.column for term in draft.terms]] = False
            rest = draft.swapping(position)
            without = max(self.rank(rest), 0) if rest.terms else 0.0
            other = self.swapped(draft, position, tunable, without + _NEARLY_AS_GOOD * (rank - without))
            if other and (own := self.rank(other)) > rank:
                draft, rank = other, own
        return draft

    def swapped(self, draft: Draft, position: int, axes: NDArray[np.bool_], least: float) -> Draft | None:
        """With the best condition on some axes in place of one, and tuned. None if it ranks under `least`."""
        space, rest = self.space, draft.swapping(position)
        choices = space.families[0]
        if not len(choices := choices[axes[column_of(choices)]]):
            return None
        ranks = self.encoded.figures(
            self.encoded.histogram(self.objective.statistics, rest.conditions),
            choices,
            lambda sums, own: self.ranks(
                sums, space.choice_costs(own) + draft.cost - draft.terms[position].cost
            ),
        )
        if not ranks.max() > least:
            return None
        tuned = self.tuned(draft.swapping(position, *Draft.of((int(choices[ranks.argmax()]),), space).terms))
        return Draft(tuple(sorted(tuned.terms, key=lambda term: term.column)))

    def _tunable(self, draft: Draft) -> list[tuple[int, End]]:
        return [
            (position, end)
            for position, term in enumerate(draft.terms)
            if self.space.axes[term.column].fine and isinstance(term.condition, Range)
            for end in ("low", "high")
            if getattr(term.condition, end) is not None
        ]

    def ranks(self, sums: Ints, cost: float | Floats) -> Floats:
        ranks = self.objective.rank(sums, np.full(len(sums), cost))
        return np.where(self.rows.sizes(sums) <= self.objective.max_size, ranks, -np.inf)

    def _strength(self, draft: Draft) -> float:
        """Its evidence, whatever it costs, as a normal deviate. A named quality is its own measure."""
        return (
            math.sqrt(2 * max(self.rank(draft, 0.0), 0)) if self.objective.slack else max(self.rank(draft), 0)
        )

    def looser(self, draft: Draft) -> Iterator[Draft]:
        """The draft without one of its conditions, or without one end of a range.

        A range that loses its only end becomes "is not missing", where that condition is searched.
        """
        for position, (column, condition, _) in enumerate(draft.terms):
            if len(draft.terms) > 1:
                yield draft.swapping(position)
            is_range = isinstance(condition, Range) and None not in (condition.low, condition.high)
            if isinstance(condition, Range) and is_range and self.space.axes[column].ranges:
                for wider in (replace(condition, low=None), replace(condition, high=None)):
                    yield draft.swapping(position, Term(column, wider, self.space.costs[column, 0]))
            elif isinstance(condition, Range) and condition.named_values:
                axis = self.space.axes[column]
                if pack(0, THRESHOLD, 0, axis.present) in axis.listed:
                    yield draft.swapping(
                        position, Term(column, Range(axis.name), self.space.costs[column, 0])
                    )

    def _moved(self, draft: Draft, position: int, end: End, slack: float) -> Draft:
        term = draft.terms[position]
        axis, condition = self.space.axes[term.column], term.condition
        assert axis.fine and isinstance(condition, Range)
        below, above = axis.fine

        def placed(cut: float | None) -> Draft:
            value = None if cut is None else to_value(axis.column, cut)
            moved = replace(condition, low=value) if end == "low" else replace(condition, high=value)
            return draft.swapping(position, term._replace(condition=moved))

        (bins,) = self.objective.statistics.by_bin(placed(None).conditions, [(axis.name, above)])
        running = bins[:-1].cumsum(axis=0)
        sums = running[-1] - running[:-1] if end == "low" else running[:-1]
        ranks, sizes = self.ranks(sums, draft.cost), self.rows.sizes(sums)
        if isinstance(self.objective, RankingCuts):
            true = self.objective.cut_ranks(placed(None).conditions, axis.name, above, end == "low")
            ranks = np.where(ranks > -np.inf, true, ranks)

        def place_of(cut: float) -> int:
            return min(int(above.searchsorted(cut)), len(above) - 1)

        size = sizes[place_of(to_number(axis.column, getattr(condition, end)))]
        size = min(size, self.objective.max_size)
        ranks[(sizes > size * _MOST_GROWTH) | (sizes < size / _MOST_GROWTH)] = -np.inf
        best = int(ranks.argmax())
        if not np.isfinite(ranks[best]):
            return draft
        slack = slack and max(slack, self.rounding * ranks[best])

        def worth(cut: float) -> float:
            place = place_of(cut)
            rank = ranks[place]
            if np.isfinite(rank) and not below[place] < cut <= above[place]:
                rank = self.rank(placed(cut))  # It lies between two points of the grid.
            return float(rank - slack * _digits(to_value(axis.column, cut)))

        def roundest_within(loss: float) -> float:
            first, last = (ranks >= ranks[best] - loss - 1e-9 * abs(ranks[best])).nonzero()[0][[0, -1]]
            # The best cut may lie anywhere up to the next point of the grid.
            low, high = above[max(first - 1, 0)], below[min(last + 1, len(above) - 1)]
            return roundest(axis.column, min(low, below[first]), max(high, above[last]))

        same = np.flatnonzero(sizes == sizes[best])
        exact = roundest(axis.column, below[same[0]], above[same[-1]])
        rounder = [roundest_within(slack * loss) for loss in (0.25, 0.5, 1, 2, 4)] if slack else []
        return placed(max(dict.fromkeys([exact, *rounder]), key=worth))


def _worth(draft: Draft, looser: Draft) -> float:
    """How many times stronger the draft must be than the looser one."""
    (dropped,) = set(draft.conditions) - set(looser.conditions)
    return CONDITION_GAIN if isinstance(dropped, Range | Equals) else NEGATION_GAIN


def _digits(value: Value) -> float:
    """How far a number or date is from round: its significant digits, with a last 5 counting half."""
    text = value_text(value).partition("e")[0].replace("-01", "")  # A first month or day is round.
    digits = "".join(filter(str.isdigit, text)).strip("0")
    return len(digits) - 0.5 * digits[1:].endswith("5")
