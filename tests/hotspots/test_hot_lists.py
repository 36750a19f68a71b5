"""What the list says: hot clusters first, distinct rules, nothing on noise, and segments without a target."""

import re

import duckdb
import numpy as np
import polars as pl
import pytest
from mixed_groups import planted
from sklearn.metrics import adjusted_rand_score

import standout
from standout import InputError, find_hotspots
from standout.cli import main
from standout.hotspots import fitting


def sloping(seed, rows=3000):
    """One cloud whose target rises along two columns, so that many alike rules are hot."""
    random = np.random.default_rng(seed)
    points = random.normal(size=(rows, 4)) + random.normal(size=(rows, 1))
    return pl.DataFrame(points, list("abcd")), points[:, 0] - points[:, 1] / 2 + random.normal(size=rows)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("is_share", [True, False])
def test_no_two_rules_overlap_by_more_than_half(seed, is_share):
    frame, y = sloping(seed)
    masks = np.array([rule.mask(frame) for rule in find_hotspots(frame, y > 1 if is_share else y)], float)
    both = masks @ masks.T
    overlaps = both / (both.diagonal() + both.diagonal()[:, None] - both)
    assert len(masks) > 8
    assert np.triu(overlaps, 1).max() <= 0.5


def test_of_two_hot_clusters_that_no_rule_tells_apart_one_is_described():
    x, random = np.arange(2000) % 100, np.random.default_rng(0)
    labels = np.where(x < 70, 0, random.integers(1, 3, 2000))
    found = find_hotspots({"x": x}, x >= 70, clusters=labels, parts=0)
    assert [rule.description for rule in found] == ["x >= 70"]


def test_the_display_leads_with_the_hottest_clusters_best_rule_and_the_sequence_with_the_hottest_rule():
    frame, y = sloping(0)
    found = find_hotspots(frame, y)
    lines = str(found).split("The clusters, hottest first")[0].splitlines()
    titles = [int(match[1]) for line in lines if (match := re.match(r" +Cluster (\d+):", line))]
    hot = [each.label for each in found.scores if each.score > y.mean()]
    assert titles[: len(hot)] == hot
    numbered = [match for line in lines if (match := re.match(r" ?(\d+)  (part: )?", line))]
    shown = [found[int(match[1]) - 1] for match in numbered]
    assert sorted(map(id, shown)) == sorted(map(id, found))
    own = [rule for rule in found if rule.cluster == hot[0]]
    assert shown[0] == max(own, key=lambda rule: 1 / (1 / rule.precision + 1 / rule.recall)) != found[0]
    assert [bool(match[2]) for match in numbered[: len(own) + 1]] == [False, *[True] * (len(own) - 1), False]
    assert not re.search("precision|recall", str(found) + found._repr_html_())


@pytest.mark.parametrize("way", ["auto", "search"])
def test_on_noise_everything_says_that_nothing_stands_out(way, tmp_path):
    frame, _ = sloping(0)
    found = find_hotspots(frame, np.random.default_rng(1).random(3000) < 0.2, describe=way)
    assert len(found) == (0 if way == "auto" else 10)
    assert all(text.endswith("This may be chance.") for text in found.sentences())
    for said in (str(found), found._repr_html_(), found.plot("clusters").to_json()):
        assert "Nothing stands out" in said
    assert re.search("<h1[^>]*>Nothing stands out", found.to_html())
    found.save(tmp_path / "noise.json")
    assert standout.load(tmp_path / "noise.json") == found


@pytest.mark.parametrize("is_share", [True, False])
def test_noise_that_is_copied_is_still_noise(is_share):
    frame, noise = sloping(0, 600)[0], np.random.default_rng(1).normal(size=600)
    frame = pl.concat([frame.with_columns(y=noise > 1 if is_share else noise)] * 4)
    found = find_hotspots(frame, "y")
    assert "duplicates count once" in found.notes[0]
    assert len(found) == 0 < len(find_hotspots(frame, "y", groups=False))


def test_a_very_wide_table_is_described_by_its_telling_columns(monkeypatch):
    monkeypatch.setattr(fitting, "_MOST_DESCRIBING", 20)
    points = np.random.default_rng(0).normal(size=(600, 80))
    labels = (points[:, 70] > 1).astype(int)
    found = find_hotspots(pl.DataFrame(points), labels == 1, clusters=labels)
    assert (found[0].description, found.profile["column"].n_unique()) == ("column_70 >= 1", 80)


def test_without_a_target_the_clusters_are_segments_largest_first():
    frame, truth = planted(seed=1)
    found = find_hotspots(frame, ignore="left", clusters=4)
    assert adjusted_rand_score(truth, found.labels) > 0.99
    assert (found.labels == find_hotspots(frame, "left", clusters=4).labels).all()
    assert (found.assign(frame) == found.labels).all()
    sizes = [segment.size for segment in found]
    assert sizes == sorted(np.bincount(found.labels), reverse=True) == found.clusters["size"].to_list()
    assert len({segment.name for segment in found}) == 4
    for segment in found:
        inside, members = segment.mask(frame), found.labels == segment.cluster
        assert segment.rule_size == inside.sum()
        assert (
            segment.rule_size
            == duckdb.sql(f"SELECT count(*) FROM frame WHERE {segment.to_sql()}").fetchall()[0][0]
        )
        assert [segment.precision, segment.recall] == pytest.approx(
            [members[inside].mean(), inside[members].mean()]
        )
        assert min(segment.precision, segment.recall) > 0.95
        assert segment.name in str(found)
    assert found[1:3].to_polars().equals(found.to_polars()[1:3])
    assert found.stands_out
    assert "Nothing stands out" not in str(found)


