"""The qualities that are formulas, against independent computations on every describable set of rows."""

import itertools
import math

import numpy as np
import oracle
import polars as pl
import pytest
from scipy import stats
from sklearn import metrics
from small_tables import TEXTBOOK, brute_force, random_case

import standout
from standout.targets.averages import scorer
from standout.targets.averages.ranker import Ranker


def information_gain(y, inside):
    return np.sign(y[inside].mean() - y.mean()) * metrics.mutual_info_score(y, inside) / math.log(2)


def t(y, inside):
    return stats.ttest_1samp(y[inside], y.mean()).statistic if np.ptp(y[inside]) else -math.inf


def mann_whitney(y, inside):
    statistic, spread = (
        stats.mannwhitneyu(y[inside], y[~inside]).statistic,
        stats.tiecorrect(stats.rankdata(y)),
    )
    pairs = inside.sum() * (~inside).sum()
    return (statistic - pairs / 2) / math.sqrt(spread * pairs * (len(y) + 1) / 12)


SHARES = {
    "information-gain": information_gain,
    "jaccard": lambda y, inside: (inside & (y == 1)).sum() / (inside | (y == 1)).sum(),
    "f1": lambda y, inside: stats.hmean([y[inside].mean(), inside[y == 1].mean()]),
    "laplace": lambda y, inside: np.append(y[inside], [0, 1]).mean(),
    "cortana": lambda y, inside: inside[y == 1].mean() - inside[y == 0].mean(),
    "sensitivity": lambda y, inside: inside[y == 1].mean(),
    "specificity": lambda y, inside: (~inside)[y == 0].mean(),
}
MEANS = {
    "t": t,
    "median": lambda y, inside: math.sqrt(inside.sum()) * (np.median(y[inside]) - np.median(y)),
    "mann-whitney": mann_whitney,
    "explained-variance": lambda y, inside: (r := np.corrcoef(y, inside)[0, 1]) * abs(r),
    "total": lambda y, inside: y[inside].sum(),
}


@pytest.mark.parametrize("name", SHARES | MEANS)
def test_the_top_k_is_that_of_brute_force(name):
    first = 10 * len(name) + (0 if name in SHARES else 2)
    for seed, direction in zip(
        [first, first + 1, first + 5, first + 6], ["high", "low", "both", "high"], strict=True
    ):
        table, y, options, _ = random_case(seed, 30)
        options |= {"depth": min(options["depth"], 3), "bins": 3}
        sides = [y] * (direction != "low") + [1 - y if name in SHARES else -y] * (direction != "high")
        scores = {
            rows: max((SHARES | MEANS)[name](side, np.isin(np.arange(len(y)), list(rows))) for side in sides)
            for rows in brute_force(table, y, options, "z", "high", {})[1]
        }
        best = sorted((score for score in scores.values() if score > -math.inf), reverse=True)
        found = standout.find_subgroups(table, y, **TEXTBOOK, **options, quality=name, direction=direction)
        assert found.exact
        compared = 1 if direction == "both" else options["k"]  # With "both", complements drop out.
        assert [each.quality for each in found[:compared]] == pytest.approx(
            best[:compared], rel=1e-7, abs=1e-7
        )
        for each in found:
            assert each.quality == pytest.approx(
                scores[frozenset(np.flatnonzero(each.mask(table)))], rel=1e-7, abs=1e-7
            )
        scored = standout.score_subgroup(table, y, where=found[0], quality=name, direction=direction)
        assert scored.quality == pytest.approx(found[0].quality)


def test_a_function_of_the_counts_finds_what_its_named_twin_does():
    def wracc(size, total, rows, whole):
        return (total - size * whole / rows) / rows

    for seed, direction in itertools.product(range(10), ["high", "low"]):
        table, y, options, limits = random_case(seed)
        found = standout.find_subgroups(
            table, y, **TEXTBOOK | options | limits, quality=wracc, direction=direction
        )
        expected, _ = brute_force(table, y, options, "wracc", direction, limits)
        assert found.options["quality"] == "wracc"
        assert [each.quality for each in found] == pytest.approx([entry[0] for entry in expected], abs=1e-9)


def test_generalisation_aware_quality_is_measured_from_the_best_generalisation():
    random = np.random.default_rng(0)
    frame = pl.DataFrame({name: random.choice(["u", "v", "w"], 300) for name in "abcd"})
    y = random.normal(size=300) + (frame["a"] == "u").to_numpy() * (1 + (frame["b"] == "v").to_numpy())

    def rows(conditions):
        return np.logical_and.reduce(
            [np.ones(300, bool), *((frame[name] == level).to_numpy() for name, level in conditions)]
        )

    scores = []
    for length in (1, 2, 3):
        for names, levels in itertools.product(
            itertools.combinations("abcd", length), itertools.product("uvw", repeat=length)
        ):
            own = list(zip(names, levels, strict=True))
            general = max(
                y[rows(part)].mean() for size in range(length) for part in itertools.combinations(own, size)
            )
            scores.append(rows(own).mean() * (y[rows(own)].mean() - general))
    found = standout.find_subgroups(frame, y, **TEXTBOOK, nominal="values", quality="ga-wracc")
    assert found.exact
    assert [each.quality for each in found] == pytest.approx(sorted(scores, reverse=True)[:10])


