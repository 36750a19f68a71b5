"""The tags or words of a column, which are far too many to give each an axis from the start.

Each level of the column lists its terms, so memory follows the terms present. The commonest terms get a
yes/no axis at once. Before and after each search, one sparse pass ranks all the others, and the most
promising get an axis too. Every term pays for the whole vocabulary, so this choosing cannot cause a
false finding.
"""

import math
from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Ints
from standout.execution.kernel import lean_kernel
from standout.patterns import terms
from standout.patterns.conditions.has import Has, HasTag, HasWord
from standout.rows.partitions import Derived, Description, Partition, only_reads
from standout.search.axis import FlagAxis, bare
from standout.search.encoding import AxisOptions
from standout.stats.binning import level_counts
from standout.table.column import Column, Value

_FIRST_TERMS = 32
_FEW_CHARACTERS = 500_000
# Every term, how many distinct ones each level has, and their numbers end to end.
_Split = tuple[list[str], Ints, NDArray[np.int32]]


class TermLists(NamedTuple):
    """Level i has the distinct terms numbers[starts[i] : starts[i + 1]]."""

    starts: Ints
    numbers: NDArray[np.integer]


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """`names` are the terms on offer, commonest first. `share` is their part of the column's error rate."""

    column: Column
    names: list[str]
    lists: TermLists
    has: Callable[[str], Has]
    share: float

    def commonest(self) -> list[Has]:
        return list(map(self.has, self.names[:_FIRST_TERMS]))

    def first_axes(self) -> list["TermAxis"]:
        return [self.axis(number) for number in range(min(len(self.names), _FIRST_TERMS))]

    def axis(self, number: int) -> "TermAxis":
        holders = np.zeros(len(self.column.levels) + 1, np.bool_)
        holders[self.lists.starts.searchsorted(np.flatnonzero(self.lists.numbers == number), "right")] = True
        return TermAxis(
            self.column,
            flag=self.has(self.names[number]),
            share=self.share / len(self.names),
            vocabulary=self,
            number=number,
            holders=np.packbits(holders, bitorder="little"),
        )


@dataclass(eq=False, kw_only=True)
class TermAxis(FlagAxis):
    vocabulary: Vocabulary
    number: int
    holders: NDArray[np.uint8]  # A bit for a missing cell, and then for each level whether it has the term.

    def encode(self, cells: NDArray[Any], codes: NDArray[np.integer]) -> None:
        _look_up_bits(cells, self.holders, codes)

    def mask(self, column: Column) -> NDArray[np.bool_]:
        """As its condition's, which would need a copy of all the text."""
        codes = np.empty(len(column.values), np.uint8)
        self.encode(column.values, codes)
        return codes.view(np.bool_)


