"""Finding the table in a text file."""

import csv
import gzip
import io
import pickle

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from table.cell_values import contents

from standout import InputError, read_table
from standout.table.formats.text import to_utf_8
from standout.table.options import FileOptions

HEADER, *ROWS = LINES = ["town,size,price", "Zürich,10,1.5", "Genève,20,2.25", "Zürich,30,3", "Bern,40,4"]
CLEAN = "\n".join(LINES) + "\n"
WANTED = {
    "town": ["Zürich", "Genève", "Zürich", "Bern"],
    "size": [10, 20, 30, 40],
    "price": [1.5, 2.25, 3, 4],
}


def read_text(path, encoding=None):
    return to_utf_8(path.read_bytes(), path.name, FileOptions(encoding=encoding), []).decode()


def numbered(heading):
    return "\n".join([heading + HEADER, *(f"{place},{row}" for place, row in enumerate(ROWS))])


@pytest.mark.parametrize(
    ("content", "note"),
    [
        (CLEAN, ""),
        (CLEAN.replace(",", "\t"), ""),
        (CLEAN.replace(",", "|"), ""),
        (CLEAN.replace(",", ", "), ""),
        (CLEAN.replace("Bern", '"Bern"').replace(",", " , "), ""),
        (CLEAN.replace("\n", "\r\n"), ""),
        (CLEAN.replace("\n", "\r"), ""),
        (CLEAN.replace("\n", "\r\r\n"), ""),
        (CLEAN.replace("\n", ",\n"), ""),
        (HEADER + "\n" + ",\n".join(ROWS) + ",\n", ""),
        (CLEAN + "\n\n\x1a", ""),
        (CLEAN.encode("utf-8-sig"), ""),
        (CLEAN.encode("utf-16"), ""),
        (CLEAN.encode("cp1252"), "Windows-1252"),
        (gzip.compress(CLEAN.encode(), mtime=0), ""),
        ("sep=;\n" + CLEAN.replace(",", ";"), ""),
        (CLEAN.replace(",", ";").replace(".", ","), "decimal mark"),
        ("Sales, by town\n\n" + CLEAN, "above the header"),
        ("Sales,,\nExported,2024-01-02,\n,,\n" + CLEAN, "2 lines above"),
        ("# one; two\n" + CLEAN, "above the header"),
        (CLEAN.replace("\nBern", "\n\n,,\n  \nBern"), "3 empty rows"),
        (CLEAN + "Total,100,10.75\n", "totals"),
        (CLEAN + "Total,100,10.75", "totals"),
        (CLEAN + ",100,10.75\n", "totals"),
        (CLEAN + "\nGrand total,,10.75\nAverage,25,\n\nSource: our own\n", "totals"),
        (CLEAN + "(4 rows)\n", "below the table"),
        (CLEAN.replace("price\n", "price\n,m²,CHF\n"), "units"),
        (CLEAN.replace("Bern", HEADER + "\nBern"), "repeat of the header"),
        ("# a, b\n" * 300 + CLEAN.replace(",", ";"), "300 lines above"),
        ("\n" * 300 + CLEAN, ""),
        (CLEAN.replace("Bern", "Subtotal,60,6.75\nBern") + "Total,100,10.75\n", "subtotals"),
        (CLEAN + "Source: our own", "below the table"),
        (CLEAN.replace(",", " "), ""),
        (CLEAN.replace("Bern", "Bern\0\0\0\0"), ""),
        (CLEAN.replace("Bern,40,4", '"""Bern"",40,4"'), ""),
        (CLEAN.replace(",", " ").replace(".", ",").replace(" 3\n", " 3,0\n"), "decimal mark"),
        (CLEAN.replace(",", "   ").replace("\n", " \n ").rstrip(), ""),
        ("".join(f'"{line}"\r\n' for line in LINES), ""),
        ("".join('"' + line.replace("Bern", '""Bern""') + '";;\n' for line in LINES), ""),
        (CLEAN.replace("price\n", "price\nCategorical,Int,Float\n"), "types"),
        (CLEAN.replace("price\n", "price\ndiscrete,continuous,continuous\n,meta,class\n"), "2 rows of units"),
        (CLEAN.replace("price\n", "price\nUnit,m²,CHF\n"), "units"),
        (CLEAN.replace("price\n", "price\ntext,c,c\n,,class\n"), "2 rows"),
        (numbered(","), "numbers the rows"),
        (numbered("Unnamed: 0,"), "numbers the rows"),
        (numbered(""), "numbers the rows"),
    ],
)
def test_each_way_of_saving_gives_the_clean_table(saved, content, note):
    table = read_table(saved(content))
    assert contents(table) == WANTED
    assert note in " ".join(table.notes) if note else not table.notes


