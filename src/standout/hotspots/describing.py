"""Find rules that match the clusters, on a sample of rows. Nothing here sees the target."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats, Ints
from standout.execution.run import Run
from standout.hotspots.cores import LEAST_PRECISION, Cores
from standout.hotspots.tree import Grower, Node, prune
from standout.patterns.conditions import Conditions, Range
from standout.rows.partitions import Rows, as_bits
from standout.search.encoded import Encoded
from standout.search.encoding import AxisOptions, make_axis
from standout.search.methods import Searcher
from standout.search.polish import Draft, Polisher
from standout.search.space import Space
from standout.search.statistics import Statistics, load_statistics
from standout.table.column import Column

LEAF_ROWS = 7
_BEAM_WIDTH = 10
_SMALL_SHARE, _FEW_ROWS = 0.01, 20
_ROUNDING_SLACK = 0.005
# Among rules that match equally well, the one that costs least to say wins.
_PRICE_OF_A_NAT = 1e-4
# A condition that keeps out fewer of a rule's rows than this is not worth reading.
_IDLE_SHARE = 0.03


@dataclass(frozen=True)
class Candidate:
    """A rule for the cluster of some code. The `main` one is the search's best match for all of it."""

    conditions: Conditions
    code: int
    main: bool = False


@dataclass(frozen=True)
class FMeasure:
    """How well a rule matches a cluster of `members` rows, from its sums of (tally, is a member)."""

    statistics: Statistics
    members: int
    max_size: int
    slack: float = 0.0

    def rank(self, sums: Ints, costs: Floats) -> Floats:
        sizes, hits = self.statistics.floats(sums)
        match = 2 * hits / (sizes + self.members)
        return np.where(hits > 0, match * np.exp(-_PRICE_OF_A_NAT * costs), -np.inf)


class Describer:
    """`codes` has the cluster of each row of the columns. The run must have one thread."""

    def __init__(self, columns: Sequence[Column], codes: NDArray[np.int32], depth: int, run: Run) -> None:
        self.all_columns, self.codes, self.depth, self.run = columns, codes, depth, run
        self.min_size = max(min(LEAF_ROWS, len(codes) // 20), 1)
        self.space, self.rows = self._axes(None)
        (self.sample,) = self.rows.partitions
        self.encoded = Encoded.of(self.space, self.rows) if self.space.axes else None
        self.columns = list(self.sample.columns.values())

    def search(self, code: int) -> list[Candidate]:
        """The rule with the best F1 for a cluster, if any rule leaves out a row."""
        encoded, is_member = self.encoded, self.codes == code
        if encoded is None:
            return []
        members, size = int(is_member.sum()), len(is_member)
        if members < max(_SMALL_SHARE * size, _FEW_ROWS):
            # It could hide inside one bin, so the grid is laid again as if it were half of the rows.
            encoded = Encoded.of(*self._axes(np.where(is_member, size // members, 1)))
        space = encoded.space
        objective = FMeasure(load_statistics(encoded.rows, lambda _: [is_member]), members, size - 1)
        pruner = Polisher(encoded, objective)
        tuner = Polisher(encoded, replace(objective, slack=_ROUNDING_SLACK))
        hits = Searcher(encoded, min(self.depth, len(space.axes)), "beam", _BEAM_WIDTH).top(objective, 1)
        drafts = [tuner.tuned(pruner.pruned(Draft.of(hit.path, space))) for hit in hits]
        return [Candidate(pruner.pruned(draft).shown(space), code, main=True) for draft in drafts]

    def tree(self, leaves: int, complexity: float = 0.0) -> Node:
        """As in rpart, a split must save more than `complexity` times the rows that the root misplaces."""
        if self.encoded is None:
            return Node((), np.bincount(self.codes))
        root = Grower(
            self.space, self.columns, self.encoded.codes(self.sample), self.codes, self.min_size
        ).grow(leaves)
        if complexity:
            prune(root, complexity * root.errors)
        return root

    def paths(self, root: Node) -> Iterator[Candidate]:
        """The path to every node as a short rule, for the cluster that has most of its rows."""
        axes = {axis.name: axis for axis in self.space.axes}
        for node in root.walk():
            if node.conditions:
                rule = self._simplified(node.conditions, int(node.counts.argmax()))
                code = int(np.bincount(self.codes[self.sample.members(rule)]).argmax())
                yield Candidate(tuple(axes[each.column].shown(each) for each in rule), code)

    def cores(self) -> Iterator[Candidate]:
        if self.encoded is None:
            return
        cores = Cores(self.sample, self.encoded.codes(self.sample), self.space.axes, self.min_size)
        for code in np.unique(self.codes).tolist():
            yield from (Candidate(rule, code) for rule in cores.of(self.codes == code, self.depth))

    def is_faithful(self, candidate: Candidate) -> bool:
        codes = self.codes[self.sample.members(candidate.conditions)]
        return bool(np.mean(codes == candidate.code) >= LEAST_PRECISION)

    def distinct(self, candidates: Iterable[Candidate]) -> list[Candidate]:
        """One rule for each set of rows: a cluster's main one, or else the shortest."""
        kept: dict[object, Candidate] = {}
        for each in sorted(candidates, key=lambda each: (not each.main, len(each.conditions))):
            rows = blake2b(self.sample.cover(each.conditions).data).digest()
            kept.setdefault((rows, each.code) if each.main and rows in kept else rows, each)
        return list(kept.values())

    def _axes(self, weights: Ints | None) -> tuple[Space, Rows]:
        """The columns that offer a condition, with cuts at the quantiles that the weights give."""
        rules = AxisOptions(min_size=self.min_size)
        axes = {column: make_axis(column, weights, rules) for column in self.all_columns}
        axes = {column: axis for column, axis in axes.items() if axis.choice_count}
        rows = Rows.of(list(axes), [Column("cluster", "category", self.codes)], None, self.run)
        return Space(list(axes.values())), rows

    def _simplified(self, rule: Conditions, code: int) -> Conditions:
        """Drop what keeps out hardly any rows, and then what helps the match least until it is short."""
        is_member = as_bits(self.codes == code)

        def counts(conditions: Conditions) -> tuple[int, int]:
            cover = self.sample.cover(conditions)
            return int(np.bitwise_count(cover).sum()), int(np.bitwise_count(cover & is_member).sum())

        size, _ = counts(rule)
        while looser := [(each, *counts(each)) for each in _looser(rule)]:
            tightest, own_size, _ = min(looser, key=lambda each: each[1])
            if own_size <= size * (1 + _IDLE_SHARE):
                rule = tightest
            elif len(rule) > self.depth:
                shorter = [each for each in looser if len(each[0]) < len(rule)]
                rule, size, _ = max(shorter, key=lambda each: each[2] / each[1])
            else:
                break
        return rule


def _looser(rule: Conditions) -> Iterable[Conditions]:
    for at, condition in enumerate(rule):
        if len(rule) > 1:
            yield rule[:at] + rule[at + 1 :]
        if isinstance(condition, Range) and None not in (condition.low, condition.high):
            for wider in (replace(condition, low=None), replace(condition, high=None)):
                yield (*rule[:at], wider, *rule[at + 1 :])
