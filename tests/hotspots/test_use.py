"""Saving, assigning, the command, untidy tables and bad input."""

import json
import pickle
import sqlite3
from datetime import UTC, datetime, time, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
from mixed_groups import planted
from sklearn.cluster import DBSCAN, KMeans
from sklearn.datasets import make_circles
from sklearn.mixture import GaussianMixture

import standout
from standout import InputError, find_hotspots
from standout.cli import main

FRAME, TRUTH = planted(1000)


@pytest.fixture(scope="module")
def found():
    return find_hotspots(FRAME, "left", clusters=4)


def reloaded(result, folder):
    result.save(folder / "hot.json")
    return standout.load(folder / "hot.json")


@pytest.mark.parametrize("clusters", [5, TRUTH, np.array(list("wxyz"))[TRUTH], "channel", GaussianMixture(4)])
def test_a_loaded_result_is_the_same_and_assigns_the_same(clusters, tmp_path):
    result, fresh = find_hotspots(FRAME, "left", clusters=clusters), planted(300, seed=5)[0]
    loaded = reloaded(result, tmp_path)
    assert isinstance(loaded, standout.Findings)
    assert loaded == result == pickle.loads(pickle.dumps(result))
    assert loaded.labels is None
    assert str(loaded) == str(result)
    assert loaded.clusters.equals(result.clusters)
    assert loaded.profile.equals(result.profile)
    assert (loaded.assign(fresh) == result.assign(fresh)).all()
    assert (loaded.assign(FRAME) == result.labels).all() or "assigned by" in result.notes[-1]


def test_clusters_that_no_centre_describes_are_assigned_by_a_tree(tmp_path):
    (points, ring), (fresh, fresh_ring) = (
        make_circles(1500, noise=0.03, factor=0.4, random_state=seed) for seed in (0, 1)
    )
    result = find_hotspots(pl.DataFrame(points), ring, clusters=DBSCAN(0.3))
    assigned = reloaded(result, tmp_path).assign(pl.DataFrame(fresh))
    assert ((assigned == result.clusters["cluster"][0]) == fresh_ring).mean() > 0.98


def test_new_rows_may_be_a_file_with_other_levels_and_gaps(found, tmp_path):
    web = FRAME.filter(TRUTH == 1).select(reversed(FRAME.columns[:-1]))
    web.write_csv(tmp_path / "web.csv")
    assert set(found.assign(tmp_path / "web.csv")) == {found[1].cluster}
    odd = web.with_columns(plan=pl.lit("new"), noise=None, age=pl.col("age").cast(pl.String))
    assert set(found.assign(odd)) == {found[1].cluster}
    assert len(found.assign(web.with_columns(noise=float("inf")))) == len(web)
    assert len(found.assign(web[:0])) == 0
    with pytest.raises(InputError, match="no column 'age'"):
        found.assign(web.drop("age"))


def test_rules_work_as_subgroups():
    result, database = (
        find_hotspots(FRAME, "left", describe="tree", ignore="joined"),
        sqlite3.connect(":memory:"),
    )
    FRAME.drop("joined").to_pandas().to_sql("t", database)
    counts = [
        database.execute(f"select count(*) from t where {each.to_sql('sqlite')}").fetchone()[0]
        for each in result
    ]
    database.close()
    assert counts == result.evaluate(FRAME)["size"].to_list() == result.to_pandas()["size"].tolist()
    assert counts == [standout.score_subgroup(FRAME, "left", where=each.description).size for each in result]
    assert result[:2].to_polars()["recall"].to_list() == [result[0].recall, result[1].recall]


def test_its_code_repeats_it():
    result = find_hotspots(FRAME, "left", clusters=TRUTH, describe="search")
    names = {"data": FRAME, "clusters": TRUTH}
    exec(result.to_python(), names)
    assert names["found"] == result


def test_the_command_saves_what_apply_reads(found, tmp_path, capsys):
    source, saved = str(tmp_path / "t.csv"), str(tmp_path / "hot.json")
    FRAME.fill_nan(None).write_csv(source)
    main(["hotspots", source, "--target", "left", "--clusters", "4", "--save", saved])
    assert capsys.readouterr().out == f"{found}\n"
    main(["apply", saved, source])
    assert pl.read_csv(capsys.readouterr().out.encode())["subgroup_1"].sum() == found[0].size
    options = "--describe tree --prune 0.06 --ignore age,noise --clusters plan --format json"
    main(["hotspots", source, "--target", "channel=web", *options.split()])
    assert {rule["cluster"] for rule in json.loads(capsys.readouterr().out)["subgroups"]} == {"paid", "trial"}
    with pytest.raises(SystemExit, match="2"):
        main(["hotspots", source, "--target", "left", "--clusters", "2.5"])


def test_users_text_stays_text():
    labels = np.where(TRUTH == 0, "<b>\x1b[2J", "rest")
    result = find_hotspots(FRAME.rename({"age": "<i>\x07"}), "left", clusters=labels)
    assert "\x1b" not in str(result) and "\x07" not in str(result)
    assert "<b>" not in result._repr_html_() and "<i>" not in result._repr_html_()


