"""Give an axis to the tags and words that look promising, out of the thousands that have none."""

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from standout.search.choices import REFUNDS, Path
from standout.search.encoded import Encoded
from standout.search.problem import Objective
from standout.search.space import Space
from standout.search.top import Hit
from standout.search.vocabulary import TermAxis, Vocabulary, term_sums

_FEWEST, _MOST = 16, 256
_BESIDE_EACH = 4
_REFINED_HITS = 2


def unfinished(space: Space) -> dict[Vocabulary, set[int]]:
    """The vocabularies that have terms with no axis, and the terms that have one."""
    held: dict[Vocabulary, set[int]] = {}
    for axis in space.axes:
        if isinstance(axis, TermAxis):
            held.setdefault(axis.vocabulary, set()).add(axis.number)
    return {vocabulary: own for vocabulary, own in held.items() if len(own) < len(vocabulary.names)}


def with_best_terms(encoded: Encoded, objective: Objective, k: int = 0) -> Encoded:
    """With axes for the terms that rank highest on their own. The axes so far keep their places."""
    return _widened(encoded, objective, [()], min(max(k, _FEWEST), _MOST), -math.inf)


def with_refining_terms(encoded: Encoded, objective: Objective, hits: Sequence[Hit], depth: int) -> Encoded:
    """With axes for the terms that beat the last hit when they join a best hit, or a part of one."""
    parents = [
        part
        for hit in hits[:_REFINED_HITS]
        for length in sorted({1, len(hit.path) - 1, len(hit.path)})
        for part in combinations(hit.path, length)
        if 0 < length < depth
    ]
    floor = hits[-1].rank if hits else math.inf
    return _widened(encoded, objective, list(dict.fromkeys(parents)), _BESIDE_EACH, floor)


def _widened(
    encoded: Encoded, objective: Objective, parents: Sequence[Path], most: int, floor: float
) -> Encoded:
    space, rows, axes = encoded.space, encoded.rows, []
    for vocabulary, held in unfinished(space).items():
        name, count, wanted = vocabulary.column.name, len(vocabulary.names), set()
        for parent in parents:
            inside = list(map(space.condition, parent))
            sums = rows.total(term_sums, name, vocabulary.lists, count, objective.statistics.array, inside)
            cost = space.choice_costs(np.array(parent, np.int64)).sum() - REFUNDS[len(parent) + 1]
            cost += math.log(space.column_count * count / vocabulary.share)
            with np.errstate(all="ignore"):
                ranks = objective.rank(sums, np.full(count, cost))
            best = (-ranks).argsort(kind="stable")[:most]
            wanted.update(best[ranks[best] > floor].tolist())
        axes += [vocabulary.axis(number) for number in sorted(wanted - held)]
    return encoded.with_axes(axes) if axes else encoded
