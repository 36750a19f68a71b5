"""The zoom table: inside a subgroup, each other column's values with their size and target."""

import math
import threading
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from standout import figures
from standout.execution.arrays import Floats, Ints
from standout.execution.run import Run
from standout.explorer.paging import matching, page_of
from standout.explorer.targets import PLAIN, Target
from standout.patterns.conditions import Condition
from standout.patterns.mask import mask
from standout.present.model_text import STATISTICS, capitalised
from standout.rows.partitions import Partition
from standout.search.axis import Axis
from standout.search.choices import unpack
from standout.search.counting import count_tables, histogram_plan
from standout.search.ranking import Z
from standout.subgroups.options import Options
from standout.subgroups.prepare import prepare
from standout.table.column import Value
from standout.table.table import Table
from standout.targets.averages.average import Mean, load_statistics
from standout.targets.averages.qualities import Overall, Quality
from standout.targets.models.objective import Fitted

_BINS = 6
_PAGE = 12
_VALUES, _VALUES_EXPANDED = 7, 200


class Cell(NamedTuple):
    choice: int
    size: int
    mean: float | None


class Counts(NamedTuple):
    """By bin, every column's end to end. NaN where a model has no statistic."""

    sizes: Ints
    means: Floats
    size: int
    mean: float | None