@pytest.mark.parametrize(
    ("content", "wanted"),
    [
        ("x\n1,5\n2,5\n", {"x": [1.5, 2.5]}),
        ("x\na\nb, c\nd\n", {"x": ["a", "b, c", "d"]}),
        ('a,b\n5" pipe,1\n7",2\n', {"a": ['5" pipe', '7"'], "b": [1, 2]}),
        ('a,b\n"one\ntwo",1\n"say ""hi""",2\n', {"a": ["one\ntwo", 'say "hi"'], "b": [1, 2]}),
        ("a,b\nx;y;z,1\nu;v;w,2\n", {"a": ["x;y;z", "u;v;w"], "b": [1, 2]}),
        ("a,a,\n1,2,3\n", {"a": [1], "a.1": [2], "column_3": [3]}),
        (",a\nfiat,1\nford,2\n", {"column_1": ["fiat", "ford"], "a": [1, 2]}),
        ("a,,\n1,7,3\n2,2,2\n", {"a": [1, 2], "column_2": [7, 2], "column_3": [3, 2]}),
        ("land,2019,2020\nx,1,2\n", {"land": ["x"], "2019": [1], "2020": [2]}),
        ("^a$,*\nNA,NA\nx,y\n", {"^a$_": [None, "x"], "*": [None, "y"]}),
        ("x^2,y\n1,2\n", {"x^2": [1], "y": [2]}),
        ("a,b\nstring,text\nx,u\ny,v\nx,v\n", {"a": ["x", "y", "x"], "b": ["u", "v", "v"]}),
        ("0,1,2\n5,7,6\n", {"0": [5], "1": [7], "2": [6]}),
        ("5.1,a\n4.9,a\n", {"column_1": [5.1, 4.9], "column_2": ["a", "a"]}),
        ('a,b\n"x, y",\n"u, v",1\n', {"a": ["x, y", "u, v"], "b": [None, 1]}),
        ("full name\nAnn Lee\nBo Yu\n", {"full name": ["Ann Lee", "Bo Yu"]}),
        ('"name"\n"Lee, Ann"\n"Yu, Bo"\n', {"name": ["Lee, Ann", "Yu, Bo"]}),
        ("p,x\ne,x\np,b\n", {"column_1": ["p", "e", "p"], "column_2": ["x", "x", "b"]}),
        ("P0,a\nP1,a\nP12,b\n", {"column_1": ["P0", "P1", "P12"], "column_2": ["a", "a", "b"]}),
        ("n1,0.5\nn2,7\n", {"column_1": ["n1", "n2"], "column_2": [0.5, 7]}),
        ("a,b\nNominal,Scale\n" + "x,1\ny,2\n" * 5, {"a": ["x", "y"] * 5, "b": [1, 2] * 5}),
        ("a,b,c\n1,2\n3,4,5\n", {"a": [1, 3], "b": [2, 4], "c": [None, 5]}),
        ("cut,n\npartial,1\nnone,5\ntotal,2\n", {"cut": ["partial", "none", "total"], "n": [1, 5, 2]}),
        ("a,b,c\nx,1,u\ny,2,v\nz,,\n", {"a": ["x", "y", "z"], "b": [1, 2, None], "c": ["u", "v", None]}),
    ],
)
def test_files_that_only_look_untidy(saved, content, wanted):
    assert contents(read_table(saved(content))) == wanted


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        (" \n,,\n", "is empty"),
        ("a,b\n", "no rows"),
        ("a,b\n1,2\n1,2\n3,4,5\n1,2\n", "Line 4 of .*data.csv has 3 cells"),
        ("a,b\nx,1\nz", "data.csv seems to be cut short"),
        ("a,b,c\n1,2,3\n4,5", "data.csv seems to be cut short"),
        ('a,b\n1,"x\n2,y\n', "line 2 of .*data.csv"),
        ('a,b\n1,"x\n2,"y"\n3,z\n', "line 2 of .*data.csv"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "data.csv is cut short"),
        (bytes(range(256)), "data.csv is not"),
        (CLEAN.encode("utf-16-le").replace(b"\xfc", b"u").replace(b"\xe8", b"e"), "name its encoding"),
        (CLEAN.encode("utf-32"), "name its encoding"),
        ("<html><table>", "is a web page"),
    ],
)
def test_broken_files_are_refused_with_the_cause(saved, content, cause):
    with pytest.raises(InputError, match=cause):
        read_table(saved(content))


def test_the_user_can_name_separator_and_encoding(saved):
    path = saved("имя n\nЯ 1\n".encode("cp1251"))
    assert contents(read_table(path, separator=" ", encoding="cp1251")) == {"имя": ["Я"], "n": [1]}
    assert read_text(path, "cp1251") == "имя n\nЯ 1\n"


