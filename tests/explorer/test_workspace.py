"""The workspace loses no work: across slow reads, lost answers, removals and saving."""

import json
import sqlite3
import threading
from contextlib import closing

import numpy as np
import pandas as pd
import polars as pl
import pytest

import standout
from explorer.serving import FAULTS, Refused
from standout.explorer.examples import EXAMPLES

BEST = "seal_supplier = Borealis and cure_temperature >= 185"


def fields(served):
    return {each["name"]: each for each in served.state()["form"]["fields"]}


def in_hand(served, at=0):
    return served.state()["runs"][at]["in_hand"]


def kinds(served):
    served.state()
    return {each["name"]: each["kind"] for each in served.ask("columns")["columns"]}


def test_changes_of_type_add_up_and_a_run_waits_for_them(serve, held_reads):
    served = serve(FAULTS)
    held_reads.hold("faults.csv")
    for column, kind in (("torque", "category"), ("plant", "number"), ("shift", "ordered")):
        served.ask("retype", column=column, kind=kind)
    threading.Timer(0.1, held_reads.release).start()
    run = served.search("fault", depth=1)
    table = served.workspace.state.search(run).dataset.table
    assert [table.column(name).kind for name in ("torque", "plant", "shift")] == ["category"] * 2 + [
        "ordered"
    ]
    assert served.state()["refusal"]["column"] == "plant"
    served.ask("undo")
    assert (kinds(served)["torque"], kinds(served)["shift"]) == ("category", "category")


def test_the_file_chosen_last_stays_open(serve, held_reads):
    served = serve()
    held_reads.hold("large.csv")
    slow = threading.Thread(target=served.upload, args=["large.csv", FAULTS.read_bytes()])
    slow.start()
    assert held_reads.begun.wait(30)
    served.upload("small.csv", b"x,y\n1,a\n2,b\n")
    held_reads.release()
    slow.join()
    assert (served.state()["dataset"]["name"], served.state()["opening"]) == ("small.csv", None)


@pytest.mark.parametrize(
    ("name", "content"), [("empty.csv", b""), ("photo.png", b"\x89PNG\r\n\x1a\n" + bytes(99))]
)
def test_a_failed_upload_leaves_the_table_open(serve, name, content):
    served = serve(FAULTS)
    served.ask("retype", column="torque", kind="category")
    served.upload(name, content)
    assert name in served.state()["unread"]["problem"] and kinds(served)["torque"] == "category"


def test_a_file_that_needs_an_option_can_be_given_it(serve):
    served = serve(FAULTS)
    served.upload("days.csv", b"day,y\n03/04/2020,1\n05/06/2020,0\n")
    served.ask("retry_unread", reading={"date_format": "%d/%m/%Y"})
    assert served.ask("preview")["columns"][0]["cells"] == ["2020-04-03", "2020-06-05"]


def test_every_removal_can_be_undone(serve):
    served = serve(FAULTS)
    run = served.search("fault", ignore=["torque"])
    for where in (BEST, "plant = Leeds"):
        served.ask("edit", run=run, where=where)
        served.ask("pin", run=run)
    before = served.state()
    served.ask("unpin", **before["pins"][0])
    served.ask("discard", run=run)
    served.upload("other.csv", b"x,y\n1,a\n2,b\n")
    assert not (served.state()["runs"] or served.state()["pins"])
    for _ in range(4):
        served.ask("undo")
    after = served.state()
    assert [after[part] for part in ("runs", "pins", "form", "undo")] == [
        before[part] for part in ("runs", "pins", "form", "undo")
    ]


def test_a_command_that_is_sent_again_is_done_once(serve):
    served = serve(FAULTS)
    run = served.search("fault", depth=1)
    again = [served.send("run_again?id=one", json.dumps({"run": run}))["run"]]
    served.ended(again[0])
    again.append(served.send("run_again?id=one", json.dumps({"run": run}))["run"])
    assert again == [2, 2]