class Lens:
    """The rows of a search, coded once into a few bins a column. One pass then counts every column."""

    def __init__(
        self, table: Table, target: Target, within: str | None, weights: str | None, ignore: Sequence[str]
    ) -> None:
        self._scope = target.scope(table, within, weights)
        options = Options(numeric="bins", bins=_BINS, nominal="values", weights=weights, ignore=ignore)
        # The run lasts as long as the lens, and its threads end when that is collected.
        searcher = prepare(self._scope, target.columns, options, Run()).searcher
        self._space, self._rows = searcher.space, searcher.rows
        self._plan = histogram_plan(self._space, [()])
        asked, value = target.arguments
        model = (
            None if target.kind == PLAIN else asked.model(self._scope.outcomes, self._scope.weights, value)
        )
        self._fitted = model and Fitted(self._rows, model)
        self._heading = model and capitalised(STATISTICS[target.kind][0])
        self._counting = threading.Lock()  # The partitions hold the statistics of one class at a time.
        self._loaded: tuple[Value | None, Mean, float] | None = None

    def zoom(
        self,
        conditions: Sequence[Condition],
        value: Value | None,
        write: Callable[[float], str],
        text: str,
        start: int,
        by_contrast: bool,
        expanded: Collection[str],
    ) -> dict[str, Any]:
        counts, used = self._count(conditions, value), {condition.column for condition in conditions}
        places = {axis.name: at for at, axis in enumerate(self._space.axes) if axis.name not in used}
        names = matching(list(places), text)
        if by_contrast:
            names.sort(key=lambda name: -_contrast(self._cells(places[name], counts, _VALUES)[0], counts))
        shown, page = page_of(len(names), start, _PAGE)
        columns = []
        for name in names[shown]:
            most = _VALUES_EXPANDED if name in expanded else _VALUES
            cells, hidden = self._cells(places[name], counts, most)
            values = [_line(self._space.axes[places[name]], cell, counts.size, write) for cell in cells]
            columns.append({"name": name, "values": values, "hidden": hidden})
        level = None if counts.mean is None else write(counts.mean)
        measure = self._heading or ("Mean" if value is None else "Share")
        whole = {"size": counts.size, "mean": counts.mean, "level": level, "measure": measure}
        return {"columns": columns, "page": page, **whole}

    def _count(self, conditions: Sequence[Condition], value: Value | None) -> Counts:
        inside = mask(conditions, self._scope.table)
        inside = inside if self._scope.kept is None else inside[self._scope.kept]
        if self._fitted:
            return self._count_model(self._fitted, inside)
        with self._counting:
            mean, factor = self._load(value)
            sums = self._rows.total(self._count_block, inside)
        # Every column's bins hold all the rows, so the first column's add up to the subgroup.
        sums = np.vstack([sums, sums[: self._space.offsets[1]].sum(axis=0)])
        sizes = self._rows.sizes(sums)
        levels = mean.level + sums[:, 1] / factor / np.maximum(sizes, 1)
        if mean.overall.binary:
            levels = np.rint(levels * sizes) / np.maximum(sizes, 1)  # So that none is exactly 0.
        means = np.ldexp(levels + mean.centre, mean.power)
        return Counts(sizes, means, int(sizes[-1]), float(means[-1]))

    @np.errstate(all="ignore")
    def _count_model(self, fitted: Fitted, inside: NDArray[np.bool_]) -> Counts:
        def sums_by(block: Partition, column: int | None) -> Floats:
            members = inside[block.start : block.start + len(block)].nonzero()[0]
            weights = None if block.weights is None else block.weights[members]
            bins = block.cells[members] if column is None else block.codes[members, column].astype(np.intp)
            count = 1 if column is None else int(self._space.sizes[column])
            return fitted.model.sums(block.values[:, members], weights, bins, count)

        tables = [self._rows.total(sums_by, column) for column in [*range(len(self._space.axes)), None]]
        sizes = np.concatenate([table[0] for table in tables]).astype(np.int64)
        means = np.concatenate([fitted.model.statistic(table, fitted.whole) for table in tables])
        return Counts(sizes, means, int(sizes[-1]), _known(means.item(-1)))

    def _count_block(self, block: Partition, inside: NDArray[np.bool_]) -> Ints:
        # The conditions may name columns that the block lacks, so it cannot pick the members itself.
        members = inside[block.start : block.start + len(block)].nonzero()[0]
        part = Partition({}, (), None, 0)
        part.codes, part.stats = block.codes.take(members, axis=0), block.stats.take(members, axis=0)
        return count_tables(part, self._plan)

    def _load(self, value: Value | None) -> tuple[Mean, float]:
        if self._loaded is None or self._loaded[0] != value:
            mean = Mean(self._rows, value)
            self._loaded = value, mean, load_statistics(self._rows, lambda block: block.target, False).factor
        return self._loaded[1:]

    def _cells(self, column: int, counts: Counts, most: int) -> tuple[list[Cell], int]:
        """A column's `most` largest values in their own order, and how many others have rows."""
        choices = self._space.axes[column].listed
        codes = unpack(choices)[2]
        bins = self._space.offsets[column] + codes
        sizes = counts.sizes[bins]
        occupied = int(np.count_nonzero(sizes))
        largest = (-sizes).argsort(kind="stable")[: min(most, occupied)].tolist()
        cells = [
            Cell(int(choices[at]), int(sizes[at]), _known(counts.means.item(bins[at])))
            for at in sorted(largest, key=codes.item)
        ]
        return cells, occupied - len(cells)


def _known(mean: float) -> float | None:
    return mean if math.isfinite(mean) else None


def _contrast(cells: Sequence[Cell], counts: Counts) -> float:
    """The largest z of a column's values against the subgroup, but for a factor that all columns share."""
    if counts.mean is None:
        return 0.0
    z, overall = Quality("z", Z), Overall(counts.size, counts.mean, 1.0, False)
    return max(
        (z.of(size, mean - counts.mean, overall, "both") for _, size, mean in cells if mean is not None),
        default=0,
    )


def _line(axis: Axis, cell: Cell, total: int, write: Callable[[float], str]) -> dict[str, Any]:
    condition = axis.condition(cell.choice)
    return {
        "condition": condition.text,
        "label": condition.label,
        "size": cell.size,
        "part": figures.percent(cell.size / total),
        "mean": cell.mean,
        "level": "" if cell.mean is None else write(cell.mean),
    }
