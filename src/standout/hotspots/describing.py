"""Find rules that match the clusters, on a sample of rows. Nothing here sees the target."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, reduce
from operator import and_

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats, Ints, Words
from standout.execution.run import Run
from standout.hotspots.cores import LEAST_PRECISION, Cores
from standout.hotspots.rule_sets import KEPT_BITSETS, CandidateRule, RuleSet, cover_keys
from standout.hotspots.tree import Node, TreeGrower, prune
from standout.patterns.conditions import Condition, Conditions, Range
from standout.patterns.terms import contents_of
from standout.rows.partitions import Rows, as_bits
from standout.search.axis import Axis
from standout.search.counting import NONE
from standout.search.derived import derived_axes
from standout.search.encoded import Encoded
from standout.search.encoding import AxisOptions, make_axis
from standout.search.methods import Searcher
from standout.search.polish import Draft, Polisher
from standout.search.space import Space
from standout.search.statistics import Statistics, load_statistics
from standout.table.column import Column

LEAF_ROWS = 7
_BEAM_WIDTH = 6
_SMALL_SHARE, _FEW_ROWS = 0.01, 20
_ROUNDING_SLACK = 0.005
# Among rules that match equally well, the simplest wins: the search's cost of a rule counts this little.
_WEIGHT_OF_COST = 1e-4
# A condition that keeps out fewer of a rule's rows than this is not worth reading.
_IDLE_SHARE = 0.03


@dataclass(frozen=True)
class FMeasure:
    """How well a rule matches a cluster of `members` rows, from its rows and the members among them."""

    statistics: Statistics
    members: int
    max_size: int
    slack: float = 0.0

    def rank(self, sums: Ints, costs: Floats) -> Floats:
        sizes, hits = self.statistics.floats(sums)
        match = 2 * hits / (sizes + self.members)
        return np.where(hits > 0, match * np.exp(-_WEIGHT_OF_COST * costs), -np.inf)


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
        self.sample.bitsets_kept = KEPT_BITSETS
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
            if axes != list(own.values()):
                self.searched = Encoded.of(Space(axes), self.rows) if axes else None

    def search(self, code: int) -> list[CandidateRule]:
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
        return [CandidateRule(pruner.pruned(draft).shown(space), code) for draft in drafts]

    def tree(self, leaves: int, complexity: float = 0.0) -> Node:
        """As in rpart, a split must save more than `complexity` times the rows that the root misplaces."""
        if self.encoded is None:
            return Node((), np.bincount(self.codes))
        root = TreeGrower(
            self.space, self.columns, self.encoded.codes(self.sample), self.codes, self.min_size
        ).grow(leaves)
        if complexity:
            prune(root, complexity * root.errors)
        return root

    def paths(self, root: Node, only_faithful: bool) -> RuleSet:
        """The path to every node as a short rule, for the cluster that has most of its rows."""
        axes, found = {axis.name: axis for axis in self.space.axes}, []
        # Python's integers are the quickest bitsets for so many small steps.
        members = [_as_integer(as_bits(self.codes == code)) for code in range(len(root.counts))]
        bits = cache(lambda condition: _as_integer(self.sample.bits(condition)))
        for node in root.walk():
            if node.conditions:
                rule = _simplified(node.conditions, members[node.counts.argmax()], bits, self.depth)
                cover = reduce(and_, map(bits, rule))
                counts = [(cover & each).bit_count() for each in members]
                if not only_faithful or max(counts) >= LEAST_PRECISION * sum(counts):
                    shown = tuple(axes[each.column].shown(each) for each in rule)
                    found.append(CandidateRule(shown, counts.index(max(counts))))
        return RuleSet.of(found)

    def cores(self) -> list[RuleSet]:
        if self.searched is None:
            return []
        codes, axes = self.searched.codes(self.sample), self.searched.space.axes
        cores = Cores(self.sample, codes, axes, self.codes, self.min_size)
        return [cores.of(code, self.depth) for code in np.unique(self.codes).tolist()]

    def distinct(self, rules: RuleSet) -> RuleSet:
        """The shortest rule for each set of rows."""
        if not len(rules.codes):
            return rules
        keys = cover_keys(np.array([self.sample.bits(each) for each in rules.conditions]), rules.rules)
        order = (rules.rules != NONE).sum(axis=1).argsort(kind="stable")
        return rules.take(order[np.sort(np.unique(keys[order], return_index=True)[1])])

    def _own_axes(self, weights: Ints | None) -> dict[str, Axis]:
        """The columns whose values offer a condition, with cuts at the quantiles that the weights give."""
        plain = (column for column in self.all_columns if column.name not in self.by_terms)
        axes = (make_axis(column, weights, self.options) for column in plain)
        return {axis.name: axis for axis in axes if axis.choice_count}


def _as_integer(bits: Words) -> int:
    return int.from_bytes(bits.tobytes(), "little")


def _simplified(rule: Conditions, members: int, bits: Callable[[Condition], int], depth: int) -> Conditions:
    """Drop what keeps out hardly any rows, and then what helps the match least until it is short."""

    def counts(conditions: Conditions) -> tuple[int, int]:
        cover = reduce(and_, map(bits, conditions))
        return cover.bit_count(), (cover & members).bit_count()

    size, _ = counts(rule)
    while looser := [(each, *counts(each)) for each in _looser(rule)]:
        tightest, own_size, _ = min(looser, key=lambda each: each[1])
        if own_size <= size * (1 + _IDLE_SHARE):
            rule = tightest
        elif len(rule) > depth:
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
