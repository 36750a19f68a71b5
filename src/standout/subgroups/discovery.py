"""Find and measure the subgroups of one bound target, and merge the lists of several classes."""

import heapq
import math
from collections.abc import Sequence
from dataclasses import replace

from standout.patterns.subgroup import Subgroup
from standout.rows.partitions import Description, Rows
from standout.search.methods import Searcher
from standout.search.top import rounded
from standout.subgroups import rounds, textbook
from standout.targets.base import BoundTarget
from standout.targets.goals import Found, Goals, Selection


def discover(searcher: Searcher, target: BoundTarget) -> tuple[list[Found], Found | None]:
    """The subgroups, and the closest miss if there are none."""
    goals = target.goals
    test = None if goals.is_textbook else target.significance_test(searcher)

    def wanted(conditions: Description) -> bool:
        return goals.min_quality is None or goals.is_good_enough(target.qualities([conditions]).item())

    def best(count: int) -> Selection:
        if goals.is_textbook:
            return textbook.top_k(searcher, target, count)
        if test is None:
            return Selection()
        if goals.diverse:
            return rounds.distinct(searcher, test, goals, wanted)
        return rounds.significant(searcher, test, goals, count, wanted)

    selection = target.select(best, searcher)
    found = [each for each in target.measure(selection.picks) if goals.is_good_enough(each.subgroup.quality)]
    miss = None if selection.picks else selection.closest_miss
    return found, next(iter(target.measure([replace(miss, z=math.nan)])), None) if miss else None


def merged(lists: Sequence[list[Found]], rows: Rows, goals: Goals) -> list[Subgroup]:
    """The best k of the classes' lists, each of which keeps its order."""
    if len(lists) == 1:
        return [each.subgroup for each in lists[0]]
    chosen: list[Subgroup] = []
    for each in heapq.merge(*lists, key=lambda each: -rounded(each.rank)):
        overlaps = rows.overlaps(
            each.subgroup.conditions, [other.conditions for other in chosen if goals.diverse]
        )
        if max(overlaps, default=0) <= rounds.MAX_OVERLAP:
            chosen.append(each.subgroup)
        if len(chosen) == goals.k:
            break
    return chosen
