"""Depth first over bitsets, in the order of branches.py, with the bounds of bounds.py."""

from typing import NamedTuple

import numpy as np

from standout.execution.arrays import Floats, Ints, Words
from standout.execution.kernel import inner_step, lean_kernel, step
from standout.execution.machine import claim, peek
from standout.execution.vectors import BLOCK_WORDS, aligned_words, common_bits
from standout.search.branches import GAVE_UP, NEXT_BRANCH, keep_largest, sort_by_bound
from standout.search.choices import unpacked
from standout.search.sorted_rows.bounds import (
    by_counts,
    by_highs,
    by_lows,
    by_removed,
    by_words,
    has_close_highs,
    may_reach,
)
from standout.search.sorted_rows.layout import BOTTOM, TOP, SortedRows
from standout.search.sorted_rows.scores import GENERALISING, STUDENT, RowQuality, judge, word_sum
from standout.search.top import Top, rank_needed

_WHICH, _SIZE, _HIGHS = range(3)
_CELLS_FOR_CLOSE = 2048  # Highs times words. With more, `has_close_highs` takes longer than it spares.
_BISECTIONS, _FEW_SIBLINGS = 5, 8  # `_most_lows` need only be rough, and pays only over a longer list.
_WORDS_AT_FIRST = 3 * BLOCK_WORDS


class Trail(NamedTuple):
    """One thread's state. Level L lists the children of the node with L conditions.

    One more level stands for that above the root, whose siblings are all the choices.
    """

    choices: Ints
    bits: Words  # [choice, word]
    covers: Words  # [level, word], and then room for `judge`.
    kept: Ints  # [level, place, (which choice, size, highs)]
    bounds: Floats  # [level, place]
    general: Floats  # [level, which]: at most the highest mean of that child and its generalisations.
    lengths: Ints
    places: Ints  # The child being searched.
    path: Ints
    largest: Ints
    shortlist: Ints  # [(sibling's place, highs), candidate] for the node being expanded.
    highs: Floats  # Room for `has_close_highs`.
    shared: Ints
    stop: Ints

    def fork(self) -> "Trail":
        """For another thread, which shares the bitsets and the counters."""
        covers = aligned_words(*self.covers.shape)
        covers[0] = self.covers[0]
        own = ("kept", "bounds", "general", "lengths", "places", "path", "largest", "shortlist", "highs")
        return self._replace(covers=covers, **{name: getattr(self, name).copy() for name in own})


