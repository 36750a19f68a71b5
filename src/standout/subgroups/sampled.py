"""Draw the sample of a large table that is searched in its place.

A test on that sample is valid by itself, as a row's chance depends only on its target and weight.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Integral

import numpy as np

from standout.execution.arrays import Floats
from standout.patterns.conditions import Condition, Differs, Equals, Range
from standout.patterns.design import Wild
from standout.patterns.values import to_value
from standout.rows.large.scope import LargeScope
from standout.rows.large.strata import Chances, class_chances, value_chances
from standout.subgroups.condensing import kind_of_drawn_weights
from standout.subgroups.options import Options
from standout.subgroups.question import Question
from standout.table.column import Column
from standout.table.names import counted
from standout.table.table import Table
from standout.targets.base import Target
from standout.targets.column import PlainColumn

# Up to this many rows and cells in scope, all are drawn.
WHOLE_ROWS, _WHOLE_CELLS = 2_000_000, 40_000_000
MOST_ROWS = 500_000
_FEWEST_ROWS = 20_000
_CELLS = 10_000_000
# A group must clear a limit on its size by so many standard errors in the sample, to meet it in all rows.
_MARGIN = 3


@dataclass(frozen=True)
class SearchedSample:
    """`table` is what to search, and `options` are the user's in its numbers of rows.

    `outcomes` are the target's own cells in those rows, and `counts` the weight that each row stands for.
    It `is_whole` if the table holds all the rows in scope, and `is_even` if all had the same rate.
    """

    table: Table
    options: Options
    outcomes: list[Column]
    counts: Floats
    is_whole: bool
    is_even: bool


def draw(
    scope: LargeScope, target: Target, value: object, options: Options, names: Sequence[str]
) -> SearchedSample:
    large, weights = scope.table, scope.weights
    if scope.height <= min(WHOLE_ROWS, max(_WHOLE_CELLS // len(names), _FEWEST_ROWS)):
        table = large.draw({scope.where: 1.0}, names).table
        return SearchedSample(table, options, [], np.ones(0), True, True)

    wanted = min(MOST_ROWS, max(_CELLS // len(names), _FEWEST_ROWS), scope.height)
    scale = max(scope.height / scope.weight, 1)  # Weights that add up to 1 are no counts of rows.
    even = wanted / (scope.weight * scale)
    chances, is_mean = _chances(scope, target, value, wanted, scale)
    if _needs_even_sample(options, target, is_mean, scope.weight * scale, even):
        chances = {(): even}
    strata = {(*own, *scope.where): chance * scale for own, chance in chances.items()}
    table, drawn_chances, rates = large.draw(strata, names, weights, options.seed)

    rate, outcomes, searched = min(strata.values()), list(map(table.column, scope.variables)), {}
    counts, kind = 1 / drawn_chances, kind_of_drawn_weights(table, scope, options.weights_are)
    scope.are_sampling = kind == "sampling"
    if weights is not None:
        # A row of weight 40 and a rate of 1 in 10 is always drawn, and stands for 4 rows of the sample.
        column = table.column(weights)
        counts *= column.values * (scope.size / scope.weight)
        own_weights = np.maximum(rates * column.values, 1)
        searched[weights] = replace(column, values=own_weights if scope.are_sampling else own_weights.round())
    if is_mean and len(strata) > 1:
        # An extreme row is drawn more often and lies less far out, so each group keeps its summed excess.
        (column,), census = outcomes, scope.census
        mean = np.average(census.outcomes[0].values, weights=census.weights)
        moved = np.where(rates > rate, mean + (column.values - mean) * (rate / rates), column.values)
        searched[column.name] = replace(column, values=moved)
    own = _in_sample(options, scope.size, rate * scope.weight / scope.size)
    own = replace(own, weights_are=kind or options.weights_are)
    return SearchedSample(table.replacing(searched, []), own, outcomes, counts, False, len(strata) == 1)


def without_wild(
    scope: LargeScope, drawn: SearchedSample, question: Question, sampled: Wild | None
) -> tuple[LargeScope, Wild | None]:
    """The rows with no wild value, and the sample's wild values as they are in all rows.

    Values so far out were all drawn, so every value between them is ordinary.
    """
    if sampled is None:
        return scope, None
    searched, (real,) = question.outcomes[0].values, drawn.outcomes
    low = float(real.values[searched < sampled.low].max(initial=-np.inf))
    high = float(real.values[searched > sampled.high].min(initial=np.inf))
    ends = (to_value(real, end) if math.isfinite(end) else None for end in (low, high))
    ordinary = replace(
        scope, within=(*scope.within, Range(real.name, next(ends), next(ends), includes_low=False))
    )
    seen, census = real.values[(low < real.values) & (real.values < high)], ordinary.census
    mean = float(np.average(census.outcomes[0].values, weights=census.weights))
    return ordinary, Wild(float(seen.min()), float(seen.max()), scope.size - ordinary.size, mean)


def wild_note(name: str, wild: Wild) -> str:
    lie, them = ("lies", "it") if wild.rows == 1 else ("lie", "them")
    values = f"{counted(wild.rows, 'value')} of {name!r} {lie} far from all others"
    return f"{values}. Lines are compared with the mean without {them}."


def _chances(
    scope: LargeScope, target: Target, value: object, wanted: int, scale: float
) -> tuple[Chances, bool]:
    """The chances that keep what is rare, and whether the target is a mean."""
    column, weights = scope.census.outcomes[0], scope.census.weights * scale
    classes: list[Condition] = []
    if isinstance(target, PlainColumn):
        values = [each.value for each in target.measures([column], None, value)]
        if values == [None]:
            return value_chances(column, weights, wanted), True
        classes = [Equals(column.name, each) for each in values if each is not None]
        classes += [Differs(column.name, values[0])] if len(values) == 1 and values[0] is not None else []
    elif target.counts_value and scope.has_few_values(column.name):
        # Events, or the rarer of two labels.
        distinct, places = np.unique(column.values, return_inverse=True)
        classes = [Differs(column.name, to_value(column, distinct[np.bincount(places, weights).argmax()]))]
    return class_chances(column, weights, classes, wanted), False


def _needs_even_sample(options: Options, target: Target, is_mean: bool, size: float, rate: float) -> bool:
    """Whether the answer turns on figures that an uneven sample would distort."""
    least = max(_rows(options.min_size, size), options.min_positives or 0) * rate
    has_limits = least > Options.min_size or options.max_size is not None or options.budget or options.filters
    is_ranked = str(options.quality).casefold() != "auto"
    is_model = not isinstance(target, PlainColumn)
    return bool(
        has_limits or is_ranked or (options.adjust_for and is_mean) or (options.unit_column and is_model)
    )


def _in_sample(options: Options, size: float, rate: float) -> Options:
    def scaled(limit: float, side: int) -> int:
        rows = _rows(limit, size) * rate
        return max(math.floor(rows + side * _MARGIN * math.sqrt(rows * (1 - min(rate, 1)))), 1)

    least = max(scaled(options.min_size, 1), math.ceil(min(_rows(options.min_size, size), Options.min_size)))
    return replace(
        options,
        min_size=least,
        max_size=None if options.max_size is None else max(scaled(options.max_size, -1), least),
        min_positives=options.min_positives and scaled(options.min_positives, 1),
        min_quality=None,
        budget=None if options.budget is None else max(scaled(options.budget, -1), least),
    )


def _rows(limit: float, size: float) -> float:
    return limit if isinstance(limit, Integral) else limit * size
