"""`Rows` whose partitions are batches in a store."""

import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Concatenate

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats, Ints
from standout.rows.batches import sampling
from standout.rows.batches.batch import Batch
from standout.rows.batches.sampling import Sample
from standout.rows.batches.store import Store
from standout.rows.partitions import Arguments, Partition, Result, Rows, RowValues
from standout.rows.scope import Summary
from standout.stats.binning import find_bins
from standout.table.column import Column

Tally = tuple[NDArray[Any], Floats] | None

# With more different values than this share of the sample, counting each is slow and changes little.
_FEW = 1 / 16
_WEIGHTS = -1  # No derived array has this key.
_NEIGHBOURS = np.arange(-2, 3)


class StoredPartition(Partition):
    """Its columns stay on disk, and so does all that is derived from them."""

    bitsets_kept = 8

    def __init__(self, batch: Batch, outcomes: Sequence[str], weights: Ints | None, start: int) -> None:
        self.batch, self._outcome_names = batch, outcomes
        self._shapes: dict[object, tuple[int, ...]] = {}
        super().__init__(batch, (), weights, start)
        self._height = batch.outline.height if batch.kept is None else int(batch.kept.sum())

    def __len__(self) -> int:
        return self._height

    @property
    def outcomes(self) -> Sequence[Column]:
        return [self.columns[name] for name in self._outcome_names]

    @property
    def weights(self) -> Ints | None:
        return self.kept(_WEIGHTS) if _WEIGHTS in self._shapes else None

    @weights.setter
    def weights(self, weights: Ints | None) -> None:
        if weights is not None:
            self.keep(_WEIGHTS, weights)

    def keep(self, key: int, array: NDArray[Any]) -> None:
        self.batch.spill["derived", key], self._shapes[key] = array.ravel(), array.shape

    def has(self, key: int) -> bool:
        return key in self._shapes

    def kept(self, key: int) -> NDArray[Any]:
        return self.batch.spill["derived", key].reshape(self._shapes[key])


class StoredRows(Rows):
    def __init__(self, store: Store, sample: Sample, size: int) -> None:
        super().__init__(sample.height, size, store.run)
        self.store = store
        self.chosen, self.can_gather = sample, sample.height <= sampling.MOST_ROWS

    def each(
        self,
        function: Callable[Concatenate[Partition, Arguments], Result],
        *arguments: Arguments.args,
        **keywords: Arguments.kwargs,
    ) -> list[Result]:
        return self.store.each(partial(_call, function, arguments, keywords), _changes(function))

    def total(
        self,
        function: Callable[Concatenate[Partition, Arguments], Result],
        *arguments: Arguments.args,
        **keywords: Arguments.kwargs,
    ) -> Result:
        call: Callable[[Partition], Result] = partial(_call, function, arguments, keywords)
        total: Result = self.store.fold(call, operator.add, _changes(function))
        return total

    def sample(self, function: RowValues) -> tuple[Floats, Ints | None]:
        """Where a sample gives the values, each stands for exactly the rows from it up to the next."""
        values, counts, is_exact, _ = self.summary(function)
        if is_exact:
            return values, counts
        values = np.unique(values)
        counts = self.store.fold(partial(_binned, function, values[1:]), operator.add, changes=False)
        return values, counts.astype(np.int64)

    def sampled_weights(self) -> Ints:
        parts = self.store.each(partial(_sampled, operator.attrgetter("weights"), self.chosen), changes=False)
        return np.concatenate([part[0] for part in parts])

    def summary(self, source: RowValues, few: float = _FEW) -> Summary:
        parts = self.store.each(partial(_sampled, source, self.chosen), changes=False)
        cells = np.concatenate([part[0] for part in parts])
        weights = None if self.size == self.height else np.concatenate([part[1] for part in parts])
        if self.chosen.is_whole:
            return Summary(cells, weights, True, cells)
        seen = np.unique(cells)
        if cells.dtype.kind == "i" or len(seen) <= few * len(cells):
            tally = self.store.fold(partial(_tally, source), _both_tallies, changes=False)
            if tally is not None:
                unseen = np.setdiff1d(tally[0], seen)
                return Summary(tally[0], tally[1].astype(np.int64), True, np.append(cells, unseen))
        ends = np.concatenate([part[2] for part in parts])
        ends = np.setdiff1d([np.fmin.reduce(ends), np.fmax.reduce(ends), ends.max()], seen)
        counts = np.ones(len(cells)) if weights is None else weights
        counts = np.append(np.ceil(counts * (self.size / counts.sum())), np.ones(len(ends)))
        cells = np.append(cells, ends)
        return Summary(cells, counts.astype(np.int64), False, cells)

    def sharpened(self, source: RowValues, summary: Summary, wanted: Callable[[Summary], Floats]) -> Summary:
        """Exact counts, and every value near those that are `wanted` of the result, unless they are too many.

        Elsewhere, a value of the sample stands for the rows from it up to the next.
        """
        edges = np.unique(summary.values[~np.isnan(summary.values)])
        binned = partial(_binned, partial(_capped, source, edges[-1]), edges[1:])
        counts = self.store.fold(binned, operator.add, changes=False).astype(np.int64)
        known, opened = Summary(edges, counts, True, summary.sample), np.zeros(len(edges), np.bool_)
        # The last gap holds the missing cells too. A cut that moves takes the later ones with it.
        while not opened[gaps := np.append(edges.searchsorted(wanted(known), "right"), len(edges)) - 1].all():
            opened[np.clip(gaps[:, None] + _NEIGHBOURS, 0, len(edges) - 1)] = True
            between = partial(_tally_between, source, edges[np.diff(opened, prepend=False)])
            if (tally := self.store.fold(between, _both_tallies, changes=False)) is None:
                return summary
            rows = np.append(counts[~opened], tally[1].astype(np.int64))
            known = known._replace(values=np.append(edges[~opened], tally[0]), counts=rows)
        return known


