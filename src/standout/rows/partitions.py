"""The seam between the search and the data: blocks of rows that answer with sums.

Everything that touches rows is a function of one `Partition`, and its results add up. The blocks can
therefore be slices on threads, or files on other machines.
"""

import operator
import weakref
from collections import ChainMap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import count, pairwise
from typing import Any, ClassVar, Concatenate, ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats, Ints, Words
from standout.execution.kernel import lean_kernel
from standout.execution.machine import lowest_bit
from standout.execution.run import Run
from standout.execution.vectors import mask_below
from standout.patterns.conditions import Condition
from standout.table.column import Column

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Function = TypeVar("Function", bound=Callable[..., Any])
RowValues = Callable[["Partition"], NDArray[Any]]
"""Gives an array with an entry for each row of a partition."""

Mask = Callable[[Column], NDArray[np.bool_]]

# With fewer cells than this in a block, waking a thread costs more than it saves.
_BLOCK_CELLS = 300_000
_BLOCK_ROWS = 1024
_BRIEF_ROWS = 300_000


def only_reads(function: Function) -> Function:
    """Mark a function that leaves its partition as it was. A cluster need not repeat it after a failure."""
    vars(function)["only_reads"] = True
    return function


def quick(function: Function) -> Function:
    """Mark a function that takes about a nanosecond for each row. Only very many rows are worth threads."""
    vars(function)["is_quick"] = True
    return function