def vocabulary_of(
    column: Column, contents: terms.Contents, weights: Ints | None, options: AxisOptions, share: float
) -> Vocabulary | None:
    """The column's tags or words that are frequent enough to make a subgroup, if it has any."""
    has: Callable[[str], Has] = partial(HasTag, column.name, joining=contents.joining)
    by_level = level_counts(column, weights).astype(np.int64)
    used = np.flatnonzero(by_level[1:])
    texts = [column.levels[code] for code in used.tolist()]
    names, lengths, numbers = _words(texts) if contents.are_words else _tags(texts, contents.joining)
    starts = np.zeros(len(by_level), np.int64)
    starts[used + 1] = lengths
    lists = TermLists(starts.cumsum(), numbers)
    least, unwanted = options.min_size, set()
    if contents.are_words:
        has = partial(HasWord, column.name)
        # A rarer word may be someone's name, and the larger the table, the more rows a name has.
        least = max(least, terms.FEWEST_ROWS_OF_A_WORD, math.isqrt(by_level.sum()) // 5)
        unwanted = set(filter(terms.is_filler, names))
    if not isinstance(options.ignore_values, str):
        unwanted |= {str(each).casefold() for each in options.ignore_values.get(column.name, ())}

    counts = np.zeros((len(names), 1), np.int64)
    _add_by_term(by_level.reshape(-1, 1), lists, counts)
    frequent = np.flatnonzero((counts[:, 0] >= least) & (counts[:, 0] < by_level[1:].sum())).tolist()
    kept = [at for at in frequent if names[at].casefold() not in unwanted]
    kept.sort(key=lambda at: (-counts.item(at), names[at]))
    if not kept:
        return None
    return Vocabulary(bare(column), [names[at] for at in kept], _only(kept, len(names), lists), has, share)


@only_reads
def term_sums(
    partition: Partition, name: str, lists: TermLists, count: int, statistics: Derived, inside: Description
) -> Ints:
    """[term, statistic]: the sums of the rows that meet `inside` and have each term of column `name`."""
    cells, own = partition.columns[name].values, statistics(partition)
    if inside:
        members = partition.members(inside)
        cells, own = cells.take(members), own.take(members, axis=0)
    # Summing by level first reads the lists in order, and each only once.
    by_level = np.zeros((len(lists.starts), own.shape[1]), np.int64)
    _add_by_level(cells, own, by_level)
    sums = np.zeros((count, own.shape[1]), np.int64)
    _add_by_term(by_level, lists, sums)
    return sums


def _tags(levels: Sequence[Value], joining: terms.Joining | None) -> _Split:
    numbers: dict[str, int] = {}
    names: list[str] = []
    flat, lengths = [], []
    for level in levels:
        tags = {joining.bare(tag) if joining else tag: tag for tag in terms.tags_of(level, joining)}
        for key, tag in tags.items():
            if key not in numbers:
                numbers[key] = len(names)
                names.append(tag)
            flat.append(numbers[key])
        lengths.append(len(tags))
    return names, np.array(lengths, np.int64), np.array(flat, np.int32)


def _words(levels: Sequence[Value]) -> _Split:
    import polars as pl

    numbers: dict[str, int] = {}
    flat, lengths = array("i"), [np.zeros(0, np.int64)]  # Unlike NumPy's, this array grows with no copy.
    # Splitting takes about ten times the texts' own memory.
    characters = sum(map(len, map(str, levels))) + 1
    step = len(levels) * max(characters // 40, _FEW_CHARACTERS) // characters + 1
    for start in range(0, len(levels), step):
        texts = pl.Series(levels[start : start + step], dtype=pl.String)
        lists = terms.words_in(texts.str.to_lowercase())
        words = lists.explode().drop_nulls()
        distinct = words.unique()
        own = np.array([numbers.setdefault(word, len(numbers)) for word in distinct.to_list()], np.int64)
        # A pair is a text and a word. Sorting brings a word's repeats in one text together.
        pairs = np.arange(len(texts)).repeat(lists.list.len().to_numpy()) << 32
        pairs |= own.take(words.cast(pl.Enum(distinct)).to_physical().to_numpy())
        pairs.sort()
        pairs = pairs[np.diff(pairs, prepend=-1) != 0]
        flat.frombytes(pairs.astype(np.int32).tobytes())
        lengths.append(np.bincount(pairs >> 32, minlength=len(texts)))
    return list(numbers), np.concatenate(lengths), np.frombuffer(flat, np.int32)


def _only(kept: Sequence[int], count: int, lists: TermLists) -> TermLists:
    """The lists with only some of the terms, numbered in that order. The old ones are overwritten."""
    renumbered = np.full(count, -1, np.int32)
    renumbered[kept] = np.arange(len(kept))
    _renumber(lists, renumbered)
    narrow = np.uint16 if len(kept) <= 1 << 16 else np.int32
    return TermLists(lists.starts, lists.numbers[: lists.starts[-1]].astype(narrow))


@lean_kernel
def _renumber(lists: TermLists, renumbered: NDArray[np.int32]) -> None:
    first = filled = 0
    for level in range(1, len(lists.starts)):
        for at in range(first, lists.starts[level]):
            lists.numbers[filled] = number = renumbered[lists.numbers[at]]
            filled += number >= 0
        first, lists.starts[level] = lists.starts[level], filled


@lean_kernel
def _add_by_level(cells: NDArray[np.int32], statistics: Ints, by_level: Ints) -> None:
    """The first entry of `by_level` is that of missing cells."""
    for row in range(len(cells)):
        for statistic in range(statistics.shape[1]):
            by_level[cells[row] + 1, statistic] += statistics[row, statistic]


@lean_kernel
def _add_by_term(by_level: Ints, lists: TermLists, sums: Ints) -> None:
    for level in range(1, len(by_level)):
        for statistic in range(by_level.shape[1] if by_level[level, 0] else 0):
            amount = by_level[level, statistic]
            for at in range(lists.starts[level - 1], lists.starts[level]):
                sums[lists.numbers[at], statistic] += amount


@lean_kernel
def _look_up_bits(cells: NDArray[np.int32], bits: NDArray[np.uint8], codes: NDArray[np.integer]) -> None:
    for row in range(len(cells)):
        codes[row] = bits[(cells[row] + 1) >> 3] >> ((cells[row] + 1) & 7) & 1
