import gzip
import io
import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from basket_samples import contents, planted
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

from standout import InputError, find_itemsets, find_rules, load, read_baskets
from standout.cli import main

NAMES = ["crème fraîche", "None", "007", "rolls/buns", *(f"whole {letter}" for letter in "abcdefgh")]
ROWS = [[NAMES[item] for item in dict.fromkeys(row)] for row in planted(0, 80, len(NAMES)) if row]
SETS = list(map(set, ROWS))
WIDTH = max(map(len, ROWS))
LONG = [(f"T{number:03}", item) for number, row in enumerate(ROWS) for item in row]
HEADER = [f"Item {n + 1}" for n in range(WIDTH)]
ONE_HOT = {name: [name in row for row in ROWS] for name in NAMES}


def text(rows=ROWS, separator=",", end="\n"):
    return "".join(separator.join(map(str, row)) + end for row in rows)


def padded(filler=""):
    return [row + [filler] * (WIDTH - len(row)) for row in ROWS]


def one_hot(yes, no):
    return [NAMES, *([yes if name in row else no for name in NAMES] for row in ROWS)]


def led(leads, rows):
    return [[lead, *row] for lead, row in zip(leads, rows, strict=False)]


@pytest.fixture
def read(tmp_path):
    def read(content, *columns, **options):
        path = tmp_path / "baskets.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_baskets(path, *columns, **options)

    return read


SAVED = {
    "commas": text(),
    "tabs": text(separator="\t"),
    "semicolons": text(separator=";"),
    "stray spaces": text(separator=" , ", end=" \n"),
    "quoted, with spaces between": text([[f'"{item}"' for item in row] for row in ROWS], " "),
    "quoted, after spaces": text([[f'"{item}"' for item in row] for row in ROWS], ", "),
    "crlf": text(end="\r\n"),
    "cr": text(end="\r"),
    "no last newline": text().rstrip(),
    "blank rows": text(end="\n\n") + ",,,\n",
    "byte-order mark": text().encode("utf-8-sig"),
    "utf-16": text(separator="\t").encode("utf-16"),
    "windows-1252": text().encode("cp1252"),
    "other accents and spaces": text(ROWS[:9]).replace("è", "e\u0300").replace(" ", "\xa0") + text(ROWS[9:]),
    "gzip": gzip.compress(text().encode()),
    "an item twice": text([row + row[:1] for row in ROWS]),
    "padded": text(padded()),
    "padded with NA": text(padded("NA")),
    "declared separator": "sep=;\n" + text(separator=";"),
    "titles": "Sales, by till\nMarch 2024\n\n" + text(separator=";"),
    "pasted from Markdown": f"```csv\n{text()}```\n",
    "comment": "# from the till\n" + text(),
    "named header": "Items\n" + text(),
    "numbered header": text([HEADER, *padded()]),
    "units": text([HEADER, ["(name)"] * WIDTH, *padded()]),
    "a group above the header": text([["Goods"] * WIDTH, HEADER, *padded()]),
    "header twice": text([HEADER, HEADER, *padded()]),
    "files joined": text([HEADER, *padded()[:30], HEADER, *padded()[30:]]),
    "footer": text() + "\nTotal: 80 baskets\nExported on Monday\n",
    "ids and a footer": text(led(range(100, 999), ROWS)) + "(80 rows)\n",
    "pandas index": pd.DataFrame(padded(None)).to_csv(),
    "ids": text(led((f"R{7 * n}" for n in range(999)), ROWS)),
    "item counts": text([["Item(s)", *(f"Item {n + 1}" for n in range(WIDTH))], *led(map(len, ROWS), ROWS)]),
    "padded with zeros": text([[*row, *"0" * (WIDTH - len(row))] for row in ROWS]),
    "one-hot": text(one_hot(1, 0)),
    "one-hot words": text(one_hot("yes", "no"), ";"),
    "one-hot crosses": text(one_hot("x", "")),
    "one-hot ticks": text(one_hot("✓", "")),
    "one-hot names": text([NAMES, *([name * (name in row) for name in NAMES] for row in ROWS)]),
    "one-hot quantities": text(one_hot(3, 0)),
    "one-hot with ids": text(led(["receipt", *range(100, 999)], one_hot("TRUE", "FALSE"))),
    "one-hot with a title": "Sales\n\n" + text(one_hot(1, 0)),
}


