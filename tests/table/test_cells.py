"""How a column of a text file gets its type."""

from datetime import UTC, date, datetime, time, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from table.cell_values import cells

from standout import InputError, read_table

SAME = object()
JAN_5, JAN_25 = date(2020, 1, 5), date(2020, 1, 25)


@pytest.fixture
def read(saved):
    def read(texts, separator=",", **options):
        lines = [f'"{text}"{separator}k' for text in texts]
        table = read_table(saved("\n".join([f"x{separator}other", *lines])), **options)
        return cells(table.column("x")), " ".join(table.notes)

    return read


@pytest.mark.parametrize(
    ("texts", "wanted", "note"),
    [
        (["1", "", "-2.5", "1e-300", "inf"], [1, None, -2.5, 1e-300, float("inf")], ""),
        (["1.250", "2.500"], [1.25, 2.5], ""),
        ([" 1", "2 "], [1, 2], ""),
        (["1", "NA", "?", "-", "None", "nan"], [1, *[None] * 5], "as missing"),
        (["103,101", "101", "102,103,101", "102"], SAME, "look like lists"),
        ([f"{a},{b}" for a in range(7) for b in range(7) if a != b], SAME, "look like lists"),
        (["250", "1,250", "500", "1,500"], [250, 1250, 500, 1500], "thousands"),
        (["103,101", "205,310"], [103101, 205310], "thousands"),
        (["1,250", "12"], [1250, 12], "thousands"),
        (["1,234,567.5", "12,34,567", "1'000"], [1234567.5, 1234567, 1000], "thousands"),
        (["1.234,5", "1 000", "0,210"], [1234.5, 1000, 0.21], "decimal mark"),
        (["$1,200.50", "-$3", "($4.00)", "$-5", "6.5-"], [1200.5, -3, -4, -5, -6.5], "$ sign"),
        (["12,5 €", "−3 €"], [12.5, -3], "€ sign"),
        (["12%", "0.5 %"], [12, 0.5], "% sign"),
        (["$1", "€2"], SAME, "units differ"),
        (["50%", "0.5"], SAME, "units differ"),
        (["1.1", "1.10", "1.2"], SAME, "'1.1' and '1.10' would be one number"),
        (["250.0", "250.00", "401.9", "428"], SAME, "would be one number"),
        (["1.5", "1.50", "2.5", "2.50", "3.5", "3.50"], [1.5, 1.5, 2.5, 2.5, 3.5, 3.5], "as one number"),
        (["2", "2.0", "1.50"], [2, 2, 1.5], ""),
        (["a b", "a\xa0b"], ["a b", "a b"], ""),
        ([*(f"{code}.1" for code in range(100, 170)), "250.0", "250.00"] * 12, SAME, "would be one number"),
        (["12E5", "1234"], SAME, "suggest codes"),
        (["1e5", "1.5E+03"], [100000, 1500], ""),
        ([*map(str, range(1, 20)), ">1000", "<1"], [*range(1, 20), 1000, 1], "the limit"),
        (["1", "2", "3+"], SAME, ""),
        (["50-", "55-"], SAME, ""),
        (["00501", "90210"], SAME, "leading zeros"),
        (["12345678901234567890123", "1"], SAME, "too long"),
        ([str(2**53), str(2**53 + 1)], SAME, ""),
        (["None", "none", "some", "-"], SAME, ""),
        (["a", "N/A", "?"], ["a", None, None], "'?' and 'N/A' as missing"),
        (["US", "NA", "DE"], SAME, "Kept 'NA'"),
        (["EMEA", "NA"], SAME, "Kept 'NA'"),
        (["YES", "NO", "NA"], ["YES", "NO", None], "as missing"),
        (["a ", "a", " "], ["a", "a", None], "spaces"),
        (["TRUE", "false", "", "T", "0"], [True, False, None, True, False], ""),
        (["yes", "no", "1", "0"], [True, False, True, False], ""),
        (["1,5", "2.5"], [1.5, 2.5], "decimal mark"),
        (["Yes", "No"], SAME, ""),
        (["yes", "YES", "yes", "Y", "no"], ["yes"] * 4 + ["no"], "yes and no"),
        (["1", "2", "3 or more"], SAME, ""),
        (["1.2.10", "1.3.11"], SAME, ""),
        (["2020-01-05", "", "2020-01-25"], [JAN_5, None, JAN_25], ""),
        (["2020-01-05 00:00:00"], [JAN_5], ""),
        (["2020/1/5", "5 Jan 2020", "January 5th, 2020", "05-Jan-20", "Sun, 5 Jan 2020"], [JAN_5] * 5, ""),
        (["05/01/2020", "25/01/2020"], [JAN_5, JAN_25], "day first"),
        (["1/5/20", "1/25/20"], [JAN_5, JAN_25], "month first"),
        (["05.01.2020"], [JAN_5], "day first"),
        (
            ["1/25/2020 12:05 AM", "1/25/2020 1:05:07 pm"],
            [datetime(2020, 1, 25, 0, 5), datetime(2020, 1, 25, 13, 5, 7)],
            "month",
        ),
        (
            ["2020-01-05T10:00:00.25", "2020-01-25"],
            [datetime(2020, 1, 5, 10, 0, 0, 250000), datetime(2020, 1, 25)],
            "",
        ),
        (
            ["2020-01-05T10:00:00Z", "2020-01-05T15:30:00+05:30"],
            [datetime(2020, 1, 5, 10, tzinfo=UTC)] * 2,
            "as UTC",
        ),
        (
            ["2020-01-05 10:00 UTC", "2020-01-05 08:30-0130"],
            [datetime(2020, 1, 5, 10, tzinfo=UTC)] * 2,
            "as UTC",
        ),
        (["9:30", "23:59:01"], [time(9, 30), time(23, 59, 1)], ""),
        (
            ["25:30:00", "0:00:01", "-1 days +23:00:00"],
            [timedelta(hours=25.5), timedelta(seconds=1), timedelta(hours=-1)],
            "",
        ),
    ],
)
def test_spellings(read, texts, wanted, note):
    values, notes = read(texts)
    assert values == (texts if wanted is SAME else wanted)
    assert note in notes if note else not notes


