"""Make a line plain to read: name the few levels that matter, and never repeat a line with a looser cut."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from standout.patterns.conditions import Condition, Conditions, Differs, Equals, OneOf, Range
from standout.patterns.values import to_number, to_value
from standout.search.axis import Axis
from standout.search.choices import EQUAL, NOT, unpack
from standout.search.polish import Draft, Polisher, Term
from standout.search.sets import MOST_NAMED, leading_sets
from standout.search.space import Space
from standout.subgroups.lines import Line
from standout.subgroups.sharpening import Tested, is_much_hotter
from standout.subgroups.trials import Examiner, Trial

MOST_BANDS = 3

# A plainer description may lose this share of the rank, or of the added rows.
_SMALL_LOSS = 0.1
# Shares of one description's rows that another holds too.
_MUCH = 1 / 3
_MOSTLY = 0.5
_NEARLY_ALL = 0.85


def plainest(group: Tested, above: Sequence[Line]) -> Trial | None:
    """None if it can only be said as a repeat of a line above."""
    examiner, trial, is_core = group
    polisher, drafts = examiner.polisher, [line.draft for line in above]
    trial = examiner.instead(trial, _in_known_columns(polisher, trial.draft, drafts)) or trial
    for position in range(len(trial.draft.terms)):
        named = _with_named_levels(polisher, trial.draft, position)
        # Lukewarm levels add evidence, but would hide the hot one.
        if is_core or examiner.goals.quality_is_named or not is_much_hotter(examiner, trial.draft, named):
            trial = examiner.instead(trial, named) or trial
    trial = examiner.instead(trial, _without_implied(polisher, trial.draft)) or trial
    is_graded = is_core or any(line.pick.is_graded for line in above)
    # A budget is there to be filled, so it may take bands from both ends of a column.
    if is_graded and examiner.goals.budget is None and _is_a_band_too_many(trial.draft, examiner, above):
        return None
    banded = _banded(polisher, trial.draft, drafts, is_graded)
    return examiner.instead(trial, banded) if banded else None


def is_last_band(group: Tested, above: Sequence[Line]) -> bool:
    """Whether it is a band of one column, which no further band could follow."""
    draft, polisher = group.trial.draft, group.examiner.polisher
    alike = _alike(draft, group.examiner, above)
    if group.examiner.goals.budget is not None:
        alike = [line for line in alike if _part_inside(polisher, line, draft) > _MOSTLY]
    return len(draft.terms) == 1 and len(alike) == MOST_BANDS - 1


def _is_a_band_too_many(draft: Draft, examiner: Examiner, above: Sequence[Line]) -> bool:
    """Whether its column has had all its bands, and any other conditions only pick a lucky part of one."""
    for position in _ranges(draft).values():
        band, others = Draft((draft.terms[position],)), draft.swapping(position)
        if len(_alike(band, examiner, above)) < MOST_BANDS:
            continue
        inside = replace(
            examiner, cost_share=1.0, test=examiner.test.given((*band.conditions, *examiner.among))
        )
        if not (others.terms and inside.at_cost(draft, others.cost).differs_from_the_rest):
            return True
    return False


def shown(draft: Draft, space: Space) -> Conditions:
    """A band that holds one whole number reads better as that number."""

    def single(condition: Condition, axis: Axis) -> Condition:
        if not (isinstance(condition, Range) and axis.fine and axis.column.kind == "number"):
            return condition
        low, high = _ends(axis, condition)
        is_whole = len(axis.fine[1]) == axis.distinct - 1 and np.array_equal(np.floor(axis.fine), axis.fine)
        return Equals(axis.name, int(low)) if is_whole and high - low == 1 and low % 1 == 0 else condition

    return tuple(map(single, draft.shown(space), (space.axes[term.column] for term in draft.terms)))


def _with_named_levels(polisher: Polisher, draft: Draft, position: int) -> Draft:
    """With a short set of levels in place of `=` if that is clearly better, or of `!=` if about as good."""
    place, condition, cost = draft.terms[position]
    space, axis = polisher.space, polisher.space.axes[place]
    _, forms, codes, _ = unpack(axis.listed)
    if not isinstance(condition, Equals | Differs) or NOT not in forms or axis.is_derived:
        return draft
    codes, rest = codes[(forms == EQUAL) & (codes < axis.present)], draft.swapping(position)
    levels = polisher.encoded.histogram(polisher.objective.statistics, rest.conditions)[
        space.offsets[place] + codes
    ]
    most = 2 if any(isinstance(each, OneOf) for each in rest.conditions) else MOST_NAMED
    if not (sets := [each for each in leading_sets(polisher.objective, levels) if len(each) <= most]):
        return draft
    is_negation, rank = isinstance(condition, Differs), polisher.rank(draft)
    # Each further level is one more choice among them all.
    costs = [
        cost + (not is_negation) * math.log(math.comb(len(codes), len(each))) * (len(each) > 1)
        for each in sets
    ]
    ranks = polisher.ranks(
        np.array([levels[each].sum(axis=0) for each in sets]), draft.cost - cost + np.array(costs)
    )
    best = int(ranks.argmax())
    named = codes[sets[best]].tolist()
    is_alone = sum(isinstance(each, Differs) for each in draft.conditions) == 1
    # One "!=" is shorter than naming every other level.
    if ranks[best] <= rank * (1 + _SMALL_LOSS * (-1 if is_negation else 1)) or (
        is_negation and is_alone and 2 < len(named) == len(codes) - 1
    ):
        return draft
    levels_named = (
        axis.one_of(named)
        if len(named) > 1
        else Equals(axis.name, to_value(axis.column, axis.starts[named[0]]))
    )
    return draft.swapping(position, Term(place, levels_named, costs[best]))


def _without_implied(polisher: Polisher, draft: Draft) -> Draft:
    """Named levels can make a condition idle, as `town in {Leeds, York}` does `country = England`."""
    if len(draft.terms) == 1:
        return draft
    shorter = [draft.swapping(position) for position in range(len(draft.terms))]
    size, *sizes = polisher.rows.sizes_of([each.conditions for each in (draft, *shorter)])
    return _without_implied(polisher, shorter[sizes.index(size)]) if size in sizes else draft


def _alike(draft: Draft, examiner: Examiner, above: Sequence[Line]) -> list[Draft]:
    """The lines above that have its direction and its axes."""
    own = [line.draft for line in above if line.direction == examiner.direction]
    return [line for line in own if line.axes == draft.axes]


def _in_known_columns(polisher: Polisher, draft: Draft, above: Sequence[Draft]) -> Draft:
    """A line that holds an earlier one through a proxy of its column is said in that line's own column."""
    for line in above:
        if _part_inside(polisher, line, draft) < _NEARLY_ALL:
            continue
        theirs, own = _ranges(line), _ranges(draft)
        axes = np.isin(np.arange(len(polisher.space.axes)), [each for each in theirs if each not in own])
        for position in [position for place, position in own.items() if place not in theirs]:
            # Bands of one column stay in that column, whatever rank they lose by it.
            are_bands = len(draft.terms) == len(line.terms) == 1
            least = 0.0 if are_bands else (1 - _SMALL_LOSS) * polisher.rank(draft)
            swapped = polisher.swapped(draft, position, axes, least / 2)
            if swapped and polisher.rank(swapped) > least:
                draft = swapped
                break
    return draft