@pytest.mark.parametrize("form", SAVED)
def test_files_as_people_save_them(read, form):
    assert contents(read(SAVED[form])) == SETS


@pytest.mark.parametrize("form", ["titles", "comment", "ids", "padded with NA", "pandas index", "footer"])
def test_what_is_dropped_is_noted(read, form):
    assert len(read(SAVED[form]).notes) > len(read(text()).notes)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("1 2  3 \n2 3\n", [{"1", "2", "3"}, {"2", "3"}]),
        ("a,b\n1,0\n0,1\n", [{"a"}, {"b"}]),
        ('a,"b\nc"\n5" pipe,7" pipe\n', [{"a", "b\nc"}, {'5" pipe', '7" pipe'}]),
        ("a,b\nyes,no\nno,yes\n", [{"a"}, {"b"}]),
        ("x,y\ny,t\nx,t\n", [{"x", "y"}, {"y", "t"}, {"x", "t"}]),
        ("1 2\n2 3\n3 4\n4 5\n5 6\n", [{str(n), str(n + 1)} for n in range(1, 6)]),
        ("a,b,c\nd,,\ne,,\n", [{"a", "b", "c"}, {"d"}, {"e"}]),
        ("R1: a, b\nR2: b, c\n", [{"a", "b"}, {"b", "c"}]),
        ("age=1,sex=2\nage=2,sex=1\n", [{"age=1", "sex=2"}, {"age=2", "sex=1"}]),
        ("a,b\nc,d\n", [{"a", "b"}, {"c", "d"}]),
        ('"milk, whole",tea\n"say ""hi""",12" pizza\n', [{"milk, whole", "tea"}, {'say "hi"', '12" pizza'}]),
        ("milk, whole\ttea\ntea\tjam\n", [{"milk, whole", "tea"}, {"tea", "jam"}]),
    ],
)
def test_small_files(read, content, expected):
    assert contents(read(content)) == expected


@pytest.mark.parametrize("stray", ["salt &amp; pepper", "salt\tfine"])
def test_one_stray_mark_is_not_the_separator(read, stray):
    rows = [["tea", f"a{n % 50}", f"b{n % 47}"] for n in range(60)] + [["tea", stray]]
    assert contents(read(text(rows))) == list(map(set, rows))


def test_commas_inside_labels_do_not_hide_semicolons(read):
    rows = [[item.replace(" ", ", ") for item in row] for row in ROWS]
    assert contents(read(text(rows, ";"))) == list(map(set, rows))


@pytest.mark.parametrize(
    ("content", "message", "remedy", "n_baskets"),
    [
        ("a,b;c\nd;e,f\n", "semicolons or by commas", {"separator": ";"}, 2),
        ("Corner shop\n" + text(), "Line 1 .* may be a title", {"header": True}, len(ROWS)),
        (
            text([("bill", "good"), *LONG]),
            "columns 'bill', 'good'",
            {"transaction": "bill", "item": "good"},
            len(ROWS),
        ),
        ("Corner shop\nMarch\n" + text(), "Line 1 .* may be a title", {"header": True}, len(ROWS)),
        (
            "Export of the till, March\n" + text([*ROWS, ["x", "y"]]),
            "Line 1",
            {"header": True},
            len(ROWS) + 1,
        ),
        (text([HEADER, NAMES[0].upper()[:4], *ROWS, ["rare"]]), "Line 2", {"header": True}, len(ROWS) + 1),
        (text([["food"] * len(NAMES), *one_hot(1, 0)]), "two header rows", {"header": False}, len(ROWS) + 2),
        (
            text([("bill", "good", "card"), *((*row, "c7" * (at % 2)) for at, row in enumerate(LONG))]),
            "columns 'bill', 'good', 'card'",
            {"transaction": "bill", "item": "good"},
            len(ROWS),
        ),
        (text(LONG), "table with no header", {"header": False}, len(LONG)),
        (text(led(range(99), [[5, 7], [3]] * 20)), "row numbers or items", {"header": False}, 40),
        (text(one_hot(1, 0)[1:]), "table with no header", {"header": False}, len(ROWS)),
    ],
)
def test_an_ambiguous_file_gets_a_message_and_an_option(read, content, message, remedy, n_baskets):
    with pytest.raises(InputError, match=message):
        read(content)
    assert len(read(content, **remedy)) == n_baskets


