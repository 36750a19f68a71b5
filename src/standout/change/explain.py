"""The steps of explaining a change: compare, search, put in order, and measure."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from standout.change import overall
from standout.change.comparing.comparison import ComparedRows, StandIn, compare, earlier_data, plan_names
from standout.change.comparing.described import target_conditions, with_described
from standout.change.comparing.layout import Layout, lay_out
from standout.change.comparing.metric import target_names
from standout.change.comparing.observations import Codes, first_met
from standout.change.evidence.base import Aspect
from standout.change.measuring import divide, length_notes, measured, sums_of
from standout.change.options import ChangeOptions
from standout.change.prepare import prepare
from standout.change.proposals import Proposal, ProposalTest
from standout.change.records import Explanation
from standout.change.rounds import Rounds
from standout.change.timeline import timeline
from standout.errors import InputError, Setting
from standout.execution.run import Run
from standout.figures import p_equals
from standout.patterns.conditions import Conditions
from standout.patterns.described import source_names
from standout.patterns.parse import parse
from standout.patterns.text import describe
from standout.results.storage import plain
from standout.rows.opening import open_table
from standout.table.column import Kind
from standout.table.read import as_table
from standout.table.reading import Reading
from standout.table.table import Table

if TYPE_CHECKING:
    from standout.change.comparing.large import LargeQuestion
    from standout.rows.large.table import LargeTable

# In a large table every share moves a little. A mix is listed if it is this share of the largest impact.
_LEAST_MIX = 0.05
_LEAST_REST = 0.1  # Of each side's rows.
_SPARE = 5  # The plainest segments need not be the largest, so this many more are looked for.
_WORTH_A_NOTE = 0.5  # The p of the closest miss.


@dataclass(frozen=True)
class ChosenSegments:
    """The segments to measure, and the `table` in which they were chosen. `facts` are fields of each."""

    descriptions: Sequence[Conditions]
    facts: Sequence[dict[str, Any]]
    table: Table
    scope: Conditions
    is_searched: bool
    exact: bool = True
    notes: Sequence[str] = ()


def explain(
    data: object,
    target: object,
    value: object,
    options: ChangeOptions,
    run: Run,
    client: object = None,
    earlier: tuple[dict[str, Kind], Reading] | None = None,
) -> Explanation:
    """With `earlier`, the data are read as those behind an earlier result were."""
    run.report("Reading columns")
    kinds, reading = earlier or (None, None)
    with ExitStack() as stack:
        tables: list[Table | LargeTable] = [
            stack.enter_context(open_table(data, run, client, reading=reading))
        ]
        if options.baseline is not None and not plan_names(tables[0].columns, target, options):
            baseline = earlier_data(options.baseline, tables[0].columns)
            tables.append(stack.enter_context(open_table(baseline, run, client, reading=reading)))
        tables = [as_table(each, kinds, reading) if isinstance(each, Table) else each for each in tables]
        used = options
        if conditions := target_conditions(tables[0], target):
            tables, used = with_described(tables, str(target), conditions, options)
        loaded = [each for each in tables if isinstance(each, Table)]
        if len(loaded) == len(tables):
            found = _in_memory(compare(loaded, target, value, used), used, run)
        else:
            from standout.change.comparing.large import LargeQuestion

            found = _on_large(LargeQuestion(tables, target, value, used), run)
    found = replace(found, metric=replace(found.metric, conditions=conditions))
    return replace(found, options=_saved_options(options, found, has_plan=len(tables) == 1))


def _in_memory(comparison: ComparedRows, options: ChangeOptions, run: Run) -> Explanation:
    layout = lay_out(comparison, options, run)
    chosen = _choose(comparison, layout, options, run)
    return _explanation(comparison, layout, chosen, partial(first_met, comparison.table, chosen.descriptions))


def _on_large(question: "LargeQuestion", run: Run) -> Explanation:
    from standout.change.comparing.large import SEGMENT, WEIGHT

    options, target, value = question.options, question.target, question.value
    weighted = replace(
        options, weights=WEIGHT, within=None, ignore=[each for each in [options.weights] if each]
    )
    if question.fits:
        known = StandIn(question.sides, question.metric, question.markers, None, is_weighted=False)
        return _in_memory(compare(question.whole(), target, value, options, known), options, run)
    if question.has_few_groups and options.segments is None:
        own = replace(weighted, ignore=None)
        tables, known = question.condensed()
        comparison = replace(compare(tables, target, value, own, known), scope=question.scope)
        layout = lay_out(comparison, own, run, is_condensed=True)
        chosen = replace(_choose(comparison, layout, own, run), table=question.preview)
        return _explanation(
            comparison, layout, chosen, partial(first_met, comparison.table, chosen.descriptions)
        )

    samples, known = question.samples()
    sample = replace(compare(samples, target, value, weighted, known), scope=question.scope)
    in_sample = lay_out(sample, weighted, run)
    chosen = _choose(sample, in_sample, weighted, run)
    if chosen.is_searched:
        chosen = replace(chosen, exact=False, notes=[*chosen.notes, question.sample_note(samples)])
    own = replace(weighted, columns=[SEGMENT], ignore=None, groups=False)
    tables, known = question.condensed(chosen.descriptions)
    comparison = compare(tables, target, value, own, known)
    segments = comparison.table.column(SEGMENT).values.astype(np.intp)
    found = _explanation(comparison, lay_out(comparison, own, run, is_condensed=True), chosen, segments.take)
    if in_sample.seen.unit is None and not comparison.has_plan:
        return found
    # Only the sample knows the noise between units. It can show a change to be real, but not to be chance.
    segment = first_met(sample.table, chosen.descriptions, sample.place)
    p_value = overall.p_value(in_sample, sample.metric, segment)
    return replace(
        found, p_value=p_value if p_value is not None and p_value <= (options.alpha or 0.05) else None
    )


def _choose(comparison: ComparedRows, layout: Layout, options: ChangeOptions, run: Run) -> ChosenSegments:
    table, scope = comparison.table, comparison.scope
    if options.segments is not None:
        given = [parse(each, table) for each in options.segments]
        facts = [{"overlaps": each} for each in _overlaps(comparison, given)]
        return ChosenSegments(given, facts, table, scope, is_searched=False)
    if (prepared := prepare(comparison, layout, options, run)) is None:
        notes = [*layout.notes, "There is no column to search."]
        return ChosenSegments([], [], table, scope, is_searched=False, notes=notes)
    searcher, evidence = prepared
    rounds = Rounds(ProposalTest(searcher, evidence, options.alpha), options.k + _SPARE * bool(options.alpha))
    found = _in_order(comparison, rounds.run())[: options.k]
    descriptions = [each.conditions for each in found]
    tested: list[dict[str, Any]] = [
        {
            "p_value": each.p_value if options.alpha else None,
            "overlaps": overlaps,
            "is_by_size": each.aspect is Aspect.VOLUME and comparison.metric.measure == "mean",
        }
        for each, overlaps in zip(found, _overlaps(comparison, descriptions), strict=True)
    ]
    notes = [*layout.notes, *searcher.notes]
    if not found and rounds.misses and (miss := rounds.misses[0]).p_value < _WORTH_A_NOTE:
        closest = f"{describe(miss.conditions)} ({p_equals(miss.p_value)})"
        notes.append(f"The closest miss is {closest}. It may well be chance; more rows would tell.")
    if run.out_of_time():
        notes.append("The time limit stopped the search, so there may be more segments.")
    return ChosenSegments(descriptions, tested, table, scope, True, searcher.exact, notes)


def _overlaps(comparison: ComparedRows, descriptions: Sequence[Conditions]) -> list[bool]:
    """Whether some rows of each description count in an earlier one."""
    overlaps, is_taken = [], np.zeros(len(comparison.place), np.bool_)
    for conditions in descriptions if len(descriptions) > 1 else ():
        inside = first_met(comparison.table, [conditions], comparison.place) == 0
        overlaps.append(bool((inside & is_taken).any()))
        is_taken |= inside
    return overlaps or [False] * len(descriptions)


def _in_order(comparison: ComparedRows, found: list[Proposal]) -> list[Proposal]:
    """The largest impact first. Segments that share rows keep their order, and so their rows."""
    if not found:
        return found
    segment = first_met(comparison.table, [each.conditions for each in found], comparison.place)
    sums = sums_of(comparison, segment, len(found))
    # Enough must be left to show what moved everywhere.
    least_rest = _LEAST_REST * sums.rows.sum(axis=1) * (len(found) > 1)
    if not sums.exposure[:, -1].all() or (sums.rows[:, -1] < least_rest).any():
        return _in_order(comparison, found[:-1])
    division = divide(comparison.metric, sums)
    impacts = dict(zip(found, np.abs(division.mix + division.rate).tolist(), strict=True))
    least = _LEAST_MIX * max(impacts.values()) * (comparison.metric.measure == "mean")
    waiting, ordered = [each for each in found if each.aspect is Aspect.RATE or impacts[each] >= least], []
    while waiting:
        free = [
            each
            for at, each in enumerate(waiting)
            if not any((each.members & other.members).any() for other in waiting[:at])
        ]
        ordered.append(max(free, key=impacts.__getitem__))
        waiting.remove(ordered[-1])
    return ordered


def _explanation(
    comparison: ComparedRows, layout: Layout, chosen: ChosenSegments, segment_of: Callable[[Codes], Codes]
) -> Explanation:
    """`segment_of` gives the segments of some rows of the comparison's table."""
    segment, metric, count = segment_of(comparison.place), comparison.metric, len(chosen.descriptions)
    sums, is_mean = sums_of(comparison, segment, count), metric.measure == "mean"
    if not sums.exposure[:, -1].all():
        raise InputError(
            "The ", Setting("segments"), " leave no other rows on one side to compare them with."
        )
    described = [(*(each for each in chosen.scope if each not in own), *own) for own in chosen.descriptions]
    kinds = {each.column: chosen.table.column(each.column).kind for own in described for each in own}
    everywhere, segments = measured(metric, sums, described, kinds)
    before, after = (sums.amount.sum(axis=1) / (sums.exposure.sum(axis=1) if is_mean else 1)).tolist()
    lengths = [] if is_mean else length_notes(comparison, layout, before, after)
    is_known = metric.name in chosen.table.columns
    sources = source_names(chosen.table.column(str(metric.name))) if is_known else []
    return Explanation(
        metric=metric,
        sides=comparison.sides.records,
        before=before,
        after=after,
        everywhere=everywhere,
        p_value=overall.p_value(layout, metric, segment),
        trend=None if count else overall.trend(layout, is_mean),
        segments=tuple(replace(each, **own) for each, own in zip(segments, chosen.facts, strict=False)),
        rest=segments[-1],
        scope=chosen.scope,
        timeline=timeline(comparison, segment_of, count),
        caveats=(*comparison.sides.caveats, *lengths),
        is_searched=chosen.is_searched,
        exact=chosen.exact,
        notes=list(
            dict.fromkeys(
                [*comparison.sides.caveats, *lengths, *chosen.table.notes, *comparison.notes, *chosen.notes]
            )
        ),
        reading=chosen.table.reading_of(
            name for name in [*comparison.reserved, *sources, *kinds] if name.isprintable()
        ),
    )


def _saved_options(options: ChangeOptions, found: Explanation, has_plan: bool) -> dict[str, Any]:
    """With the sides that were taken. An earlier table is not kept, and nor is its path."""
    saved, baseline = options.by_name(), options.baseline
    if options.by is not None:
        saved["before"], saved["after"] = (
            each.chosen[0] if len(each.chosen) == 1 else each.chosen for each in found.sides
        )
    elif not (has_plan and isinstance(baseline, str)):
        saved["baseline"] = target_names(baseline) if has_plan else None
    return dict(plain(saved))
