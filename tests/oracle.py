"""Subgroup discovery by brute force, in exact fractions where that is possible. It imports nothing of ours.

A table is a dict of lists, with None for a missing cell. A condition is (column, set of rows).
"""

import itertools
import math
from fractions import Fraction


def quality(name, values, rows, direction="high"):
    values = [Fraction(value) for value in values]
    total = len(values)
    overall = sum(values) / total
    variance = sum((value - overall) ** 2 for value in values) / total
    return quality_of(
        name,
        len(rows),
        sum(values[row] for row in rows),
        total,
        overall,
        variance,
        set(values) <= {0, 1},
        direction,
    )


def quality_of(name, n, inside, total, overall, variance, binary, direction):
    d = inside / n - overall
    if name == "chi2":
        chi2 = float(d * d * n * total / (total - n) / variance)
        if binary:
            chi2 *= min(n, total - n, overall * total, total - overall * total) >= 6
        return -chi2 if direction == "low" and d > 0 else chi2
    formulas = {
        "z": lambda: d * math.sqrt(n) / math.sqrt(variance) * math.sqrt(total / (total - n)),
        "ps": lambda: n * d,
        "wracc": lambda: n * d / total,
        "bin": lambda: math.sqrt(n) * d,
        "gain": lambda: d,
        "lift": lambda: inside / n / overall,
        "relgain": lambda: d / variance,
    }
    score = float(formulas[name]() if name in formulas else (n / total) ** name * d)
    return {"high": score, "low": -score, "both": abs(score)}[direction]


def equal_frequency_cuts(cells, bins, largest_value_too=True):
    """The first value of each bin but the lowest. rsubgroup never lets the largest value start one."""
    present = [cell for cell in cells if cell is not None]
    values = sorted(set(present))
    if len(values) <= bins:
        return values[1:]
    counts = dict.fromkeys(values, 0)
    for cell in present:
        counts[cell] += 1
    goal, filled, cuts = Fraction(len(present), bins), counts[values[0]], []
    for value in values[1 : None if largest_value_too else -1]:
        if abs(goal - filled) < abs(goal - filled - counts[value]) and len(cuts) < bins - 1:
            cuts.append(value)
            filled = 0
        filled += counts[value]
    return cuts


def conditions(cells, numeric, nominal, cuts=None):
    """The sets of rows that a column's conditions select. `cuts` is None for a column of levels."""

    def where(test):
        return frozenset(row for row, cell in enumerate(cells) if cell is not None and test(cell))

    found = [frozenset(row for row, cell in enumerate(cells) if cell is None)]
    levels = sorted({cell for cell in cells if cell is not None})
    if cuts is None:
        found += [where(lambda cell, level=level: cell == level) for level in levels]
        if nominal == "negations":
            found += [where(lambda cell, level=level: cell != level) for level in levels]
        return [rows for rows in found if rows]
    edges = [-math.inf, *cuts, math.inf]
    for low, high in itertools.combinations(range(len(edges)), 2):
        one_sided = (low == 0) + (high == len(edges) - 1)
        offered = {"bins": high == low + 1, "thresholds": one_sided == 1, "ranges": True}[numeric]
        if (offered and one_sided < 2) or len(levels) == 1:
            found.append(where(lambda cell, low=low, high=high: edges[low] <= cell < edges[high]))
    return [rows for rows in found if rows]


def descriptions(by_column, depth, total):
    """For each set of rows that can be described, the columns of its shortest and first description."""
    best = {}
    for length in range(1, depth + 1):
        for columns in itertools.combinations(range(len(by_column)), length):
            for parts in itertools.product(*(by_column[column] for column in columns)):
                rows = frozenset.intersection(*parts)
                if 0 < len(rows) < total:
                    best.setdefault(rows, columns)
    return best


def top(
    values,
    by_column,
    name,
    direction,
    depth,
    k,
    min_size=1,
    max_size=math.inf,
    min_positives=0,
    min_quality=-math.inf,
):
    """The best k as (quality, rows, columns)."""
    values = [Fraction(value) for value in values]
    total, everyone = len(values), frozenset(range(len(values)))
    overall = sum(values) / total
    variance, binary = sum((value - overall) ** 2 for value in values) / total, set(values) <= {0, 1}
    ranked = []
    for rows, columns in descriptions(by_column, depth, total).items():
        inside = sum(values[row] for row in rows)
        if min_size <= len(rows) <= max_size and (not min_positives or inside >= min_positives):
            score = quality_of(name, len(rows), inside, total, overall, variance, binary, direction)
            if score >= min_quality - 1e-12:
                ranked.append((score, rows, columns))
    ranked.sort(key=lambda entry: (-float(f"{entry[0]:.11e}"), len(entry[2])))
    listed = {}
    for entry in ranked:
        if direction != "both" or everyone - entry[1] not in listed:
            listed[entry[1]] = entry
    return list(listed.values())[:k]
