"""What puts any row in a cluster. It is plain data, so it is saved with the result."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from standout.errors import InputError
from standout.execution.run import Run
from standout.hotspots.clustering import nearest
from standout.hotspots.features import Feature, matrix
from standout.patterns.conditions import Condition
from standout.table.column import Column

Codes = NDArray[np.int32]

_BLOCK_CELLS = 1_000_000
_BLOCK_ROWS = 4096


@dataclass(frozen=True)
class Leaf:
    conditions: tuple[Condition, ...]
    code: int


@dataclass(frozen=True)
class ClusterModel:
    """A row takes the label of the leaf that it meets, if there is one, and else of the nearest centre.

    A code is a position in `labels` and `centres`.
    """

    features: tuple[Feature, ...]
    labels: tuple[int | str, ...]
    centres: tuple[tuple[float, ...], ...]
    leaves: tuple[Leaf, ...] = ()

    def __post_init__(self) -> None:
        width, names = sum(feature.width for feature in self.features), set(self.columns)
        if not (width and self.labels) or list(map(len, self.centres)) != [width] * len(self.labels):
            raise InputError("The centres do not match the clusters and their columns.")
        for leaf in self.leaves:
            if not 0 <= leaf.code < len(self.labels) or {each.column for each in leaf.conditions} - names:
                raise InputError("A leaf does not match the clusters and their columns.")

    @property
    def columns(self) -> list[str]:
        return [feature.column for feature in self.features]

    def codes(self, columns: Sequence[Column], run: Run) -> Codes:
        """The code of each row, a block at a time. The columns are in the order of `features`."""
        centres, codes = np.array(self.centres), np.empty(len(columns[0].values), np.int32)
        step = max(_BLOCK_CELLS // sum(centres.shape), _BLOCK_ROWS)

        def assign(start: int) -> None:
            rows = slice(start, start + step)
            block = {column.name: column.take(rows) for column in columns}
            codes[rows] = nearest(matrix(self.features, list(block.values())), centres)
            for leaf in self.leaves:
                met = [each.mask(block[each.column]) for each in leaf.conditions]
                codes[rows][np.all(met, axis=0)] = leaf.code

        run.map(assign, range(0, len(codes), step), small=len(codes) <= step)
        return codes

    def named(self, codes: Codes) -> NDArray[np.int64] | NDArray[np.str_]:
        return np.asarray(np.array(self.labels)[codes])
