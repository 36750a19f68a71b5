"""The share of rows that have one value."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from standout.errors import InputError
from standout.execution.arrays import Floats
from standout.patterns.conditions import Equals
from standout.patterns.values import coerce
from standout.stats.two_sample import compare_sampled, compare_shares
from standout.table.column import Column
from standout.targets.averages.bound import AverageMeasure
from standout.targets.base import PartFigures


class Share(AverageMeasure):
    def by_part(
        self,
        columns: Sequence[Column],
        weights: Floats,
        parts: NDArray[np.intp],
        count: int,
        are_sampling: bool = False,
    ) -> PartFigures:
        (column,), value = columns, self.value
        assert value is not None
        try:
            value = coerce(column, value)
        except InputError:
            # These rows may lack the value. Any other misfit is an error from the mask.
            if not column.coded:
                raise
        hits = Equals(column.name, value).mask(column)
        compare = compare_sampled if are_sampling else compare_shares
        return lambda inside, direction: compare(2 * parts + inside, count, hits, weights, direction)
