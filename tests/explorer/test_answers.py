"""The server's figures, against pandas and against the public functions."""

import csv
import io
import json

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest

import standout
from explorer.serving import FAULTS, Refused, Served
from standout.patterns.parse import parse
from standout.patterns.text import describe


@pytest.fixture(scope="module")
def untidy(tmp_path_factory):
    """A table with gaps in its targets, row counts, and a column of many levels. And its explorer."""
    random, rows = np.random.default_rng(0), 1500
    frame = pd.DataFrame(
        {
            "x": np.where(random.random(rows) < 0.1, np.nan, random.normal(size=rows).round(2)),
            "few": random.integers(3, size=rows),
            "group": random.choice(["a", "b", "c", None], rows),
            "town": [f"t{at}" for at in random.integers(30, size=rows)],
            "count": random.integers(4, size=rows),
            "class": random.choice(["p", "q", "r", None], rows, p=[0.4, 0.3, 0.25, 0.05]),
        }
    )
    frame["amount"] = 1e9 + random.normal(size=rows).round(2) + (frame.group == "a")
    frame.loc[::17, "amount"] = np.nan
    frame.to_csv(path := tmp_path_factory.mktemp("data") / "untidy.csv", index=False)
    served = Served(path)
    yield frame, served
    served.stop()


def meeting(frame, where):
    """The rows of a description whose levels are single words."""
    inside = pd.Series(True, frame.index)
    for part in filter(None, where.split(" and ")):
        name, *rest = part.split()
        if rest == ["is", "missing"]:
            inside &= frame[name].isna()
        elif rest[0] == "=":
            inside &= frame[name].astype(str) == rest[1]
        else:
            inside &= frame.eval(part)
    return inside


@pytest.mark.parametrize("where", ["", "x >= 0.25"])
@pytest.mark.parametrize("options", [{}, {"weights": "count"}, {"within": "few < 2"}])
@pytest.mark.parametrize(
    ("target", "value", "each"), [("amount", None, None), ("class", "q", None), ("class", None, "r")]
)
def test_figures_zoom_and_rows_agree_with_pandas(untidy, target, value, each, options, where):
    frame, served = untidy
    subject = {"run": served.search(target, value, depth=1, **options), "where": where, "value": each}
    weights = frame["count"] if "weights" in options else pd.Series(1, frame.index)
    outcome = frame[target] if target == "amount" else frame[target] == (value or each)
    searched = frame[target].notna() & (weights > 0) & meeting(frame, options.get("within", ""))
    inside = searched & meeting(frame, where)

    def truth(rows):
        return weights[rows].sum(), pytest.approx(
            np.average(outcome[rows], weights=weights[rows]), 1e-14, 1e-12
        )

    shown = served.ask("subgroup", **subject)
    assert (int(shown["cells"]["rows"].replace(",", "")), shown["mark"]["mean"]) == truth(inside)
    assert shown["mark"]["baseline"] == truth(searched)[1]
    zoom = served.ask("zoom", **subject, expanded=["town"])
    left_out = {target, options.get("weights"), where[:1]}
    assert {column["name"] for column in zoom["columns"]} == set(frame) - left_out
    for column in zoom["columns"]:
        assert sum(line["size"] for line in column["values"]) == zoom["size"] == truth(inside)[0]
        for line in column["values"]:
            assert (line["size"], line["mean"]) == truth(inside & meeting(frame, line["condition"]))
    page = served.ask("rows", **subject, start=20)
    assert page["numbers"] == list(frame.index[inside][20:40] + 1)
    assert page["page"]["total"] == inside.sum()


def test_the_zoom_table_leads_with_the_sharpest_column_and_says_what_it_hides(untidy):
    served = untidy[1]
    columns = served.ask("zoom", run=served.search("amount", depth=1), where="")["columns"]
    assert columns[0]["name"] == "group"
    assert [(len(each["values"]), each["hidden"]) for each in columns if each["name"] == "town"] == [(7, 23)]


def test_only_the_searchs_own_subgroups_count_as_tested(serve):
    served, found = serve(FAULTS), standout.find_subgroups(FAULTS, "fault")
    run = served.search("fault")
    reordered = served.ask("subgroup", run=run, where=" and ".join(found[1].description.split(" and ")[::-1]))
    assert (reordered["status"], reordered["rank"], "p" in reordered["cells"]) == ("significant", 2, True)
    edited = served.ask("subgroup", run=run, where=found[1].description + " and torque > 22")
    assert (edited["status"], edited["rank"], "p" in edited["cells"]) == ("edited", None, False)
    untested = served.search("fault", alpha=None, depth=1)
    first = served.ask("result", run=untested)["rows"][0]
    assert served.ask("subgroup", run=untested, where=first["where"])["status"] == "found"


