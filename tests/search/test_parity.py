"""The textbook top k against what rsubgroup, pysubgroup and Cortana returned."""

import gzip
import json
import math
from functools import cache

import numpy as np
import oracle
import pandas as pd
import pytest

import standout

TEXTBOOK = {"diverse": False, "alpha": None, "nominal": "values"}


@cache
def reference(shared, name):
    with gzip.open(shared / "reference" / f"{name}.json.gz") as file:
        return json.load(file)


def without_repeats(entries, frame, meets):
    """We keep one description of a set of rows, and the peers keep them all."""
    qualities = {}
    for entry in entries:
        rows = np.logical_and.reduce([meets(frame[each["column"]], each) for each in entry["conditions"]])
        qualities.setdefault(rows.tobytes(), entry["quality"])
    return qualities


def assert_same(found, expected, frame, complete):
    qualities = list(expected.values())
    assert [each.quality for each in found][: None if complete else len(qualities)] == pytest.approx(
        qualities, rel=1e-8
    )
    clear = {rows for rows, quality in expected.items() if quality > qualities[-1] + 1e-8 * abs(quality)}
    assert clear <= {each.mask(frame).tobytes() for each in found}


def meets_rsubgroup(cells, condition):
    if "value" in condition:
        return (
            cells == (float(condition["value"]) if cells.dtype.kind in "if" else condition["value"])
        ).to_numpy()
    low, high = condition["low"], condition["high"]
    return cells.between(
        -math.inf if low is None else low, math.inf if high is None else high, "left"
    ).to_numpy()


def rsubgroup_options(case, frame):
    config, target = case["config"], case["target"]["column"]
    columns = [name for name in config["attributes"] or frame if name != target]
    numbers = [name for name in columns if frame[name].dtype.kind in "if"]
    if not config["discretize"]:
        columns, numbers = [name for name in columns if name not in numbers], []
    # On purpose, `bins=3` also cuts below a column's largest value, so rsubgroup's cuts are spelt out.
    cuts = {
        name: oracle.equal_frequency_cuts(frame[name].dropna().tolist(), config["nbins"], False)
        for name in numbers
    }
    filters = [config["postfilter"]] * bool(config["postfilter"]) + ["relfilter"] * config["relfilter"]
    return TEXTBOOK | {
        "columns": columns,
        "numeric": "bins",
        "bins": cuts,
        "quality": config["qf"],
        "depth": config["maxlen"],
        "k": config["k"],
        "min_quality": config["minqual"],
        "min_size": config["minsize"],
        "min_positives": config["mintp"],
        "ignore_values": "first" if config["nodefaults"] else None,
        "filters": filters,
        "filter_threshold": config["parfilter"],
    }


@pytest.mark.parametrize("method", ["bsd", "sdmap"])
def test_the_exact_cases_of_rsubgroup(shared, method):
    cases = [case for case in reference(shared, "rsubgroup") if case["status"] == "exact"]
    levels = json.loads((shared / "data" / "credit_levels.json").read_text())
    assert len(cases) > 40
    for case in cases:
        frame = pd.read_csv(shared / "data" / case["data"])
        frame = frame.astype(
            {name: pd.CategoricalDtype(own) for name, own in levels.items() if name in frame}
        )
        options, target, value = (
            rsubgroup_options(case, frame),
            case["target"]["column"],
            case["target"].get("value"),
        )
        if value:
            # rsubgroup counts a missing class as a negative. We would leave such rows out.
            frame[target] = frame[target] == value
        frame = frame.dropna(subset=target)
        found = standout.find_subgroups(frame, target, **options, method=method)
        if "missing" in case["data"]:
            # rsubgroup has no condition for a missing cell.
            longer = standout.find_subgroups(frame, target, **options | {"k": 60}, method=method)
            found = [each for each in longer if "is missing" not in each.description]
        expected = without_repeats(case["results"], frame, meets_rsubgroup)
        print(case["name"])
        # Without repeats our list reaches further, and a filter may pass some of those later entries.
        assert_same(
            found, expected, frame, complete=len(case["results"]) < options["k"] and not options["filters"]
        )
        if options["filters"] and len(found) > len(expected):
            unfiltered = standout.find_subgroups(frame, target, **options | {"filters": None})
            assert found[len(expected)].quality <= unfiltered[-2].quality


