"""The clusters, rules and figures against plain recomputation, the book, and planted groups."""

import gzip
import json
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from mixed_groups import planted
from scipy import stats
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, pairwise_distances, silhouette_score
from sklearn.tree import DecisionTreeClassifier

from standout import find_hotspots
from standout.hotspots import clustering, fitting, heat
from standout.hotspots.lloyd import lloyd, spread_centres

WAYS = ["auto", "tree", "search"]


@pytest.fixture(scope="module")
def spam(shared):
    return pd.read_csv(shared / "data/spam7.csv")


@pytest.fixture(scope="module")
def book(shared):
    return json.loads(gzip.decompress((shared / "reference/nbminer.json.gz").read_bytes()))["spam7_kmeans"]


def test_the_books_centres_give_the_books_sizes_and_scores(spam, book):
    start = KMeans(10, init=np.array(book["centers"]), n_init=1)
    found = find_hotspots(spam, "yesno", "y", clusters=start, scale="none")
    clusters = found.clusters.sort("cluster")
    assert clusters["size"].to_list() == [2208, 1075, 472, 276, 182, 162, 128, 46, 47, 5]
    assert clusters["score"].to_list() == pytest.approx(book["score"])
    assert clusters.select(spam.columns[:6]).to_numpy() == pytest.approx(np.array(book["centers"]))
    assert found.clusters["size"][0] != 5
    assert (found.assign(spam) == found.labels).all()
    assert not hasattr(start, "labels_")


@pytest.mark.parametrize("seed", range(3))
def test_unscaled_clusters_are_tighter_than_the_books(spam, book, seed):
    labels = find_hotspots(spam, "yesno", scale="none", describe="search", seed=seed).labels
    numbers = spam.drop(columns="yesno")
    assert ((numbers - numbers.groupby(labels).transform("mean")) ** 2).sum().sum() < book["tot_withinss"]


@pytest.mark.parametrize("way", WAYS)
def test_the_books_five_row_cluster_gets_its_rule(spam, book, way):
    labels = np.searchsorted(book["crl_tot_max"], spam["crl.tot"])
    found = find_hotspots(spam, "yesno", clusters=labels, describe=way, prune=0.06 * (way == "tree"))
    assert {rule.cluster for rule in found} >= set(range(1, 10))
    assert any(rule.cluster == 9 and rule.precision == rule.recall == 1 for rule in found)


def test_spam_rules_hold_on_unseen_rows(spam):
    lifts = []
    for seed in range(5):
        train = spam.sample(frac=0.7, random_state=seed)
        test, found = spam.drop(train.index), find_hotspots(train, "yesno")
        covered = np.logical_or.accumulate([rule.mask(test) for rule in found])
        fifth = next(rows for rows in covered if rows.mean() >= 0.2)
        lifts.append((test["yesno"][fifth] == "y").mean() / (spam["yesno"] == "y").mean())
        assert max(len(rule.conditions) for rule in found) <= 4
    assert np.mean(lifts) > 2.35


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("clusters", [4, "auto"])
def test_planted_groups_are_recovered_and_described(way, clusters):
    frame, truth = planted(seed=1)
    found = find_hotspots(frame, "left", clusters=clusters, describe=way)
    assert adjusted_rand_score(truth, found.labels) > 0.99
    fresh, fresh_truth = planted(seed=2)
    assert (found[0].mask(fresh) == (fresh_truth == 0)).mean() > 0.995
    assert any((rule.mask(fresh) == (fresh_truth == 1)).all() for rule in found)
    assert {each.column for rule in found for each in rule.conditions}.isdisjoint({"noise", "member"})
    assert adjusted_rand_score(fresh_truth, found.assign(fresh)) > 0.99
    assert way != "auto" or len(found) == 2