def _changes(function: object) -> bool:
    return not getattr(function, "only_reads", False)


def _call(function: Callable[..., Result], arguments: Any, keywords: Any, partition: Partition) -> Result:
    return function(partition, *arguments, **keywords)


def _sampled(source: RowValues, sample: Sample, partition: Partition) -> tuple[NDArray[Any], Any, Floats]:
    """The sample's cells and their weights, and the extremes of all the cells, with NaN if one is missing."""
    cells, rows = source(partition), sample.among(partition.start, len(partition))
    ends = [cells.min(), cells.max()]
    ends += [np.fmin.reduce(cells), np.fmax.reduce(cells)] if np.isnan(ends[0]) else []
    return cells[rows], None if partition.weights is None else partition.weights[rows], np.array(ends)


def _tally(source: RowValues, partition: Partition) -> Tally:
    cells = source(partition)
    if cells.dtype.kind == "i":
        counts = np.bincount(cells + 1, partition.weights)
        return (counts.nonzero()[0] - 1).astype(cells.dtype), counts[counts > 0].astype(np.float64)
    if partition.weights is not None:
        return _counted(cells, partition.weights)
    values, counts = np.unique(cells, return_counts=True)
    return values, counts.astype(np.float64)


def _tally_between(source: RowValues, bounds: Floats, partition: Partition) -> Tally:
    """Of the cells from the first bound up to the second, from the third up to the fourth, and so on."""
    cells = source(partition)
    rows = (bounds.searchsorted(cells, "right") & 1).nonzero()[0]
    return _counted(cells[rows], np.ones(len(rows)) if partition.weights is None else partition.weights[rows])


def _capped(source: RowValues, top: float, partition: Partition) -> Floats:
    return np.fmin(source(partition), top)


def _counted(cells: NDArray[Any], weights: NDArray[Any]) -> Tally:
    values, places = np.unique(cells, return_inverse=True)
    return (
        (values, np.bincount(places, weights).astype(np.float64))
        if len(values) <= sampling.MOST_ROWS + 1
        else None
    )


def _both_tallies(one: Tally, other: Tally) -> Tally:
    return one and other and _counted(np.append(one[0], other[0]), np.append(one[1], other[1]))


def _binned(source: RowValues, edges: Floats, partition: Partition) -> NDArray[Any]:
    if partition.weights is None:
        return np.diff(np.sort(source(partition)).searchsorted(edges), prepend=0, append=len(partition))
    bins = np.empty(len(partition), np.intp)
    find_bins(source(partition), edges, bins)
    return np.bincount(bins, partition.weights, len(edges) + 1)
