"""Expand a level of itemsets: count and select for each, with the itemsets shared out among threads."""

from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from standout.baskets.counting import BasketIndex, ItemCounts, count, new_counts
from standout.baskets.selection import BY_OWN_FREQUENCY, BY_SUPPORT, Choices, Criterion, new_choices, select
from standout.baskets.transactions import CODE, Codes, signed
from standout.errors import InputError, Setting
from standout.execution.kernel import lean_kernel, step
from standout.execution.machine import peek
from standout.execution.run import Run, Workers

MAX_ASSOCIATIONS = 20_000_000

# Work is measured in items visited, each about a nanosecond.
_WORK_PER_ITEMSET = 200
_WORK_PER_SHARE = 200_000
_SHARES_PER_THREAD = 8
_BRIEF_WORK = 30_000_000
_BATCH = 1 << 16


class ItemsetLevel(NamedTuple):
    """Itemsets of one length: a row each, items ascending. Frequent sets are in lexicographic order."""

    itemsets: Codes
    support: Codes
    """A number of transactions."""
    risk: NDArray[np.float64]
    """1 − precision."""

    @property
    def length(self) -> int:
        return int(self.itemsets.shape[1])

    def where(self, kept: NDArray[Any]) -> "ItemsetLevel":
        """The rows that a mask keeps, or those at some places."""
        rows = np.flatnonzero(kept) if kept.dtype == np.bool_ else kept
        return ItemsetLevel(self.itemsets.take(rows, axis=0), self.support.take(rows), self.risk.take(rows))


class Extensions(NamedTuple):
    """Items selected for the itemsets of a level, whose rows are the parents. Each is a rule and a vote."""

    parent: Codes
    item: Codes
    support: Codes
    risk: NDArray[np.float64]

    def where(self, kept: NDArray[np.bool_]) -> "Extensions":
        # A mask is slow to apply, so it is applied once.
        rows = np.flatnonzero(kept)
        return Extensions._make(column.take(rows) for column in self)


class RuleLevel(NamedTuple):
    """Rules whose left sides have one length."""

    lhs: ItemsetLevel
    rhs: Extensions

    @property
    def confidence(self) -> NDArray[np.float64]:
        return np.asarray(self.rhs.support / self.lhs.support.take(self.rhs.parent))

    @property
    def itemsets(self) -> Codes:
        """Both sides of each rule, with the right side last."""
        return np.column_stack([self.lhs.itemsets.take(self.rhs.parent, axis=0), self.rhs.item])

    def where(self, kept: NDArray[np.bool_]) -> "RuleLevel":
        return RuleLevel(self.lhs, self.rhs.where(kept))


def check_size(n_associations: int, criterion: Criterion, length: int) -> None:
    """Stop a search that has selected too much by the time it extends itemsets of this length."""
    if n_associations > MAX_ASSOCIATIONS:
        is_classic = criterion.kind == BY_SUPPORT
        stricter = [Setting("min_support")] if is_classic else [Setting("pi"), " or ", Setting("theta")]
        shorter = [Setting("max_length", length), " or "] if length > 1 else []
        passed = f"The search passed its limit of {MAX_ASSOCIATIONS:,} associations at length {length + 1}."
        raise InputError(passed, " Try ", *shorter, "a higher ", *stricter, ".")