STEPS = np.arange(300) % 30
ODD_COLUMNS = {
    "huge": (STEPS - 15) * 1e307,
    "tiny": STEPS * 5e-324,
    "close": 1e9 + STEPS / 10,
    "infinite": np.where(STEPS == 29, np.inf, STEPS),
    "only infinite": np.where(STEPS > 19, np.inf, -np.inf),
    "wide": 10.0 ** (STEPS * 20 - 290),
    "mostly zero": np.maximum(STEPS - 25, 0),
    "one value or none": np.where(STEPS > 19, 1, np.nan),
    "one level or none": ["a" if step > 19 else None for step in STEPS],
    "ordered": pd.Categorical.from_codes(STEPS // 6 - 1, ["S", "M", "L", "XL"], ordered=True),
    "many ordered": pd.Categorical.from_codes(
        STEPS * 10 + np.arange(300) // 100, list(map(str, range(300))), ordered=True
    ),
    "many levels": [f"v{step}" if step > 19 else f"w{row // 2}" for row, step in enumerate(STEPS)],
    "moment": [datetime(2024, 1, 1, tzinfo=UTC) + timedelta(hours=int(step)) for step in STEPS],
    "clock": [time(step // 2, 30 * (step % 2)) for step in STEPS],
    "span": [timedelta(seconds=int(step) ** 3) for step in STEPS],
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("way", ["auto", "tree"])
@pytest.mark.parametrize("name", ODD_COLUMNS)
def test_every_kind_of_column_takes_part(name, way, tmp_path):
    data = pd.DataFrame({"size": ODD_COLUMNS[name]})
    result = find_hotspots(
        data, STEPS > 19, clusters=2 if "one" in name or "only" in name else 3, describe=way
    )
    loaded = reloaded(result, tmp_path)
    assert result[0].lift > 1.5
    assert result[0].mask(data).sum() == result[0].size
    assert (loaded.assign(data) == result.labels).all()
    assert str(loaded) == str(result)
    assert loaded.clusters.columns[-1] == "size.1"


@pytest.mark.parametrize("way", ["auto", "tree", "search"])
@pytest.mark.parametrize("clusters", [2, 3, "auto"])
def test_three_rows_are_enough(way, clusters):
    result = find_hotspots({"x": [1, 2, 9], "y": [0.0, 0.5, 4.0]}, "y", clusters=clusters, describe=way)
    assert (3, 4.0) in [
        (rule.mask({"x": [1, 2, 9]}).argmax() + 1, rule.mean) for rule in result or [result.closest_miss]
    ]


def test_two_classes_count_the_rarer():
    result = find_hotspots(FRAME, "plan", clusters=4)
    assert (result.target.value, result[0].description) == ("trial", "score is missing")
    assert "rarer" in result.notes[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": ["member", "plan"]}, "10 clusters from 4 distinct rows"),
        ({"columns": ["left"]}, "no column to cluster"),
        (
            {"data": FRAME.select("left", a=1, id=pl.int_range(1000))},
            "no column to cluster.*constant.*identifier",
        ),
        ({"clusters": TRUTH[1:]}, "999 labels, but the data has 1,000 rows"),
        ({"clusters": [None, *TRUTH[1:]]}, "1 of the labels"),
        ({"clusters": TRUTH * 0}, "make 1 cluster;"),
        ({"clusters": "noise"}, "make 1,000 clusters"),
        ({"clusters": "left"}, "is the target"),
        ({"clusters": "Auto"}, "Did you mean 'auto'"),
        ({"clusters": 1}, "from 2 to 200"),
        ({"clusters": 2.5}, "whole number"),
        ({"clusters": None}, "clusters must be"),
        ({"clusters": KMeans}, r"KMeans\(\)"),
        ({"clusters": KMeans(2, init=np.zeros((2, 3)))}, "KMeans cannot cluster 1,000 rows"),
        ({"scale": "log"}, "scale option"),
        ({"scale": "none", "data": FRAME.with_columns(pl.col("age") * 1e200)}, "too large"),
        ({"describe": "rules"}, "describe option"),
        ({"direction": "both"}, "direction option"),
        ({"prune": -1}, "prune must be"),
        ({"prune": True, "describe": "search"}, "applies to the tree"),
        ({"depth": 0}, "depth"),
        ({"ignore": "agee"}, "Did you mean 'age'"),
        ({"target": "channel"}, "which value of 'channel'"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(InputError, match=message):
        find_hotspots(**{"data": FRAME, "target": "left"} | options)


@pytest.mark.parametrize(
    "damage",
    [
        lambda saved: saved["model"]["centres"].pop(),
        lambda saved: saved["model"]["features"].pop(),
        lambda saved: saved["scores"].pop(),
        lambda saved: saved["kinds"].pop("age"),
    ],
)
def test_a_damaged_file_is_refused(found, damage, tmp_path):
    saved = json.loads(found.to_json())
    damage(saved)
    (tmp_path / "hot.json").write_text(json.dumps(saved))
    with pytest.raises(InputError, match="not a usable saved result"):
        standout.load(tmp_path / "hot.json")


def test_years_are_written_as_years():
    year = np.repeat([1990, 2020], 50)
    assert "year: 2020 (2005)" in str(find_hotspots({"year": year}, year > 2000, clusters=2))


def test_a_number_that_only_labels_a_repeated_unit_is_not_clustered():
    random = np.random.default_rng(0)
    teacher = random.integers(90, size=600)
    own = {"age": random.integers(25, 70, 90)[teacher], "pay": random.normal(size=90)[teacher]}
    frame = pl.DataFrame({"prof": teacher, **own, "students": random.integers(5, 90, 600)})
    found = find_hotspots(frame, clusters=3)
    assert set(found.model.columns) == {"age", "pay", "students"}
    assert "Skipped 'prof': it only numbers a repeated unit." in found.notes
    scored = find_hotspots(frame, random.normal(size=90)[teacher] + random.normal(size=600), clusters=3)
    assert scored.design.dependence[0].column == "prof"
    assert "prof" in find_hotspots(frame, clusters=3, columns=frame.columns).model.columns
