"""Bring the rows on which the drivers are chosen into one place: all of them, or a weighted sample."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats
from standout.rows.partitions import Partition, RowValues, cells_of, figure_weights, only_reads
from standout.rows.scope import own_part
from standout.search.cuts import Ecdf
from standout.stats.additive import Piecewise
from standout.stats.binning import find_bins
from standout.subgroups.prepare import Prepared
from standout.table.column import Column
from standout.targets.base import Response

MOST_ROWS = 30_000
# This share of the rows on each side of the median, and one more row, is pulled in to the next value.
_WILD_SHARE = 0.002
_MOST_PIECES = 24


class DriverRows:
    """`values` is [response, row], with mean 0. `codes` is [row, axis].

    A row is `copies` observations, and counts for `weights` in a mean. `noise` is its weight in the variance
    of a sum. Each of `units` comes with the rows' codes, and `known` has a term for each known driver.
    """

    def __init__(self, prepared: Prepared, responses: Sequence[Response]) -> None:
        encoded, units, factors = prepared.searcher.encoded, prepared.units, None
        self._rows = rows = encoded.rows
        if rows.height > MOST_ROWS:
            factors = MOST_ROWS / 2 / np.maximum(rows.total(_importance_sums, responses), 1e-300)
        self._chosen = rows.derive(_choose, responses, factors, prepared.options.seed)
        chances, self.copies, self.weights, *values = np.hstack(rows.each(_read, self._chosen, responses))
        self.weights = self.weights / chances
        self.weights /= self.weights.mean()
        self.noise, self.size = self.weights**2 / self.copies, float(self.copies.sum())
        self.values = np.array([self._centred(each) for each in values])
        self.codes = self._gather(encoded.codes)
        self.units = [(each, self._gather(each.codes)) for each in (units.every if units else ())]
        self.known = list(map(self._term, prepared.adjust_for))

    def cells(self, name: str) -> NDArray[Any]:
        return self._gather(partial(cells_of, name))

    def piecewise(self, numbers: Floats, pieces: int) -> Piecewise:
        """A term with a line in each of so many bins of equal frequency."""
        distribution, bins = Ecdf.of(numbers), np.empty(len(numbers), np.int32)
        cuts = distribution.cuts_at(np.arange(1, pieces) * (distribution.below[-1] / pieces))
        find_bins(numbers, distribution.values[cuts], bins)
        return Piecewise.of(bins, self.weights, numbers)

    def _term(self, known: Column) -> Piecewise:
        cells = self._gather(partial(own_part, values=known.values))
        if known.coded:
            return Piecewise.of(cells + 1, self.weights)
        return self.piecewise(cells, min(max(math.isqrt(len(cells)) // 6, 1), _MOST_PIECES))

    def _gather(self, values: RowValues) -> NDArray[Any]:
        return np.concatenate(self._rows.each(_take, self._chosen, values))

    def _centred(self, values: Floats) -> Floats:
        """Without wild values, of which a single one would hide every driver."""
        ordered = np.sort(values)
        median = ordered[len(ordered) // 2]
        below, above = ordered.searchsorted(median), len(ordered) - ordered.searchsorted(median, "right")
        if self.size == len(values):  # Counted rows are no strays.
            low, high = (int(_WILD_SHARE * count) + (count > 0) for count in (below, above))
            values = values.clip(ordered[low], ordered[-1 - high])
        values = values - median
        return np.asarray(values - np.average(values, weights=self.weights))


def _importances(partition: Partition, responses: Sequence[Response]) -> tuple[Floats, Floats]:
    """Each row's weight, and how far it lies from the mean."""
    far = np.abs(responses[0].deviations(partition))
    for response in responses[1:]:
        far += np.abs(response.deviations(partition))
    weights = np.ones(1) if partition.weights is None else partition.weights.astype(np.float64)
    return weights, partition.weighted(far)


@only_reads
def _importance_sums(partition: Partition, responses: Sequence[Response]) -> Floats:
    weights, far = _importances(partition, responses)
    return np.array([weights.mean() * len(partition), far.sum()])


def _choose(partition: Partition, responses: Sequence[Response], factors: Floats | None, seed: int) -> Floats:
    """The places of the drawn rows, and their chances. Rare outcomes say most, so they are drawn most."""
    if factors is None:
        return np.array([np.arange(len(partition)), np.ones(len(partition))])
    weights, chances = _importances(partition, responses)
    # Rounded, so that the order in which the sums were added up changes nothing.
    even, uneven = (float(f"{factor:.3g}") for factor in factors)
    chances *= uneven
    chances += even * weights
    random = np.random.Generator(np.random.PCG64(seed).advance(partition.start))
    places = np.flatnonzero(random.random(len(partition)) < chances)
    return np.array([places, np.minimum(chances[places], 1.0)])


@only_reads
def _read(partition: Partition, chosen: RowValues, responses: Sequence[Response]) -> Floats:
    take = partial(_take, partition, chosen)
    places, chances = chosen(partition)[0].astype(np.intp), chosen(partition)[1]
    exposure = responses[0].exposure
    copies = np.ones(len(chances)) if partition.weights is None else partition.weights[places]
    times = np.ones(len(chances)) if exposure is None else take(exposure)
    values = [take(each.unexplained or each.values) / np.where(times > 0, times, 1) for each in responses]
    return np.array([chances, copies, take(figure_weights) * times, *values], np.float64)


@only_reads
def _take(partition: Partition, chosen: RowValues, values: RowValues) -> NDArray[Any]:
    return np.asarray(values(partition).take(chosen(partition)[0].astype(np.intp), axis=0))
