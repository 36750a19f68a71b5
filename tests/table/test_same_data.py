"""The same data gives the same rows in every form, and a result remembers how its data was read."""

import sqlite3
from contextlib import closing
from datetime import date, timedelta, timezone

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from table.cell_values import cells, contents

import standout
from standout import InputError, find_subgroups, read_table
from standout.cli import main
from standout.table.read import column_from

ROWS = 600
RANK = np.random.default_rng(0).permutation(ROWS)
HOT = RANK >= 450
MOMENTS = pd.Timestamp("2024-03-20") + pd.to_timedelta(RANK * 45, unit="min")
DAYS = pd.Timestamp("2024-01-01") + pd.to_timedelta(RANK // 2, unit="D")


def forms(frame, folder):
    """A frame as each kind of file, and as what pandas and polars make of its CSV file."""
    frame.to_csv(folder / "t.csv", index=False)
    frame.to_parquet(folder / "t.parquet")
    frame.to_json(folder / "t.jsonl", orient="records", lines=True)
    pl.from_pandas(frame).write_excel(folder / "t.xlsx")
    files = [folder / f"t.{suffix}" for suffix in ("csv", "parquet", "jsonl", "xlsx")]
    return [*files, pd.read_csv(files[0]), pl.read_csv(files[0], infer_schema_length=None)]


@pytest.mark.parametrize(
    "texts",
    [
        DAYS.strftime("%Y-%m-%d"),
        DAYS.strftime("%d/%m/%Y"),
        DAYS.strftime("%a %b %d, %Y"),
        MOMENTS.tz_localize("UTC").tz_convert("Europe/Berlin").astype(str),
        [f"{rank // 6}%" for rank in RANK],
        [f"${rank * 7:,}" for rank in RANK],
        [" " if rank % 97 == 0 and rank < 450 else str(rank / 4) for rank in RANK],
        ["?" if rank < 5 else str(rank // 75) for rank in RANK],
        np.where(HOT, "?", np.where(RANK % 2, "a", "b")),
        np.where(HOT, " ?", np.where(RANK % 2, "True", "False")),
        [str(rank**2) for rank in RANK],
        pd.PeriodIndex.from_ordinals(600 + RANK // 50, freq="M").astype(str),
        pd.PeriodIndex.from_ordinals(200 + RANK // 50, freq="Q").astype(str),
        np.where(HOT, np.where(RANK % 2, "yes", "Y "), "no"),
    ],
    ids=lambda texts: str(texts[0]),
)
def test_a_result_from_any_form_selects_the_same_rows_of_every_other(texts, tmp_path):
    every = forms(pd.DataFrame({"x": texts, "y": HOT}), tmp_path)
    descriptions = set()
    for source in every:
        found = find_subgroups(source, "y", depth=1, k=1)
        found.save(tmp_path / "found.json")
        (subgroup,) = standout.load(tmp_path / "found.json")
        assert [subgroup.mask(other).tolist() for other in every] == [HOT.tolist()] * len(every)
        descriptions.add(subgroup.description)
    assert len(descriptions) == 1


@pytest.mark.parametrize(
    "column",
    [
        [str(10000 + 37 * rank) for rank in RANK],
        ["" if rank < 9 else str(10000 + rank % 40) for rank in RANK],
        [str(rank % 5) for rank in RANK],
        [f"250.{rank % 30:02}" for rank in RANK],
        ["1,2" if rank % 2 else "3" for rank in RANK],
        ["20,22" if rank < 50 else str(rank % 30) for rank in RANK],
        pd.Categorical(DAYS.astype(str)),
    ],
)
def test_codes_that_were_made_text_on_purpose_stay_text(column):
    table = read_table(pd.DataFrame({"x": column}))
    are_lists = any("," in cell for cell in column)
    notes = ["Kept 'x' as text, because some cells look like lists."] * are_lists
    assert (cells(table.column("x")), table.notes) == (list(column), notes)


def test_a_question_mark_in_a_frame_is_missing_unless_the_user_keeps_it():
    frame = pd.DataFrame({"x": ["?", "a", "NA"]})
    assert contents(read_table(frame)) == {"x": [None, "a", "NA"]}
    for table in (
        read_table(frame, missing=[]),
        read_table(frame, types={"x": "category"}),
        read_table(frame.astype("category")),
    ):
        assert contents(table) == {"x": ["?", "a", "NA"]}


def test_periods_keep_their_order_in_a_csv_file(tmp_path):
    for unit in "MQW":
        frame = pd.DataFrame({"x": pd.period_range("2023-11-05", periods=3, freq=unit)[::-1], "y": [1, 2, 3]})
        frame.to_csv(path := tmp_path / "t.csv", index=False)
        columns = [read_table(data).column("x") for data in (frame, path, pd.read_csv(path))]
        assert {(each.kind, each.levels) for each in columns} == {("ordered", tuple(map(str, frame.x[::-1])))}
        assert read_table(path, types={"x": "category"}).column("x").kind == "category"


def test_a_range_of_months_holds_later_months_too():
    (subgroup,) = find_subgroups({"x": [f"2024-{1 + rank // 50:02}" for rank in RANK], "y": HOT}, "y", k=1)
    new = pd.DataFrame({"x": ["2023-12", "2024-10", "2025-01", None]})
    assert subgroup.mask(new).tolist() == [False, True, True, False]
    with closing(sqlite3.connect(":memory:")) as database:
        new.to_sql("data", database)
        rows = database.execute(f"SELECT x FROM data WHERE {subgroup.to_sql('sqlite')}").fetchall()
    assert rows == [("2024-10",), ("2025-01",)]


def test_json_with_every_value_in_quotes_is_typed_as_its_csv_file(saved):
    path = saved('{"age": "31", "zip": "01067"}\n{"age": "", "zip": "80331"}\n', "t.jsonl")
    assert contents(read_table(path)) == {"age": [31, None], "zip": ["01067", "80331"]}


def test_the_type_category_keeps_a_frames_text():
    frame = pd.DataFrame({"off": ["5%", "10%"], "day": ["03/04/2020", "04/04/2020"]})
    for data in (frame, read_table(frame)):
        table = read_table(data, types={"off": "category"}, date_format="%d/%m/%Y")
        assert contents(table) == {"off": ["5%", "10%"], "day": [date(2020, 4, 3), date(2020, 4, 4)]}
    assert "date_format='%d/%m/%Y'" in read_table(frame).notes[-1]


def test_percentages_meet_fractions_and_whole_numbers():
    points = RANK // 6
    every = [{"x": each, "y": HOT} for each in ([f"{each}%" for each in points], points / 100, points)]
    for source, others in ((0, (1, 2)), (1, (0,)), (2, (0,))):
        (subgroup,) = find_subgroups(every[source], "y", k=1)
        assert all((subgroup.mask(every[other]) == HOT).all() for other in others)


@pytest.mark.parametrize("zone", ["Asia/Tokyo", "Asia/Kolkata", "Europe/Berlin", "America/St_Johns"])
def test_times_with_offsets_keep_their_local_clock(zone, tmp_path):
    moments = MOMENTS.tz_localize("UTC").tz_convert(zone)
    (subgroup,) = find_subgroups({"t": moments.tz_localize(None), "y": HOT}, "y", k=1)
    pd.DataFrame({"t": moments}).to_csv(tmp_path / "t.csv", index=False)
    assert (subgroup.mask(tmp_path / "t.csv") == HOT).all()


def test_a_zone_that_is_only_an_offset(tmp_path):
    frame = pd.DataFrame({"t": MOMENTS.tz_localize(timezone(timedelta(hours=5, minutes=30)))})
    frame.to_parquet(tmp_path / "t.parquet")
    for data in (
        frame,
        tmp_path / "t.parquet",
        pd.read_parquet(tmp_path / "t.parquet", dtype_backend="pyarrow"),
    ):
        assert read_table(data).to_polars()["t"].dt.hour().to_list() == list(MOMENTS.hour)


def test_a_result_remembers_its_options(tmp_path):
    frame = pd.DataFrame({"x": np.where(HOT, -999, RANK), "мир": np.where(HOT, "да", "нет"), "y": HOT})
    path, saved, out = tmp_path / "t.csv", tmp_path / "found.json", tmp_path / "out.csv"
    frame.to_csv(path, index=False, sep="~", encoding="cp1251")
    table = read_table(path, missing=-999, separator="~", encoding="cp1251")
    for column in ("x", "мир"):
        find_subgroups(table, "y", columns=column, k=1).save(saved)
        found = standout.load(saved)
        for data in (path, *forms(frame, tmp_path / "..")):
            assert (found[0].mask(data) == HOT).all()
            assert found.evaluate(data)["size"].to_list() == [HOT.sum()]
        for data in (path, table):
            exec(found.to_python(), names := {"data": data})
            assert names["found"][0] == found[0]
    main(["apply", str(saved), str(path), "-o", str(out)])
    assert (pd.read_csv(out)["subgroup_1"] == HOT).all()


def test_a_result_settles_what_new_data_leaves_open(saved):
    def found(texts):
        lines = [f"{text};{hot}\n" for text, hot in zip(texts, HOT, strict=True)]
        return find_subgroups(saved("x;y\n" + "".join(lines)), "y", k=1)[0]

    assert found(DAYS.strftime("%d/%m/%Y")).mask(saved("x;z\n01/10/2024;1\n10/01/2024;1\n")).tolist() == [
        True,
        False,
    ]
    assert found([f"{rank / 100}".replace(".", ",") for rank in RANK]).mask(
        saved("x;z\n1,250;1\n5,250;1\n")
    ).tolist() == [False, True]
    assert found(np.where(HOT, "NA", np.where(RANK % 2, "US", "DE"))).mask(saved("x;z\nNA;1\n")).tolist() == [
        True
    ]


def test_a_series_is_aligned_by_its_index():
    frame, target = pd.DataFrame({"x": RANK}), pd.Series(HOT)
    for data, series in (
        (frame.sort_values("x"), target),
        (frame, target.sample(frac=1, random_state=0)),
        (frame[frame.x >= 100], target),
        (frame.set_axis(RANK + 1000), target),
    ):
        assert find_subgroups(data, series)[0].mean == 1
    assert contents(read_table({"a": target, "b": target[::-1]}))["b"] == list(HOT)
    with pytest.raises(InputError, match="index of 'target' does not match"):
        find_subgroups(frame.set_axis(RANK + 1000), target.set_axis(RANK + 2000))


def test_a_named_index_is_data():
    frame = pd.DataFrame({"a": ["u", "v"], "b": [1, 2], "c": [3, 4]})
    for index in ("a", ["a", "b"]):
        assert contents(read_table(frame.set_index(index))) == contents(read_table(frame))
    assert contents(read_table(frame.set_index("a", drop=False))) == contents(read_table(frame))


def test_a_matrix_has_the_names_that_scikit_learn_gives():
    assert contents(read_table(np.array([[1, "a"], [2, "b"]], object))) == {"x0": [1, 2], "x1": ["a", "b"]}


def test_a_result_from_narrow_floats_selects_the_same_rows_of_their_files(tmp_path):
    frame = pd.DataFrame({"x": np.float32(np.where(HOT, 0.7, RANK % 2 + 0.1)), "y": HOT})
    (subgroup,) = find_subgroups(frame, "y", k=1)
    assert subgroup.description == "x = 0.7"
    assert all((subgroup.mask(data) == HOT).all() for data in forms(frame, tmp_path))


@given(st.lists(st.floats(2**-20, 2**20, width=32), min_size=1, max_size=9))
def test_narrow_floats_are_what_their_csv_file_holds(floats):
    narrow = np.array([0.7, *floats], np.float32)
    wide = column_from("x", narrow).values
    assert wide[0] == 0.7
    assert (wide.astype(np.float32) == narrow).all()
    assert list(map(len, map(str, wide))) == [len(str(float(str(each)))) for each in narrow]


@pytest.mark.parametrize(
    "hot", [[" a"], ["a ", "a"], [" "], ["caf\u00e9", "cafe\u0301"], ["a b", "a\xa0b"]], ids=ascii
)
def test_a_frame_is_tidied_as_its_file_is(hot, tmp_path):
    frame = pd.DataFrame({"x": np.where(HOT, np.array(hot)[RANK % len(hot)], "other"), "y": HOT})
    every = forms(frame, tmp_path)
    assert [contents(read_table(each)) for each in every] == [contents(read_table(every[0]))] * len(every)
    assert (find_subgroups(frame, "y", k=1)[0].mask(frame) == HOT).all()
    assert cells(read_table(frame, types={"x": "category"}).column("x")) == list(frame.x)


def test_a_frames_trimmed_text_stays_text_and_is_found_as_it_was_written():
    frame = pd.DataFrame({"x": np.where(HOT, " b", " a"), "code": np.where(HOT, " 1", " 2"), "y": HOT})
    assert [read_table(frame).column(name).levels for name in ("x", "code")] == [("a", "b"), ("1", "2")]
    assert standout.score_subgroup(frame, "y", where='x = " b" and code = " 1"').size == HOT.sum()


def test_sql_trims_the_text_that_had_stray_spaces():
    frame = pd.DataFrame({"x": np.where(HOT, np.where(RANK % 2, " a", "a "), "b"), "y": HOT})
    with closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql("data", database)
        where = find_subgroups(frame, "y", k=1)[0].to_sql("sqlite")
        assert database.execute(f"SELECT COUNT(*) FROM data WHERE {where}").fetchone() == (HOT.sum(),)


@pytest.mark.parametrize("option", [{"columns": ["x", "side"]}, {"ignore": ["off"]}])
def test_notes_name_only_the_columns_that_are_searched(option, tmp_path):
    percents = [f"{rank % 50}%" for rank in RANK]
    frame = pd.DataFrame({"x": percents, "off": percents, "side": RANK % 2, "y": HOT})
    frame.to_csv(tmp_path / "t.csv", index=False)
    for data in (frame, tmp_path / "t.csv", read_table(frame)):
        for found in (
            find_subgroups(data, "y", **option),
            standout.explain_change(data, "y", by="side", before=0, after=1, **option),
        ):
            assert "Read numbers without their % sign in 'x'." in found.notes
            assert "'off'" not in " ".join(found.notes)


def test_texts_that_differ_after_a_nul_stay_apart():
    texts = [f"a\0{number}" for number in range(300)]
    assert cells(read_table(pd.DataFrame({"x": texts}, dtype=object)).column("x")) == texts


def test_a_result_from_ones_and_zeros_reads_true_and_false(tmp_path):
    (subgroup,) = find_subgroups({"x": HOT.astype(int), "y": HOT}, "y", k=1)
    for data in forms(pd.DataFrame({"x": HOT, "y": HOT}), tmp_path):
        assert (subgroup.mask(data) == HOT).all()


def test_a_level_that_was_read_as_missing_says_how_to_keep_it():
    frame = pd.DataFrame({"work": ["?", "farm", "shop"] * 20, "y": range(60)})
    with pytest.raises(standout.InputError, match=r"read as a missing cell.*missing=\[\]"):
        standout.score_subgroup(frame, "y", where='work = "?"')
    kept = standout.read_table(frame, missing=[])
    assert standout.score_subgroup(kept, "y", where='work = "?"').size == 20