def test_rare_items_at_either_end_are_no_title_or_footer(read):
    rows = [["saffron"], *ROWS, ["mace"], ["Total yogurt 500g"]]
    assert contents(read(text(rows))) == list(map(set, rows))
    assert contents(read(text([["Shop"], *rows]), header=True)) == list(map(set, rows))


def test_a_long_file_may_have_a_row_of_units(read):
    assert contents(read(text([("bill", "good"), ("(no.)", "[name]"), *LONG]), "bill", "good")) == SETS


def test_long_files_keep_their_labels_as_written(read):
    assert contents(read(text([("bill", "good"), *LONG], ";"), "bill", "good")) == SETS
    assert contents(read("bill,good\n1,007\n1,7\n2,07\n", "bill", "good")) == [{"007", "7"}, {"07"}]
    assert contents(read("bill,good\n1,rye bread\n2,tea\n", "bill", "good")) == [{"rye bread"}, {"tea"}]
    listed = text([("bill", "goods"), *((f"{n:03}", f'"{", ".join(row)}"') for n, row in enumerate(ROWS))])
    assert contents(read(listed, "bill", "goods")) == contents(read(listed, item="goods")) == SETS


IN_MEMORY = {
    "sets": (SETS,),
    "generator": ((iter(row) for row in ROWS),),
    "dict": (dict(enumerate(ROWS)),),
    "padded with missing": (padded(np.nan),),
    "pandas series": (pd.Series(ROWS),),
    "polars series": (pl.Series(ROWS),),
    "column of lists": (pl.DataFrame({"id": range(len(ROWS)), "goods": ROWS}),),
    "pandas column of lists": (pd.DataFrame({"goods": ROWS}), None, "goods"),
    "pandas wide": (pd.DataFrame(padded(None)),),
    "pandas one-hot": (pd.DataFrame(ONE_HOT),),
    "pandas sparse": (pd.DataFrame(ONE_HOT).astype(pd.SparseDtype(bool, False)),),
    "polars one-hot": (pl.DataFrame(ONE_HOT).cast(pl.Int8),),
    "one-hot with ids": (pl.DataFrame({"till": [4] * len(ROWS)} | ONE_HOT), "till"),
    "pandas long": (pd.DataFrame(LONG[::-1], columns=["bill", "good"]).astype("category"), "bill", "good"),
    "polars long": (pl.DataFrame(LONG * 2, ["bill", "good"], orient="row"), "bill", "good"),
}


@pytest.mark.parametrize("form", IN_MEMORY)
def test_data_in_memory(form):
    assert contents(read_baskets(*IN_MEMORY[form])) == SETS


def test_table_files(tmp_path):
    pl.DataFrame(ONE_HOT).write_parquet(tmp_path / "wide.parquet")
    pl.DataFrame(LONG, ["bill", "good"], orient="row").write_excel(tmp_path / "long.xlsx")
    (tmp_path / "b.arff").write_text("@relation r\n@attribute a {t}\n@attribute b {t}\n@data\nt,?\nt,t\n")
    assert contents(read_baskets(tmp_path / "wide.parquet")) == SETS
    assert contents(read_baskets(tmp_path / "long.xlsx", "bill", "good")) == SETS
    assert contents(read_baskets(tmp_path / "b.arff")) == [{"a"}, {"a", "b"}]