def test_edits_outlast_a_look_at_another_finding(serve):
    served = serve(FAULTS)
    run = served.search("fault")
    served.ask("edit", run=run, add="torque >= 20")
    served.ask("edit", run=run, add="torque < 30 and torque >= 22")
    with pytest.raises(Refused, match="No row"):
        served.ask("edit", run=run, add="humidity > 1000")
    for row in served.ask("result", run=run)["rows"][1:]:
        served.ask("select", run=run, where=row["where"])
    served.ask("step", run=run, by=-1)
    assert (in_hand(served)["where"], in_hand(served)["origin"]) == (f"{BEST} and 22 <= torque < 30", 1)


def test_the_same_conditions_are_pinned_once_and_a_slider_can_return(serve):
    served = serve(FAULTS)
    run = served.search("fault")
    for where in (BEST, " and ".join(BEST.split(" and ")[::-1])):
        served.ask("edit", run=run, where=where)
        served.ask("pin", run=run)
    assert len(served.state()["pins"]) == 1
    (moved,) = served.ask("subgroup", run=run, where="cure_temperature >= 170.3")["conditions"]
    assert "cure_temperature >= 185" in moved["slider"]["low"]["conditions"]


@pytest.mark.parametrize("first", ["data", "workspace", "renamed"])
def test_a_saved_workspace_opens_again_and_holds_no_rows(serve, first):
    served = serve(FAULTS)
    served.search("repair_cost", depth=1)
    served.ask("retype", column="shift", kind=["day", "night", "evening"])
    run = served.search("fault", ignore=["torque"], depth=2)
    served.ask("edit", run=run, where="shift >= night")
    served.ask("pin", run=run)
    saved, before = served.ask("export_workspace"), served.state()
    assert saved["name"] == "faults.standout" and "SN-" not in saved["text"]

    later = serve()
    files = [
        ("new.csv" if first == "renamed" else "faults.csv", FAULTS.read_bytes()),
        (saved["name"], saved["text"]),
    ]
    for name, content in files[:: -1 if first == "workspace" else 1]:
        later.upload(name, content)
    if first == "renamed":
        assert later.state()["awaited"] == ["faults.csv"]
        later.ask("use_open_file", name="faults.csv")
    later.ended(run)
    after = later.state()
    for part in ("title", "settings", "found", "in_hand"):
        assert [each[part] for each in after["runs"]] == [each[part] for each in before["runs"]]
    assert (after["pins"], after["form"], after["awaited"]) == (before["pins"], before["form"], None)
    assert kinds(later)["shift"] == "ordered"


def test_a_workspace_that_does_not_fit_changes_nothing(serve):
    served = serve(FAULTS)
    served.search("fault", depth=1)
    later = serve()
    later.upload("faults.csv", b"x,y\n1,a\n2,b\n")
    with pytest.raises(Refused, match=r"does not fit faults\.csv"):
        later.upload("faults.standout", served.ask("export_workspace")["text"])
    with pytest.raises(Refused, match=r"^broken\.standout is not"):
        later.upload("broken.standout", "{")
    assert later.state()["runs"] == []


def test_the_form_offers_what_the_target_takes(serve):
    served = serve(FAULTS)
    served.ask("fill_in", values={"target.0": "fault", "adjust_for": ["plant"], "quality": "lift"})
    assert fields(served)["adjust_for"]["value"] == ["plant"]
    served.ask("fill_in", values={"target.kind": "Correlation", "target.0": "torque", "target.1": "humidity"})
    assert "adjust_for" not in fields(served) and "lift" not in dict(fields(served)["quality"]["choices"])
    assert served.ended(served.ask("start")["run"])["error"] is None


def test_a_condition_can_be_the_target(serve):
    served, pumps = serve(FAULTS), pd.read_csv(FAULTS)
    run = served.search("repair_cost >= 100", kind="description", depth=1)
    share = (pumps[pumps.plant == "Brno"].repair_cost >= 100).mean()
    assert served.ask("subgroup", run=run, where="plant = Brno")["mark"]["mean"] == pytest.approx(share)
    assert "repair_cost" not in [each["name"] for each in served.ask("zoom", run=run, where="")["columns"]]
    assert served.ask("rows", run=run, where="")["columns"][0]["name"] == "repair_cost"