def test_the_first_source_s_examples_need_no_spelt_out_cuts(shared):
    cases = {case["name"]: case for case in reference(shared, "rsubgroup")}
    frame = pd.read_csv(shared / "data" / "credit.csv")
    for name in ("seed_binary", "seed_numeric"):
        case = cases[name]
        options = rsubgroup_options(case, frame) | {"bins": 3}
        found = standout.find_subgroups(
            frame, case["target"]["column"], case["target"].get("value"), **options
        )
        assert_same(found, without_repeats(case["results"], frame, meets_rsubgroup), frame, complete=True)


def meets_pysubgroup(cells, condition):
    if condition["op"] == "range":
        return meets_rsubgroup(cells, condition)
    return (cells.isna() if condition["op"] == "missing" else cells == condition["value"]).to_numpy()


PYSUBGROUP_QUALITIES = {
    "WRAccQF": "wracc",
    "StandardQF(0.5)": 0.5,
    "LiftQF": "gain",
    "ChiSquaredQF": "chi2",
    "StandardQFNumeric(0.5)": "bin",
    "StandardQFNumeric(1)": "ps",
}


@pytest.mark.parametrize("method", ["bsd", "sdmap", "beam"])
def test_the_cases_of_pysubgroup(shared, method):
    cases = [case for case in reference(shared, "python-tools")["cases"] if "candidates" in case]
    cases = [
        case
        for case in cases
        if case["measure"] in PYSUBGROUP_QUALITIES and case["exhaustive"] != (method == "beam")
    ]
    assert len(cases) == (1 if method == "beam" else 11)
    for case in cases:
        frame = pd.read_csv(shared / "data" / case["data"])
        cuts = {}
        for candidate in case["candidates"]:
            if candidate["op"] == "range":
                cuts.setdefault(candidate["column"], set()).update(
                    {candidate["low"], candidate["high"]} - {None}
                )
        # pysubgroup offers only "=" on a number with few values, where we also offer thresholds.
        named = {each["column"] for each in case["candidates"]} - set(cuts)
        searched = frame.astype(dict.fromkeys(named, "category"))
        found = standout.find_subgroups(
            searched,
            case["target"]["column"],
            case["target"].get("value"),
            **TEXTBOOK,
            ignore=case["selectors"]["ignore"],
            numeric="bins" if case["selectors"]["intervals_only"] else "thresholds",
            bins=cuts,
            quality=PYSUBGROUP_QUALITIES[case["measure"]],
            depth=case["depth"],
            k=case["k"],
            min_size=case["min_size"] or 1,
            method=method,
        )
        print(case["id"])
        assert_same(found, without_repeats(case["top"], frame, meets_pysubgroup), searched, complete=False)


def test_the_best_of_cortana_s_thresholds_and_intervals_is_matched_or_beaten(shared):
    cases = [case for case in reference(shared, "python-tools")["cases"] if "strategy" in case]
    cases = [case for case in cases if "column" in case["target"] and not case["strategy"]["nominalSets"]]
    assert len(cases) == 6
    for case in cases:
        frame, target = pd.read_csv(shared / "data" / case["data"]), case["target"]
        quality = {"WRACC": "wracc", "CORTANA_QUALITY": "wracc", "Z_SCORE": "bin"}[case["measure"]]
        found = standout.find_subgroups(
            frame,
            target["column"],
            target.get("value"),
            **TEXTBOOK,
            columns=case["columns"],
            numeric="ranges" if "INTERVALS" in case["strategy"]["numericStrategy"] else "thresholds",
            bins="all",
            quality=quality,
            depth=case["depth"],
            min_size=2,
        )
        share = found.population.mean
        scale = share * (1 - share) if case["measure"] == "CORTANA_QUALITY" else 1
        scale = frame[target["column"]].std(ddof=0) if case["measure"] == "Z_SCORE" else scale
        assert found.exact
        assert found[0].quality / scale >= case["top"][0]["quality_recomputed"] * (1 - 1e-9)
