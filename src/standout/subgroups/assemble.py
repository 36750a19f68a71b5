"""From a search's subgroups to its `Findings`, for any target."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from standout.patterns.subgroup import Population, Subgroup, TargetInfo
from standout.patterns.text import describe
from standout.rows.scope import in_scope
from standout.subgroups.aggregating import aggregate
from standout.subgroups.alternatives import Rephraser
from standout.subgroups.findings import Findings
from standout.subgroups.options import Options
from standout.subgroups.prepare import Prepared


def assemble(
    prepared: Prepared,
    options: Options,
    target: TargetInfo,
    baseline: float | None,
    subgroups: Sequence[Subgroup],
    closest_miss: Subgroup | None,
    remarks: Iterable[str],
) -> Findings:
    """There is a `closest_miss` only if there are no `subgroups`."""
    scope, searcher, rows = prepared.scope, prepared.searcher, prepared.searcher.rows
    if subgroups and options.diverse and not rows.run.stop[0]:
        rephraser = Rephraser(searcher.space, rows)
        subgroups = [
            replace(each, alternatives=rephraser.alternatives(each.conditions)) for each in subgroups
        ]
    drawn = [closest_miss] if closest_miss else subgroups
    whole = tuple(in_scope(each, scope) for each in drawn)
    return Findings(
        target=target,
        population=Population(rows.size, baseline),
        exact=searcher.exact,
        subgroups=() if closest_miss else whole,
        closest_miss=closest_miss and whole[0],
        notes=[*scope.table.notes, *scope.notes, *prepared.notes, *searcher.notes, *remarks],
        options=options.by_name() | {"within": describe(scope.within) if scope.within else None},
        kinds=prepared.kinds,
        aggregates=aggregate(rows, drawn, whole, target.kind == "mean"),
    )
