"""Tables, and the same tables as folders of files."""

from datetime import date, timedelta
from itertools import pairwise

import numpy as np
import polars as pl
import pytest


def visits(rows, seed=0):
    """Sorted by age, so that no file is like another. Only the oldest live on the moon."""
    random = np.random.default_rng(seed)
    age = np.sort(random.integers(18, 90, rows))
    town = random.choice(["north", "south", "east", "west"], rows).astype(object)
    town[(age > 85) & (random.random(rows) < 0.5)] = "Moon"
    town[random.random(rows) < 0.02] = None
    dose, smoker = random.lognormal(2, 1, rows), random.random(rows) < 0.3
    treated = random.random(rows) < 0.5
    chance = 0.1 + 0.3 * ((dose > 15) & smoker) + 0.5 * (town == "Moon") + 0.2 * (treated & (town == "east"))
    return pl.DataFrame(
        {
            "age": age,
            "town": town.tolist(),
            "dose": np.where(random.random(rows) < 0.03, np.nan, dose),
            "smoker": smoker,
            "treated": treated,
            "seen": [date(2020, 1, 1) + timedelta(int(day)) for day in random.integers(0, 900, rows)],
            "ward": random.integers(0, 150, rows),
            "count": random.integers(0, 4, rows),
            "cost": random.normal(100, 10, rows) + 8 * smoker * (age > 60) + 0.5 * age * (town == "west"),
            "ill": random.random(rows) < chance,
        }
    ).with_columns(pl.col("dose").fill_nan(None), cost=pl.when(pl.col("ward") != 7).then("cost"))


def write(frame, folder, files=5, suffix="parquet"):
    """Files of unequal sizes, the second of which is empty."""
    folder.mkdir(parents=True, exist_ok=True)
    ends = [int(len(frame) * (place / files) ** 1.5) for place in range(files + 1)]
    for number, (start, stop) in enumerate(pairwise([0, ends[1], *ends[1:]])):
        getattr(frame[start:stop], f"write_{suffix}")(folder / f"part-{number}.{suffix}")
    return folder


def assert_same(found, expected):
    assert len(expected) > 0
    assert [(each.description, each.size) for each in found] == [(e.description, e.size) for e in expected]
    for name in ("mean", "quality"):
        assert [getattr(each, name) for each in found] == pytest.approx(
            [getattr(each, name) for each in expected], rel=1e-8
        )
    assert found.population.size == expected.population.size
    assert found.population.mean == pytest.approx(expected.population.mean)
    assert (found.notes, found.kinds) == (expected.notes, expected.kinds)


def assert_true_of(found, frame, target):
    """Each subgroup's size and mean, counted again by polars from its SQL."""
    assert len(found) > 0
    for each in found:
        inside = frame.filter(pl.sql_expr(each.to_sql()))[target].drop_nulls()
        assert (each.size, each.mean) == (len(inside), pytest.approx(inside.mean()))