def test_matrices_and_numbers_keep_whole_numbers_as_labels():
    matrix = np.array([[1, 0, 1], [0, 0, 0], [0, 0, 1]])
    long = pd.DataFrame({"t": [1, 1, 2, 3, None], "i": [0, 2, None, 2, 1]})
    for source in ([matrix], [csr_array(matrix * 3)], [[[0, 2.0], [None], [np.int8(2)]]], [long, "t", "i"]):
        assert contents(read_baskets(*source)) == [{0, 2}, set(), {2}]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ([7], "not int"),
        (["nowhere.csv"], "no file"),
        ([["bread,milk"]], "must be a list of items"),
        ([[[["a"]]]], "must be labels"),
        ([[[0, 1, 1], [1, 0, 0]]], "one-hot rows"),
        ([np.array([[3, 4]])], "quantities or the items"),
        ([csr_array([[-1, 1]])], "negative"),
        ([pl.DataFrame({"bill": [0, 0, *range(1, 40)], "good": range(41)})], "transaction= and item="),
        ([pl.DataFrame(LONG, ["bill", "good"], orient="row"), "bill", "goods"], "Did you mean 'good'"),
    ],
)
def test_what_is_not_baskets_is_explained(source, message):
    with pytest.raises(InputError, match=message):
        read_baskets(*source)


def test_an_open_quote_and_an_empty_file_are_explained(read):
    with pytest.raises(InputError, match=r"Line 2 .* opens a quote"):
        read('a,b\n"a,b\na,c\n')
    with pytest.raises(InputError, match="no transactions"):
        read("\n \n")


