"""A result is used on data that is spelled another way, or in a forked process."""

import subprocess
import sys

import numpy as np
import pytest

import standout

RANDOM = np.random.default_rng(0)
MEMBER, EAST = RANDOM.random((2, 400)) < 0.4
AMOUNT = RANDOM.normal(3.0 * MEMBER + 3.0 * EAST)


def table(yes="Yes", no="No", east="01067", west="Köln"):
    return {"member": np.where(MEMBER, yes, no), "place": np.where(EAST, east, west), "amount": AMOUNT}


@pytest.mark.parametrize(
    "spelled",
    [("Y", "N"), ("TRUE", "FALSE"), (True, False), (1, 0), ("yes", "no", "1067", "KO\u0308LN")],
)
def test_levels_may_be_spelled_another_way(spelled):
    for where, rows in [("member = Yes", MEMBER), ("place = '01067'", EAST), ("place = Köln", ~EAST)]:
        subgroup = standout.score_subgroup(table(), "amount", where=where)
        assert (subgroup.mask(table(*spelled)) == rows).all()
    spots = standout.find_hotspots(table(), "amount", clusters=4)
    assert (spots.assign(table(*spelled)) == spots.labels).all()


def test_north_is_not_no():
    north = standout.score_subgroup(table("N", "S"), "amount", where="member = N")
    assert not north.mask(table("No", "S")).any()


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_after_a_fork_results_work_or_refuse():
    script = """if True:
        import os, signal, sys, polars as pl, standout
        data = {"x": list(range(7)) * 30, "y": [0, 0, 0, 0, 0, 1, 1] * 30}
        lists = [["a", "b"], ["a", "b", "c"], ["c"]]
        found, rules = standout.find_subgroups(data, "y"), standout.find_rules(lists, min_support=0.5)
        lazy = pl.DataFrame(data).lazy().sort("x")
        lazy.collect(), found.to_html()
        if os.fork():
            sys.exit(os.wait()[1] != 0)
        signal.alarm(40)
        assert found.to_polars()["size"].to_list() == [60] and "x >= 5" in repr(found)
        jobs = [rules.to_polars, rules.to_json, rules.to_text, found.to_html, lambda: found.evaluate(data)]
        jobs += [lambda: standout.find_rules(lists), lambda: found[0].mask(lazy)]
        jobs += [lambda: found[0].mask({"x": ["1,5", "6"]}), lambda: standout.find_subgroups(lazy, "y")]
        for job in jobs:
            try:
                job()
            except standout.InputError as error:
                assert "spawn" in str(error)
        os._exit(0)
    """
    subprocess.run([sys.executable, "-c", script], check=True)
