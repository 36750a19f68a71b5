"""Inside any description: each column's values, with their rows and the target's figure."""

import math
import threading
from collections.abc import Sequence
from typing import Any, NamedTuple, cast

import numpy as np

from standout.execution.arrays import Floats, Ints
from standout.execution.run import Run
from standout.patterns.conditions import Condition, Range
from standout.rows.scope import MemoryScope, MemorySource
from standout.search.choices import pack, unpack
from standout.search.encoding import AxisOptions, Bins, make_axis
from standout.search.space import Space
from standout.subgroups.options import Options
from standout.subgroups.prepare import prepare
from standout.subgroups.question import Question
from standout.table.column import Column, Value
from standout.table.table import Table
from standout.targets.base import BoundTarget
from standout.targets.catalogue import as_target, wording_of
from standout.targets.goals import Goals

_BINS = 6
_GRIDS: tuple[Bins, ...] = (36, "auto")


class Slice(NamedTuple):
    """The rows of a description that also meet one condition. A model may have no figure for them."""

    condition: Condition
    size: int
    figure: float | None


class Slices:
    """A description's `size` and `figure`, and its slices by each of `columns`, or parts of them."""

    def __init__(self, space: Space, sizes: Ints, figures: Floats) -> None:
        self._space, self._sizes, self._figures = space, sizes, figures
        self._places: dict[str, list[int]] = {}
        for place, axis in enumerate(space.axes):
            self._places.setdefault(axis.subject, []).append(place)
        self.columns, self.size, self.figure = list(self._places), int(sizes[-1]), _known(figures.item(-1))

    def largest(self, column: str, most: int) -> tuple[list[Slice], int]:
        """A column's `most` largest slices in its own order, and how many others have rows."""
        space = self._space
        choices = np.concatenate([space.axes[at].listed | pack(at, 0, 0, 0) for at in self._places[column]])
        places, _, codes, _ = unpack(choices)
        bins = space.offsets[places] + codes
        sizes = self._sizes[bins]
        occupied = int(np.count_nonzero(sizes))
        largest = (-sizes).argsort(kind="stable")[: min(most, occupied)].tolist()
        slices = [
            Slice(space.condition(choices.item(at)), int(sizes[at]), _known(self._figures.item(bins[at])))
            for at in sorted(largest, key=bins.item)
        ]
        return slices, occupied - len(slices)


class Breakdown:
    """A table coded once into a few bins a column, so that one pass then counts every column.

    `options` are those of `find_subgroups`. Threads may share it.
    """

    def __init__(self, table: Table, target: object, value: object = None, **options: object) -> None:
        checked = Options(numeric="bins", bins=_BINS, nominal="values", groups=False, **options)  # type: ignore[arg-type]
        self._question = Question.of(MemorySource(table), as_target(target), value, checked)
        # The run lasts as long as this object, and its threads end when that is collected.
        prepared = prepare(self._question, checked, Run())
        self._encoded, self._held = prepared.searcher.encoded, {column.name for column in prepared.columns}
        self._lock = threading.Lock()
        self._latest: tuple[Value | None, BoundTarget] | None = None
        self.wording = wording_of(self._question.info)

    def inside(self, conditions: Sequence[Condition], value: Value | None = None) -> Slices:
        """`value` is the class to count, if the target has several."""
        with self._lock:
            self._hold(conditions)
            return Slices(self._encoded.space, *self._bound(value).by_code(self._encoded, conditions))

    def _hold(self, conditions: Sequence[Condition]) -> None:
        scope = self._question.scope
        for name in {each.column for each in conditions} - self._held:
            scope.attach(self._encoded.rows, scope.table.column(name))
            self._held.add(name)

    def _bound(self, value: Value | None) -> BoundTarget:
        measures, rows = self._question.measures, self._encoded.rows
        measure = next((each for each in measures if each.value == value), measures[0])
        if self._latest is None or self._latest[0] != measure.value:
            self._latest = measure.value, measure.bind(rows, Goals(max_size=rows.size))
        return self._latest[1]


def round_cuts(column: Column) -> list[Value]:
    """Round numbers near a column's quantiles, or its levels. The search's own grid adds the tails."""
    axes = [make_axis(column, None, AxisOptions(numeric="thresholds", bins=bins)) for bins in _GRIDS]
    conditions = (axis.condition(choice) for axis in axes for choice in axis.listed.tolist())
    return [each.low for each in conditions if isinstance(each, Range) and each.low is not None]


def searched_rows(table: Table, target: object, value: object = None, **options: Any) -> MemoryScope:
    """The rows that `find_subgroups` counts with these arguments, and their weights."""
    return cast(
        MemoryScope, Question.of(MemorySource(table), as_target(target), value, Options(**options)).scope
    )


def _known(figure: float) -> float | None:
    return figure if math.isfinite(figure) else None
