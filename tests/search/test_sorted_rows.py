"""t, the median and the generalisation-aware qualities, against every description of small tables."""

import itertools
import math

import numpy as np
import oracle
import pytest
from small_tables import TEXTBOOK, random_case

import standout
from standout.search.sorted_rows import search
from standout.stats.medians import shrinking_medians

WEIGHTS = {
    "ga-z": lambda n, y: math.sqrt(n * len(y) / (len(y) - n)) / y.std(),
    "ga-ps": lambda n, y: n,
    "ga-bin": lambda n, y: math.sqrt(n),
    "ga-gain": lambda n, y: 1,
}


def quality_of(name, y, parts, inside):
    own = y[inside]
    if name == "t":
        return (own.mean() - y.mean()) * math.sqrt(len(own)) / own.std(ddof=1) if np.ptp(own) else -math.inf
    if name == "median":
        return math.sqrt(len(own)) * (np.median(own) - np.median(y))
    shorter = (some for length in range(1, len(parts)) for some in itertools.combinations(parts, length))
    general = max([y.mean(), *(y[np.logical_and.reduce(some)].mean() for some in shorter)])
    return WEIGHTS[name](len(own), y) * (own.mean() - general)


def brute_force(table, y, name, direction, options, limits):
    """The quality of each set of rows, under its best description."""
    by_column = []
    for cells in table.values():
        bins = math.inf if options["bins"] == "all" else options["bins"]
        cuts = None if isinstance(cells[0], str) else oracle.equal_frequency_cuts(cells, bins)
        sets = oracle.conditions(cells, options["numeric"], options["nominal"], cuts)
        by_column.append([np.isin(np.arange(len(y)), list(rows)) for rows in sets])
    sides, best = [y] * (direction != "low") + [-y] * (direction != "high"), {}
    for length in range(1, options["depth"] + 1):
        for columns in itertools.combinations(by_column, length):
            for parts in itertools.product(*columns):
                inside = np.logical_and.reduce(parts)
                is_allowed = limits["min_size"] <= inside.sum() <= limits.get("max_size", len(y) - 1)
                if is_allowed and y[inside].sum() >= limits.get("min_positives", -math.inf):
                    own = max(quality_of(name, side, parts, inside) for side in sides)
                    best[inside.tobytes()] = max(own, best.get(inside.tobytes(), -math.inf))
    if direction == "both":
        for rows in sorted(best, key=best.get, reverse=True):
            if rows in best:
                best.pop((~np.frombuffer(rows, bool)).tobytes(), None)
    return sorted((own for own in best.values() if own > -math.inf), reverse=True)


@pytest.mark.parametrize("name", ["t", "median", *WEIGHTS])
def test_both_methods_find_the_top_k_of_brute_force(name):
    for seed in range(100 * len(name), 100 * len(name) + 15):
        table, y, options, limits = random_case(seed)
        options |= {"bins": min(options["bins"], 3) if options["bins"] != "all" else 3}
        direction = ["high", "low", "both"][seed % 3]
        best = brute_force(table, y, name, direction, options, limits)[: options["k"]]
        for method in ("bsd", "sdmap"):
            settings = TEXTBOOK | options | limits | {"direction": direction, "method": method}
            found = standout.find_subgroups(table, y, **settings, quality=name)
            assert found.exact
            assert [each.quality for each in found] == pytest.approx(best, rel=1e-6, abs=1e-8), (seed, method)