def as_bits(rows: NDArray[np.bool_]) -> Words:
    bits = np.empty(-(-len(rows) // 64), np.uint64)
    _pack(np.ascontiguousarray(rows), bits)
    return bits


@dataclass(frozen=True, eq=False)
class Derived:
    """An array that each partition keeps for whoever made it with `Rows.derive`.

    Call it with a partition to get that partition's array. The arrays are freed once this object is.
    """

    key: int
    only_reads: ClassVar[bool] = True
    is_quick: ClassVar[bool] = True

    def __call__(self, partition: "Partition") -> NDArray[Any]:
        return partition.kept(self.key)


@dataclass(frozen=True, eq=False)
class _DerivedLater(Derived):
    make: RowValues
    is_quick = False

    def __call__(self, partition: "Partition") -> NDArray[Any]:
        if not partition.has(self.key):
            partition.keep(self.key, self.make(partition))
        return partition.kept(self.key)


@dataclass(frozen=True)
class Outside:
    """Stands among a description's conditions for the rows that meet none of some other descriptions.

    With a `stride`, only for those of them that are in the `Partition.sample`.
    """

    descriptions: "tuple[tuple[Condition | Outside, ...], ...]"
    stride: int = 1


Description = Sequence[Condition | Outside]


class Partition:
    """A block of rows, from row `start` on. `outcomes` are the columns that the target is made from.

    `weights` count copies of a row. `sampling` weights, whose mean is 1, count in figures but not in sizes.
    """

    bitsets_kept = 64
    sampling: Floats | None = None
    hashes: NDArray[np.uint16] | None = None  # Of each row's cells, if they tell the rows apart.

    def __init__(
        self, columns: Mapping[str, Column], outcomes: Sequence[Column], weights: Ints | None, start: int
    ) -> None:
        self.columns, self._outcomes, self.weights, self.start = columns, outcomes, weights, start
        self._bits: dict[Condition | Outside, Words] = {}
        self._arrays: dict[int, NDArray[Any]] = {}
        self._samples: dict[int, NDArray[np.intp]] = {}
        self._quick_masks: dict[Condition, Mask] = {}

    def __len__(self) -> int:
        return len(self._outcomes[0].values)

    @property
    def outcomes(self) -> Sequence[Column]:
        return self._outcomes

    def replace_outcomes(self, outcomes: Sequence[Column]) -> None:
        self._outcomes = outcomes

    @property
    def span(self) -> slice:
        """Where these rows lie in an array of all the rows."""
        return slice(self.start, self.start + len(self))

    def add(self, column: Column) -> None:
        self.columns = ChainMap({column.name: column}, self.columns)  # type: ignore[arg-type]

    def learn_masks(self, masks: Mapping[Condition, Mask]) -> None:
        """Take these in place of the conditions' own, which give the same rows more slowly."""
        self._quick_masks |= masks

    def keep(self, key: int, array: NDArray[Any]) -> None:
        self._arrays[key] = array

    def has(self, key: int) -> bool:
        return key in self._arrays

    def kept(self, key: int) -> NDArray[Any]:
        return self._arrays[key]

    def release(self, key: int) -> None:
        self._arrays.pop(key, None)

    def bits(self, condition: Condition | Outside) -> Words:
        """The rows that meet a condition, as a bitset."""
        bits = self._bits.pop(condition, None)
        if bits is None:
            bits = self._new_bits(condition)
        self._bits[condition] = bits
        if len(self._bits) > self.bitsets_kept:
            del self._bits[next(iter(self._bits))]
        return bits

    def _new_bits(self, condition: Condition | Outside) -> Words:
        if not isinstance(condition, Outside):
            return as_bits(self._quick_masks.get(condition, condition.mask)(self.columns[condition.column]))
        sampled = np.zeros(len(self), np.bool_)
        sampled[self.sample(condition.stride)] = True
        return reduce(operator.and_, (~self.cover(each) for each in condition.descriptions), as_bits(sampled))

    def cover(self, conditions: Description) -> Words:
        return reduce(operator.and_, map(self.bits, conditions))

    def inside(self, conditions: Description) -> NDArray[np.bool_]:
        """Which rows meet all the conditions."""
        if not conditions:
            return np.ones(len(self), np.bool_)
        bits = self.cover(conditions).view(np.uint8)
        return np.unpackbits(bits, count=len(self), bitorder="little").view(np.bool_)

    def members(self, conditions: Description) -> NDArray[np.intp]:
        if not conditions:
            return np.arange(len(self))
        cover = self.cover(conditions)
        members = np.empty(int(np.bitwise_count(cover).sum()), np.intp)
        _list_bits(cover, members)
        return members

    def sample(self, stride: int) -> NDArray[np.intp] | slice:
        """One row in `stride`, by its hash. Without hashes, at uneven places that follow no cycle."""
        if stride == 1:
            return slice(None)
        if self.hashes is not None:
            if stride not in self._samples:
                self._samples[stride] = np.flatnonzero(self.hashes < 2**16 // stride)
            return self._samples[stride]
        start, stop = self.start, self.start + len(self)
        runs = np.arange(start // stride, stop // stride + 1)
        rows = runs * stride + (runs * 2654435761 >> 16) % stride
        return np.asarray(rows[(rows >= start) & (rows < stop)] - start)

    def weighted(self, values: NDArray[Any]) -> NDArray[Any]:
        return values if self.weights is None else values * self.weights

    @property
    def figure_weights(self) -> NDArray[Any] | None:
        """What each row counts for in a mean: its count or its sampling weight."""
        return self.weights if self.sampling is None else self.sampling

    def for_figures(self, values: NDArray[Any]) -> NDArray[Any]:
        return values if self.figure_weights is None else values * self.figure_weights


class Rows:
    """Partitions in this process. `size` counts weights, and `height` does not."""

    can_gather = True  # Whether arrays of all the rows may be brought together in one place.
    has_sampling_weights = False

    def __init__(self, height: int, size: int, run: Run, partitions: Sequence[Partition] = ()) -> None:
        self.height, self.size, self.run, self.partitions = height, size, run, partitions
        self._keys = count()
        self._handles: dict[int, weakref.ref[Derived]] = {}

    @staticmethod
    def of(
        columns: Sequence[Column],
        outcomes: Sequence[Column],
        weights: Ints | None,
        run: Run,
        is_quick: bool = False,
    ) -> "Rows":
        """Columns in memory, with a block for each thread if they are large."""
        height = len(outcomes[0].values)
        blocks = max(1, min(run.threads, height * len(columns) // _BLOCK_CELLS, height // _BLOCK_ROWS))
        partitions = [Partition({column.name: column for column in columns}, outcomes, weights, 0)]
        if blocks > 1 and not (is_quick and height <= _BRIEF_ROWS):
            partitions = [
                Partition(
                    {column.name: column.take(slice(start, stop)) for column in columns},
                    [column.take(slice(start, stop)) for column in outcomes],
                    None if weights is None else weights[start:stop],
                    start,
                )
                for start, stop in pairwise(height * block // blocks for block in range(blocks + 1))
            ]
        return Rows(height, height if weights is None else int(weights.sum()), run, partitions)

    def with_sampling(self, weights: Floats | None) -> "Rows":
        """These rows in memory, once they have been given sampling weights."""
        if weights is not None:
            self.has_sampling_weights, scaled = True, weights / weights.max()
            for partition in self.partitions:
                partition.sampling = scaled[partition.span] / scaled.mean()
        return self

    @property
    def count_bits(self) -> int:
        return self.size.bit_length()

    def is_limit(self, most: int) -> bool:
        """Whether a largest size rules out any subgroup. None holds all the rows."""
        return most < self.size - 1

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
        if len(self.partitions) == 1:
            return [function(self.partitions[0], *arguments, **keywords)]
        brief, inner = self.height <= _BRIEF_ROWS, arguments[0] if function is _derive else function
        if brief and getattr(inner, "is_quick", False):
            return [function(part, *arguments, **keywords) for part in self.partitions]
        return self.run.map(lambda part: function(part, *arguments, **keywords), self.partitions, brief=brief)

    def total(
        self,
        function: Callable[Concatenate[Partition, Arguments], Result],
        *arguments: Arguments.args,
        **keywords: Arguments.kwargs,
    ) -> Result:
        """Add up a function's results over the partitions. It must return a new array each time."""
        return reduce(operator.iadd, self.each(function, *arguments, **keywords))

    def derive(self, function: Callable[..., NDArray[Any]], *arguments: Any) -> Derived:
        """Have each partition keep `function(partition, *arguments)`."""
        derived = Derived(next(self._keys))
        # Freeing waits for the next pass, since a cluster would need a task of its own for it.
        unwanted = [key for key, handle in list(self._handles.items()) if handle() is None]
        for key in unwanted:
            self._handles.pop(key, None)
        self.each(_derive, function, arguments, derived.key, unwanted)
        self._handles[derived.key] = weakref.ref(derived)
        return derived

    def derive_later(self, function: Callable[..., NDArray[Any]], *arguments: Any) -> Derived:
        """As `derive`, but a partition in this process makes its array only if it is asked for."""
        if not self.partitions:
            return self.derive(function, *arguments)
        derived = _DerivedLater(next(self._keys), lambda partition: function(partition, *arguments))
        self._handles[derived.key] = weakref.ref(derived)
        return derived

    def gather(self, values: RowValues) -> NDArray[Any]:
        """The entries of all the rows, in one array. It needs `can_gather`."""
        parts = self.each(values)
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def sample(self, values: RowValues) -> tuple[Floats, Ints | None]:
        """Values distributed as these are, and the rows that each stands for. Here, all of them."""
        return self.gather(values), None if self.size == self.height else self.gather(_weights)

    def sizes_of(self, descriptions: Sequence[Description]) -> Ints:
        """How many rows meet each description. None may be empty."""
        return self.total(_sizes, descriptions)

    def overlaps(self, one: Description, others: Sequence[Description]) -> list[float]:
        """Jaccard's index of `one` and each of the others: the rows in both over the rows in either."""
        if not others:
            return []
        sizes = self.sizes_of([one, *others, *([*one, *other] for other in others)])
        both = sizes[1 + len(others) :]
        return list(both / (sizes[0] + sizes[1 : 1 + len(others)] - both))


def first_outcome(partition: Partition) -> Floats:
    return partition.outcomes[0].values


def ones(partition: Partition) -> Floats:
    return np.ones(len(partition))


def figure_weights(partition: Partition) -> Floats:
    return partition.for_figures(ones(partition))


def cells_of(name: str, partition: Partition) -> NDArray[Any]:
    return partition.columns[name].values


def _weights(partition: Partition) -> Ints:
    return partition.weighted(np.ones(len(partition), np.int64))


def _derive(
    partition: Partition,
    function: Callable[..., NDArray[Any]],
    arguments: Sequence[Any],
    key: int,
    unwanted: Sequence[int],
) -> None:
    for each in unwanted:
        partition.release(each)
    partition.keep(key, function(partition, *arguments))


@only_reads
def _sizes(partition: Partition, descriptions: Sequence[Description]) -> Ints:
    if partition.weights is None:
        return np.array([np.bitwise_count(partition.cover(each)).sum() for each in descriptions], np.int64)
    return np.array([partition.weights @ partition.inside(each) for each in descriptions])


@lean_kernel
def _pack(flags: NDArray[np.bool_], bits: Words) -> None:
    rows = flags.view(np.uint8)
    for word in range(len(rows) >> 6):
        bits[word] = ~mask_below(rows, 64 * word, 1)
    last = np.uint64(0)
    for row in range(len(rows) & -64, len(rows)):
        last |= np.uint64(rows[row] != 0) << np.uint64(row & 63)
    if len(rows) & 63:
        bits[-1] = last


@lean_kernel
def _list_bits(bits: Words, members: NDArray[np.intp]) -> None:
    filled = np.uint64(0)
    for word in range(len(bits)):
        rows = bits[word]
        while rows:
            members[filled] = 64 * word + lowest_bit(rows)
            filled += np.uint64(1)
            rows &= rows - np.uint64(1)
