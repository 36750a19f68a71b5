import multiprocessing
import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import stats
from small_tables import TEXTBOOK

import standout


@pytest.fixture
def patients():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "age": random.integers(20, 90, 4000),
            "smoker": random.random(4000) < 0.4,
            "ward": random.choice(list("ABC"), 4000),
        }
    )
    return frame.assign(
        ill=random.random(4000) < 0.1 + 0.5 * (frame["smoker"] & frame["age"].between(50, 69))
    )


@pytest.fixture
def endless():
    random = np.random.default_rng(0)
    return {f"x{i}": random.integers(0, 12, 5000) for i in range(40)}, random.normal(size=5000)


def test_every_kind_of_input_gives_the_same_result(patients, tmp_path):
    before, found = patients.copy(), standout.find_subgroups(patients, "ill")
    assert [each.description for each in found] == ["50 <= age < 70 and smoker = true"]
    patients.to_csv(tmp_path / "a.csv", index=False)
    patients.to_parquet(tmp_path / "a.parquet")
    for data in (
        pl.from_pandas(patients),
        pa.table(patients),
        tmp_path / "a.csv",
        str(tmp_path / "a.parquet"),
    ):
        assert list(standout.find_subgroups(data, "ill")) == list(found)
    pd.testing.assert_frame_equal(patients, before)


@pytest.mark.parametrize("spelling", [(0, 1), ("no", "yes"), ("N", "Y"), ("False", "True")])
def test_a_yes_or_no_target_means_yes(patients, spelling):
    found = standout.find_subgroups(
        patients.assign(ill=np.take(spelling, patients["ill"].astype(int))), "ill"
    )
    assert (found[0].value, found.population.mean) == (spelling[1], pytest.approx(patients["ill"].mean()))


def test_each_class_gets_its_own_subgroups(patients):
    kind = np.where(patients["ill"], "heart", np.where(patients["ward"] == "B", "bone", "none"))
    found = standout.find_subgroups(patients.drop(columns="ill"), kind)
    assert {(each.value, each.description) for each in found} >= {
        ("bone", "ward = B"),
        ("heart", "50 <= age < 70 and smoker = true"),
    }
    for each in found:
        assert (each.mean, each.baseline) == pytest.approx(
            ((kind == each.value)[each.mask(patients)].mean(), (kind == each.value).mean())
        )


def test_low_and_both_directions(patients):
    healthy = ~patients.pop("ill")
    for direction in ("low", "both"):
        (found,) = standout.find_subgroups(patients, healthy, direction=direction)
        assert (found.description, found.direction, found.quality > 0) == (
            "50 <= age < 70 and smoker = true",
            "low",
            True,
        )


def test_within_searches_against_the_part_s_own_mean(patients):
    found = standout.find_subgroups(patients, "ill", within="age >= 50")
    assert found.population.mean == pytest.approx(patients["ill"][patients["age"] >= 50].mean())
    assert [each.description for each in found] == ["50 <= age < 70 and smoker = true"]
    assert found[0].mask(patients).sum() == found[0].size
    assert sum(found[0].contributions) == pytest.approx(found[0].mean - found.population.mean)
    assert standout.find_subgroups(patients, "ill", within=found[0]).population.size == found[0].size


def test_what_is_left_out_is_noted(patients):
    frame = patients.assign(
        ill=patients["ill"].astype("boolean").mask(patients.index < 7),
        same=1,
        id=[f"p{i}" for i in range(4000)],
    )
    found = standout.find_subgroups(frame, "ill")
    assert found.population.size == 3993
    assert found.notes == [
        "Left out 7 rows with no value of 'ill'.",
        "Skipped 'same': it is constant.",
        "Skipped 'id': it looks like an identifier.",
    ]


def test_sizes_may_be_shares(patients):
    found = standout.find_subgroups(patients, "ill", **TEXTBOOK | {"min_size": 0.02}, max_size=0.05, k=50)
    assert len(found) == 50
    assert all(80 <= each.size <= 200 for each in found)


def test_score_subgroup(patients):
    rows = (patients["smoker"] & patients["age"].between(50, 70)).to_numpy()
    scored = standout.score_subgroup(patients, "ill", where="smoker = true and age in [50, 70]")
    counts = pd.crosstab(rows, patients["ill"])
    assert (scored.size, scored.mean) == (rows.sum(), patients["ill"][rows].mean())
    assert scored.quality**2 == pytest.approx(stats.chi2_contingency(counts, correction=False).statistic)
    assert scored.p_value == pytest.approx(stats.fisher_exact(counts, "greater").pvalue, rel=1e-11, abs=0)


@pytest.mark.parametrize(("scale", "shift"), [(1e300, 0), (1e-300, 0), (2**-10, 1.7e9), (1, -50)])
@pytest.mark.parametrize("options", [{}, TEXTBOOK])
def test_the_target_s_unit_and_origin_change_nothing(patients, scale, shift, options):
    y = patients.pop("ill") * 4.0 + np.arange(4000) % 7
    expected, found = (standout.find_subgroups(patients, own, **options) for own in (y, y * scale + shift))
    assert [each.description for each in found] == [each.description for each in expected]
    assert [each.quality for each in found] == pytest.approx([each.quality for each in expected])
    assert found[0].mean == pytest.approx(expected[0].mean * scale + shift, rel=1e-12, abs=0)


