"""From the compared rows to a search, with the evidence that suits the table's shape."""

from dataclasses import replace
from functools import partial

import numpy as np

from standout.change.comparing.comparison import ComparedRows
from standout.change.comparing.layout import CYCLES, Layout
from standout.change.evidence.base import Evidence
from standout.change.evidence.cells import CellEvidence
from standout.change.evidence.events import FEWEST_EVENTS, EventEvidence
from standout.change.options import ChangeOptions
from standout.execution.run import Run
from standout.rows.partitions import Rows
from standout.search.axis import Axis
from standout.search.calendar_axes import calendar_axes
from standout.search.codes import code_axis, is_identifier, with_codes
from standout.search.derived import derived_axes
from standout.search.encoded import Encoded
from standout.search.encoding import AxisOptions, make_axis
from standout.search.methods import Searcher
from standout.search.space import Space
from standout.subgroups.limits import depth_for
from standout.table.column import Column
from standout.table.screening import skip_reason

# One cell can be a cause, which a beam would miss. So cells are searched exactly, up to this limit.
_MOST_DESCRIPTIONS = 3_000_000
_ROWS_FOR_THREADS = 100_000


def prepare(
    comparison: ComparedRows, layout: Layout, options: ChangeOptions, run: Run
) -> tuple[Searcher, Evidence] | None:
    """None if no column offers a condition."""
    seen, shape, columns = layout.seen, layout.shape, [*layout.searched, *filter(None, [layout.cyclic])]
    if shape.is_added_up:
        first = np.zeros(shape.cells.number, np.intp)
        first[shape.cells.of_rows] = np.arange(len(seen))
        columns = [each.take(first) for each in columns]
    # "Every country but one" is never the shortest way to say what happened.
    is_counted = shape.is_added_up or seen.copies is not None
    wanted = AxisOptions(nominal="values", min_size=1 if is_counted else FEWEST_EVENTS)
    offered = run.map(
        partial(_axes, wanted, layout, bool(options.derive)), columns, small=len(seen) < _ROWS_FOR_THREADS
    )
    columns = [column for column, own in zip(columns, offered, strict=True) if own]
    if not columns:
        return None
    space = Space([axis for own in offered for axis in own])
    rows, depth = Rows.of(columns, columns[:1], None, run), depth_for(options.depth, len(space.axes))
    is_exact = shape.is_added_up and space.descriptions(depth) <= _MOST_DESCRIPTIONS
    searcher = Searcher(Encoded.of(space, rows), depth, "sdmap" if is_exact else "auto")
    metric, growth = comparison.metric, comparison.sides.growth
    if shape.is_added_up:
        return searcher, CellEvidence(seen, rows, metric, shape.cells.of_rows, growth, comparison.has_plan)
    return searcher, EventEvidence(
        seen, rows, metric.measure, shape.groupings, growth, options.extremes == "auto"
    )


def _axes(wanted: AxisOptions, layout: Layout, derives: bool, column: Column) -> list[Axis]:
    """A column's own values, and its calendar parts, tags or words."""
    if layout.cyclic and column.name == layout.cyclic.name:
        parts = [each for each in calendar_axes(layout.cyclic, None, wanted) if each.part in CYCLES]
        return [replace(each, share=1 / len(parts)) for each in parts]
    if column.kind == "number" and (column.name in layout.identifiers or is_identifier(column)):
        codes = code_axis(column, None, wanted.min_size)
        return [codes] if codes else []
    contents = layout.contents[column.name]
    has_values = not contents or (contents.has_levels and not skip_reason(column))
    own = make_axis(column, None, wanted) if has_values else None
    own = own if own and own.choice_count > 1 else None
    axes = [own] if own else []
    if derives and (own or contents):
        axes = derived_axes(column, contents, None, own, replace(wanted, nominal="negations"))
    return with_codes(axes, column, None, wanted.min_size) if own else axes
