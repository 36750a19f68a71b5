"""Find and measure the subgroups of a bound target, or of each of several classes."""

import heapq
import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from standout.patterns.subgroup import Subgroup
from standout.rows.partitions import Description
from standout.search.methods import Searcher
from standout.search.top import rounded
from standout.subgroups import textbook
from standout.subgroups.lines import Line, outside
from standout.subgroups.rounds import ListBuilder
from standout.subgroups.significant import significant
from standout.targets.base import BoundTarget
from standout.targets.goals import Found, Pick, Selection


class Discovery(NamedTuple):
    """There is a `closest_miss` only if there are no `subgroups`. `ListBuilder` explains the `small_rest`."""

    subgroups: list[Subgroup]
    closest_miss: Subgroup | None = None
    small_rest: Subgroup | None = None


def discover(searcher: Searcher, targets: Sequence[BoundTarget]) -> Discovery:
    return (_default_list if targets[0].goals.diverse else _top_k)(searcher, targets)


def _default_list(searcher: Searcher, targets: Sequence[BoundTarget]) -> Discovery:
    builder = ListBuilder(searcher, targets)
    builder.run()

    def measured(line: Line | None) -> Subgroup | None:
        return line and _measured(targets[line.target], line.pick)

    subgroups: list[Subgroup] = []
    for line in _filtered(builder.lines.listed, searcher, targets):
        if subgroup := measured(line):
            added: Description = (*subgroup.conditions, *outside(*(each.conditions for each in subgroups)))
            (size,), (figure,) = targets[line.target].figures([added])
            subgroups.append(replace(subgroup, added_size=int(size), added_mean=float(figure)))
    if builder.lines.listed or builder.small_rest or not builder.misses:
        return Discovery(subgroups, small_rest=measured(builder.small_rest))
    miss = max(builder.misses, key=lambda line: line.pick.z)
    return Discovery([], _measured(targets[miss.target], replace(miss.pick, z=math.nan)))


def _filtered(lines: list[Line], searcher: Searcher, targets: Sequence[BoundTarget]) -> list[Line]:
    kept: list[Pick] = []
    for place in dict.fromkeys(line.target for line in lines):
        own = Selection([line.pick for line in lines if line.target == place])
        kept += targets[place].select(lambda _, own=own: own, searcher).picks  # type: ignore[misc]
    return [line for line in lines if line.pick in kept]


def _top_k(searcher: Searcher, targets: Sequence[BoundTarget]) -> Discovery:
    """The best k of all the classes, however much they overlap."""
    lists: list[list[Found]] = []
    misses: list[Found] = []
    for target in targets:
        if lists and searcher.out_of_time():
            break
        goals = target.goals
        if goals.is_textbook:
            best = partial(textbook.top_k, searcher, target)
        else:
            best = partial(significant, searcher, target, target.significance_test(searcher))
        selection = target.select(best, searcher)
        found = target.measure(selection.picks)
        if goals.min_quality is not None:
            found = [each for each in found if goals.is_good_enough(each.subgroup.quality)]
        lists.append(found)
        if selection.closest_miss and not selection.picks:
            misses += target.measure([replace(selection.closest_miss, z=math.nan)])
    ranked = lists[0] if len(lists) == 1 else heapq.merge(*lists, key=lambda each: -rounded(each.rank))
    merged = [each.subgroup for each in ranked][: goals.k]
    return Discovery(
        merged, max(misses, key=lambda miss: miss.rank).subgroup if misses and not merged else None
    )


def _measured(target: BoundTarget, pick: Pick) -> Subgroup | None:
    return next((each.subgroup for each in target.measure([pick])), None)
