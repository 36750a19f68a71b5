"""Descriptions, labels and preferences as the target of a table that is not in memory."""

import polars as pl
import pytest

import standout

TARGET = "cost >= 115 and dose < 50"
TEXTBOOK = {"diverse": False, "alpha": None, "k": 3, "depth": 2, "bins": 4}


@pytest.mark.parametrize("options", [{"k": 2}, TEXTBOOK])
@pytest.mark.parametrize("target", [TARGET, standout.Labels("ill", "treated", "dose > 15")])
def test_the_figures_are_those_of_all_the_rows(sampled, frame, folder, target, options):
    found = standout.find_subgroups(folder, target, ignore="ward", **options)
    assert found.population.size == frame.drop_nulls(["dose", *["cost"] * (target == TARGET)]).height
    for line in found.subgroups or [found.closest_miss]:
        assert {each.column for each in line.conditions} <= set(frame.columns) - {"dose"}
        for data in (frame, folder):
            scored = standout.score_subgroup(data, target, where=line)
            assert (line.size, line.mean) == (scored.size, pytest.approx(scored.mean))
    large, small = (found.evaluate(data, by="smoker") for data in (folder, frame))
    assert large["mean"].to_list() == pytest.approx(small["mean"].to_list())


def test_preferences_are_those_of_all_the_rows(sampled, frame, tmp_path):
    frame = frame.select(
        "town", "age", tea=pl.col("count") + 2 * (pl.col("age") > 60), cola=pl.col("ward") % 5
    )
    frame.write_parquet(tmp_path / "tastes.parquet")
    target = standout.Preferences("tea", "cola")
    (line, *_) = standout.find_subgroups(tmp_path / "tastes.parquet", target)
    assert line.conditions[0].column == "age"
    assert line.mean == pytest.approx(standout.score_subgroup(frame, target, where=line).mean)
