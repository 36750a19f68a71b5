"""Turn a table's clusters into segments, each with a name, a rule and its size on all rows."""

from typing import Any

import numpy as np

from standout.execution.run import Run
from standout.hotspots.fitting import sample_rows
from standout.hotspots.listed_rules import main_rules
from standout.hotspots.naming import names
from standout.hotspots.segment_text import ClusterSegment
from standout.hotspots.segments import Segmentation
from standout.hotspots.structure import has_groups
from standout.hotspots.table_clusters import TableClusters
from standout.patterns.conditions import Equals
from standout.rows.partitions import Rows
from standout.rows.scope import RowSource
from standout.table.column import Column

_NO_GROUPS = (
    "The rows show no natural groups: no columns go together beyond chance, and none has separate humps. "
    "Another seed may slice them quite differently."
)


def segmentation(
    source: RowSource, clustered: TableClusters, options: dict[str, Any], notes: list[str], run: Run
) -> Segmentation:
    model, rows = clustered.model, _all_rows(source, clustered, notes, run)
    members = [Equals(clustered.code_column, code) for code in range(len(model.labels))]
    sizes = rows.sizes_of([[each] for each in members])
    order = [code for code in (-sizes).argsort(kind="stable").tolist() if sizes[code]]
    rules = {each.code: each.conditions for each in main_rules(clustered.describer, order, run)}
    kinds, traits = {each.name: each.kind for each in clustered.columns}, clustered.traits(rows, order)
    labels, segments = [model.labels[code] for code in order], []
    # The sample is in the table's order, in which the first rows may all be of one kind.
    some = sample_rows(clustered.sample, options["seed"])
    stands_out = clustered.are_given or has_groups(
        model.features, [each.take(some) for each in clustered.sample]
    )
    called = names(traits, kinds, labels) if stands_out else [f"arbitrary slice {label}" for label in labels]
    for code, label, name in zip(order, labels, called, strict=True):
        rule, size = rules.get(code, ()), int(sizes[code])
        held, both = rows.sizes_of([rule, [*rule, members[code]]]).tolist() if rule else (rows.size, size)
        segments.append(ClusterSegment(label, name, size, rule, held, both / max(held, 1), both / size))
    return Segmentation(
        segments=tuple(segments),
        size=rows.size,
        notes=[*source.table.notes, *notes, *[_NO_GROUPS] * (not stands_out)],
        stands_out=stands_out,
        options=options,
        kinds=kinds,
        reading=source.table.reading_of(kinds),
        traits=traits,
        model=model,
        labels=model.named(clustered.codes) if clustered.is_whole else None,
    )


def _all_rows(source: RowSource, clustered: TableClusters, notes: list[str], run: Run) -> Rows:
    if clustered.is_whole:
        codes = Column(clustered.code_column, "number", clustered.codes)
        return Rows.of([*clustered.columns, codes], [codes], None, run)
    # Rows in files or on a cluster are reached through a target, so the fullest column stands in for one.
    fullest = min(clustered.columns, key=lambda column: np.count_nonzero(column.missing()))
    scope = source.scope([source.table.column(fullest.name)], None, None)
    notes += scope.notes
    return clustered.rows(scope, run)