@pytest.mark.parametrize(
    ("texts", "separator", "option", "wanted"),
    [
        (["03/04/2020"], ",", {"date_format": "%d/%m/%Y"}, date(2020, 4, 3)),
        (["03/04/2020"], ",", {"date_format": "%m/%d/%Y"}, date(2020, 3, 4)),
        (["03/04/2020 10:00"], ",", {"date_format": "%m/%d/%Y"}, datetime(2020, 3, 4, 10)),
        (["20-01-25", "20-02-15"], ",", {"date_format": "%y-%m-%d"}, JAN_25),
        (["1.250", "17"], ";", {"decimal": ","}, 1250),
        (["1.250", "17"], ";", {"decimal": "."}, 1.25),
        (["7.250", "850"], "\t", {"decimal": ","}, 7250),
        (["1,250", "17"], "\t", {"decimal": ","}, 1.25),
    ],
)
def test_what_is_ambiguous_names_the_option_that_settles_it(read, texts, separator, option, wanted):
    with pytest.raises(InputError, match=f"column 'x', '{texts[0][:8]}.*{next(iter(option))}="):
        read(texts, separator)
    assert read(texts, separator, **option)[0][0] == wanted


def test_dates_in_both_orders_are_refused(read):
    with pytest.raises(InputError, match="differ in their order"):
        read(["25/01/2020", "01/25/2020"])


def test_other_columns_settle_what_one_leaves_open(saved):
    table = read_table(saved("a;b;c;d\n1.250;0,5;03/04/2020;25/04/2020\n"))
    assert table.to_polars().row(0) == (1250, 0.5, date(2020, 4, 3), date(2020, 4, 25))


def test_lists_of_numbers_are_not_fractions(saved):
    assert cells(read_table(saved('a,b\n1,0.5\n2,0.5\n"1,2",0.5\n')).column("a")) == ["1", "2", "1,2"]


def test_a_late_word_is_missing_but_a_late_code_makes_text(read):
    numbers = [str(number) for number in range(1500)]
    values, notes = read([*numbers, "7.6", "pending"])
    assert values == [*range(1500), 7.6, None]
    assert "'pending'" in notes
    values, notes = read([*numbers, "A17"])
    assert values == [*numbers, "A17"]
    assert "'A17'" in notes


def test_late_levels_among_very_many_are_tidied_too(read):
    words = [f"word {number}" for number in range(1500)]
    late = ["word 7 ", "word\xa08", "cafe\u0301", "N/A"]
    assert read(words + late)[0] == [*words, "word 7", "word 8", "caf\u00e9", None]


def test_missing_replaces_the_guess_for_text(read):
    assert read(["a", "NA", "x"], missing="x")[0] == ["a", "NA", None]
    assert read(["US", "NA", "DE"], missing={"x": ["NA"]})[0] == ["US", None, "DE"]
    assert read(["1", "-999.0", "NA"], missing=-999)[0] == [1, None, None]


