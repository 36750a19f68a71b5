"""Find rules that match the clusters, on a sample of rows. Nothing here sees the target."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats, Ints
from standout.execution.run import Run
from standout.hotspots.cores import LEAST_PRECISION, Cores
from standout.hotspots.tree import Grower, Node, prune
from standout.patterns.conditions import Conditions, Range
from standout.patterns.terms import contents_of
from standout.rows.partitions import Rows, as_bits
from standout.search.axis import Axis
from standout.search.derived import derived_axes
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
    """`codes` has the cluster of each row of the columns. The run must have one thread.

    The columns named in `by_terms` hold lists or free text. If it `derives`, the search for each cluster's
    rule also has calendar parts, tags and words. The tree has not, since a split must name both its sides.
    """

    def __init__(
        self,
        columns: Sequence[Column],
        codes: NDArray[np.int32],
        depth: int,
        run: Run,
        derives: bool = False,
        by_terms: Collection[str] = (),
    ) -> None:
        self.all_columns, self.codes, self.depth, self.by_terms = columns, codes, depth, by_terms
        self.min_size = max(min(LEAF_ROWS, len(codes) // 20), 1)
        self.options = AxisOptions(min_size=self.min_size)
        self.rows = Rows.of(columns, [Column("cluster", "category", codes)], None, run)
        (self.sample,) = self.rows.partitions
        own = self._own_axes(None)
        self.space = Space(list(own.values()))
        self.columns = [self.sample.columns[name] for name in own]
        self.encoded = Encoded.of(self.space, self.rows) if own else None
        self.searched = self.encoded
        if derives:
            axes = [
                axis
                for each in columns
                for axis in derived_axes(each, contents_of(each), None, own.get(each.name), self.options)
            ]
            self.searched = Encoded.of(Space(axes), self.rows) if axes else None

    def search(self, code: int) -> list[Candidate]:
        """The rule with the best F1 for a cluster, if any rule leaves out a row."""
        encoded, is_member = self.searched, self.codes == code
        if encoded is None:
            return []
        members, size = int(is_member.sum()), len(is_member)
        if members < max(_SMALL_SHARE * size, _FEW_ROWS):
            # It could hide inside one bin, so the grid is laid again as if it were half of the rows.
            finer = self._own_axes(np.where(is_member, size // members, 1))
            others = [axis for axis in encoded.space.axes if axis.is_derived or axis.name not in finer]
            encoded = Encoded.of(Space([*finer.values(), *others]), self.rows)
        objective = FMeasure(load_statistics(encoded.rows, lambda _: [is_member]), members, size - 1)
        searcher = Searcher(encoded, min(self.depth, len(encoded.space.axes)), "beam", _BEAM_WIDTH)
        hits = searcher.top(objective, 1)
        space, pruner = searcher.space, Polisher(searcher.encoded, objective)
        tuner = Polisher(searcher.encoded, replace(objective, slack=_ROUNDING_SLACK))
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
        if self.searched is None:
            return
        cores = Cores(self.sample, self.searched.codes(self.sample), self.searched.space.axes, self.min_size)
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

    def _own_axes(self, weights: Ints | None) -> dict[str, Axis]:
        """The columns whose values offer a condition, with cuts at the quantiles that the weights give."""
        plain = (column for column in self.all_columns if column.name not in self.by_terms)
        axes = (make_axis(column, weights, self.options) for column in plain)
        return {axis.name: axis for axis in axes if axis.choice_count}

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