def test_three_rows():
    table = {"x": [1, 2, 3], "y": [0.0, 0.5, 4.0]}
    assert not standout.find_subgroups(table, "y")
    assert standout.find_subgroups(table, "y", **TEXTBOOK, depth=20)[0].description == "x = 3"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"target": "il"}, "Did you mean 'ill'"),
        ({"target": "ward", "value": "Z"}, "no value 'Z'"),
        ({"target": "age", "value": 7}, "no value 7"),
        ({"target": np.ones(4000)}, "constant"),
        ({"target": np.full(4000, np.nan)}, "empty"),
        ({"target": np.append(np.inf, np.arange(3999))}, "infinite"),
        ({"target": [1, 2]}, "2 values"),
        ({"columns": ["agee"]}, "Did you mean 'age'"),
        ({"columns": []}, "no column to search"),
        ({"ignore": "smokers"}, "Did you mean 'smoker'"),
        ({"bins": {"wart": [1]}}, "Did you mean 'ward'"),
        ({"bins": {"ward": [1]}}, "levels"),
        ({"bins": {"age": ["old"]}}, "numbers"),
        ({"bins": 1}, "bins"),
        ({"bins": 2.5}, "bins"),
        ({"ignore_values": {"ward": ["Q"]}}, "no value 'Q'"),
        ({"within": "age > 200"}, "No row"),
        ({"quality": "wrac"}, "Did you mean 'wracc'"),
        ({"quality": float("nan")}, "exponent"),
        ({"quality": lambda size: size}, "four numbers"),
        ({"quality": "f1", "target": "age"}, "needs a share"),
        ({"direction": "up"}, "direction"),
        ({"method": "apriori"}, "method"),
        ({"method": "bsd", "beam_width": 5}, "beam_width"),
        ({"depth": 0}, "depth"),
        ({"k": 2.5}, "k must"),
        ({"alpha": 1.5}, "alpha"),
        ({"min_size": 1.5}, "min_size"),
        ({"min_size": 50, "max_size": 20}, "below min_size"),
        ({"min_positives": 3, "target": "age"}, "min_positives"),
        ({"filters": "relevance"}, "Did you mean 'relevancy'"),
        ({"filters": "relevancy", "target": "age"}, "needs a share"),
        ({"weights": "half", "weights_are": "counts"}, "Rate"),
        ({"weights": "ward"}, "counts of rows"),
        ({"groups": "ill"}, "is the target"),
        ({"threads": 0}, "threads"),
        ({"time_limit": -1}, "time_limit"),
    ],
)
def test_bad_input_is_refused_with_its_cause(patients, arguments, message):
    with pytest.raises(standout.InputError, match=message):
        standout.find_subgroups(patients.assign(half=0.5), **{"target": "ill"} | arguments)


@pytest.mark.parametrize(
    "options",
    [{"method": "bsd", **TEXTBOOK}, {"method": "sdmap", **TEXTBOOK}, {"method": "sdmap", "alpha": None}],
)
def test_the_time_limit_returns_the_best_so_far(endless, options):
    found = standout.find_subgroups(*endless, **options, depth=6, time_limit=0.3)
    assert found
    assert not found.exact
    assert "time limit" in found.notes[-1]


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
@pytest.mark.parametrize("method", ["bsd", "sdmap"])
def test_ctrl_c_stops_a_search_and_its_threads(endless, method):
    def interrupt(stage, done):
        if stage == "Searching":
            os.kill(os.getpid(), signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        standout.find_subgroups(*endless, **TEXTBOOK, depth=6, method=method, progress=interrupt)
    for thread in [each for each in threading.enumerate() if each.name.startswith("standout")]:
        thread.join(30)
        assert not thread.is_alive()


def _first_description(frame):
    return standout.find_subgroups(frame, "ill")[0].description


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_searches_run_side_by_side_and_after_a_fork(patients):
    frame = pd.concat([patients] * 30, ignore_index=True)
    expected = _first_description(frame)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(_first_description, [frame] * 4)) == [expected] * 4
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(_first_description(frame) != expected)
    )
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_new_data_may_spell_a_level_another_way():
    table = {"smoker": ["yes", "no"] * 40, "code": ["007", "007", "A12", "A12"] * 20}
    (found,) = standout.find_subgroups(table, [1, 0, 0, 0] * 20)
    assert found.description.replace('"', "") == "smoker = yes and code = 007"
    assert found.mask(pd.DataFrame({"smoker": ["YES ", "No", "YES "], "code": [7, 7, 70]})).tolist() == [
        True,
        False,
        False,
    ]
    assert found.mask({"smoker": ["yes", "YES"], "code": ["007", "007"]}).tolist() == [True, False]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "options", [{}, TEXTBOOK, TEXTBOOK | {"cuts": "width", "quality": "mann-whitney"}, {"adjust_for": "ends"}]
)
def test_extreme_values_and_empty_columns(options):
    random = np.random.default_rng(0)
    table = {
        "empty": np.full(600, np.nan),
        "huge": random.normal(size=600) * 1e300,
        "tiny": random.normal(size=600) * 1e-300,
        "ends": random.choice([1e-300, -1.7e308, 1.7e308, np.inf, -np.inf], 600),
    }
    found = standout.find_subgroups(table, random.normal(3.0 * (table["tiny"] > 0)) * 1e307, **options)
    assert "tiny >= " in found[0].description
    assert found[0].mask(table).sum() == found[0].size


def test_a_very_deep_search_falls_back_to_a_beam(endless):
    found = standout.find_subgroups(*endless, **TEXTBOOK, depth=20, columns=[f"x{i}" for i in range(22)], k=1)
    assert (len(found), found.exact) == (1, False)