def test_the_segments_of_noise_are_flagged(serve, tmp_path):
    pl.DataFrame(np.random.default_rng(0).normal(size=(300, 3))).write_csv(path := tmp_path / "noise.csv")
    for file, stands_out in ((path, False), (FAULTS, True)):
        served = serve(file)
        run = served.search(miner="hotspots", clusters=3)
        assert served.ask("result", run=run)["stands_out"] is stands_out


def test_hot_spots_with_no_target_are_segments(serve):
    served = serve(FAULTS)
    run = served.search(miner="hotspots", clusters=3, direction="low")
    assert "direction" not in fields(served)
    segments = standout.find_hotspots(FAULTS, clusters=3)
    assert [row["remark"] for row in served.ask("result", run=run)["rows"]] == [
        each.name for each in segments
    ]
    assert served.ask("export", run=run, form="sql")["text"].count("SELECT") == 3


def test_edits_count_rows_as_the_run_did_with_sampling_weights_and_markers(serve):
    served, pumps = serve(), pd.read_csv(FAULTS)
    pumps["weight"] = 0.5 + pumps.index % 7 / 3
    pumps.loc[::25, "repair_cost"] = -999
    served.upload("survey.csv", pumps.to_csv(index=False))
    run = served.search("repair_cost", weights="weight", groups=False, depth=1)
    assert "weights_are" in fields(served) and fields(served)["groups"]["value"] is False
    brno, subject = (
        pumps.query("plant == 'Brno' and repair_cost > -999"),
        {"run": run, "where": "plant = Brno"},
    )
    mean = pytest.approx((brno.repair_cost * brno.weight).sum() / brno.weight.sum())
    assert served.ask("subgroup", **subject)["mark"]["mean"] == mean
    assert (served.ask("zoom", **subject)["size"], served.ask("zoom", **subject)["mean"]) == (len(brno), mean)
    assert served.ask("rows", **subject)["page"]["total"] == len(brno)


def test_the_treated_arm_is_a_choice(serve):
    served, pumps = serve(FAULTS), pd.read_csv(FAULTS)
    question = {"column": ["repair_cost", "shift"], "kind": "Effect", "depth": 1}
    assert "“Treated arm”" in served.ended(served.start(**question))["error"]
    assert "night" in dict(fields(served)["target.treated"]["choices"])
    run = served.search(**question, **{"target.treated": "night"})
    costs = pumps.groupby(pumps["shift"] == "night").repair_cost.mean()
    assert served.ask("subgroup", run=run, where="")["mark"]["mean"] == pytest.approx(
        costs[True] - costs[False]
    )


def test_overlaps_count_weighted_rows_across_two_openings_of_a_file(serve):
    served, lines = (
        serve(),
        "a,b,y,count\n" + "".join(f"{'pq'[n % 2]},{'rs'[n // 2 % 2]},{n // 4},{10 + n}\n" for n in range(8)),
    )
    for where in ("a = p", "b = r"):
        served.upload("cells.csv", lines)
        run = served.search("y", weights="count")
        served.ask("edit", run=run, where=where)
        served.ask("pin", run=run)
    assert [[cell["rows"] for cell in row] for row in served.ask("compare")["shared"]] == [[52, 24], [24, 50]]


def test_the_data_tabs_settings_hold_for_baskets(serve):
    served = serve()
    items = (["tea", "jam", "NONE"] if order % 3 else ["ham", "NONE"] for order in range(60))
    served.upload(
        "long.csv", "order,item\n" + "".join(f"{at},{item}\n" for at, own in enumerate(items) for item in own)
    )
    (suggestion, *_) = served.state()["dataset"]["suggestions"]
    served.ask("read_again", reading={"missing": ["NONE"]})
    run = served.search(miner=suggestion["miner"], **suggestion["values"], min_support=5)
    (pair,) = served.ask("result", run=run)["rows"]  # With NONE as an item there would be more.
    assert pair["implies"] in ("tea", "jam")