def test_noise_columns_do_not_decide_the_clusters():
    random = np.random.default_rng(0)
    truth = random.integers(0, 4, 2000)
    data = {name: random.normal(size=2000) + 8 * side for name, side in (("x", truth % 2), ("y", truth // 2))}
    data |= {name: random.choice(["u", "v"], 2000) for name in "abc"}
    assert adjusted_rand_score(truth, find_hotspots(data, truth == 0, clusters=4).labels) > 0.99


def test_the_target_has_no_say_in_the_clusters_or_the_rules_tried():
    frame, _ = planted()
    other = frame["left"].shuffle(1).scatter(range(100), None)
    one, two = find_hotspots(frame, "left"), find_hotspots(frame.with_columns(other), "left")
    assert (one.labels == two.labels).all()
    assert one.rules_tried == two.rules_tried
    assert two.clusters["size"].sum() == len(frame) - 100


def test_units_and_threads_change_nothing():
    frame, _ = planted(20_000)
    one = find_hotspots(frame, "left", threads=1)
    assert find_hotspots(frame, "left", threads=3).to_polars().equals(one.to_polars())
    assert (find_hotspots(frame.with_columns(pl.col("spend") / 1024), "left").labels == one.labels).all()


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("direction", ["high", "low"])
@pytest.mark.parametrize("target", ["left", "spend"])
def test_figures_are_those_of_all_rows(way, direction, target, monkeypatch):
    monkeypatch.setattr(fitting, "_SAMPLE_ROWS", 700)
    frame, _ = planted(1500)
    found = find_hotspots(frame, target, describe=way, direction=direction, clusters=7, depth=3)
    y, sign = frame[target].to_numpy().astype(float), 1 if direction == "high" else -1
    for row in found.clusters.iter_rows(named=True):
        own = y[found.labels == row["cluster"]]
        assert [row["size"], row["score"]] == pytest.approx([len(own), own.mean()])
        assert row["lift"] == pytest.approx(own.mean() / y.mean())
        assert row["interval_low"] <= row["score"] <= row["interval_high"]
        assert sign * row["lift"] <= sign or row["cluster"] in {rule.cluster for rule in found}
    for rule in found:
        inside, members = rule.mask(frame), found.labels == rule.cluster
        size, hits = int(inside.sum()), round(y[inside].sum())
        assert [rule.size, rule.mean] == pytest.approx([size, y[inside].mean()])
        assert [rule.precision, rule.recall] == pytest.approx(
            [members[inside].mean(), inside[members].mean()]
        )
        assert len(rule.conditions) <= 3
        if target == "left":
            assert rule.interval == pytest.approx(stats.binomtest(hits, size).proportion_ci(method="wilson"))
            assert rule.quality == pytest.approx(sign * rule.interval[sign < 0], abs=1e-12)
            table = [[hits, size - hits], [y[~inside].sum(), (1 - y[~inside]).sum()]]
            alone = stats.fisher_exact(table, "greater" if sign > 0 else "less").pvalue
            assert rule.p_value == pytest.approx(min(alone * found.rules_tried, 1), rel=1e-6, abs=0)
        else:
            spread = max(y[inside].std(ddof=1), y.std())
            assert rule.quality == pytest.approx(sign * rule.mean - 1.959964 * spread / size**0.5, rel=1e-5)
    ranks = [(rule.p_value > 0.05, -rule.quality) for rule in found]
    assert ranks == sorted(ranks)


@pytest.mark.parametrize("target", ["left", "spend"])
def test_the_way_that_many_rows_are_added_up_gives_the_same_rules(target, monkeypatch):
    frame, _ = planted(1500)
    expected = find_hotspots(frame, target, clusters=3)
    monkeypatch.setattr(heat, "_FEW_ROWS", 0)
    found = find_hotspots(frame, target, clusters=3)
    assert (
        [(rule.description, rule.size) for rule in found]
        == [(rule.description, rule.size) for rule in expected]
        != []
    )


def test_a_few_lucky_rows_do_not_lead_the_list():
    found = find_hotspots(Path(__file__).parents[2] / "examples/faults.csv", "fault")
    real = [rule.p_value <= 0.05 for rule in found]
    assert real == sorted(real, reverse=True) and real[0] and not real[-1]
    assert min(rule.size for rule in found) >= 20
    assert f"Significant: {sum(real)} of these {len(real)} rules" in str(found)


def test_one_row_does_not_make_a_mean_certain():
    y = np.append(np.arange(30.0), 100)
    found = find_hotspots({"x": y}, y, clusters=np.arange(31) // 15)
    assert found.scores[0].size == 1
    assert found.scores[0].interval == pytest.approx(100 + 1.959964 * y.std() * np.array([-1, 1]))


@pytest.mark.parametrize("seed", range(4))
def test_a_start_of_k_means_and_its_silhouette_are_those_of_scikit_learn(seed):
    points = np.random.default_rng(seed).lognormal(size=(1500, 2 + seed))
    points -= points.mean(axis=0)
    count = 3 + 4 * seed
    theirs = KMeans(count, n_init=1, random_state=seed).fit(points)
    ours = lloyd(points, spread_centres(points, count, seed), np.zeros(1))
    assert ours.centres == pytest.approx(theirs.cluster_centers_)
    assert (ours.labels == theirs.labels_).all() and ours.inertia == pytest.approx(theirs.inertia_)
    silhouette = clustering._silhouette(pairwise_distances(points), ours.labels)
    assert silhouette == pytest.approx(silhouette_score(points, ours.labels))


def test_k_means_fills_an_empty_cluster_and_stops_when_told():
    points, centres = np.array([[-3.0], [-1], [1], [3]]), np.array([[0.0], [50]])
    assert np.bincount(lloyd(points, centres, np.zeros(1)).labels, minlength=2).all()
    assert (lloyd(points, centres, np.ones(1)).centres == centres).all()


def test_the_profile_is_each_columns_plain_mean_or_share():
    frame, _ = planted()
    found = find_hotspots(frame, "left", clusters=4)
    rows = frame.to_pandas().assign(joined=frame["joined"].cast(pl.Datetime("us")).cast(pl.Int64).to_numpy())
    assert set(found.profile["column"]) == set(frame.columns) - {"left"}
    for cluster, name, measure, level, *figures in found.profile.iter_rows():
        cells = {"mean": rows[name], "missing": rows[name].isna()}.get(measure)
        cells = rows[name].astype(str).str.lower() == level if cells is None else cells
        inside = cells[found.labels == cluster].mean()
        if np.isnan(inside):
            assert figures[0] is None
        else:
            difference = (inside - cells.mean()) / cells.std(ddof=0)
            assert figures == pytest.approx([inside, cells.mean(), difference], abs=1e-9)
    assert found.clusters["channel"][1] == "web"
    assert found.clusters["joined"][1].year == 2023


@pytest.mark.parametrize("high", [1, 1.01])
def test_five_perfect_rows_do_not_outrank_five_hundred_nearly_perfect(high):
    labels = np.repeat(["few", "many", "rest"], [5, 500, 1000])
    y = np.concatenate([np.full(5, high), np.arange(500) % 20 > 0, np.arange(1000) % 10 == 0])
    found = find_hotspots({"x": np.repeat([1, 2, 3], [5, 500, 1000])}, y, clusters=labels)
    assert found.clusters["cluster"].to_list() == ["many", "few", "rest"]
    assert [rule.cluster for rule in found] == ["many", "few"]


@pytest.mark.parametrize("draw", [lambda r: r.random(600) < 0.1, lambda r: r.lognormal(0, 1.5, 600)])
def test_noise_is_seldom_significant(draw):
    frame, random = planted(600)[0], np.random.default_rng(9)
    results = [find_hotspots(frame, draw(random), clusters=5) for _ in range(12)]
    assert sum(any(rule.p_value < 0.05 for rule in found) for found in results) <= 1
    assert "may well be chance" in str(results[0])


@pytest.mark.parametrize("seed", range(3))
def test_the_tree_is_scikit_learns(seed):
    random = np.random.default_rng(seed)
    points = random.integers(0, 12, (3000, 3)).astype(float)
    labels = ((points[:, None] - random.uniform(0, 12, (5, 3))) ** 2).sum(axis=2).argmin(axis=1)
    data = dict(zip("abc", points.T, strict=True))
    found = find_hotspots(data, random.random(3000), clusters=labels, describe="tree")
    tree = DecisionTreeClassifier(max_leaf_nodes=32, min_samples_leaf=7, random_state=0).fit(points, labels)
    masks = np.array([rule.mask(data) for rule in found])
    nodes = tree.decision_path(points).toarray().T[1:] > 0
    overlaps = [((masks & node).sum(axis=1) / (masks | node).sum(axis=1)).max() for node in nodes]
    # Simplifying adds up to 3% to a rule's rows, and the two break ties differently.
    assert np.mean(np.array(overlaps) > 0.97) > 0.9


def test_tree_paths_are_merged_and_missing_cells_get_a_branch():
    x = np.tile(np.append(np.arange(90.0), [np.nan] * 10), 10)
    labels = np.where(np.isnan(x), 3, np.nan_to_num(x) // 30)
    found = find_hotspots({"x": x}, labels == 1, clusters=labels, describe="tree")
    exact = {rule.description for rule in found if rule.precision == rule.recall == 1}
    assert exact == {"x < 30", "30 <= x < 60", "x >= 60", "x is missing"}


def test_levels_on_a_path_are_said_as_a_set():
    town = np.repeat(list("abcde"), [400, 300, 200, 50, 50])
    labels = np.repeat([0, 1, 2, 3], [400, 300, 200, 100])
    found = find_hotspots({"town": town}, labels == 3, clusters=labels, describe="tree")
    assert found[0].description == "town in {d, e}"


def test_pruning_keeps_the_splits_that_save_enough():
    x = np.arange(1000.0)
    labels = np.searchsorted([500, 950], x, "right")
    sizes = [
        sorted(rule.size for rule in find_hotspots({"x": x}, -x, clusters=labels, describe="tree", prune=cp))
        for cp in (0.09, 0.11)
    ]
    # The root misplaces 500 rows, and the second split saves 50 of them.
    assert sizes == [[50, 450, 500, 500], [500, 500]]


def test_a_cluster_that_the_sample_misses_is_described(monkeypatch):
    monkeypatch.setattr(fitting, "_SAMPLE_ROWS", 300)
    x = np.append(np.random.default_rng(0).random(20_000), [9] * 4)
    labels = (x > 0.5).astype(int) + (x > 5)
    (rule,) = find_hotspots({"x": x}, x > 5, clusters=labels)
    assert (rule.cluster, rule.precision, rule.recall) == (2, 1, 1)


def test_a_far_centre_does_not_blur_the_near_ones():
    centres = np.array([[0.0], [1.0], [2.0], [1e10]])
    assert clustering.nearest(np.array([[0.4], [0.6], [1.4], [1.6]]), centres).tolist() == [0, 1, 1, 2]
