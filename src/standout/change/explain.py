"""The steps of explaining a change: compare, search, put in order, and measure."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from standout import figures
from standout.change import overall
from standout.change.arithmetic import Division, divide_mean, divide_total
from standout.change.comparison import Comparison, compare
from standout.change.evidence import Aspect
from standout.change.layout import Layout, lay_out
from standout.change.metric import target_names
from standout.change.observations import Codes
from standout.change.options import ChangeOptions
from standout.change.prepare import prepare
from standout.change.records import Explanation, Metric, Segment
from standout.change.rounds import Candidate, Rounds
from standout.change.timeline import timeline
from standout.errors import InputError, Setting
from standout.execution.arrays import Floats
from standout.execution.run import Run
from standout.patterns.conditions import Condition
from standout.patterns.parse import parse
from standout.results.storage import plain
from standout.table.read import as_table
from standout.table.table import Table

Description = tuple[Condition, ...]

# In a large table every share moves a little. A mix is listed if it is this share of the largest impact.
_LEAST_MIX = 0.05
_UNEQUAL = 1.02


class Sums(NamedTuple):
    """Each is [side, segment], with the rest last."""

    rows: Floats
    exposure: Floats
    amount: Floats
    has_both_signs: bool


def explain(data: object, target: object, value: object, options: ChangeOptions, run: Run) -> Explanation:
    run.report("Reading columns")
    comparison = compare(as_table(data), target, value, options)
    layout = lay_out(comparison, options, run)
    notes, exact = list(comparison.notes), True
    p_values: Sequence[float | None]
    if options.segments is not None:
        descriptions = [parse(each, comparison.table) for each in options.segments]
        p_values = [None] * len(descriptions)
    else:
        found, exact = _search(comparison, layout, options, run)
        descriptions = [each.conditions for each in found]
        p_values = [each.p_value if options.alpha else None for each in found]
        notes += layout.notes

    segment_of = partial(first_met, comparison.table, descriptions)
    segment, metric = segment_of(comparison.place), comparison.metric
    sums = _sums(comparison, segment, len(descriptions))
    if not sums.exposure[:, -1].all():
        raise InputError(
            "The ", Setting("segments"), " leave no other rows on one side to compare them with."
        )
    described = [(*(each for each in comparison.scope if each not in own), *own) for own in descriptions]
    everywhere, segments = measured(metric, sums, described, p_values, comparison.table)
    before, after = sums.amount.sum(axis=1) / (sums.exposure.sum(axis=1) if metric.measure == "mean" else 1)
    is_mean = metric.measure == "mean"
    return Explanation(
        metric=metric,
        sides=comparison.sides.records,
        before=float(before),
        after=float(after),
        everywhere=everywhere,
        p_value=overall.p_value(layout, is_mean, segment, metric.counts_events),
        trend=overall.trend(layout, segment == len(descriptions))
        if is_mean
        else "shift"
        if sums.has_both_signs
        else "ratio",
        segments=tuple(segments[:-1]),
        rest=segments[-1],
        scope=comparison.scope,
        timeline=timeline(comparison, segment_of, len(descriptions)),
        exact=exact,
        notes=[*([] if is_mean else _length_notes(comparison, layout, before, after)), *notes],
        options=_saved_options(options, comparison),
        reading=comparison.table.reading_of(
            [*comparison.reserved, *(each.column for own in described for each in own)]
        ),
    )


def _search(
    comparison: Comparison, layout: Layout, options: ChangeOptions, run: Run
) -> tuple[list[Candidate], bool]:
    """The segments, largest impact first, and whether every search was exhaustive."""
    searcher, evidence = prepare(comparison, layout, options.depth, run)
    found = Rounds(searcher, evidence, options.k, options.alpha).run()
    segment = first_met(comparison.table, [each.conditions for each in found], comparison.place)
    division = _divide(comparison.metric, _sums(comparison, segment, len(found)))
    impacts = np.abs(division.mix + division.rate)
    least = _LEAST_MIX * impacts.max(initial=0) * (comparison.metric.measure == "mean")
    waiting = [at for at, each in enumerate(found) if each.aspect is Aspect.RATE or impacts[at] >= least]
    ordered = []
    while waiting:
        # Segments that share rows keep their order, which decides where those rows count.
        free = [
            at
            for at in waiting
            if not any(_overlap(found[at], found[other]) for other in waiting if other < at)
        ]
        waiting.remove(largest := max(free, key=impacts.__getitem__))
        ordered.append(found[largest])
    return ordered[: options.k], searcher.exact


def _overlap(one: Candidate, other: Candidate) -> bool:
    return bool((one.members & other.members).any())


def first_met(table: Table, descriptions: Sequence[Description], rows: Codes) -> Codes:
    """For some rows of a table, the first description that each meets, or else their number."""
    first = np.full(len(rows), len(descriptions))
    for place in reversed(range(len(descriptions))):
        met = np.ones(len(rows), np.bool_)
        for condition in descriptions[place]:
            met &= condition.mask(table.column(condition.column).take(rows))
        first[met] = place
    return first


def _sums(comparison: Comparison, segment: Codes, count: int) -> Sums:
    seen = comparison.seen
    rows, exposure, amount = seen.sums(segment, count + 1, seen.copies, seen.exposure, seen.amount)
    return Sums(rows, exposure, amount, bool(seen.amount.min() < 0 < seen.amount.max()))


def _divide(metric: Metric, sums: Sums) -> Division:
    if metric.measure == "mean":
        return divide_mean(sums.exposure, sums.amount)
    return divide_total(sums.exposure, sums.amount, sums.has_both_signs)


@np.errstate(all="ignore")
def measured(
    metric: Metric,
    sums: Sums,
    descriptions: Sequence[Description],
    p_values: Sequence[float | None],
    table: Table,
) -> tuple[float, list[Segment]]:
    """What moved everywhere, and the segments with the rest last."""
    everywhere, mix, rate = _divide(metric, sums)
    own = sums.amount / sums.exposure if metric.measure == "mean" else sums.amount
    shares = sums.exposure / sums.exposure.sum(axis=1, keepdims=True)
    levels = [[each if math.isfinite(each) else None for each in side] for side in own.tolist()]
    segments = [
        Segment(
            conditions,
            before=levels[0][at],
            after=levels[1][at],
            size_before=round(sums.rows[0, at]),
            size_after=round(sums.rows[1, at]),
            share_before=float(shares[0, at]),
            share_after=float(shares[1, at]),
            mix=float(np.append(mix, 0)[at]),
            rate=float(np.append(rate, 0)[at]),
            p_value=[*p_values, None][at],
            kinds={each.column: table.column(each.column).kind for each in conditions},
        )
        for at, conditions in enumerate([*descriptions, ()])
    ]
    return everywhere, segments


def _length_notes(comparison: Comparison, layout: Layout, before: float, after: float) -> list[str]:
    """A total over more days is larger for no other reason."""
    sides = comparison.sides.records
    lengths, unit = [side.days for side in sides if side.days], "day"
    if not lengths:
        seen = layout.seen
        lengths = (
            []
            if seen.day is None
            else [len(np.unique(seen.day[side])) for side in (~seen.is_after, seen.is_after)]
        )
        if not lengths and comparison.sides.growth != 1:
            lengths, unit = [len(side.chosen) for side in sides], "value"
    if not lengths or max(lengths) < _UNEQUAL * min(lengths):
        return []
    lengths, unit = (
        ([24 * each for each in lengths], "hour") if unit == "day" and min(lengths) < 1 else (lengths, unit)
    )
    old, new = before / lengths[0], after / lengths[1]
    write = figures.amounts(old, [new])
    moved = f" ({new / old - 1:+.1%})" if old > 0 <= new else ""
    return [
        f"The sides differ in length: {lengths[0]:,.0f} and {lengths[1]:,.0f} {unit}s. "
        f"Per {unit}, the figure went from {write(old)} to {write(new)}{moved}."
    ]


def _saved_options(options: ChangeOptions, comparison: Comparison) -> dict[str, Any]:
    """With the sides that were taken. An earlier table is not kept, and nor is its path."""
    saved, baseline = options.by_name(), options.baseline
    if options.by is not None:
        chosen = (side.chosen for side in comparison.sides.records)
        saved["before"], saved["after"] = (own[0] if len(own) == 1 else own for own in chosen)
    elif not isinstance(baseline, str) or not comparison.has_plan:
        saved["baseline"] = target_names(baseline) if comparison.has_plan else None
    return dict(plain(saved))
