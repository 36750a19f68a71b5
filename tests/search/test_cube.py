"""The cube finds what the search over many small tables finds."""

import numpy as np
import pytest

import standout
from standout.search import sdmap


@pytest.mark.parametrize("depth", [2, 4])
def test_the_cube_lists_the_same_subgroups(monkeypatch, depth):
    random = np.random.default_rng(depth)
    table = {name: random.choice(["p", "q", "r", None], 900) for name in "abc"}
    table |= {"d": random.integers(5, size=900), "x": random.normal(size=900), "y": random.normal(size=900)}
    options = {
        "ignore": ["x", "y"],
        "depth": depth,
        "k": 40,
        "diverse": False,
        "alpha": None,
        "method": "sdmap",
    }
    used, cube = [], sdmap.cube
    monkeypatch.setattr(sdmap, "cube", lambda problem: used.append(problem) or cube(problem))
    fast = standout.find_subgroups(table, standout.Correlation("x", "y"), **options)
    monkeypatch.setattr(sdmap, "suits_cube", lambda _: False)
    assert used and fast == standout.find_subgroups(table, standout.Correlation("x", "y"), **options)
