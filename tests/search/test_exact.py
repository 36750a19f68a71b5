"""The exact methods against brute force."""

import numpy as np
import oracle
import polars as pl
import pytest
from small_tables import TEXTBOOK, brute_force, random_case

import standout
from standout.rows import partitions as rows
from standout.search import methods, sdmap

QUALITIES = ["z", "ps", "wracc", "bin", "gain", "lift", "relgain", "chi2", 0.3, 1.7, -0.5]


def check(seed, quality, direction, extra=None, height=None):
    table, values, options, limits = random_case(seed, height)
    limits |= extra or {}
    frame = pl.DataFrame(table)
    expected, shortest = brute_force(table, values, options, quality, direction, limits)
    given = TEXTBOOK | options | limits | {"quality": quality, "direction": direction}
    results = [
        standout.find_subgroups(frame, values, **given, method=method) for method in ("bsd", "sdmap", "auto")
    ]
    for found in results:
        assert found.exact
        assert [each.quality for each in found] == pytest.approx([entry[0] for entry in expected], abs=1e-9)
        assert list(found) == list(results[0])
    for each in results[0]:
        members = frozenset(np.flatnonzero(each.mask(frame)).tolist())
        assert each.size == len(members)
        assert each.mean == pytest.approx(values[list(members)].mean(), abs=1e-12)
        assert each.quality == pytest.approx(oracle.quality(quality, values, members, direction), abs=1e-9)
        assert len(each.conditions) == len(shortest[members])
    return results[0], expected


@pytest.mark.parametrize("direction", ["high", "low", "both"])
@pytest.mark.parametrize("quality", QUALITIES)
def test_exact_methods_equal_brute_force(quality, direction):
    first = 100 * QUALITIES.index(quality) + 30 * len(direction)
    for seed in range(first, first + 10):
        check(seed, quality, direction)