@pytest.mark.parametrize("name", ["t", "median", *WEIGHTS])
def test_the_bounds_hold_on_tables_of_many_words(name, monkeypatch):
    monkeypatch.setattr(search, "_MANY_ROWS", 0)
    monkeypatch.setattr("standout.search.sorted_rows.search.WORK_ALONE", 0)
    for seed in range(6):
        random = np.random.default_rng(seed)
        height = [700, 6000][seed % 2]
        table = {
            f"c{place}": [f"v{cell}" for cell in random.integers(0, 2 + place % 2, height)]
            for place in range(5)
        }
        y = random.normal(size=height) + sum(
            np.equal(cells, "v1") * random.normal() for cells in table.values()
        )
        y = [y > 0.5, y.round(), np.exp(y), y > -0.5, y, np.exp(2 * y).round()][seed] * 1.0
        options = {"numeric": "bins", "nominal": "values", "bins": 2, "depth": 4 - seed % 2, "k": 12}
        direction, limits = ["high", "low", "both"][(seed + len(name)) % 3], {"min_size": [1, 25][seed // 3]}
        best = brute_force(table, y, name, direction, options, limits)[:12]
        for method in ("bsd", "sdmap"):
            settings = TEXTBOOK | options | limits | {"direction": direction, "method": method}
            found = standout.find_subgroups(table, y, **settings, quality=name)
            assert [each.quality for each in found] == pytest.approx(best, rel=1e-6, abs=1e-8), (seed, method)


@pytest.mark.parametrize("name", ["t", "median", *WEIGHTS])
def test_bitsets_prune_nothing_that_the_tables_list_among_many_conditions(name):
    """Negations remove few rows each, and a target in tight clusters gives small groups a huge t."""
    for seed in range(12):
        random = np.random.default_rng([seed, len(name)])
        height = [400, 1500, 9000][seed % 3]
        table = {f"c{place}": random.choice(list("abcde")[: 2 + place % 4], height) for place in range(7)}
        level = sum((cells == "a") * random.integers(-3, 4) for cells in table.values())
        noise = random.normal(size=height)
        y = [level + 3 * noise > 2, level + 0.05 * noise, np.exp(noise) + level, noise][seed % 4] * 1.0
        options = TEXTBOOK | {"quality": name, "depth": 3 + seed % 2, "k": [5, 30][seed // 6]}
        options |= {"min_size": [1, 3, 10, 5, 25][seed % 5], "direction": ["high", "low", "both"][seed // 4]}
        by_bits, by_tables = (
            standout.find_subgroups(table, y, **options, method=method) for method in ("bsd", "sdmap")
        )
        assert not by_bits.notes
        assert list(by_bits) == list(by_tables), seed


@pytest.mark.parametrize("name", ["t", "median", "ga-bin"])
def test_a_weight_is_a_repeated_row_and_the_scale_changes_nothing(name):
    random = np.random.default_rng(3)
    table = {"x": random.normal(size=300), "a": random.integers(0, 4, 300), "b": random.integers(0, 3, 300)}
    y, weights = random.normal(size=300) + (table["x"] > 0.4), random.integers(1, 4, 300)
    repeated = {column: cells.repeat(weights) for column, cells in table.items()}
    expected = standout.find_subgroups(
        repeated, y.repeat(weights), **TEXTBOOK | {"min_size": 12}, quality=name
    )
    for scale, method in [(1, "bsd"), (1e250, "sdmap"), (1e-250, "auto")]:
        settings = TEXTBOOK | {"min_size": 12, "method": method, "weights": "copies"}
        found = standout.find_subgroups(table | {"copies": weights}, y * scale, **settings, quality=name)
        assert [each.description for each in found] == [each.description for each in expected]


@pytest.mark.parametrize("is_share", [False, True])
@pytest.mark.parametrize("sign", [1, -1])
def test_tuning_finds_the_cut_with_the_best_median(is_share, sign):
    random = np.random.default_rng(0)
    x = random.permutation(400) / 10
    y = random.normal(size=400) + 2 * (x >= 29.3)
    y = (y > 1) * 1.0 if is_share else y
    found = standout.find_subgroups(
        {"x": sign * x}, y, **TEXTBOOK, quality="median", numeric="thresholds", k=1
    )
    best = max(quality_of("median", y, (), x >= cut) for cut in x[x > 0])
    assert found[0].quality == pytest.approx(best)


def test_a_few_nearly_equal_rows_in_a_deep_corner_are_not_pruned():
    for seed in range(10):
        random = np.random.default_rng(seed)
        table = {f"c{place}": random.choice(list("abc"), 600) for place in range(6)}
        y, sign = random.normal(size=600), 1 - 2 * (seed % 2)
        corners = [np.all([table[f"c{i}"] == level for i in range(2, 6)], axis=0) for level in "abc"]
        for place, corner in enumerate(corners):
            y[corner] = sign * (place + 1) * random.uniform(1, 1.05, corner.sum())
        best = max(quality_of("t", sign * y, (), corner) for corner in corners if corner.sum() >= 6)
        options = {"min_size": 6, "depth": 4, "k": 1, "nominal": "values", "direction": "both"}
        found = standout.find_subgroups(table, y, **TEXTBOOK | options, quality="t", method="bsd")
        assert found[0].quality == pytest.approx(best)


def test_shrinking_medians_are_those_of_numpy():
    for seed in range(30):
        random = np.random.default_rng(seed)
        values, bins = random.integers(0, 9, seed + 1) * 1.0, random.integers(0, 7, seed + 1, np.int32)
        sizes, medians = shrinking_medians(values, bins, 6)
        assert sizes.tolist() == [(bins > each).sum() for each in range(6)]
        assert medians[sizes > 0].tolist() == [np.median(values[bins > i]) for i in np.flatnonzero(sizes)]