def test_types_overrule_the_guess(read):
    assert read(["1.50", "2"], types={"x": "category"})[0] == ["1.50", "2"]
    assert read(["007", "8", "soon"], types={"x": "number"})[0] == [7, 8, None]
    assert read(["y", "N", "1"], types={"x": "boolean"})[0] == [True, False, True]
    assert read(["20200105"], types={"x": "date"})[0] == [JAN_5]
    assert read(["05012020"], date_format="%d%m%Y")[0] == [JAN_5]
    with pytest.raises(InputError, match="'x' should hold numbers, but it holds 'red'"):
        read(["red", "blue"], types={"x": "number"})


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ({"types": {"y": "number"}}, "no column 'y'"),
        ({"types": {"x": "numbr"}}, "Did you mean 'number'"),
        ({"types": "number"}, "must map"),
        ({"decimal": ";"}, "decimal must"),
        ({"date_format": "dd/mm/yyyy"}, "pattern such as"),
        ({"encoding": "klingon"}, "no encoding"),
        ({"sheet": "one"}, "not a workbook"),
    ],
)
def test_impossible_options(read, option, cause):
    with pytest.raises(InputError, match=cause):
        read(["1"], **option)


@settings(max_examples=40)
@given(
    st.lists(st.integers(-(10**11), 10**11), min_size=1, max_size=8),
    st.sampled_from([",.", ".,", " ,", "'."]),
)
def test_grouped_numbers_agree_with_python(read, cents, marks):
    texts = [f"{cent / 100:,.2f}".translate(str.maketrans(",.", marks)) for cent in cents]
    assert read(texts, ";")[0] == [cent / 100 for cent in cents]


@settings(max_examples=40)
@given(
    st.lists(st.dates(date(1970, 1, 1), date(2060, 1, 1)), max_size=8),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%y", "%d.%m.%y", "%d %B %Y", "%b %d, %Y", "%Y.%m.%d", "%d%b%Y"]),
)
def test_dates_agree_with_python(read, days, pattern):
    days = [JAN_25, *days]
    assert read([day.strftime(pattern) for day in days])[0] == days


def test_full_width_digits_are_digits_unless_the_column_is_text(read):
    assert read(["1.5", "２０．５", "－３"])[0] == [1.5, 20.5, -3]
    assert read(["２０２０/０１/０５", "2020/01/25"])[0] == [JAN_5, JAN_25]
    assert read(["第１課", "第２課"])[0] == ["第１課", "第２課"]


def test_an_accent_is_the_same_joined_or_apart(read):
    assert read(["caf\u00e9", "cafe\u0301 ", ""])[0] == ["caf\u00e9", "caf\u00e9", None]


def test_levels_that_differ_in_case_stay_apart_with_a_note(read):
    values, notes = read(["basic", "Basic", "pro"])
    assert values == ["basic", "Basic", "pro"]
    assert "'basic' and 'Basic'" in notes


def test_serial_numbers_are_noted_and_become_dates_on_request(read, saved):
    path = saved("order_date,salary\n43835,43835\n43855,43855\n")
    (note,) = read_table(path).notes
    assert note.startswith("Kept 'order_date' as numbers")
    assert read(["43835", "", "43855"], types={"x": "date"})[0] == [JAN_5, None, JAN_25]
    assert read(["43835,75"], ";", types={"x": "datetime"})[0] == [datetime(2020, 1, 5, 18)]
    for others in (["2019", "2020"], ["21919", "21939"]):  # Years, and days as SAS counts them.
        with pytest.raises(InputError, match="should hold dates"):
            read(others, types={"x": "date"})


@pytest.mark.parametrize(
    ("name", "years"),
    [("dob", [1945, 1962, 2003]), ("joined", list(range(1950, 2010))), ("expires", [2030, 2055, 1999])],
)
def test_two_digit_years_are_not_put_far_ahead(saved, name, years):
    path = saved(name + "".join(f"\n25/01/{year % 100:02}" for year in years))
    for option in ({}, {"date_format": "%d/%m/%y"}):
        assert [day.year for day in cells(read_table(path, **option).column(name))] == years


def test_ordered_levels_follow_the_numbers_that_they_spell(saved):
    assert read_table(saved("p\n$100\n$5\n$20\n"), types={"p": "ordered"}).column("p").levels == (
        "$5",
        "$20",
        "$100",
    )