@pytest.mark.parametrize("quality", QUALITIES)
def test_min_quality_keeps_exactly_those_that_reach_it(quality):
    for seed, direction in enumerate(["high", "low", "both", "high", "low"], 50 * QUALITIES.index(quality)):
        _, expected = check(seed, quality, direction)
        if expected:
            check(seed, quality, direction, {"min_quality": expected[len(expected) // 2][0]})


def test_every_path_of_sdmap_and_several_partitions(monkeypatch):
    monkeypatch.setattr(sdmap, "_WORK_FOR_BOUNDS", 0)
    monkeypatch.setattr(sdmap, "_WORK_FOR_THREADS", 0)
    monkeypatch.setattr(rows, "_BLOCK_CELLS", 1)
    monkeypatch.setattr(rows, "_BLOCK_ROWS", 20)
    for seed in range(30):
        monkeypatch.setattr(sdmap, "_MAX_TABLE_CELLS", [1, 40, 10**6][seed % 3])
        check(seed, QUALITIES[seed % len(QUALITIES)], ["high", "both"][seed % 2])


def test_bounds_over_many_words():
    for seed in range(10):
        check(seed, QUALITIES[seed], ["high", "both", "low"][seed % 3], height=900)


@pytest.mark.parametrize(
    "quality", ["z", "ps", "bin", "gain", 0.3, 1.7, "information-gain", "f1", "laplace", "specificity"]
)
def test_a_deep_search_for_a_share_prunes_nothing_that_the_tables_list(quality, monkeypatch):
    """Conditions that hold in most rows remove few, which is what the bound by depth feeds on."""
    for seed in range(8):
        random = np.random.default_rng([seed, len(str(quality))])
        monkeypatch.setattr("standout.search.bsd.WORK_ALONE", [0, 2e4, 1e9][seed // 3])
        height = [700, 1024, 2500][seed % 3]
        flags = random.random((9, height)) < random.uniform(0.5, 0.97, (9, 1))
        table = {f"x{i}": own for i, own in enumerate(flags)} | {"kind": random.choice(list("abcd"), height)}
        hits = random.random(height) < random.uniform(0.02, 0.5) + 0.3 * flags[: 1 + seed % 5].all(axis=0)
        limits = [{}, {"min_size": 0.3}, {"max_size": 0.2}, {"min_positives": 40}][seed % 4]
        given = TEXTBOOK | limits | {"quality": quality, "depth": 3 + seed % 3, "k": 12, "threads": 2}
        given["direction"] = ["high", "both", "low"][seed % 3]
        by_bits, by_tables = (
            standout.find_subgroups(table, hits, **given, method=method) for method in ("bsd", "sdmap")
        )
        assert len(by_bits) == 12
        assert not by_bits.notes
        assert list(by_bits) == list(by_tables)


@pytest.mark.parametrize("quality", ["gain", "lift", "specificity"])
@pytest.mark.parametrize("direction", ["high", "low", "both"])
def test_stopping_at_short_descriptions_of_positives_alone_changes_nothing(quality, direction, monkeypatch):
    random = np.random.default_rng(len(direction))
    table = {f"x{i}": random.choice(list("abc"), 300) for i in range(7)}
    hits = random.random(300) < 0.4 + 0.4 * (table["x0"] == "a") - 0.3 * (table["x1"] == "b")
    given = TEXTBOOK | {"quality": quality, "direction": direction, "depth": 5, "min_size": 6}
    stopped = [standout.find_subgroups(table, hits, **given, k=k) for k in (2, 30, 3000)]
    monkeypatch.setattr(methods.Searcher, "_at_ceiling", lambda *_: None)
    whole = standout.find_subgroups(table, hits, **given, k=3000, method="sdmap")
    assert [list(found) for found in stopped] == [list(whole)[:k] for k in (2, 30, 3000)]
    assert max(len(each.conditions) for each in stopped[0]) < 5


def test_bsd_hands_a_hopeless_search_to_sdmap(monkeypatch):
    table, values, _, _ = random_case(3, 150)
    options = TEXTBOOK | {"bins": "all", "method": "bsd"}
    expected = standout.find_subgroups(table, values, **options)
    monkeypatch.setattr(methods, "_HOPEFUL_ATTEMPT", 1)
    monkeypatch.setattr(methods, "sdmap_work", lambda *_: 1)
    found = standout.find_subgroups(table, values, **options)
    assert list(found) == list(expected)
    assert any("sdmap" in note for note in found.notes)


def test_a_wide_beam_finds_the_best_and_a_narrow_one_never_beats_it():
    for seed in range(40):
        table, values, options, limits = random_case(seed)
        options |= {"numeric": "bins", "nominal": "values"}
        expected, _ = brute_force(table, values, options, "z", "high", limits)
        given = TEXTBOOK | options | limits | {"method": "beam"}
        wide = standout.find_subgroups(table, values, **given, beam_width=2000)
        narrow = standout.find_subgroups(table, values, **given, beam_width=1)
        assert not wide.exact
        assert [each.quality for each in wide[:1]] == pytest.approx([entry[0] for entry in expected[:1]])
        assert all(each.quality <= entry[0] + 1e-9 for each, entry in zip(narrow, expected, strict=False))


@pytest.mark.parametrize("method", ["bsd", "sdmap", "beam"])
@pytest.mark.parametrize("textbook", [True, False])
def test_row_order_and_threads_change_nothing(method, textbook):
    random = np.random.default_rng(1)
    frame = pl.DataFrame({f"x{i}": random.integers(0, 30, 40_000) for i in range(8)})
    frame = frame.with_columns(twin="x0", y=random.integers(0, 3, 40_000) / 10 + 0.02 * (frame["x1"] > 20))
    options = {
        "alpha": None,
        "diverse": not textbook,
        "method": method,
        "depth": 2,
        "k": 30 if textbook else 3,
    }
    found = standout.find_subgroups(frame, "y", **options, threads=1)
    for seed, threads in enumerate([2, 5]):
        other = standout.find_subgroups(
            frame.sample(fraction=1, shuffle=True, seed=seed), "y", **options, threads=threads
        )
        assert [each.description for each in other] == [each.description for each in found]
        assert [each.quality for each in other] == pytest.approx([each.quality for each in found], rel=1e-9)


def test_ties_go_to_the_shorter_then_the_larger_then_the_earlier():
    table = {
        "a": list("xxyyyzzzz"),
        "b": list("ppqqqrrss"),
        "c": list("uuuuuuvvu"),
        "y": [1, 1, 1, 1, 1, 0, 0, 0, 0],
    }
    found = standout.find_subgroups(table, "y", **TEXTBOOK, quality="gain", k=3)
    assert [each.description for each in found] == ["a != z", "a = y", "a = x"]


@pytest.mark.parametrize("method", ["bsd", "sdmap", "beam"])
def test_a_weight_of_three_equals_three_copies(method):
    for seed in range(25):
        table, values, options, limits = random_case(seed)
        counts = np.random.default_rng(seed).integers(0, 4, len(values))
        counts[:2] = 3
        frame = pl.DataFrame(table | {"y": values})
        given = TEXTBOOK | options | limits | {"method": method, "quality": QUALITIES[seed % len(QUALITIES)]}
        copied = standout.find_subgroups(frame[np.arange(len(values)).repeat(counts)], "y", **given)
        weighted = standout.find_subgroups(frame.with_columns(w=counts), "y", **given, weights="w")
        assert [(each.description, each.size) for each in weighted] == [
            (each.description, each.size) for each in copied
        ]
        assert [each.quality for each in weighted] == pytest.approx(
            [each.quality for each in copied], abs=1e-9
        )