def test_another_missing_marker_is_added_to_the_usual_ones(serve):
    served = serve()
    served.upload("marks.csv", "town,y\nLeeds,1\nNA,2\n?,-999\n-999,4\nPorto,5\n")
    served.ask("read_again", reading={"missing": ["-999"]})
    served.state()
    assert served.ask("preview")["columns"][0]["cells"] == ["Leeds", None, None, None, "Porto"]


def test_a_sheet_or_a_table_is_chosen_from_a_list(serve, tmp_path):
    frames = {
        "first": pd.DataFrame({"a": [1, 2], "b": [3, 4]}),
        "second": pd.DataFrame({"x": [5, 6], "y": [0, 1]}),
    }
    with (
        pd.ExcelWriter(tmp_path / "book.xlsx") as book,
        closing(sqlite3.connect(tmp_path / "shop.db")) as shop,
    ):
        for name, frame in frames.items():
            frame.to_excel(book, sheet_name=name, index=False)
            frame.to_sql(name, shop, index=False)
    served = serve(tmp_path / "shop.db")
    (tables,) = (each for each in served.state()["unread"]["reading"] if each["name"] == "table")
    served.ask("retry_unread", reading={"table": tables["choices"][-1][0]})
    assert (served.state()["dataset"]["columns"], served.state()["dialect"]) == (["x", "y"], "sqlite")

    served.upload("book.xlsx", (tmp_path / "book.xlsx").read_bytes())
    served.ask("retype", column="a", kind="category")
    served.ask("list_column", field="ignore", column="b", listed=True)
    (sheets,) = (each for each in served.state()["dataset"]["reading"] if each["name"] == "sheet")
    served.ask("read_again", reading={"sheet": sheets["choices"][-1][0]})
    assert served.ended(served.ask("start", values={"target.0": "y"})["run"])["error"] is None


def test_rows_and_code_are_exported_as_the_file_has_them(serve):
    served, name = serve(), "a long name " * 8 + ".csv"
    served.upload(name, "price;y\n" + "".join(f"{at},5;{at % 2}\n" for at in range(30)))
    run = served.search("y")
    assert served.ask("export_rows", run=run, where="price < 2")["text"] == "price;y\n0,5;0\n1,5;1\n"
    assert repr(name) in served.ask("export", run=run, form="py")["text"]


def test_an_item_is_matched_whole_and_the_export_follows_the_filter(serve, groceries):
    served = serve(groceries)
    run = served.search(miner="rules", min_support=2, max_length=2)
    rules = served.workspace.state.search(run).result.to_polars()
    expected = (rules["rhs"] == "item5").sum()
    assert served.ask("result", run=run, text="ITEM5", side="rhs")["page"]["total"] == expected > 0
    assert (
        served.ask("export", run=run, form="csv", text="item5", side="rhs")["text"].count("\n")
        == expected + 1
    )
    assert served.ask("result", run=run, text="rea")["similar"] == ["bread"]


def test_a_table_with_a_faulty_row_is_not_taken_for_baskets(serve, groceries):
    served = serve()
    served.upload("faulty.csv", FAULTS.read_bytes() + b"1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n")
    assert served.state()["unread"] or served.state()["dataset"]["items"] is None
    served.upload("spaced.dat", groceries.read_text().replace(",", " "))
    assert (served.state()["dataset"]["rows"], served.state()["dataset"]["items"]["distinct"]) == (800, 62)


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_example_answers_its_question_and_invites_one(serve, name):
    served = serve()
    assert served.ended(served.ask("open_example", name=name)["run"])["found"] >= 2
    first = served.state()["dataset"]["suggestions"][0]
    assert served.ended(served.ask("start", miner=first["miner"], values=first["values"])["run"])["found"]


def test_a_log_of_one_day_invites_no_idle_question(serve):
    rows = [f"{n % 3},{n // 2},item {n % 7},{n % 11 + 0.5},2024-01-02" for n in range(200)]
    served = serve()
    served.upload("log.csv", "\n".join(["store,receipt,product,price,date", *rows]).encode())
    assert [each["question"] for each in served.state()["dataset"]["suggestions"]] == [
        "Which values of product go together in one receipt?",
        "Where is price highest?",
    ]