@settings(max_examples=150)
@given(
    st.lists(
        st.sampled_from(["a", "b", "0", "1", "id", "NA", ",", ";", "\t", " ", '"', "\n", "\n"]), max_size=40
    )
)
def test_any_text_is_read_or_refused(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "fuzzed.txt"
    path.write_text("".join(pieces))
    try:
        assert len(read_baskets(path)) <= pieces.count("\n") + 1
    except InputError as error:
        assert str(error).endswith((".", "?"))


@pytest.mark.parametrize(("name", "mark"), [("tab", "\t"), ("space", " ")])
def test_a_separator_may_be_named(tmp_path, name, mark):
    path = tmp_path / "baskets.txt"
    path.write_text(text([["a,b", "c"], ["c", "d"]], mark))
    assert sorted(read_baskets(path, separator=name).labels) == ["a,b", "c", "d"]


PLAIN = [[f"g{item}" for item in dict.fromkeys(row)] for row in planted(1, 80, 12) if row]
LOG = [(500 + n, f"2024-01-{n % 28 + 1:02}", item, 2) for n, row in enumerate(PLAIN) for item in row]
LOG_HEADER = ("bill", "day", "good", "Quantity")
LISTS = {
    "python": repr,
    "json": json.dumps,
    "numpy": lambda row: str(np.array(row)),
    "numpy strings": lambda row: repr(list(np.array(row))),
    "tuple": lambda row: repr(tuple(row)),
    "frozenset": lambda row: repr(frozenset(row)),
    "postgres": lambda row: "{" + ",".join(f'"{item}"' if " " in item else item for item in row) + "}",
    "r": lambda row: "c(" + ", ".join(f'"{item}"' for item in row) + ")",
    **{f"joined by {mark!r}": mark.join for mark in (", ", ";", " | ", "\n", " + ")},
}


@pytest.mark.parametrize("form", LISTS)
def test_a_list_in_a_cell_however_it_is_written(read, form):
    rows = [[item.replace("None", "baker's") for item in row] for row in ROWS]
    frame = pd.DataFrame({"bill": range(100, 100 + len(rows)), "goods": map(LISTS[form], rows)})
    saved = frame.to_csv(index=False)
    for baskets in (read_baskets(frame), read(saved, item="goods"), read(saved, "bill", "goods")):
        assert contents(baskets) == list(map(set, rows))
    if "\n" not in "".join(frame.goods):
        assert contents(read(saved)) == contents(read("\n".join(frame.goods))) == list(map(set, rows))


@pytest.mark.parametrize("header", ["", "receipt{}goods\n"])
@pytest.mark.parametrize(
    ("after_id", "between"),
    ["\t,", " ,", (": ", ", "), ";,", ",;", "\t ", "|,", (": ", " "), (" - ", ", "), (" -> ", ", "), "=,"],
)
def test_an_id_before_a_list(read, header, after_id, between):
    lines = [f"R{7 * n}{after_id}{between.join(row)}\n" for n, row in enumerate(PLAIN)]
    assert contents(read(header.format(after_id) + "".join(lines))) == list(map(set, PLAIN))


NUMBERS = [[item[1:] for item in row] for row in PLAIN]
OTHER_PROGRAMS = {
    "each line in quotes": text([[f'"{",".join(row)}"'] for row in PLAIN]),
    "only longer lines in quotes": pd.Series(map(",".join, PLAIN)).to_csv(index=False, header=False),
    "orange": text(
        [[item + "=2" * ((n + at) % 2) for at, item in enumerate(row)] for n, row in enumerate(PLAIN)]
    ),
    "quantities after colons": text([[f"{item}:{len(row)}" for item in row] for row in PLAIN]),
    "an id last": text([[*row, f"R{7 * n}"] for n, row in enumerate(PLAIN)]),
    "an amount last": text([[*row, f"{len(row)}.50"] for row in PLAIN]),
    "spmf": "@CONVERTED_FROM_TEXT\n" + "".join(f"@ITEM={n}=g{n}\n" for n in range(12)) + text(NUMBERS, " "),
    "comments": "".join("# a day\n" * (n % 20 == 0) + text([row]) for n, row in enumerate(PLAIN)),
    "json": json.dumps(PLAIN, indent=1),
    "json in a fence": f"```json\n{json.dumps(PLAIN)}\n```\n",
    "titles above ids and lists": "Sales 2024,\n,\nbill,goods\n(no.),(list)\n"
    + text([[n, f'"{",".join(row)}"'] for n, row in enumerate(PLAIN)]),
    "a time first": text([[f"2024-03-01 {n // 60}:{n % 60:02}", *row] for n, row in enumerate(PLAIN)]),
    "an id twice": text(led(["T0", *(f"T{n}" for n in range(99))], PLAIN)),
    "names before lists": "".join(f"{'ABC'[n % 3]}: {', '.join(row)}\n" for n, row in enumerate(PLAIN)),
    **{
        f"padded with {word}": text([row + [word] * (12 - len(row)) for row in PLAIN])
        for word in ("None", "-", "?")
    },
    "named places": text([list("abcdefghijkl"), *(row + [""] * (12 - len(row)) for row in PLAIN)]),
}


@pytest.mark.parametrize("form", OTHER_PROGRAMS)
def test_files_as_other_programs_write_them(read, form):
    assert contents(read(OTHER_PROGRAMS[form])) == list(map(set, PLAIN))


def test_a_workbook_with_a_basket_on_each_row(tmp_path):
    for frame in (pl.DataFrame(padded(None), orient="row"), pl.DataFrame([list(map(", ".join, ROWS))])):
        frame.write_excel(tmp_path / "baskets.xlsx", include_header=False)
        for header in (None, False):
            assert contents(read_baskets(tmp_path / "baskets.xlsx", header=header)) == SETS


@pytest.mark.parametrize("order", [[0, 1, 2, 3], [1, 0, 2], [3, 0, 2], [0, 2]])
@pytest.mark.parametrize("shuffled", [False, True])
def test_a_log_with_no_header_is_refused_until_its_columns_are_named(read, order, shuffled):
    rows = np.array(LOG)[np.random.default_rng(0).permutation(len(LOG)) if shuffled else slice(None)][
        :, order
    ]
    with pytest.raises(InputError, match=f"header=False, transaction='column_{order.index(0) + 1}'"):
        read(text(rows))
    names = (f"column_{order.index(place) + 1}" for place in (0, 2))
    assert contents(read(text(rows), *names, header=False)) == list(map(set, PLAIN))


def test_returns_are_no_purchases(read):
    log = [LOG_HEADER, *LOG, (500, "2024-01-01", "void", 0), ("C9", "03/04/2024", "g1", -1)]
    for source in (
        read,
        lambda saved, *names, **more: read_baskets(pd.read_csv(io.StringIO(saved)), *names, **more),
    ):
        assert contents(source(text(log), "bill", "good")) == list(map(set, PLAIN))
        assert len(source(text(log), "bill", "good", ignore="Quantity")) == len(PLAIN) + 1
        assert len(source(text(log).replace("Quantity", "n"), "bill", "good", quantity="n")) == len(PLAIN)
        with pytest.raises(InputError, match="column of numbers"):
            source(text(log), "bill", "good", quantity="day")
    wide = read("tea,jam\n2,0\n-1,3\n0,0\n0,1\n")
    assert contents(wide) == [{"tea"}, {"jam"}, set(), {"jam"}]
    assert "Negative quantities in 'tea'" in wide.notes[1]


def test_a_key_of_two_columns():
    visits = {"member": [1, 1, 2, 1, None], "day": ["a", "b", "a", "a", "a"], "good": list("vwxyz")}
    assert contents(read_baskets(visits, ["member", "day"], "good")) == [{"v", "y"}, {"w"}, {"x"}]


def test_a_table_of_categories_gives_column_and_value(read):
    frame = pd.DataFrame(
        np.random.default_rng(0).choice(list("xfb"), (60, 4)), columns=["cap", "ring", "Q1", "Q2"]
    )
    frame["ring"] = frame.ring.replace("b", None)
    wanted = [{f"{name}={cell}" for name, cell in row.dropna().items()} for _, row in frame.iterrows()]
    saved = frame.to_csv(index=False)
    assert (
        contents(read_baskets(frame)) == contents(read(saved)) == contents(read(saved, header=True)) == wanted
    )
    with pytest.raises(InputError, match="table with no header"):
        read(frame.fillna("b").to_csv(index=False, header=False))


def test_yes_and_no_among_categories_are_both_items(read):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.choice(["yes", "no"], (60, 3)), columns=["insured", "married", "ill"])
    frame["region"] = random.choice(["north", "south", "west"], 60)
    wanted = [{f"{name}={cell}" for name, cell in row.items()} for _, row in frame.iterrows()]
    assert contents(read_baskets(frame)) == contents(read(frame.to_csv(index=False))) == wanted
    assert set(read_baskets(frame.drop(columns="region")).labels) == {"insured", "married", "ill"}


