import json
import pickle
import re
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from charts.cases import CASES, FAULTS, PATH_LIKE, QUOTES, SCRIPT, baskets, case
from scipy.spatial import ConvexHull

import standout
from standout import InputError
from standout.present import embedding
from standout.present.charts import style
from standout.stats.roc import hull


def drawn(chart):
    """A chart's width, and the text in it, as Vega draws them."""
    svg = embedding.svg(chart)
    assert not re.search(r"NaN|undefined|Infinity", svg)
    root = ElementTree.fromstring(svg)
    texts = [" ".join(each.itertext()) for each in root.iter("{http://www.w3.org/2000/svg}text")]
    return float(root.get("width")), " | ".join(texts).replace("\u200b", "")


def records(chart, field):
    """The records of the chart's data that have a field."""
    sets = chart.to_dict(validate=False)["datasets"].values()
    return [record for each in sets for record in each if field in record]


@pytest.mark.parametrize("name", CASES)
def test_every_chart_of_every_result_is_drawn_at_its_width(name):
    found, width = case(name), 360 if len(name) % 2 else 720
    for kind in found.plot_kinds():
        drawn_width, text = drawn(found.plot(kind, width=width))
        assert 0.3 * width < drawn_width < 1.12 * width, kind
        assert text


def test_the_kinds_follow_the_target():
    common = {"overview", "grid", "size", "distribution", "contributions"}
    assert set(case("share").plot_kinds()) - {"drivers"} == common | {"roc", "overlap"}
    assert (
        set(case("one mean").plot_kinds()) - {"drivers"}
        == set(case("miss").plot_kinds()) - {"drivers"}
        == common
    )
    assert case("nothing").plot_kinds() == ["overview"]


@pytest.mark.parametrize("name", ["share", "adjusted"])
def test_charts_are_valid_and_survive_saving(name, tmp_path):
    found = case(name)
    found.save(tmp_path / "found.json")
    copy = pickle.loads(pickle.dumps(standout.load(tmp_path / "found.json")))
    for kind in found.plot_kinds():
        assert copy.plot(kind).to_dict(validate=False) == found.plot(kind).to_dict(validate=True)


def test_picture_files(tmp_path):
    chart = case("share").plot()
    chart.save(tmp_path / "chart.png")
    chart.save(tmp_path / "chart.svg")
    assert (tmp_path / "chart.png").read_bytes().startswith(b"\x89PNG")
    assert "seal_supplier = Borealis" in (tmp_path / "chart.svg").read_text()


def test_the_overview_has_each_figure():
    found = case("adjusted")
    shown = [
        (r["mean"], (r["low"], r["high"]), r["baseline"], r["expected"])
        for r in records(found.plot(), "mean")
    ]
    assert shown == [(s.mean, s.interval, s.baseline, s.expected) for s in found]
    assert "95%" in drawn(found.plot())[1]
    text = drawn(case("textbook").plot())[1]
    assert "95% intervals" not in text
    assert "The first 30 of 40" in text


def test_a_miss_is_not_shown_as_a_finding():
    found = case("miss")
    assert all("closest miss" in drawn(found.plot(kind))[1] for kind in ("overview", "distribution"))


@pytest.mark.parametrize(("name", "target"), [("share", "fault"), ("classes", "plant")])
def test_shares_match_the_rows(name, target):
    found, cells = case(name), pl.read_csv(FAULTS)[target].to_numpy()
    points = sorted((r["x"], r["y"]) for r in records(found.plot("roc"), "area"))
    rates = [
        (s.mask(FAULTS)[cells != s.value].mean(), s.mask(FAULTS)[cells == s.value].mean()) for s in found
    ]
    assert np.allclose(points, sorted(rates))
    inside, hits = found[-1].mask(FAULTS), cells == found[-1].value
    bars = [record["share"] for record in records(found.plot("distribution", -1), "share")]
    assert bars == pytest.approx([hits[inside].mean(), hits[~inside].mean()])


