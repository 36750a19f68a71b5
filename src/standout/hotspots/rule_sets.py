"""Thousands of candidate rules as one array, and their sums on a block of rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats, Ints, Words
from standout.execution.kernel import lean_kernel, step
from standout.execution.machine import lowest_bit, popcount
from standout.patterns.conditions import Condition, Conditions
from standout.rows.partitions import as_bits
from standout.search.counting import NONE

# A block of up to 50,000 rows may keep the bitsets of this many conditions: 12 MB at most.
KEPT_BITSETS = 2000


@dataclass(frozen=True)
class CandidateRule:
    """A rule for the cluster of some code."""

    conditions: Conditions
    code: int


class RuleSet(NamedTuple):
    """A row of `rules` has positions in `conditions`, filled up with NONE. `codes` has each one's cluster."""

    conditions: Sequence[Condition]
    rules: Ints
    codes: Ints

    @classmethod
    def of(cls, candidates: Sequence[CandidateRule]) -> "RuleSet":
        places: dict[Condition, int] = {}
        rules = np.full(
            (len(candidates), max((len(each.conditions) for each in candidates), default=1)), NONE
        )
        for rule, each in zip(rules, candidates, strict=True):
            rule[: len(each.conditions)] = [places.setdefault(one, len(places)) for one in each.conditions]
        return cls(list(places), rules, np.array([each.code for each in candidates], np.int64))

    @classmethod
    def joined(cls, *sets: "RuleSet") -> "RuleSet":
        places: dict[Condition, int] = {}
        codes = np.concatenate([each.codes for each in sets])
        rules, start = np.full((len(codes), max(each.rules.shape[1] for each in sets)), NONE), 0
        for each in sets:
            moved = np.array([*(places.setdefault(one, len(places)) for one in each.conditions), NONE])
            rules[start : start + len(each.codes), : each.rules.shape[1]] = moved[each.rules]
            start += len(each.codes)
        return cls(list(places), rules, codes)

    def candidate(self, row: int) -> CandidateRule:
        conditions = tuple(self.conditions[place] for place in self.rules[row] if place != NONE)
        return CandidateRule(conditions, int(self.codes[row]))

    def take(self, rows: NDArray[Any]) -> "RuleSet":
        """These rules, with only the conditions that they use."""
        rules, is_used = self.rules[rows], np.zeros(len(self.conditions) + 1, np.bool_)
        is_used[rules] = True
        moved = np.append(is_used[:-1].cumsum() - 1, NONE)
        conditions = [self.conditions[place] for place in is_used[:-1].nonzero()[0].tolist()]
        return RuleSet(conditions, moved[rules], self.codes[rows])

    def within_own(self, clusters: Sequence[Condition]) -> "RuleSet":
        """Each rule, and the condition at its code."""
        rules = np.column_stack([len(self.conditions) + self.codes, self.rules])
        return RuleSet([*self.conditions, *clusters], rules, self.codes)


def sums_under(bits: Words, rules: Ints, values: NDArray[Any], is_binary: bool) -> Floats:
    """[size, sum, sum of squares] of the values for each rule, given the bitset of each condition."""
    sums, cover = np.empty((3, len(rules))), np.empty(bits.shape[1], np.uint64)
    positives, amounts = (as_bits(values == 1), np.zeros(0)) if is_binary else (cover[:0], values)
    _add_up(bits, rules, positives, amounts, cover, sums)
    return sums


def cover_keys(bits: Words, rules: Ints) -> Words:
    """A hash of each rule's rows."""
    keys = np.empty(len(rules), np.uint64)
    _hash(bits, rules, np.empty(bits.shape[1], np.uint64), keys)
    return keys


@step
def _cover(bits: Words, rule: Ints, cover: Words) -> None:
    first = bits[rule[0]]
    for word in range(len(cover)):
        cover[word] = first[word]
    for place in rule[1:]:
        if place != NONE:
            own = bits[place]
            for word in range(len(cover)):
                cover[word] &= own[word]


@lean_kernel
def _add_up(bits: Words, rules: Ints, positives: Words, amounts: Floats, cover: Words, sums: Floats) -> None:
    for row in range(len(rules)):
        _cover(bits, rules[row], cover)
        size = hits = 0
        for word in range(len(cover)):
            size += popcount(cover[word])
        for word in range(len(positives)):
            hits += popcount(cover[word] & positives[word])
        total = squares = float(hits)
        for word in range(len(cover) if len(amounts) else 0):
            members = cover[word]
            while members:
                amount = amounts[np.uint64(64 * word + lowest_bit(members))]
                total += amount
                squares += amount * amount
                members &= members - np.uint64(1)
        sums[0, row], sums[1, row], sums[2, row] = size, total, squares


@lean_kernel
def _hash(bits: Words, rules: Ints, cover: Words, keys: Words) -> None:
    for row in range(len(rules)):
        _cover(bits, rules[row], cover)
        key = np.uint64(0)
        for word in range(len(cover)):
            mixed = (cover[word] ^ cover[word] >> np.uint64(31)) * np.uint64(2 * word + 0x3C6EF372FE94F82B)
            key += (mixed ^ mixed >> np.uint64(29)) * np.uint64(0x2545F4914F6CDD1D)
        keys[row] = key
