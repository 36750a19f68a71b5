"""All the columns of a search, and so all the descriptions that it can find."""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from standout.errors import InputError
from standout.execution.arrays import Floats, Ints
from standout.execution.kernel import lean_kernel
from standout.patterns.conditions import Condition
from standout.search.axis import Axis
from standout.search.choices import EQUAL, MAX_COLUMNS, NOT, REFUNDS, is_set, pack, unpack

TIERS = 9
CHOICES_AT_A_TIME = 50_000
# Of a column's share of the error rate, this much goes to "=" and thresholds, the rest to ranges and "!=".
_SIMPLE_SHARE = 0.75
_SETS_SHARE = 0.3
_FIRST_SET = 1 << 22  # So high that a set loses a tie with "!=".


class Space:
    """`sizes` has each axis's number of codes, and last that of the tiers of the target's value."""

    def __init__(self, axes: Sequence[Axis]) -> None:
        if len(axes) >= MAX_COLUMNS:
            raise InputError(f"There are {len(axes):,} columns to search; the limit is {MAX_COLUMNS - 1:,}.")
        self.axes = axes
        sizes = [axis.size for axis in axes]
        self.sizes = np.array([*sizes, TIERS])
        # One column of many levels widens the codes of all.
        self.code_type = np.min_scalar_type(max(sizes, default=1) - 1)
        self.choice_counts = [axis.choice_count for axis in axes]
        self.set_columns = [column for column, axis in enumerate(axes) if len(axis.set_codes)]
        self._conditions: dict[int, Condition] = {}
        self._descriptions: dict[int, float] = {}
        self._sets: dict[tuple[int, ...], int] = {}
        self._set_costs: list[float] = []

    def with_axes(self, more: Sequence[Axis]) -> "Space":
        """A space with more axes on the same columns, in which every choice means what it did."""
        wider = Space([*self.axes, *more])
        wider._conditions, wider._sets = dict(self._conditions), dict(self._sets)
        wider._set_costs = list(self._set_costs)
        return wider

    @cached_property
    def column_count(self) -> int:
        return len({axis.name for axis in self.axes})

    @cached_property
    def offsets(self) -> Ints:
        """Each axis's first bin in a histogram of them all, and last its end."""
        return np.append(0, self.sizes[:-1].cumsum())

    @cached_property
    def costs(self) -> Floats:
        """The cost in nats of a simple and of a compound condition on each axis.

        e^-cost adds up to at most 1 over all conditions, which makes it a weighted Bonferroni correction.
        Each column of the table has the same share of that, however many axes it has.
        """
        counts = np.array([axis.kind_counts for axis in self.axes], float)
        shares = np.where(counts.all(axis=1, keepdims=True), [_SIMPLE_SHARE, 1 - _SIMPLE_SHARE], 1.0)
        shares *= [[axis.share] for axis in self.axes]
        shares[self.set_columns] *= 1 - _SETS_SHARE
        return np.asarray(np.log(self.column_count * np.maximum(counts, 1) / shares))

    def set_cost(self, column: int, length: int) -> float:
        """The cost of a set of this many values. Each length has the same share."""
        count = len(self.axes[column].set_codes)
        ways = math.lgamma(count + 1) - math.lgamma(length + 1) - math.lgamma(count - length + 1)
        return math.log(self.column_count * (count - 1) / _SETS_SHARE / self.axes[column].share) + ways

    def set_choice(self, column: int, codes: Ints) -> int:
        key = (column, *sorted(codes.tolist()))
        if key not in self._sets:
            choice = self._sets[key] = pack(column, NOT, _FIRST_SET + len(self._sets), 0)
            self._conditions[choice] = self.axes[column].one_of(key[1:])
            self._set_costs.append(self.set_cost(column, len(codes)))
        return self._sets[key]

    def choice_costs(self, choices: Ints) -> Floats:
        column, form, low, _ = unpack(choices)
        costs = np.asarray(self.costs[column, form >> 1])
        if self._sets:
            costs[is_set(choices)] = np.take(self._set_costs, low[is_set(choices)] - _FIRST_SET)
        return costs

    def path_costs(self, paths: Ints, more: int) -> Floats:
        """The costs of padded paths, with the refund that they get once they have `more` conditions."""
        lengths = (paths >= 0).sum(axis=1)
        return np.asarray(
            np.where(paths >= 0, self.choice_costs(paths), 0).sum(axis=1) - REFUNDS[lengths + more]
        )

    def joined(self, choices: Sequence[Ints]) -> tuple[Ints, Ints]:
        """One array from each axis's choices, and where each axis starts in it."""
        lengths = list(map(len, choices))
        columns = np.arange(0, pack(len(choices), 0, 0, 0), pack(1, 0, 0, 0)).repeat(lengths)
        return np.concatenate(choices) | columns, np.array([0, *accumulate(lengths)])

    @cached_property
    def families(self) -> tuple[Ints, Ints]:
        """The choices that a beam tries, in runs of near-duplicates, and where each run starts.

        A beam keeps one of each run. A column's runs are its lower spans, its upper spans and its NOTs.
        """
        step = max(CHOICES_AT_A_TIME * len(self.axes) // max(sum(self.choice_counts), 1), 1)
        choices, lengths = zip(
            *(self._runs(at, at + step) for at in range(0, len(self.axes), step)), strict=True
        )
        return np.concatenate(choices), np.concatenate([[0], *lengths]).cumsum()

    def _runs(self, first: int, last: int) -> tuple[Ints, Ints]:
        """Some axes' part of the `families`, with each run's length."""
        axes = self.axes[first:last]
        choices, _ = self.joined([axis.choices(thinned=True) for axis in axes])
        column, form, low, high = unpack(choices)
        present = np.array([axis.present for axis in axes])[column]
        disjoint = np.array([axis.choice_count <= axis.size for axis in axes])[column]
        run = np.where(form == NOT, 2, low + high > present)
        keys = pack(column, 0, 0, np.where((form == EQUAL) | disjoint, low + 3, run))
        return choices[keys.argsort(kind="stable")] + pack(first, 0, 0, 0), np.unique_counts(keys).counts

    @cached_property
    def family_blocks(self) -> list[tuple[Ints, Ints]]:
        """The `families` a few at a time, so that a wide table needs no more arrays of all its choices."""
        choices, starts = self.families
        ends = np.unique(
            np.append(starts.searchsorted(range(0, len(choices), CHOICES_AT_A_TIME)), len(starts) - 1)
        )
        return [
            (choices[starts[first] : starts[last]], starts[first : last + 1] - starts[first])
            for first, last in pairwise(ends.tolist())
        ]

    def condition(self, choice: int) -> Condition:
        if choice not in self._conditions:
            self._conditions[choice] = self.axis(choice).condition(choice)
        return self._conditions[choice]

    def axis(self, choice: int) -> Axis:
        return self.axes[int(unpack(choice)[0])]

    def descriptions(self, depth: int) -> float:
        """How many descriptions have from 1 to `depth` conditions."""
        if depth not in self._descriptions:
            self._descriptions[depth] = math.fsum(products(self.choice_counts, depth)[-1, 1:].tolist())
        return self._descriptions[depth]


def products(counts: Sequence[int] | Ints, most: int) -> Floats:
    """[i, length]: the sum, over all sets of that many of the first i counts, of their product."""
    sums = np.zeros((len(counts) + 1, most + 1))
    _add_products(np.array(counts, np.float64), sums)
    return sums


@lean_kernel
def _add_products(counts: Floats, sums: Floats) -> None:
    sums[0, 0] = 1
    for i in range(len(counts)):
        for length in range(sums.shape[1]):
            sums[i + 1, length] = sums[i, length] + (counts[i] * sums[i, length - 1] if length else 0)
