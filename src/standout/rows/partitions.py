"""The seam between the search and the data: blocks of rows that answer with sums.

Everything that touches rows is a function of one `Partition`, and its results add up. The blocks can
therefore be slices on threads, or files on other machines.
"""

import operator
from collections import ChainMap
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from itertools import pairwise
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats, Ints, Words
from standout.execution.run import Run
from standout.patterns.conditions import Condition
from standout.patterns.mask import condition_mask
from standout.search.axis import Axis
from standout.table.column import Column

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Function = TypeVar("Function", bound=Callable[..., Any])

# With fewer cells than this in a block, waking a thread costs more than it saves.
_BLOCK_CELLS = 300_000
_BLOCK_ROWS = 1024
_BRIEF_ROWS = 300_000
_ENCODING_CELLS = 4_000_000


def only_reads(function: Function) -> Function:
    """Mark a function that leaves its partition as it was. A cluster need not repeat it after a failure."""
    vars(function)["only_reads"] = True
    return function


def as_bits(rows: NDArray[np.bool_]) -> Words:
    bits = np.zeros(-(-len(rows) // 64), np.uint64)
    bits.view(np.uint8)[: -(-len(rows) // 8)] = np.packbits(rows, bitorder="little")
    return bits


class Partition:
    """A block of rows. `outcomes` are the columns that the target is made from."""

    bitsets_kept = 64

    codes: NDArray[np.unsignedinteger]  # [row, axis]
    target: Floats  # A share's 0 and 1, or a number in the units of `Mean`.
    values: Floats  # The target as it is searched: adjusted, and negated for the low direction.
    stats: Ints  # [row, statistic]: what the search adds up. The first is the tally.
    atoms: NDArray[np.int32]  # See selection/strata.py.
    cells: NDArray[np.intp]  # A model target's rows, by which earlier findings they are in.
    strata: NDArray[np.intp]  # See selection/background.py.
    tamed: Floats  # A model's data as a round searches them.
    pending: NDArray[Any]  # What one step of `load_statistics` leaves for the next.

    def __init__(
        self, columns: Mapping[str, Column], outcomes: Sequence[Column], weights: Ints | None, start: int
    ) -> None:
        self.columns, self.outcomes, self.weights, self.start = columns, outcomes, weights, start
        self._bits: dict[Condition, Words] = {}

    def __len__(self) -> int:
        return len(self.outcomes[0].values)

    def add(self, column: Column) -> None:
        self.columns = ChainMap({column.name: column}, self.columns)  # type: ignore[arg-type]

    def encode(self, axes: Sequence[Axis]) -> None:
        self.codes = np.zeros(
            (len(self), len(axes) + 1), np.min_scalar_type(max(axis.size for axis in axes) - 1)
        )
        block = max(_ENCODING_CELLS // len(axes), 1024)
        for start in range(0, len(self), block):
            part = self.codes[start : start + block, :-1]
            by_column = np.empty(part.shape[::-1], part.dtype)
            for axis, codes in zip(axes, by_column, strict=True):
                axis.encode(self.columns[axis.name].values[start : start + block], codes)
            part[:] = by_column.T

    def bits(self, condition: Condition) -> Words:
        """The rows that meet a condition, as a bitset."""
        bits = self._bits.pop(condition, None)
        if bits is None:
            bits = as_bits(condition_mask(condition, self.columns[condition.column]))
        self._bits[condition] = bits
        if len(self._bits) > self.bitsets_kept:
            del self._bits[next(iter(self._bits))]
        return bits

    def cover(self, conditions: Sequence[Condition]) -> Words:
        return reduce(operator.and_, map(self.bits, conditions))

    def inside(self, conditions: Sequence[Condition]) -> NDArray[np.bool_]:
        """Which rows meet all the conditions."""
        if not conditions:
            return np.ones(len(self), np.bool_)
        bits = self.cover(conditions).view(np.uint8)
        return np.unpackbits(bits, count=len(self), bitorder="little").view(np.bool_)

    def members(self, conditions: Sequence[Condition]) -> NDArray[np.intp]:
        return self.inside(conditions).nonzero()[0]

    def weighted(self, values: NDArray[Any]) -> NDArray[Any]:
        return values if self.weights is None else values * self.weights

    def tallies(self, count_bits: int, positives: NDArray[np.bool_] | None = None) -> Ints:
        """Each row's tally, as `Ranking` lays it out. Equal sums of tallies mean equal sets of rows."""
        tallies = np.random.PCG64(self.start).random_raw(len(self)).view(np.int64)
        if positives is not None:
            tallies <<= count_bits
            tallies += self.weighted(positives)
        tallies <<= count_bits
        tallies += 1 if self.weights is None else self.weights
        return tallies


class Rows:
    """Partitions in this process. `size` counts weights, and `height` does not."""

    can_gather = True  # Whether the encoded rows may be brought together in one place.

    def __init__(
        self, columns: Sequence[Column], outcomes: Sequence[Column], weights: Ints | None, run: Run
    ) -> None:
        self.run = run
        self.height = len(outcomes[0].values)
        self.size = self.height if weights is None else int(weights.sum())
        blocks = max(
            1, min(run.threads, self.height * len(columns) // _BLOCK_CELLS, self.height // _BLOCK_ROWS)
        )
        self.partitions = [Partition({column.name: column for column in columns}, outcomes, weights, 0)]
        if blocks > 1:
            self.partitions = [
                Partition(
                    {column.name: column.take(slice(start, stop)) for column in columns},
                    [column.take(slice(start, stop)) for column in outcomes],
                    None if weights is None else weights[start:stop],
                    start,
                )
                for start, stop in pairwise(self.height * block // blocks for block in range(blocks + 1))
            ]

    @property
    def count_bits(self) -> int:
        return self.size.bit_length()

    def sizes(self, sums: Ints) -> Ints:
        """The numbers of rows behind sums of statistics."""
        return sums[..., 0] & ((1 << self.count_bits) - 1)

    def each(
        self,
        function: Callable[Concatenate[Partition, Arguments], Result],
        *arguments: Arguments.args,
        **keywords: Arguments.kwargs,
    ) -> list[Result]:
        """Call a function on every partition."""
        small, brief = len(self.partitions) == 1, self.height <= _BRIEF_ROWS
        return self.run.map(
            lambda part: function(part, *arguments, **keywords), self.partitions, small=small, brief=brief
        )

    def total(
        self,
        function: Callable[Concatenate[Partition, Arguments], Result],
        *arguments: Arguments.args,
        **keywords: Arguments.kwargs,
    ) -> Result:
        """Add up a function's results over the partitions. It must return a new array each time."""
        return reduce(operator.iadd, self.each(function, *arguments, **keywords))

    def sample(self, function: Callable[[Partition], Floats]) -> tuple[Floats, Ints | None]:
        """Values distributed as a function's are, and the rows that each stands for. Here, all of them."""
        values = np.concatenate(self.each(function))
        if self.size == self.height:
            return values, None
        return values, np.concatenate(
            [part.weighted(np.ones(len(part), np.int64)) for part in self.partitions]
        )
