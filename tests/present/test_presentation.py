from dataclasses import replace
from datetime import date

import polars as pl
import pytest
from results.results import MEAN, SMOKERS, findings, of_every_type
from rich.cells import cell_len

import standout
from standout.patterns.conditions import Equals, OneOf, Range
from standout.patterns.subgroup import Population, TargetInfo
from standout.present.listing import listing
from standout.present.spreadsheet import for_csv
from standout.present.terminal import render


def test_the_table():
    assert render(listing(findings(SMOKERS)), 100).splitlines() == [
        "Share of disease = yes: 10.0% of 5,200 rows. Exact search.",
        "",
        "#  subgroup                          rows  share  lift    interval     z      p",
        "1  smoker = true and 50 <= age < 70   312  31.0%  3.10  25.0-36.0%  12.8  2e-08",
    ]


def test_only_columns_with_something_to_say_appear():
    untested = replace(SMOKERS, p_value=None, interval=None, baseline=-1)
    assert list(listing(findings(untested, target=MEAN)).columns) == ["rows", "mean", "z"]
    classes = findings(SMOKERS, target=TargetInfo("disease", "classes"), population=Population(5200, None))
    assert listing(classes).columns.items() >= {"class": ["yes"], "overall": ["10.0%"]}.items()


def test_nothing_stands_out():
    assert str(findings()).endswith("Nothing stands out.")
    text = str(findings(closest_miss=SMOKERS))
    assert "Nothing stands out. The closest miss is not significant" in text
    assert "\n-  smoker = true" in text


@pytest.mark.parametrize("width", [60, 80, 120])
def test_lines_fit_and_lose_nothing(width):
    long = replace(SMOKERS, conditions=(Equals("x" * 150, "名" * 90),))
    text = render(listing(findings(*of_every_type(), long)), width)
    assert max(map(cell_len, text.splitlines())) <= width
    assert text.count("名") == 90


def test_users_text_stays_text():
    text = "<script>[bold]\x1b[2J\u202e"
    subgroup = replace(SMOKERS, conditions=(Equals(text, text),), value=text)
    found = findings(subgroup, target=TargetInfo(text, "classes"), notes=[text])
    assert (str(found) + repr(found[0]) + found.sentences()[0]).replace("\n", "").isprintable()
    assert "[bold]" in str(found)
    assert "<script" not in found._repr_html_()
    assert "&lt;script&gt;" in found._repr_html_()


def test_the_sentence():
    assert findings(SMOKERS).sentences() == [
        "Where smoker is true and age is from 50 to under 70 (312 rows, 6%), "
        "31% have disease = yes, 3.1 times the 10% overall."
    ]


@pytest.mark.parametrize(
    ("kind", "mean", "baseline", "ending"),
    [
        ("share", 0.02, 0.1, "2% have y = yes, against 10% overall."),
        ("share", 0.0, 0.1, "0% have y = yes, against 10% overall."),
        ("share", 0.0006, 0.00002, "0.060% have y = yes, 30 times the 0.0020% overall."),
        ("share", 0.9996, 0.9, "99.960% have y = yes, against 90% overall."),
        ("share", 0.302, 0.3, "30.2% have y = yes, against 30.0% overall."),
        ("mean", 4500.4, 1500.2, "the average y is 4,500, 3.0 times the 1,500 overall."),
        ("mean", -6, -2, "the average y is -6.00, against -2.00 overall."),
        ("mean", 5, 0, "the average y is 5.00, against 0.00 overall."),
        ("mean", 5, 1e-17, "the average y is 5.00, against 0.00 overall."),
        ("mean", 1e9 + 0.25, 1e9, "is 1,000,000,000.25, against 1,000,000,000.00 overall."),
        ("mean", 1e-300, 3e-300, "is 1.00e-300, against 3.00e-300 overall."),
    ],
)
def test_comparisons(kind, mean, baseline, ending):
    found = findings(replace(SMOKERS, mean=mean, baseline=baseline), target=TargetInfo("y", kind))
    assert found.sentences()[0].endswith(ending)


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        (Range("x", 25_000), "x is 25,000 or more"),
        (Range("x", high=2020, includes_high=True), "x is 2020 or less"),
        (Range("x", high=date(2024, 3, 1)), "x is before 2024-03-01"),
        (Range("x", "b", order=("a", "b")), "x is b or higher"),
        (Equals("x", "no account"), 'x is "no account"'),
        (OneOf("x", ("a", "b", "c")), "x is a, b or c"),
    ],
)
def test_phrases(condition, words):
    assert condition.phrase == words


def test_csv_runs_no_formula_and_keeps_numbers():
    risky = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =A1", "\t=1", "-5 <= x < 3", "-E1"]
    harmless = ["-5", "+1.5e-3", "-1.234,5", "-5%", "-", "a=b", None]
    safe = for_csv(pl.DataFrame({"=name": risky + harmless, "number": -1.5}))
    assert safe.to_dict(as_series=False) == {
        "'=name": ["'" + cell for cell in risky] + harmless,
        "number": [-1.5] * 15,
    }


def test_errors_that_cancel_out_overall_have_no_lift():
    kinds = ["duplex"] * 40 + ["house"] * 160
    errors = [(40.1 if kind == "duplex" else -10) + row % 5 - 2 for row, kind in enumerate(kinds)]
    found = standout.find_subgroups({"kind": kinds, "error": errors}, "error")
    assert found[0].lift > 1000
    assert "lift" not in str(found) and "times" not in found.sentences()[0]

    shifted = standout.find_subgroups({"kind": kinds, "error": [each + 11 for each in errors]}, "error")
    assert "lift" in str(shifted) and "4.6 times" in shifted.sentences()[0]
