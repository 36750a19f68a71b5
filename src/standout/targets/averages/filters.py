"""Filters of a list of subgroups. A generalisation of a subgroup has a proper subset of its conditions."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from standout.errors import InputError, unknown
from standout.patterns.conditions import Condition
from standout.rows.partitions import Partition, RowValues
from standout.search.methods import Searcher
from standout.stats.roc import hull
from standout.targets.averages.average import Average
from standout.targets.averages.formulas import Formula
from standout.targets.averages.names import find_quality
from standout.targets.averages.qualities import MIN_MARGIN, Overall
from standout.targets.averages.teams import pattern_team
from standout.targets.goals import Goals, Pick, Selection

RELEVANT_SEARCH, COVERING, TEAM, HULL = "relfilter", "weighted-covering", "pattern-team", "roc-hull"
_NEED_POSITIVES = ("relevancy", RELEVANT_SEARCH, "sig-improve-global", "sig-improve-set", HULL)
FILTERS = (*_NEED_POSITIVES, "min-improve-global", "min-improve-set", COVERING, TEAM)
_MOST_CONDITIONS = 16
_LONG_LIST = 1000
_MOST_RELEVANT_CANDIDATES = 20_000


def filter_names(goals: Goals, binary: bool) -> tuple[str, ...]:
    """Checked names, in the order to run them: as given, but those that choose k last."""
    names = [str(name).lower().replace("_", "-") for name in goals.filters]
    for name in names:
        if name not in FILTERS:
            raise unknown("filter", name, FILTERS)
        if name in _NEED_POSITIVES and not binary:
            raise InputError(
                f"The filter {name!r} counts positives, so it needs a share as the target, not a mean."
            )
    quality = find_quality(goals.quality)
    if COVERING in names and isinstance(quality, Formula) and (quality.extra or quality.generalises):
        raise InputError(
            f"The filter {COVERING!r} needs a quality of a subgroup's size and mean alone, such as "
            f"'z' or 'wracc', and {quality.name!r} is not one."
        )
    return tuple(sorted(names, key=lambda name: name in (COVERING, TEAM)))


def select(best: Callable[[int], Selection], searcher: Searcher, average: Average, goals: Goals) -> Selection:
    """Find as many candidates as the filters need, and filter them."""
    if not goals.filters:
        return best(goals.k)
    k = goals.k if goals.diverse else _candidates_needed(goals)
    if RELEVANT_SEARCH in goals.filters and not goals.diverse:
        selection = _undominated_top(best, k, searcher, average, goals)
    else:
        selection = best(k)
    return Selection(
        _filtered(selection.picks, average, goals), None if selection.picks else selection.closest_miss
    )


def _undominated_top(
    best: Callable[[int], Selection], k: int, searcher: Searcher, average: Average, goals: Goals
) -> Selection:
    # What dominates a subgroup ranks at least as high, so the undominated top k lie in a longer top list.
    count = 4 * k
    while True:
        selection = best(count)
        picks = selection.picks and _undominated(selection.picks, average, goals, k)
        if len(picks) == k or len(selection.picks) < count or searcher.out_of_time():
            return replace(selection, picks=picks)
        if count >= _MOST_RELEVANT_CANDIDATES:
            searcher.note(f"Only {len(picks)} of the best {count:,} subgroups are undominated.")
            return replace(selection, picks=picks)
        count *= 4


def _candidates_needed(goals: Goals) -> int:
    if TEAM in goals.filters or HULL in goals.filters:
        return max(_LONG_LIST, goals.k)
    return max(goals.k, int(goals.k * math.log(goals.k))) if COVERING in goals.filters else goals.k


def _filtered(picks: list[Pick], average: Average, goals: Goals) -> list[Pick]:
    for name in goals.filters:
        if not picks:
            break
        if name == COVERING:
            picks = _covering(picks, average, goals)
        elif name == TEAM:
            picks = pattern_team(picks, average.rows, goals.k)
        elif name == HULL:
            picks = _on_hull(picks, average, goals)
        elif name in ("relevancy", RELEVANT_SEARCH):
            picks = _undominated(picks, average, goals)
        else:
            picks = _improving(picks, average, goals, name)
    return picks[: goals.k]


def _undominated(picks: list[Pick], average: Average, goals: Goals, most: int | None = None) -> list[Pick]:
    """Drop each subgroup for which another has all its positives and only negatives that it has too.

    With `most`, the picks must be in order of quality, and the first so many that survive are returned.
    """
    sizes, hits = average.measure([pick.conditions for pick in picks])
    lengths, signs = np.array([len(pick.conditions) for pick in picks]), _signs(sizes, hits, average, goals)
    good = np.where(signs > 0, hits, sizes - hits)
    bad = sizes - good
    kept = np.zeros(0, np.intp)
    # In either order, what dominates a subgroup comes before it.
    for i in range(len(picks)) if most else np.lexsort([lengths, bad - good]):
        shorter = (lengths[kept] <= lengths[i]) | (bad[i] > 0)
        rivals = kept[(good[kept] >= good[i]) & (bad[kept] <= bad[i]) & (signs[kept] == signs[i]) & shorter]
        if len(rivals):
            both, shared = average.measure(
                [picks[i].conditions + picks[rival].conditions for rival in rivals]
            )
            shared = shared if signs[i] > 0 else both - shared
            if ((shared == good[i]) & (both - shared == bad[rivals])).any():
                continue
        kept = np.append(kept, i)
        if len(kept) == most:
            break
    return [picks[i] for i in sorted(kept)]


def _on_hull(picks: list[Pick], average: Average, goals: Goals) -> list[Pick]:
    """Those that are the best of the list for some trade of positives against negatives."""
    sizes, hits = average.measure([pick.conditions for pick in picks])
    shares = np.array([(sizes - hits) / (1 - average.level), hits / average.level]).T / average.rows.size
    signs, kept = _signs(sizes, hits, average, goals), []
    for sign in (1, -1):
        # Of several at one point, the first stays.
        places = {
            (x, y): i
            for i, (x, y) in reversed(list(enumerate(shares[:, ::sign].tolist())))
            if signs[i] == sign
        }
        kept += [places[corner] for corner in hull(list(places)) if corner in places]
    return [picks[i] for i in sorted(kept)]


def _signs(
    sizes: NDArray[np.float64], sums: NDArray[np.float64], average: Average, goals: Goals
) -> NDArray[np.int64]:
    if goals.direction != "both" and find_quality(goals.quality).name != "chi2":
        return np.full(len(sizes), goals.sign)
    return np.where(sums >= sizes * average.level, 1, -1)


def _improving(picks: list[Pick], average: Average, goals: Goals, name: str) -> list[Pick]:
    def improves(pick: Pick) -> bool:
        own = pick.conditions
        if name.endswith("set"):
            general = [other.conditions for other in picks if set(other.conditions) < set(own)]
        elif len(own) > _MOST_CONDITIONS:
            raise InputError(
                f"The filter {name!r} handles up to {_MOST_CONDITIONS} conditions. Lower the depth."
            )
        else:
            general = [part for length in range(1, len(own)) for part in combinations(own, length)]
        sizes, sums = average.measure([own, *general])
        sign = _signs(sizes[:1], sums[:1], average, goals)[0]
        others = list(zip(sizes[1:], sums[1:], strict=True))
        if name.endswith("global"):
            others.append((average.rows.size, average.level * average.rows.size))
        if name.startswith("min"):
            gains = (
                sign * math.ldexp(sums[0] / sizes[0] - total / size, average.power) for size, total in others
            )
            return all(gain > goals.filter_threshold + 1e-12 * average.overall.deviation for gain in gains)
        tails = (
            math.erfc(math.sqrt(_chi_square(sizes[0], sums[0], size, total) / 2)) for size, total in others
        )
        return all(tail <= goals.filter_threshold for tail in tails)

    return list(filter(improves, picks))


def _chi_square(size: float, positives: float, rows: float, all_positives: float) -> float:
    """Pearson's X² of a 2×2 table: 0 if a margin is under 6, and Yates' if a cell expects under 5."""
    positives, all_positives = round(positives), round(all_positives)
    side, rare = min(size, rows - size), min(all_positives, rows - all_positives)
    if min(side, rare) < MIN_MARGIN:
        return 0.0
    gap = abs(positives * rows - size * all_positives)
    if side * rare < 5 * rows:
        gap = max(gap - rows / 2, 0)
    return rows * gap**2 / (side * (rows - side) * rare * (rows - rare))


def _covering(picks: list[Pick], average: Average, goals: Goals) -> list[Pick]:
    """Take the best, weigh each positive row (or row, for a mean) by 1 / (1 + times covered), and repeat."""
    chosen: list[Pick] = []
    quality = find_quality(goals.quality)
    left, binary = list(picks), average.overall.binary
    counted = (0.0 if goals.direction == "low" else 1.0) if binary and goals.direction != "both" else None
    while left and len(chosen) < goals.k:
        descriptions = [()] + [pick.conditions for pick in left]
        sums = average.rows.total(
            _discounted_sums, average.target, [pick.conditions for pick in chosen], descriptions, counted
        )
        sizes, levels = sums[:, 0], sums[:, 1] / sums[:, 0]
        deviation = math.ldexp(math.sqrt(sums[0, 2] / sizes[0] - levels[0] ** 2), average.power)
        overall = Overall(sizes[0], average.in_units(levels[0]), deviation, binary=False)
        qualities = [
            quality.of(size, math.ldexp(level - levels[0], average.power), overall, goals.direction)
            for size, level in zip(sizes[1:], levels[1:], strict=True)
        ]
        chosen.append(left.pop(int(np.argmax(qualities)) if chosen else 0))
    return chosen


def _discounted_sums(
    partition: Partition,
    target: RowValues,
    chosen: Sequence[Sequence[Condition]],
    descriptions: Sequence[Sequence[Condition]],
    counted: float | None,
) -> NDArray[np.float64]:
    values = target(partition)
    times = sum((partition.inside(each) for each in chosen), np.zeros(len(partition)))
    weights = partition.weighted(1 / (1 + (times if counted is None else times * (values == counted))))
    powers = np.column_stack([weights, weights * values, weights * values**2])
    return np.array([partition.inside(each) @ powers for each in descriptions])
