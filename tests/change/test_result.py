"""What can be done with a result, in Python and on the command line."""

import json
from dataclasses import replace

import change_cases
import duckdb
import polars as pl
import pytest

import standout
from standout.cli import main

HOSTILE = "<script>alert(1)</script>\x1b[31m'"


@pytest.fixture(scope="module")
def frame():
    frame = change_cases.events(0, daily=0.0, value="skewed").frame.rename({"side": "day", "y": "price"})
    moved = (pl.col("region") == "r1") & (pl.col("day").dt.month() == 3)
    return frame.with_columns(
        price=pl.col("price") * (1 + 0.5 * moved), region=pl.col("region").replace("r1", HOSTILE)
    )


@pytest.fixture(scope="module")
def change(frame):
    return standout.explain_change(frame, "price", by="day", within="age >= 20")


def test_a_segment_selects_its_rows_on_any_side(frame, change):
    (segment,) = change
    assert (segment.conditions[-1].column, segment.conditions[-1].value) == ("region", HOSTILE)
    rows = frame.filter(pl.col("region") == HOSTILE, pl.col("age") >= 20)
    assert frame.filter(segment.mask(frame)).equals(rows)
    assert duckdb.sql(f"SELECT count(*) FROM frame WHERE {segment.to_sql('duckdb')}").fetchall() == [
        (len(rows),)
    ]
    assert segment.size_before + segment.size_after == len(rows)
    assert segment.after == pytest.approx(rows.filter(pl.col("day").dt.month() == 3)["price"].mean())


def test_it_is_saved_whole(change, tmp_path):
    change.save(tmp_path / "change.json")
    loaded = standout.load(tmp_path / "change.json")
    assert loaded == change and str(loaded) == str(change)
    assert loaded.to_pandas().to_dict("list") == change.to_polars().to_dict(as_series=False)


def test_its_code_repeats_it(frame, change):
    names = {"data": frame}
    exec(change.to_python(), names)
    assert replace(names["found"], notes=change.notes) == change


def test_the_same_segments_are_measured_on_another_metric(frame, change):
    counted = change.evaluate(frame, measure="count")
    assert [(each.conditions, each.after, each.p_value) for each in counted] == [
        (change[0].conditions, change[0].size_after, None)
    ]
    assert change.evaluate(frame)[0].impact == change[0].impact
    assert change.evaluate(frame, "age").metric.name == "age"
    assert change.evaluate(frame, before="2023-W06", after="2023-W10").size_before < change.size_before / 3


def test_the_timeline_has_each_segments_days(frame, change):
    own = frame.filter(change[0].mask(frame)).group_by("day").agg(pl.col("price").mean()).sort("day")
    assert change.timeline.times == tuple(own["day"]) and change.timeline.sides == (0,) * 28 + (1,) * 31
    assert change.timeline.values[0] == pytest.approx(own["price"].to_list())


def test_a_monthly_table_shows_the_months_before(frame):
    months = pl.concat(frame.with_columns(day=pl.date(2023, month, 1)) for month in range(1, 7))
    assert standout.explain_change(months, "price", by="day").timeline.sides == (None, None, None, None, 0, 1)


def test_the_waterfall_goes_from_before_to_after(change):
    spec = change.plot().to_dict()
    steps = next(rows for rows in spec["datasets"].values() if "is_step" in rows[0])
    assert [each["end"] for each in steps] == pytest.approx(
        [change.before, change.before + change.everywhere, change.after, change.after]
    )
    assert len(change.plot("time", width=360).to_dict()["vconcat"]) == 2


def test_users_text_stays_text(change):
    page = change.to_html()
    assert "<script>alert" not in page and "&lt;script&gt;alert" in page and page.count("<svg") >= 2
    assert "\x1b" not in str(change) + "".join(change.sentences())
    assert "<script>alert" not in change._repr_html_()


def test_a_sentence_gives_the_reason():
    frame = pl.DataFrame(
        {
            "year": [2023] * 100 + [2024] * 100,
            "channel": ["direct"] * 12 + ["agent"] * 88 + ["direct"] * 21 + ["agent"] * 79,
        }
    )
    frame = frame.with_columns(price=100 + 50 * (pl.col("channel") == "direct") + 9 * (pl.col("year") - 2023))
    assert standout.explain_change(frame, "price", by="year", segments="channel = direct").sentences() == [
        "Mean price rose 13.5 (13%), from 106.0 for year = 2023 to 119.5 for year = 2024. "
        "Of that, +9.0 is everywhere, and +4.5 is in one segment.",
        "+4.5 is where channel is direct: it grew from 12% to 21% of the rows, "
        "and has a higher mean than the rest (150.0 against 100.0).",
    ]


def test_the_command(frame, tmp_path, capsys):
    path, saved = str(tmp_path / "orders.csv"), str(tmp_path / "saved.json")
    frame.write_csv(path)
    sides = ["--by", "day", "--before", "2023-02", "--after", "2023-03-01..2023-03-28"]
    main(["change", path, "--target", "price", *sides, "--measure", "total", "--save", saved])
    expected = standout.explain_change(
        path, "price", by="day", before="2023-02", after=("2023-03-01", "2023-03-28"), measure="total"
    )
    assert standout.load(saved).segments == expected.segments and "Total price" in capsys.readouterr().out

    main(["change", path, *sides, "--measure", "count", "--segments", saved, "--format", "csv"])
    assert pl.read_csv(capsys.readouterr().out.encode())["after"].to_list() == [expected[0].size_after]

    for month in (2, 3):
        frame.filter(pl.col("day").dt.month() == month).write_csv(tmp_path / f"{month}.csv")
    main(
        [
            "change",
            str(tmp_path / "3.csv"),
            "--target",
            "Rate(price, age)",
            "--baseline",
            str(tmp_path / "2.csv"),
            "--format",
            "json",
        ]
    )
    assert [each["description"] for each in json.loads(capsys.readouterr().out)["segments"]] == [
        expected[0].description
    ]

    with pytest.raises(SystemExit, match="2"):
        main(["change", path, "--target", "price", "--by", "product"])
    assert "--before and --after" in capsys.readouterr().err


def test_long_totals_are_shortened_in_the_table_and_whole_in_the_sentences():
    case = change_cases.events(0, "total", plant="volume")
    change = case._replace(frame=case.frame.with_columns(pl.col("y") * 1e6)).explain()
    (line,) = [each for each in str(change).splitlines() if each.startswith("1  ")]
    assert change[0].description in line and f" {change[0].before / 1e6:,.0f}M " in line
    assert f"{change[0].impact:+,.0f} " in change.sentences()[1]


def test_a_segment_that_passed_by_its_size_says_so():
    """Everything doubles, so the dear shop's rate is the larger part, but only its growth is news."""
    shops = ["dear"] * 2000 + ["cheap"] * 6000 + ["dear"] * 2500 + ["cheap"] * 5500
    prices = [(20 + 60 * (shop == "dear") + row % 5) * (1 + (row >= 8000)) for row, shop in enumerate(shops)]
    change = standout.explain_change(
        {"shop": shops, "side": [0] * 8000 + [1] * 8000, "y": prices}, "y", by="side", groups=False
    )
    assert change[0].is_by_size and abs(change[0].rate) > 3 * abs(change[0].mix)
    assert "of the rows" in change.sentences()[1]