def test_pies_have_areas_by_size():
    found = case("share")
    radii = np.array([record["radius"] for record in records(found.plot("grid"), "radius")][::2])
    assert (radii / radii[0]) ** 2 == pytest.approx([1, *(each.size / 2000 for each in found)])
    assert "106 of 183: 57.9%, p = " in drawn(found.plot("grid"))[1]


@pytest.mark.parametrize("seed", range(5))
def test_the_hull_is_the_convex_one(seed):
    points = [(0.0, 0.0), (1.0, 1.0), *map(tuple, np.random.default_rng(seed).random((30, 2)).tolist())]
    corners = [points[at] for at in ConvexHull(points).vertices]
    assert hull(points[2:]) == sorted((x, y) for x, y in corners if y >= x)


@pytest.mark.parametrize("name", ["share", "within", "adjusted"])
def test_contributions_lead_from_the_population_to_the_subgroup(name):
    first = case(name)[0]
    start, *steps, _ = records(case(name).plot("contributions"), "is_step")
    assert (start["end"], steps[-1]["end"]) == pytest.approx((first.baseline, first.mean))
    assert len(steps) == len(first.conditions) - (name == "within")


def test_overlap_reads_along_a_line():
    found = case("share")[::-1]
    masks = [each.mask(FAULTS) for each in found]
    shares = [record["share"] for record in records(found.plot("overlap"), "is_own")]
    assert shares == pytest.approx([other[one].mean() for one in masks for other in masks])


def test_a_subgroup_of_ones_own():
    found, idea = case("share"), standout.score_subgroup(FAULTS, "fault", "yes", where="plant = Porto")
    assert "overlap" not in found.plot_kinds(idea)
    assert all("plant = Porto" in drawn(found.plot(kind, idea))[1] for kind in found.plot_kinds(idea))


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("share", {"kind": "overveiw"}, "Did you mean 'overview'"),
        ("share", {"subgroup": 3}, "from 0 to 2"),
        ("share", {"subgroup": "plant = Leeds"}, "must be a Subgroup"),
        ("share", {"width": 10}, "width must be"),
        ("hot spots", {"kind": "cluster"}, "Did you mean 'clusters'"),
        ("hot spots", {"kind": "clusters", "subgroup": 0}, "takes no subgroup"),
        ("one mean", {"kind": "roc"}, "needs a target that is a share"),
        ("one mean", {"kind": "overlap"}, "needs two"),
        ("tiny groups", {"kind": "distribution"}, "at least 10 rows"),
    ],
)
def test_bad_requests(name, arguments, message):
    with pytest.raises(InputError, match=message):
        case(name).plot(**arguments)


@pytest.mark.parametrize("name", ["hostile mean", "hostile share"])
def test_users_text_stays_text(name):
    found = case(name)
    text = drawn(found.plot(width=1600))[1]
    assert all(each in text for each in (PATH_LIKE, SCRIPT, "{{7*7}} &amp;"))
    for kind in found.plot_kinds():
        assert not re.search("</script|<!--", found.plot(kind).to_json(validate=False), re.IGNORECASE)


@pytest.mark.parametrize("runs", [5, 40])
def test_the_null_distribution(runs):
    null = standout.swap_randomise(FAULTS, "fault", "yes", runs=runs, depth=1)
    assert sum(record["runs"] for record in records(null.plot(), "runs")) == runs
    text = drawn(null.plot())[1]
    assert f"The real data: {null.observed:#.3g}" in text
    assert ("Significant at 0.05" in text) == (runs == 40)  # Five runs cannot reach it.