@pytest.mark.parametrize(
    "where",
    [
        "torque > 23.33",
        "built <= 2024-05-05",
        "40 <= humidity < 60",
        "plant != Brno",
        "humidity is missing",
        "humidity is not missing",
        "shift is not missing",
        "operator_years = 3",
        "shift >= evening",
        "plant in {Brno, Leeds}",
    ],
)
def test_every_place_that_a_condition_can_move_to_is_a_description(serve, where):
    served = serve(FAULTS)
    served.ask("read_again", reading={"types": {"shift": ["day", "evening", "night"]}})
    run = served.search("fault", depth=1)
    (condition,) = served.ask("subgroup", run=run, where=where)["conditions"]
    ends = [condition["slider"][side] for side in ("low", "high")] if "slider" in condition else []
    assert all(end["conditions"][end["at"] - end["first"]] == where for end in ends)
    places = condition.get("choices") or [text for end in ends for text in end["conditions"]]
    assert where in places and len(set(places)) > 1
    for place in places:
        assert describe(parse(place, served.workspace.state.dataset.table)) == place


@pytest.mark.parametrize(
    "search",
    [
        {"column": "fault", "value": "yes", "ignore": ["torque"], "min_size": 0.02, "direction": "both"},
        {"column": "repair_cost", "alpha": None, "within": "built >= 2024-03-01", "depth": 2},
        {"column": "fault", "miner": "hotspots", "clusters": 4},
        {
            "column": "fault",
            "miner": "hotspots",
            "clusters": "auto",
            "columns": ["torque", "cure_temperature"],
        },
        {"miner": "rules", "transaction": "built", "item": "plant", "min_support": 20},
    ],
)
def test_the_python_call_repeats_the_run(serve, search):
    served = serve(FAULTS)
    served.ask("read_again", reading={"types": {"operator_years": "category"}, "missing": ["Draco"]})
    run, names = served.search(**search), {}
    exec(served.ask("export", run=run, form="py")["text"], names)
    assert len(names["found"]) > 0
    assert json.loads(served.ask("export", run=run, form="json")["text"]) == json.loads(
        names["found"].to_json()
    )


def test_exports_keep_hostile_text_as_text(serve, hostile):
    served = serve(hostile)
    run = served.search("=y", "<i>bad</i>")
    best = served.ask("result", run=run)["rows"][0]
    data = pd.read_csv(hostile)
    expected = data[data["a.b[0]"].str.startswith("=") & data.iloc[:, 1].str.startswith("'")]
    served.ask("set_dialect", dialect="duckdb")
    assert len(duckdb.sql(served.ask("export", run=run, form="sql")["text"]).fetchall()) == len(expected)
    rows = list(csv.reader(io.StringIO(served.ask("export_rows", run=run, where=best["where"])["text"])))
    assert len(rows) == len(expected) + 1 and (rows[0][3], rows[1][0]) == ("'=y", "'=cmd|' /C calc'!A0")


def test_baskets_export_as_csv_with_plain_items(serve, groceries):
    served = serve(groceries)
    rows = csv.DictReader(
        io.StringIO(served.ask("export", run=served.search(miner="rules"), form="csv")["text"])
    )
    assert ("jam", "100") in [(row["rhs"], row["count"]) for row in rows]
    with pytest.raises(Refused, match="export"):
        served.ask("export", run=served.search(miner="rules"), form="sql")


def test_a_pair_of_rules_is_listed_once_unless_the_filter_asks_for_the_other(serve, groceries):
    served = serve(groceries)
    run = served.search(miner="rules")
    table = served.ask("result", run=run)
    pairs = [frozenset([*row["parts"], row["implies"]]) for row in table["rows"] if len(row["parts"]) == 1]
    assert "reverse" in table["columns"] and len(set(pairs)) == len(pairs) > 0
    (item,) = table["rows"][0]["parts"]
    mirrored = served.ask("result", run=run, text=item, side="rhs")["rows"][0]
    assert (mirrored["parts"], mirrored["implies"]) == ([table["rows"][0]["implies"]], item)