@pytest.mark.parametrize("name", [*SHARES, *MEANS, "ga-bin", "lift", "wracc"])
def test_with_any_quality_the_default_finds_a_planted_group_and_nothing_in_noise(name):
    random = np.random.default_rng(5)
    frame = pl.DataFrame(
        {
            "a": random.integers(0, 4, 1500),
            "b": random.choice(["u", "v", "w"], 1500),
            "c": random.random(1500),
        }
    )
    planted = ((frame["a"] == 3) & (frame["b"] == "v")).to_numpy()
    noise = random.normal(size=1500)
    signal, nothing = ((each > 1 if name in SHARES else each + 5) for each in (noise + 2.5 * planted, noise))
    found = standout.find_subgroups(frame, signal, quality=name)
    assert (found[0].mask(frame) & planted).any()
    assert all(each.p_value <= 0.05 and each.mean > each.baseline for each in found)
    assert not standout.find_subgroups(frame, nothing, quality=name)


def test_the_best_set_of_values_is_that_of_brute_force():
    for seed in range(8):
        random = np.random.default_rng(seed)
        table = {
            "state": random.choice(list("ABCDEFG"), 200).tolist(),
            "kind": random.choice(list("pqrs"), 200).tolist(),
        }
        y = random.normal(size=200) + np.isin(table["state"], list("BEG")) * np.isin(
            table["kind"], list("pr")
        )
        by_column = [
            [
                frozenset(np.flatnonzero(np.isin(cells, part)))
                for size in range(1, 7)
                for part in itertools.combinations(set(cells), size)
            ]
            for cells in table.values()
        ]
        depth, direction = 1 + seed % 2, ["high", "low"][seed // 4]
        found = standout.find_subgroups(
            table, y, **TEXTBOOK, nominal="sets", depth=depth, direction=direction, method="bsd"
        )
        assert found[0].quality == pytest.approx(oracle.top(y, by_column, "z", direction, depth, 1)[0][0])
        assert found.exact == (depth == 1)
        assert found[0].mask(table).sum() == found[0].size


def test_the_default_finds_a_planted_set_and_pays_for_having_chosen_it():
    random = np.random.default_rng(0)
    table = {"state": random.choice([f"S{i:02}" for i in range(40)], 4000), "x": random.integers(0, 10, 4000)}
    planted = np.isin(table["state"], ["S03", "S17", "S31"]) & (table["x"] >= 5)
    found = standout.find_subgroups(table, random.normal(1.2 * planted), nominal="sets")
    assert [each.description for each in found] == ["state in {S03, S17, S31} and x >= 5"]
    assert (
        sum(bool(standout.find_subgroups(table, random.normal(size=4000), nominal="sets")) for _ in range(30))
        <= 3
    )


@pytest.mark.parametrize("name", [*SHARES, "t", "mann-whitney", "total", "ga-z", "ga-bin"])
def test_bounds_change_nothing_on_tables_too_large_for_brute_force(name, monkeypatch):
    for seed in range(6):
        random = np.random.default_rng(seed)
        table = {f"c{place}": random.integers(0, 2 + place % 3, 2500) for place in range(6)}
        y = random.normal(size=2500) + (table["c1"] == 1) * (table["c2"] > 1) + 0.4 * table["c0"] - seed / 2
        y = y > 0.3 if name in SHARES or seed == 4 else y
        options = TEXTBOOK | {
            "quality": name,
            "direction": ["high", "low", "both"][seed % 3],
            "depth": 3 + seed % 2,
            "min_size": [1, 40][seed // 3],
            "max_size": [None, 300][seed == 1],
        }
        found = [standout.find_subgroups(table, y, **options, method=each) for each in ("bsd", "sdmap")]
        with monkeypatch.context() as patch:
            patch.setattr(Ranker, "has_compiled_formula", False)
            patch.setattr(Ranker, "reads_rows", False)
            patch.setattr(scorer, "_Bounded", scorer._Scored)
            expected = [each.quality for each in standout.find_subgroups(table, y, **options)]
        for own in found:
            assert own.exact
            assert [each.quality for each in own] == pytest.approx(expected, rel=1e-7), seed
        least = standout.find_subgroups(table, y, **options, min_quality=expected[4])
        assert len(least) == sum(each >= expected[4] - 1e-9 * abs(expected[4]) for each in expected)


def test_bsd_says_when_another_method_did_the_search():
    random = np.random.default_rng(0)
    table = {"x": random.normal(size=200), "y": random.normal(size=200), "kind": random.integers(0, 3, 200)}
    found = standout.find_subgroups(table, standout.Correlation("x", "y"), **TEXTBOOK, method="bsd")
    assert any("method='sdmap' did the exact search" in note for note in found.notes)
    assert not standout.find_subgroups(table, "x", **TEXTBOOK, method="bsd").notes