def expand(
    index: BasketIndex,
    level: ItemsetLevel,
    criterion: Criterion,
    n_before: int,
    run: Run,
    only: range | None = None,
) -> Extensions:
    """Select the extensions of every itemset, or of `only` some. How they are shared out changes nothing."""
    if not len(level.support):
        return Extensions(np.empty(0, CODE), np.empty(0, CODE), np.empty(0, CODE), np.empty(0))
    is_classic, length = criterion.kind == BY_SUPPORT, level.length
    shares, work = _shares(index, level, is_classic, run.workers.slots if run.workers else run.threads)
    candidates = (
        level.itemsets[:, -1].copy() if is_classic else np.arange(len(criterion.frequency), dtype=CODE)
    )
    n_selected: list[int] = []
    n_done: list[int] = []

    def expand_share(share: range) -> list[Extensions]:
        counts = new_counts(index, level.itemsets[share.start : share.stop])
        choices = new_choices(len(counts.by_item), counts.holders.shape[1])
        batches, size = [], _BATCH + len(choices.chosen)
        batch = Extensions(np.empty(size, CODE), np.empty(size, CODE), np.empty(size, CODE), np.empty(size))
        row = share.start
        while row < share.stop and not run.stop[0]:
            rows, n = _expand(
                index, level, (row, share.stop), candidates, criterion, (counts, choices), batch, run.stop
            )
            batches.append(Extensions(*(column[:n].copy() for column in batch)))  # type: ignore[arg-type]
            row += rows
            n_done.append(rows)
            n_selected.append(n)
            check_size(n_before + sum(n_selected), criterion, length)
        return batches

    def tick() -> None:
        run.report(
            f"Extending {len(level.risk):,} itemsets of length {length}", sum(n_done) / len(level.risk)
        )

    def on_workers(workers: Workers) -> Iterator[tuple[int, list[Extensions]]]:
        job = index, level, criterion, n_before
        with closing(workers.spread(_expand_on_worker, job, shares, tick)) as results:
            for place, found in results:
                n_done.append(len(shares[place]))
                n_selected.append(len(found.item))
                check_size(n_before + sum(n_selected), criterion, length)
                yield place, [found]

    if run.workers and work >= 2 * _WORK_PER_SHARE:
        parts = [part for _, part in sorted(on_workers(run.workers))]
    else:
        is_small, is_brief = work < 2 * _WORK_PER_SHARE, work < _BRIEF_WORK
        parts = run.map(expand_share, [only] if only else shares, small=is_small, brief=is_brief, tick=tick)
    batches = [batch for part in parts for batch in part]
    return batches[0] if len(batches) == 1 else Extensions(*map(np.concatenate, zip(*batches, strict=True)))


def _shares(
    index: BasketIndex, level: ItemsetLevel, is_classic: bool, threads: int
) -> tuple[list[range], int]:
    """Runs of rows that take about equally long, and the work of all."""
    visits = level.support * (len(index.items) / len(index.starts) + 8)
    if is_classic and level.length > 1:
        # A few siblings are counted by their bitmaps if that is quicker.
        is_mapped = level.itemsets[:, 0] >= index.first_mapped
        np.minimum(visits, index.bitmaps.shape[1], out=visits, where=is_mapped)
    total = int(visits.sum()) + _WORK_PER_ITEMSET * len(visits)
    # More shares even out the threads' loads, but each costs some Python.
    per_thread = min(_SHARES_PER_THREAD, 1 + total // (10 * _WORK_PER_SHARE * threads))
    n_shares = min(total // _WORK_PER_SHARE, per_thread * threads)
    if min(n_shares, threads) < 2:
        return [range(len(visits))], total
    ends = np.cumsum(visits + _WORK_PER_ITEMSET).searchsorted(total / n_shares * np.arange(1, n_shares))
    return [range(*pair) for pair in pairwise([0, *ends.tolist(), len(visits)]) if pair[0] < pair[1]], total


def _expand_on_worker(
    job: tuple[BasketIndex, ItemsetLevel, Criterion, int], share: range, run: Run
) -> Extensions:
    return expand(*job, run, share)


@lean_kernel
def _expand(
    index: BasketIndex,
    level: ItemsetLevel,
    rows: tuple[int, int],
    candidates: Codes,
    criterion: Criterion,
    memory: tuple[ItemCounts, Choices],
    batch: Extensions,
    stop: NDArray[np.int64],
) -> tuple[int, int]:
    """Fill a batch from the first of these rows on. Return the numbers of rows done and of extensions."""
    (start, end), (counts, choices) = rows, memory
    row, n, siblings_end = start, 0, 0
    least = 2 if criterion.kind == BY_OWN_FREQUENCY else max(criterion.min_count, 1)
    while row < end and n < _BATCH and not peek(stop, 0):
        itemset, support, wanted = level.itemsets[row], signed(level.support[row]), candidates
        if criterion.kind == BY_SUPPORT:
            # A frequent set is the union of two frequent sets that differ only in their last items.
            siblings_end = _siblings_end(level.itemsets, row) if siblings_end <= row else siblings_end
            wanted = candidates[row + 1 : siblings_end]
        sizes = count(index, itemset, support, wanted, least, counts) if len(wanted) else (0, 0)
        for chosen in range(select(criterion, itemset, support, counts, sizes, choices)):
            batch.parent[n] = row
            batch.item[n] = counts.items[choices.chosen[chosen]]
            batch.support[n] = counts.together[choices.chosen[chosen]]
            batch.risk[n] = choices.risk[chosen]
            n += 1
        row += 1
    return row - start, n


@step
def _siblings_end(itemsets: Codes, row: int) -> int:
    for other in range(row + 1, len(itemsets)):
        for column in range(itemsets.shape[1] - 1):
            if itemsets[other, column] != itemsets[row, column]:
                return other
    return len(itemsets)