def test_as_written_keeps_every_spelling(saved):
    table = read_table(saved("Title\n,zip,price,day\n0,007,1.50,5 Jan 2020\n\n1,NA,2,\n"))
    assert table.columns == ["zip", "price", "day"]
    assert table.as_written().columns == ["", "zip", "price", "day"]
    assert table.as_written().rows() == [("0", "007", "1.50", "5 Jan 2020"), ("1", "NA", "2", None)]


@settings(max_examples=60)
@given(st.lists(st.text('ab,;"\n \t', max_size=6), min_size=1, max_size=6), st.sampled_from(",;\t"))
def test_quoting_agrees_with_the_standard_writer(saved, texts, separator):
    rows = [[f"<{text}>", place] for place, text in enumerate(texts)]
    written = io.StringIO()
    csv.writer(written, delimiter=separator).writerows([["text", "n"], *rows])
    assert read_table(saved(written.getvalue())).to_polars().rows() == list(map(tuple, rows))


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*'a1,,;\n\n\r". -:/%\t', "NA", "Total", "2020-01-02", "10:30", "true"])))
def test_any_text_gives_a_table_or_an_input_error(saved, pieces):
    try:
        table = read_table(saved("".join(pieces)))
    except InputError:
        return
    assert {len(values) for values in contents(table).values()} == {len(table.as_written())}


@pytest.mark.parametrize("name", ["credit-g.csv", "credit.csv", "credit_missing.csv", "spam7.csv"])
def test_clean_public_files_read_as_in_pandas(shared, name):
    table = read_table(shared / "data" / name)
    pd.testing.assert_frame_equal(table.to_pandas(), pd.read_csv(shared / "data" / name))
    assert not table.notes


def test_a_first_row_with_words_for_numbers_is_still_data(saved):
    assert len(read_table(saved("a,b,c\nbo,unknown,refused\nal,3,1\njo,4,2\nmo,5,2\n"))) == 4


@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\ufeff"), min_size=1))
def test_valid_utf_8_is_never_taken_for_another_encoding(saved, text):
    assert read_text(saved("a,b\n" + text)) == "a,b\n" + text


@given(st.text("aé€ß£°,1\n", min_size=1))
def test_windows_text_is_read_however_odd_it_looks(saved, text):
    assert read_text(saved(f"é,b\n{text}".encode("cp1252"))) == f"é,b\n{text}"


def test_a_line_of_dashes_is_no_row(saved):
    table = read_table(saved("name,size\n----,----\na,1\n-,2\nb,-\n====,\n"))
    assert table.to_polars().rows() == [("a", 1), ("-", 2), ("b", None)]
    assert "Left out 2 empty rows." in table.notes


def test_a_heading_has_its_accents_joined(saved):
    assert read_table(saved("gro\u0308ße,y\n1,2\n3,4\n")).columns == ["gr\u00f6ße", "y"]


def test_the_user_can_say_whether_there_is_a_header(saved):
    assert contents(read_table(saved("a,b\nc,d\n"), header=False)) == {
        "column_1": ["a", "c"],
        "column_2": ["b", "d"],
    }
    assert contents(read_table(saved("7,3\n1,2\n"), header=True)) == {"7": [1], "3": [2]}


_ODD_LINES = [
    '"a,\nb",1,"2"',
    '"say ""hi""",,',
    '5" pipe,1,2',
    "",
    ",,",
    "-,-,-",
    HEADER,
    "Subtotal,1,2",
    "x,1",
    "x,1,2,3",
]


@settings(max_examples=60)
@given(
    st.lists(st.sampled_from([*ROWS, *_ODD_LINES]), max_size=3),
    st.sampled_from(["", "\nTotal,1,2", "\nSource: us,,"]),
)
def test_a_large_file_split_in_groups_is_read_as_a_small_one(saved, middle, end):
    path = saved("\n".join(["Title", *LINES, *ROWS * 2, *middle, *ROWS]) + end + "\n")

    def outcome():
        try:
            table = pickle.loads(pickle.dumps(read_table(path)))
        except InputError as error:
            return str(error)
        return contents(table), table.to_polars().schema, table.notes, table.as_written().rows()

    small = outcome()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("standout.table.formats.delimited._LARGE_BYTES", 0)
        patch.setattr("standout.table.formats.delimited._BLOCK_BYTES", 7)
        patch.setattr("standout.table.file_text._ROWS_WORTH_PACKING", 13)
        assert outcome() == small


@pytest.mark.parametrize(
    "lines",
    [["3,295", "5,393", "2,254"], ["yes,?", "no,8.5", "yes,2.1"], ["DE,n/a,n/a", "DE,2,3", "FR,4,5"]],
)
def test_a_narrow_table_with_no_header_keeps_its_first_row(tmp_path, lines):
    (path := tmp_path / "rows.data").write_text("\n".join(lines * 10))
    table = read_table(path)
    assert (len(table), table.columns[0]) == (30, "column_1")