def test_a_one_hot_table_with_another_column(read):
    frame = pd.DataFrame(ONE_HOT).astype(int)
    assert contents(read(frame.assign(spend="low").to_csv(index=False))) == [
        row | {"spend=low"} for row in SETS
    ]
    counted = frame.assign(count=np.arange(len(frame)) % 5 + 1)
    for saved in (counted.to_csv(index=False), counted.head(4).to_csv(index=False)):
        with pytest.raises(InputError, match=r"ignore=\['count'\]"):
            read(saved)
    assert contents(read(counted.to_csv(index=False), ignore="count")) == SETS
    with pytest.raises(InputError, match=r"ignore=\['007'\]"):
        read_baskets(frame.assign(**{"007": ["about 1", *frame["007"][1:].astype(str)]}))
    assert contents(read_baskets(frame.rename_axis("bill"))) == SETS


@pytest.mark.parametrize("word", ["nan", "NULL", "NONE", "None", "-"])
def test_a_missing_cell_spelled_as_text_is_no_item(word):
    rows = [[*row, word] for row in PLAIN]
    long = {
        "bill": [n for n, row in enumerate(rows) for _ in row],
        "good": [item for row in rows for item in row],
    }
    for baskets in (read_baskets(rows), read_baskets(long, "bill", "good")):
        assert contents(baskets) == list(map(set, PLAIN))
        assert f"Took {word!r} as no item" in baskets.notes[0]


def test_a_first_line_that_may_be_a_title_is_kept_with_a_note(read):
    baskets = read("shop\ntea,jam\ntea,rye\n")
    assert contents(baskets)[0] == {"shop"}
    assert "header=True" in baskets.notes[1]


def test_numbered_columns_keep_all_their_items_and_no_others():
    frame = pd.DataFrame({"item1": list("acb"), "item2": ["b", None, "a"], "shop": list("nns")})
    with pytest.raises(InputError, match=r"ignore=\['shop'\]"):
        read_baskets(frame)
    assert contents(read_baskets(frame, ignore="shop")) == [{"a", "b"}, {"c"}, {"a", "b"}]
    assert contents(read_baskets(frame[["item2", "item1"]])) == [{"a", "b"}, {"c"}, {"a", "b"}]
    assert contents(read_baskets(pd.DataFrame([[1, 2, 3], [2, 3, None]]))) == [{1, 2, 3}, {2, 3}]


def test_a_file_says_how_it_was_read(read):
    assert read("tea\ntea,jam\nTEA,rye\n").notes == (
        "Read 3 baskets of 4 items, such as 'tea' and 'jam'.",
        "Kept items apart that look alike, such as 'TEA' and 'tea'.",
    )