def _banded(polisher: Polisher, draft: Draft, above: Sequence[Draft], is_graded: bool) -> Draft | None:
    """With a range cut back to where that of an earlier line starts, wherever it would repeat that line.

    Where the target `is_graded`, so is any range that loses few added rows by it. Flat groups stay whole.
    """
    bands: dict[int, int] = {}  # For each axis, which band of it the draft has become.
    for line in above:
        options = [(polisher.rank(each), place, each) for place, each in _cut_back(polisher, draft, line)]
        is_repeat = line.axes == draft.axes and _part_inside(polisher, line, draft) > _MOSTLY
        if not options:
            if is_repeat and _part_inside(polisher, line, draft) > _NEARLY_ALL:
                return None
            continue
        _, place, band = max(options, key=lambda option: option[0])
        loses_little = polisher.size(band) >= (1 - _SMALL_LOSS) * polisher.size(draft)
        may_cut = loses_little and bands.get(place, 1) < MOST_BANDS
        if is_repeat or (may_cut and (is_graded or _part_inside(polisher, draft, line) > _MUCH)):
            draft, bands[place] = band, bands.get(place, 1) + 1
    return draft if max(bands.values(), default=0) <= MOST_BANDS else None


def _cut_back(polisher: Polisher, draft: Draft, line: Draft) -> Iterator[tuple[int, Draft]]:
    """Each way of ending one of the draft's ranges where the line's range on that axis begins."""
    theirs = _ranges(line)
    for place, position in _ranges(draft).items():
        if place not in theirs:
            continue
        term, other = draft.terms[position], line.terms[theirs[place]].condition
        assert isinstance(term.condition, Range) and isinstance(other, Range)
        (low, high), (start, stop) = (
            _ends(polisher.space.axes[place], each) for each in (term.condition, other)
        )
        if low < start < high <= stop:
            yield (
                place,
                draft.swapping(position, term._replace(condition=replace(term.condition, high=other.low))),
            )
        elif start <= low < stop < high:
            yield (
                place,
                draft.swapping(position, term._replace(condition=replace(term.condition, low=other.high))),
            )


def _ends(axis: Axis, span: Range) -> tuple[float, float]:
    column = axis.column
    low = -math.inf if span.low is None else to_number(column, span.low)
    return low, math.inf if span.high is None else to_number(column, span.high)


def _ranges(draft: Draft) -> dict[int, int]:
    """The position of each range, by its axis."""
    return {term.column: at for at, term in enumerate(draft.terms) if isinstance(term.condition, Range)}


def _part_inside(polisher: Polisher, one: Draft, other: Draft) -> float:
    """The share of one's rows that the other holds too."""
    size, shared = polisher.rows.sizes_of([one.conditions, one.conditions + other.conditions])
    return float(shared / max(size, 1))