def new_trail(
    quality: RowQuality, rows: SortedRows, choices: Ints, bits: Words, depth: int, shared: Ints, stop: Ints
) -> Trail:
    covers, kept = (
        aligned_words(depth + 4, len(rows.everyone)),
        np.empty((depth + 1, len(choices), 3), np.int64),
    )
    counts = np.bitwise_count(rows.everyone)
    covers[0], kept[-1] = rows.everyone, (0, counts.sum(), counts[: rows.split].sum())
    kept[-1, :, _WHICH] = np.arange(len(choices))
    bounds, general = np.zeros((2, depth + 1, len(choices)))
    lengths, places, largest = np.zeros((3, depth + 1), np.int64)
    path = np.zeros(depth, np.int64)
    shortlist = np.empty((2, len(choices)), np.int64)
    # Where most highs are tied with others, any few of them are close.
    tops, bottoms = rows.words[TOP : BOTTOM + 1, : rows.split]
    is_spread = 2 * np.count_nonzero(tops - bottoms > 1) > rows.split
    highs = np.empty(_CELLS_FOR_CLOSE // rows.split if quality.kind == STUDENT and is_spread else 0)
    lists = kept, bounds, general, lengths, places, path, largest, shortlist, highs
    return Trail(choices, bits, covers, *lists, shared, stop)


@step
def _is_summed(quality: RowQuality, rows: SortedRows) -> bool:
    """Whether a bound needs the rows' sum, and not just the counts of highs and lows."""
    return quality.kind == GENERALISING and not rows.is_binary


@step
def _most_lows(
    quality: RowQuality, rows: SortedRows, highs: int, lows: int, general: float, needed: float
) -> int:
    """No part of a subgroup with these counts reaches `needed` if it keeps more lows. By bisection."""
    least = 0
    for _ in range(_BISECTIONS):
        middle = (least + lows) >> 1
        is_enough = by_lows(quality, rows, highs, middle, general) >= needed
        least, lows = (middle, lows) if is_enough else (least, middle)
    return lows


@step
def _shortlist(quality: RowQuality, rows: SortedRows, trail: Trail, level: int, needed: float) -> int:
    """List the siblings that are worth adding to the node at `level`, and return how many there are.

    Most are not, and which ones cannot be foreseen, so no branch here depends on a count of bits.
    """
    cover, siblings, known = trail.covers[level], trail.kept[level - 1], trail.general[level - 1]
    place, places, counts = trail.places[level - 1], trail.shortlist[0], trail.shortlist[1]
    own, whole, whole_highs = siblings[place]
    above = trail.kept[level - 2, trail.places[level - 2]] if level else siblings[place]
    # A child keeps all but so many of its sibling's lows.
    shut_out = above[_SIZE] - above[_HIGHS] - (whole - whole_highs)
    column, length = unpacked(trail.path[level - 1])[0] if level else -1, 0
    is_last, is_summed = level + 1 == len(trail.path), _is_summed(quality, rows)
    first_lows = min(rows.split + _WORDS_AT_FIRST, len(cover))
    most = above[_SIZE]
    if is_last and level and not is_summed and place > _FEW_SIBLINGS:
        most = shut_out + _most_lows(quality, rows, whole_highs, whole - whole_highs, known[own], needed)
    for i in range(place if level else len(trail.choices)):
        sibling = siblings[np.uint64(i)]
        if sibling[_SIZE] - sibling[_HIGHS] > most:
            continue
        which = np.uint64(sibling[_WHICH])
        bits, general = trail.bits[which], max(known[own], known[which])
        highs = common_bits(cover, bits, 0, rows.split)
        if not is_last:
            bound = by_highs(quality, rows, highs, whole, general)
        elif is_summed:
            size = highs + common_bits(cover, bits, rows.split, len(cover))
            excess = word_sum(cover, bits, rows.words[TOP]) - size * general
            bound = quality.weights[np.uint64(size)] * max(excess, 0.0) * (size >= quality.min_size)
        else:
            lows = max(sibling[_SIZE] - sibling[_HIGHS] - shut_out, 0) if level else 0
            lows = max(lows, common_bits(cover, bits, rows.split, first_lows), quality.min_size - highs)
            bound = by_lows(quality, rows, highs, lows, general)
        places[np.uint64(length)], counts[np.uint64(length)] = i, highs
        length += (bound >= needed) & (unpacked(trail.choices[which])[0] != column)
    return length


@step
def _count_lows(
    quality: RowQuality,
    rows: SortedRows,
    cover: Words,
    bits: Words,
    highs: int,
    general: float,
    needed: float,
) -> int:
    """The lows in both sets, or -1 as soon as they are too many to reach `needed`."""
    lows, first, words = 0, rows.split, 3 * _WORDS_AT_FIRST
    while first + words < len(cover):
        lows += common_bits(cover, bits, first, first + words)
        if by_lows(quality, rows, highs, lows, general) < needed:
            return -1
        first, words = first + words, 3 * words
    return lows + common_bits(cover, bits, first, len(cover))


@step
def _tighten(quality: RowQuality, rows: SortedRows, trail: Trail, level: int, parent_lows: int) -> None:
    """Lower each child's bound by the lows that the siblings before it cannot shut out."""
    kept, bounds = trail.kept[level], trail.bounds[level]
    largest, removable = trail.largest[: len(trail.path) - level - 1], 0
    for i in range(len(largest)):
        largest[i] = 0
    for place in range(trail.lengths[level]):
        which, size, highs = kept[place]
        if size - highs > removable:
            own = by_lows(quality, rows, highs, size - highs - removable, trail.general[level, which])
            bounds[place] = min(bounds[place], own)
        removable += keep_largest(largest, parent_lows - size + highs)


@inner_step
def _expand(quality: RowQuality, rows: SortedRows, top: Top, trail: Trail, level: int) -> float:
    """Judge the children of the node at `level`, and keep those worth refining. Return the work done."""
    depth, cover, siblings = len(trail.path), trail.covers[level], trail.kept[level - 1]
    place, is_last, length = trail.places[level - 1], level + 1 == depth, 0
    own, whole, whole_highs = siblings[place]
    known, needed = trail.general[level - 1], rank_needed(top, level + 1)
    # In rough nanoseconds. The shortlist reads little more than the highs, unless it needs their sum.
    each, is_summed = 5 + len(cover) / 12, _is_summed(quality, rows)
    look = 2 * each if is_summed and is_last else 5 + rows.split / 16
    work = 4 * each + look * (place if level else len(trail.choices))
    for candidate in range(_shortlist(quality, rows, trail, level, needed)):
        sibling, highs = siblings[np.uint64(trail.shortlist[0, candidate])], trail.shortlist[1, candidate]
        which, sibling_lows = np.uint64(sibling[_WHICH]), sibling[_SIZE] - sibling[_HIGHS]
        bits, general = trail.bits[which], max(known[own], known[which])
        work += each
        if is_last:
            lows = _count_lows(quality, rows, cover, bits, highs, general, needed)
        else:
            lows = common_bits(cover, bits, rows.split, len(cover))
        size = highs + lows
        # If one of the last two conditions changes nothing, a shorter description has the same rows.
        if lows < 0 or size < quality.min_size or size == whole or size == sibling[_SIZE]:
            continue
        if by_counts(quality, rows, highs, lows, general) >= needed:
            work += 2 * each
            if may_reach(quality, rows, cover, bits, size, general, needed):
                trail.path[level] = trail.choices[which]
                work += 20 * each + judge(
                    quality, rows, top, trail.path, level + 1, trail.covers[depth:], needed
                )
                needed = rank_needed(top, level + 1)
        if is_last:
            continue
        bound = by_highs(quality, rows, highs, size, general)
        if quality.kind == GENERALISING:
            if rows.is_binary:
                total = highs * rows.highest + lows * rows.lowest
                removed = min(whole - whole_highs - lows, sibling_lows - lows, lows)
            else:
                total, removed = word_sum(cover, bits, rows.words[BOTTOM]), min(whole, sibling[_SIZE]) - size
            general = max(general, total / size)
            bound = min(
                by_highs(quality, rows, highs, size, general), by_removed(quality, rows, size, removed)
            )
        if bound >= needed:
            bound = min(bound, by_words(quality, rows, cover, bits, size, general))
            work += 3 * each if is_summed else 10
        has_few_highs = 0 < highs <= len(trail.highs) and highs <= needed
        if has_few_highs and not has_close_highs(quality, rows, cover, bits, size, needed, trail.highs):
            continue
        if bound >= needed:
            child = trail.kept[level, length]
            child[_WHICH], child[_SIZE], child[_HIGHS] = which, size, highs
            trail.bounds[level, length], trail.general[level, which] = bound, general
            length += 1
    trail.lengths[level] = length
    if length:
        # Children come in their siblings' order. Where they have no grandchildren, that is good enough.
        if not (level and level + 2 == depth):
            sort_by_bound(trail.kept[level], trail.bounds[level], length)
        if not is_summed:
            _tighten(quality, rows, trail, level, whole - whole_highs)
    return float(work)


@lean_kernel
def descend(
    quality: RowQuality, rows: SortedRows, top: Top, trail: Trail, root_only: bool, budget: float
) -> None:
    """Expand the root, or search the branches that this thread claims."""
    level = 0
    while True:
        if not root_only:
            place = trail.places[level] + 1 if level else claim(trail.shared, NEXT_BRANCH)
            trail.places[level] = place
            if place >= trail.lengths[level]:
                if level == 0:
                    return
                level -= 1
                continue
            if trail.bounds[level, place] < rank_needed(top, level + 2):
                continue
            if budget < 0:
                claim(trail.shared, GAVE_UP)
            if peek(trail.stop, 0) or peek(trail.shared, GAVE_UP):
                return
            which = trail.kept[level, place, _WHICH]
            trail.path[level] = trail.choices[which]
            cover, bits, child = trail.covers[level], trail.bits[which], trail.covers[level + 1]
            for word in range(len(cover)):
                child[word] = cover[word] & bits[word]
            level += 1
            trail.places[level] = 0
        budget -= _expand(quality, rows, top, trail, level)
        if root_only:
            return