def test_clusters_and_their_profiles():
    found, table = case("hot spots"), pl.read_csv(FAULTS, try_parse_dates=True)
    groups = table.group_by(cluster=pl.Series(found.labels)).agg(pl.len(), pl.mean("repair_cost", "humidity"))
    points = sorted((r["x"], r["y"]) for r in records(found.plot("clusters"), "area"))
    assert np.allclose(points, sorted(groups.select("len", "repair_cost").rows()))
    cells = {r["hint"].partition(":")[0]: r["gap"] for r in records(found.plot("profiles"), "gap")}
    for cluster, humidity in groups.select("cluster", "humidity").rows():
        gap = (humidity - table["humidity"].mean()) / table["humidity"].std(ddof=0)
        assert cells[f"Cluster {cluster}, humidity"] == pytest.approx(gap)
    assert found[:0].plot_kinds() == ["overview", "clusters", "profiles"]
    assert found[:0].plot("clusters").to_dict() == found.plot("clusters").to_dict()


def test_baskets():
    rules = standout.find_rules(baskets())
    points = {(r["x"], r["y"]) for r in records(rules.plot(), "hint")}
    assert points == set(rules.to_polars().select("support", "lift").rows())
    assert all(each in drawn(rules.plot(width=2000))[1] for each in (SCRIPT, QUOTES))
    assert rules.plot("fit").to_dict() == rules.model.plot().to_dict()
    assert "No rules" in drawn(rules[:0].plot())[1]


def test_many_itemsets_are_thinned_to_their_outline():
    itemsets = standout.find_itemsets(baskets(), min_support=1)
    lifts = [record["y"] for record in records(itemsets.plot(), "hint")]
    assert len(lifts) < 1000 < 5000 < len(itemsets)
    assert max(lifts) > itemsets.to_polars()["lift"].max() / 1.5
    with pytest.raises(InputError, match="without a model"):
        itemsets.plot("fit")


def test_a_log_scale_has_no_zero_for_vega_to_warn_of():
    specification = json.dumps(case("share").plot("size").to_dict(validate=False))
    scales = [json.loads(each) for each in re.findall(r'\{[^{}]*"type": "log"[^{}]*\}', specification)]
    assert scales and all("zero" not in scale for scale in scales)


def test_long_names_keep_what_tells_them_apart():
    names = [
        f"{'Organic fair trade coffee, ' * 9}{roast} roast{', in a bag of 500 g' * 9}"
        for roast in ("dark", "light")
    ]
    labels = style.wrap_each([[names[0], "=> milk"], ["tea", f"+ {names[1]}"]], 200, 4)
    assert ["dark" in labels[0], "light" in labels[1], "milk" in labels[0]] == [True] * 3


@pytest.mark.parametrize("width", [360, 720])
def test_every_numbered_dot_is_in_the_key(width):
    chart = case("textbook").plot("size", width=width)
    numbered = {each["label"] for each in records(chart, "area")} - {""}
    assert {"1"} < numbered <= {each["rank"] for each in records(chart, "rank")}


def test_a_saved_picture_is_named_after_its_chart():
    options = case("share").plot().to_dict(validate=False)["usermeta"]["embedOptions"]
    assert options["downloadFileName"] == "share-of-fault-yes-by-subgroup"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits the address space")
def test_too_little_address_space_costs_the_charts_and_not_the_process(tmp_path):
    case("one mean").save(tmp_path / "found.json")
    code = """
import resource, pytest, standout
resource.setrlimit(resource.RLIMIT_AS, (16 * 10**9,) * 2)
found = standout.load("found.json")
found.report("report.html")
with pytest.raises(standout.InputError, match="ulimit"):
    found.plot().properties(width=300).save("chart.png")
"""
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    report = (tmp_path / "report.html").read_text()
    assert "Charts cannot be drawn here" in report and "model = P200" in report


def test_a_slopes_lines_stay_within_the_data():
    random = np.random.default_rng(0)
    x, group = random.exponential(3, 2000).clip(max=19).round(), random.choice(["a", "b"], 2000)
    y = x * (group == "a") + random.normal(size=2000)
    found = standout.find_subgroups(
        pl.DataFrame({"x": x, "y": y, "group": group}), standout.Regression("x", "y")
    )
    assert min(each["x"] for each in records(found.plot("model"), "side")) == 0