def test_names_say_what_sets_a_segment_apart():
    kind = np.repeat([0, 1, 2], [50, 30, 20])
    data = {
        "spend": np.array([5, 90, 5])[kind],
        "member": np.array([0, 0, 1])[kind],
        "town": np.array(["a", "b", "b"])[kind],
    }
    found = find_hotspots(data, clusters=3)
    assert [each.name for each in found] == ["town a, low spend", "high spend, town b", "member, town b"]
    assert [each.name for each in find_hotspots(data, clusters="town")] == ["a", "b"]


def test_a_name_tells_its_segment_from_the_one_most_like_it_and_says_nothing_twice():
    random, kind = np.random.default_rng(0), np.arange(600) % 6
    year = 2000 + 8 * (kind // 2) + random.random(600)
    data = {"year": year, "serial": 3 * year, "married": kind % 2 == 0}
    found = find_hotspots(data, clusters=6, columns=list(data))
    assert found.names[found.labels[0]] in ("early year, married", "low serial, married")
    assert found.names[found.labels[5]] in ("late year, not married", "high serial, not married")


def test_every_view_of_the_segments_of_noise_says_that_nothing_stands_out(tmp_path, capsys):
    frame = pl.DataFrame(np.random.default_rng(0).normal(size=(900, 5)))
    frame.write_parquet(table := tmp_path / "noise.parquet")
    find_hotspots(frame, clusters=3).save(saved := tmp_path / "noise.json")
    found = standout.load(saved)
    assert not found.stands_out
    assert not found[:1].stands_out
    assert found.to_polars()["name"].to_list() == [f"arbitrary slice {each.cluster}" for each in found]
    main(["hotspots", str(table), "--clusters", "3"])
    for said in (capsys.readouterr().out, str(found), *found.sentences()):
        assert said.startswith("Nothing stands out.")
    for said in (found._repr_html_(), *(found.plot(kind).to_json() for kind in found.plot_kinds())):
        assert "Nothing stands out." in said
    assert re.search("<h1[^>]*>Nothing stands out", found.to_html())
    main(["apply", str(saved), str(table)])
    assert "Nothing stands out" in capsys.readouterr().err
    assert find_hotspots(frame, clusters=np.arange(900) % 2).stands_out


NOISE = {
    "heavy tails": lambda random: random.standard_cauchy(300),
    "counts": lambda random: random.poisson(30, 300),
    "rare levels": lambda random: np.array(list("abcdefghij"))[random.geometric(0.5, 300).clip(0, 9)],
    "gaps": lambda random: np.where(random.random(300) < 0.02, np.nan, random.random(300)),
}


@pytest.mark.parametrize("column", NOISE.values(), ids=NOISE)
def test_many_independent_columns_are_no_groups(column):
    random = np.random.default_rng(1)
    assert not find_hotspots({f"x{n}": column(random) for n in range(60)}, clusters=2, depth=1).stands_out


@pytest.mark.parametrize("shape", ["grid", "ring", "small group", "few rows"])
def test_groups_count_though_no_two_columns_are_correlated(shape):
    random = np.random.default_rng(2)
    (x, y), angle = random.normal(size=(2, 600)), random.uniform(0, 2 * np.pi, 600)
    x, y = {
        "grid": (x + 6 * random.integers(0, 3, 600), y + 6 * random.integers(0, 3, 600)),
        "ring": (x + 7 * np.cos(angle), y + 7 * np.sin(angle)),
        "small group": (x + 9 * (angle < 0.7), y),
        "few rows": (x[:30] + 15 * (np.arange(30) % 2), y[:30]),
    }[shape]
    assert find_hotspots({"x": x, "y": y}, clusters=3).stands_out


def test_a_column_that_restates_the_target_is_pointed_out():
    random = np.random.default_rng(0)
    wage, age = random.lognormal(size=800), random.normal(size=800)
    found = find_hotspots({"wage": wage, "log": np.log(wage), "age": age}, "wage", extremes="keep")
    assert [note.split(" all but")[0] for note in found.notes if "leak" in note] == ["Column 'log'"]


def test_a_mean_of_zero_is_not_printed_as_its_rounding_error():
    kind = np.arange(300) % 3
    gap = np.array([0.1 + 0.2 - 0.3, 1.0, 2.0])[kind]
    assert "gap: 0 (" in str(find_hotspots({"gap": gap, "y": kind == 0}, "y", clusters=3))


def test_segments_are_saved_reported_and_applied(tmp_path, capsys):
    frame = planted()[0].rename({"channel": "<b>channel"})
    frame.write_parquet(table := tmp_path / "rows.parquet")
    saved, report = tmp_path / "segments.json", tmp_path / "segments.html"
    main(["hotspots", str(table), "--clusters", "4", "--save", str(saved), "--report", str(report)])
    found = find_hotspots(table, clusters=4)
    assert capsys.readouterr().out == f"{found}\n"
    assert standout.load(saved) == found
    assert "4 segments of similar rows" in report.read_text()
    assert "<b>channel" not in report.read_text() + found._repr_html_()
    exec(found.to_python(), names := {"data": table})
    assert names["found"] == found
    main(["apply", str(saved), str(table), "-o", str(tmp_path / "out.parquet")])
    assert (
        pl.read_parquet(tmp_path / "out.parquet")[f"segment_{found[1].cluster}"].sum() == found[1].rule_size
    )


@pytest.mark.parametrize("options", [{"value": 1}, {"direction": "low"}, {"describe": "tree"}, {"parts": 0}])
def test_options_that_need_a_target_say_so(options):
    with pytest.raises(InputError, match=f"{next(iter(options))} needs a target"):
        find_hotspots({"x": [1, 2, 9]}, clusters=2, **options)