def test_the_miners_take_the_columns_and_their_code_repeats_them(tmp_path, capsys):
    path = tmp_path / "log.csv"
    path.write_text(text([("bill", "day", "good", "n"), *LOG, (1, "2024-01-01", "g1", -1)]))
    for find in (find_itemsets, find_rules):
        found = find(path, transaction=["bill", "day"], item="good", quantity="n", min_support=5)
        found.save(tmp_path / "found.json")
        exec(load(tmp_path / "found.json").to_python(), names := {"baskets": pd.read_csv(path)})
        assert found.transactions == names["found"].transactions == len(PLAIN)
    main(["itemsets", str(path), "--transaction", "bill,day", "--item", "good", "--quantity", "n"])
    assert f"Read {len(PLAIN)} baskets" in capsys.readouterr().err


def test_lists_beside_other_cells_are_never_taken_for_items(read):
    saved = text([[f"R{n:02}", "north", f'"{",".join(row)}"'] for n, row in enumerate(PLAIN)])
    with pytest.raises(InputError, match="table with no header"):
        read(saved)
    assert contents(read(saved, item="column_3", header=False)) == list(map(set, PLAIN))
    assert contents(read(saved, "column_2", "column_3", header=False)) == [set().union(*PLAIN)]


@pytest.mark.parametrize(
    "form",
    [
        lambda rows: text(led((f"T{100 * n}" for n in range(1, 9)), rows)),
        lambda rows: "".join(f"{n}\t{' '.join(row)}\n" for n, row in enumerate(rows)),
        lambda rows: "Corner shop\n\n" + text(rows) + "Source: the till\n",
        lambda rows: text([row + ["NA"] * (12 - len(row)) for row in rows]),
    ],
)
def test_a_short_file_is_read_as_a_long_one(read, form):
    assert contents(read(form(PLAIN[:7]))) == list(map(set, PLAIN[:7]))


def test_items_that_are_named_like_the_columns_stay(read):
    rows = [[item.replace("g", "item") for item in row] for row in PLAIN]
    assert contents(read(text([["item1", "item2"], *rows]), header=True)) == list(map(set, rows))


@pytest.mark.parametrize("lacking", ["", "n/a", "#N/A"])
def test_a_first_basket_with_no_id_is_no_header(read, lacking):
    rows = led([lacking, *range(1, 99)], [[f'"{",".join(row)}"'] for row in PLAIN])
    assert contents(read(text([["bill", "goods"], *rows]))) == list(map(set, PLAIN))


@pytest.mark.parametrize("header", ["", "customer,goods\n"])
def test_first_cells_that_recur_apart_are_refused_until_they_are_left_out(read, header):
    saved = header + text(led((f"C{n * 7 % 11}" for n in range(99)), PLAIN))
    with pytest.raises(InputError, match=r"ignore=\['column_1'\]"):
        read(saved)
    assert contents(read(saved, ignore="column_1", header=bool(header) or None)) == list(map(set, PLAIN))


@pytest.mark.parametrize(
    "rows",
    [
        [(bill, "C7" * (bill % 3 > 0), good) for bill, _, good, _ in LOG],
        [(f"R{n}", ";".join(row), n / 4) for n, row in enumerate(PLAIN)],
    ],
)
def test_a_table_with_no_header_is_refused_whatever_its_last_cells(read, rows):
    with pytest.raises(InputError, match="table with no header"):
        read(text(rows))


def test_numbers_that_pandas_wrote_as_floats_are_the_same_items(read):
    saved = pd.DataFrame([[7, 8], [8, None], [9, 7], [7, None]]).to_csv(index=False)
    assert contents(read(saved)) == [{7, 8}, {8}, {7, 9}, {7}]


def test_zeros_that_fill_up_numbered_columns_are_no_item(read):
    rows = [[int(item) + 1 for item in row] for row in NUMBERS]
    saved = text([[f"item{n + 1}" for n in range(12)], *(row + [0] * (12 - len(row)) for row in rows)])
    assert [set(map(int, basket)) for basket in contents(read(saved))] == list(map(set, rows))