def test_a_run_keeps_its_data_when_the_types_or_the_file_change(serve):
    served = serve(FAULTS)
    subject = {"run": served.search("fault"), "where": "torque > 24"}
    before = [served.ask(action, **subject) for action in ("subgroup", "zoom", "rows")]
    served.ask("read_again", reading={"types": {"torque": "category"}})
    served.upload("other.csv", b"x,y\n1,a\n2,b\n")
    assert [served.ask(action, **subject) for action in ("subgroup", "zoom", "rows")] == before


def test_a_file_that_is_no_table_is_explained_under_its_own_name(serve):
    served = serve()
    served.upload("nothing.csv", b"")
    assert served.state()["unread"]["problem"] == "nothing.csv is empty."


def test_bad_options_fail_the_run_alone(serve):
    served = serve(FAULTS)
    run = served.start("fault", depth=0)
    assert served.ended(run)["error"].startswith("“Most conditions” must be")
    with pytest.raises(Refused, match="has no result"):
        served.ask("result", run=run)
    assert served.ended(served.start("fault"))["found"] == 3


@pytest.mark.parametrize("ending", ["cancel", "discard"])
def test_a_search_stops_when_it_is_cancelled_or_closed(serve, endless, ending):
    served = serve(FAULTS)
    run = served.start("fault", seed=99)
    assert served.ask("columns")["page"]["total"] == 13 and not endless.is_set()
    states = [each["state"] for each in served.ask(ending, run=run)["state"]["runs"]]
    assert states == (["cancelled"] if ending == "cancel" else []) and endless.wait(30)


def test_a_model_target_can_be_searched_and_edited(serve):
    served, frame = serve(FAULTS), pd.read_csv(FAULTS).query("plant == 'Brno'")
    run = served.search(["torque", "repair_cost"], kind="Correlation", depth=1)
    assert served.ask("subgroup", run=run, where="")["status"] == "everything"
    edited = served.ask("subgroup", run=run, where="plant = Brno and humidity is not missing")
    frame = frame.dropna(subset=["humidity", "torque"])
    assert edited["mark"]["mean"] == pytest.approx(frame.torque.corr(frame.repair_cost))
    assert served.ask("zoom", run=run, where=edited["where"])["size"] == len(frame)


def test_every_kind_of_column_can_be_shown_zoomed_and_moved(serve, tmp_path):
    random, rows = np.random.default_rng(3), 300
    moments = pl.Series(random.integers(10**15, 2 * 10**15, rows)).cast(pl.Datetime("us"))
    cells = {
        "zoned": moments.dt.replace_time_zone("UTC").dt.convert_time_zone("Europe/Paris"),
        "clock": moments.dt.time(),
        "lasting": moments - moments.min(),
        "flag": [[True, False, None][at] for at in random.integers(3, size=rows)],
        "grade": pl.Series(random.choice(["low", "mid", "top"], rows)).cast(pl.Enum(["low", "mid", "top"])),
        "vast": random.choice([-np.inf, -1e308, 0, 1e-300, 1e308, np.inf], rows),
        "odd text": random.choice(["", " ", "a\nb", "and", "x and y", "\\", "1.0"], rows),
        "lists": [[at] for at in range(rows)],
        "void": pl.Series([None] * rows, dtype=pl.String),
        "same": [7] * rows,
        "y": random.normal(size=rows) * 1e150,
    }
    pl.DataFrame(cells).write_parquet(path := tmp_path / "kinds.parquet")
    served = serve(path)
    shown = list(cells)
    assert [each["name"] for each in served.ask("columns")["columns"]] == shown
    assert [each["name"] for each in served.ask("preview")["columns"]] == shown
    run = served.search("y", depth=1)
    columns = served.ask("zoom", run=run, where="")["columns"]
    assert {each["name"] for each in columns} > {*shown, "hour(clock)"} - {"lists", "void", "same", "y"}
    for line in (line for each in columns for line in each["values"]):
        edited = served.ask("subgroup", run=run, where=line["condition"])
        assert (edited["cells"]["rows"], edited["mark"]["mean"]) == (
            str(line["size"]),
            pytest.approx(line["mean"]),
        )
    for each in columns:
        subject = {"run": run, "where": each["values"][0]["condition"]}
        exported = csv.reader(io.StringIO(served.ask("export_rows", **subject)["text"]))
        assert len(list(exported)) == each["values"][0]["size"] + 1
    assert len(served.ask("subgroup_charts", **subject, width=500)["charts"]) == 2
