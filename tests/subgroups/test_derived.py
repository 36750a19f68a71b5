"""Calendar parts, tags and words, from the search to all that a result can do."""

import duckdb
import numpy as np
import polars as pl
import pytest
from tickets import PLANTS, has_word, planted, tickets

import standout
from standout.subgroups.breakdown import Breakdown

TICKETS = tickets()


def parts(description):
    return set(description.split(" and "))


@pytest.mark.parametrize("description", PLANTS)
def test_a_planted_group_is_found_alone(description):
    data, inside = planted(TICKETS, description, z=25)
    found = standout.find_subgroups(data, "y")
    assert [parts(each.description) for each in found] == [parts(description)]
    assert found[0].size == inside.sum() and (found[0].mask(data) == inside).all()
    assert duckdb.from_arrow(data.to_arrow()).filter(found[0].to_sql("duckdb")).shape[0] == inside.sum()


@pytest.mark.parametrize("frame", [pl.DataFrame, lambda data: data.to_pandas()])
def test_a_column_of_lists(frame):
    data, inside = planted(TICKETS, "tags has Sci-Fi")
    data = frame(data.with_columns(pl.col("tags").str.split("|")))
    found = standout.find_subgroups(data, "y")
    assert found[0].description == "tags has Sci-Fi" and (found[0].mask(data) == inside).all()
    assert "it holds lists" in " ".join(standout.find_subgroups(data, "y", derive=False).notes)
    with pytest.raises(standout.InputError, match="holds lists"):
        standout.find_subgroups(data, "tags")


def test_a_rare_word_for_a_model_target():
    random, inside = np.random.default_rng(0), TICKETS.select(has_word("refund")).to_series().to_numpy()
    x, noise = random.normal(size=(2, len(inside)))
    data = TICKETS.with_columns(x=x, y=pl.Series(noise) + 3 * inside * x)
    assert standout.find_subgroups(data, standout.Regression("x", "y"))[0].description == "comment has refund"


def test_all_that_a_result_does(tmp_path):
    opened = pl.col("opened").dt
    hot = (opened.weekday() >= 6) & (opened.hour() >= 18)
    noise = np.random.default_rng(0).normal(size=len(TICKETS))
    data = TICKETS.with_columns(y=pl.Series(noise) + 3 * hot + 3 * has_word("refund"))
    within = "opened >= 2021-02-01 and weekday(opened) != Tue"
    found = standout.find_subgroups(data, "y", within=within)
    assert {frozenset(parts(each.description) - parts(within)) for each in found} == {
        frozenset({"weekday(opened) in {Sat, Sun}", "hour(opened) >= 18"}),
        frozenset({"comment has refund"}),
    }
    assert all("opened >= 2021-02-01" in each.description for each in found)
    for each in found:
        assert each.mask(data).sum() == each.size
        assert sum(each.contributions) == pytest.approx(each.mean - each.baseline)
        assert standout.score_subgroup(data, "y", where=each.description).size == each.size
    found.save(tmp_path / "found.json")
    assert standout.load(tmp_path / "found.json") == found
    assert found.evaluate(data)["size"].to_list() == [each.size for each in found]
    shown = [found.to_json(), str(found), *found.sentences()]
    shown += [found.plot(kind, each).to_json() for each in found[:2] for kind in found.plot_kinds(each)]
    assert not any(text[:30] in " ".join(shown) for text in data["comment"])


def test_shuffles_do_not_depend_on_each_other():
    data = planted(tickets(600), "tags has Sci-Fi")[0].select("comment", "y")
    short, long = (standout.swap_randomise(data, "y", runs=runs, derive=True, depth=2) for runs in (2, 4))
    best = standout.find_subgroups(data, "y", derive=True, depth=2, diverse=False, alpha=None, k=1)[0]
    assert set(short.qualities) < set(long.qualities) and long.observed == best.quality


def test_the_breakdown_has_a_list_for_each_part():
    data, inside = planted(TICKETS, "tags has Sci-Fi")
    slices = Breakdown(standout.read_table(data), "y").inside([])
    assert {"opened", "weekday(opened)", "hour(opened)", "tags", "comment"} <= set(slices.columns)
    assert [each.condition.label for each in slices.largest("weekday(opened)", 7)[0]][::6] == ["Mon", "Sun"]
    tags = {each.condition.label: each.size for each in slices.largest("tags", 7)[0]}
    assert tags["has Sci-Fi"] == inside.sum()


def test_hot_spots(tmp_path):
    data, inside = planted(TICKETS, "tags has Sci-Fi", z=30)
    lists = data.select(pl.col("tags").str.split("|"), "y")
    found = standout.find_hotspots(lists, "y")
    assert "tags has Sci-Fi" in found[0].description and found.clusters["tags"][0] == "Sci-Fi"
    found.save(tmp_path / "hot.json")
    assert (standout.load(tmp_path / "hot.json").assign(lists) == found.labels).all()
    for description in ("22 <= hour(opened) < 3", "comment has refund"):
        data, inside = planted(TICKETS, description)
        assert standout.find_hotspots(data, "y", clusters=inside)[0].description == description
