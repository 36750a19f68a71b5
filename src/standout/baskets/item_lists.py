"""Split lists of items that are written as text: the lines of a file, or the cells of a column."""

import ast
import json
import re
from collections.abc import Sequence

import polars as pl

from standout.errors import InputError, Setting
from standout.table.formats.separators import MARKS, QUOTED, guess_separator

_NAMES = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces", "\n": "line breaks"}
_WEAK_MARKS = " \n/+&>"
# As Python, JSON, NumPy, R and PostgreSQL write a list or a set.
_BRACKETED = r"(?s)^\s*(?:\w+\([\[{](.*)[\]}](?:, dtype=.*)?\)|[\[{](.*)[\]}]|\w*\((.*)\)),?\s*$"
_LITERAL = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[^,'"\s][^,]*"""
_SAMPLE = 2000


def split_lists(texts: pl.Series, name: str, separator: str | None, notes: list[str]) -> pl.DataFrame:
    """A row for each label, with its list's number from 0 as `line`. Blank lists and labels leave none."""
    texts = tidy_text(texts)
    some = sample(texts)
    if (
        separator is None
        and all(re.fullmatch(f' *{QUOTED} *|[^"]*', text) for text in some)
        and not guess_separator(some, "").mark
    ):
        texts = unquoted(texts)
    if are_bracketed(texts):
        texts = texts.str.replace(_BRACKETED, "${1}${2}${3}").str.replace_all(r"np\.\w+\((.*?)\)", "${1}")
        if separator is None and texts.str.contains("""^\\s*['"]|,""").any():
            return _literals(texts)
    cells = _split(texts, separator or _separator(texts, name, notes))
    if cells["open"].any():
        line = cells.filter("open")["line"][0] + 1
        raise InputError(f"Line {line:,} of {name} opens a quote and does not close it.")
    return cells.drop("open")


def are_bracketed(texts: pl.Series) -> bool:
    return 2 * pl.Series(some := sample(texts), dtype=pl.String).str.contains(_BRACKETED).sum() > len(some)


def are_lists(texts: pl.Series) -> bool:
    """Whether cells are in brackets, or fall into far fewer labels than there are different cells."""
    if are_bracketed(texts):
        return True
    mark = guess_separator(some := sample(texts), _WEAK_MARKS).mark
    return bool(mark) and 1.5 * len({label.strip() for text in some for label in text.split(mark)}) < len(
        set(some)
    )


def vary_as_lists(texts: Sequence[str]) -> bool:
    """Whether cells hold few separators or many. Labels such as "shirt, red" vary less."""
    counts = [sum(map(text.count, MARKS)) for text in texts]
    return len(set(counts)) > 2 and 10 * sum(map(bool, counts)) > len(counts)


def are_surely_lists(texts: pl.Series) -> bool:
    """For cells that might be labels."""
    return are_bracketed(texts) or (vary_as_lists(sample(texts)) and are_lists(texts))


def sample(texts: pl.Series) -> list[str]:
    texts = texts.filter(texts != "")
    return texts.gather_every(max(1, len(texts) // _SAMPLE)).to_list()


def unquoted(texts: pl.Series) -> pl.Series:
    """Without the quotes that a spreadsheet puts around a whole list."""
    inner = texts.str.strip_chars().str.extract(f"^({QUOTED})$").str.strip_prefix('"').str.strip_suffix('"')
    return inner.str.replace_all('""', '"', literal=True).fill_null(texts)


def tidy_text(texts: pl.Series) -> pl.Series:
    """Make labels that look the same be the same: one way to write an accent, and one kind of space."""
    if texts.str.len_bytes().sum() == texts.str.len_chars().sum():
        return texts
    return texts.str.normalize("NFC").str.replace_all("\xa0", " ", literal=True)


def _separator(texts: pl.Series, name: str, notes: list[str]) -> str:
    mark, rival = guess_separator(sample(texts), _WEAK_MARKS)
    if mark is None:
        mark, rival = guess_separator(texts.filter(texts.str.contains(f"[{MARKS}]")).head(_SAMPLE).to_list())
    if mark and rival:
        choice = (
            f"The items in {name} could be separated by {_named(mark)} or by {_named(rival)}. Say which with "
        )
        raise InputError(choice, Setting("separator", ...), ".")
    if mark and mark in _WEAK_MARKS:
        notes.append(f"Items were taken to be separated by {_named(mark)}.")
    return mark or "\t"


def _named(mark: str) -> str:
    return _NAMES.get(mark, repr(mark))


def _split(texts: pl.Series, separator: str) -> pl.DataFrame:
    label, mark = pl.col("label"), f"\\x{{{ord(separator):x}}}"
    quotes = texts.str.contains('"', literal=True).any()
    parts = (
        texts.str.extract_all(rf" *{QUOTED} *(?:{mark}|$)|[^{mark}]+")
        if quotes
        else texts.str.split(separator)
    )
    cells = parts.to_frame("label").lazy().with_row_index("line").explode("label")
    cells = cells.with_columns(label.str.strip_chars(), open=False)
    if quotes:
        bare = label.str.strip_suffix(separator).str.strip_chars()
        inner = bare.str.strip_prefix('"').str.strip_suffix('"').str.replace_all('""', '"', literal=True)
        cells = cells.with_columns(
            label=pl.when(bare.str.contains(f"^{QUOTED}$")).then(inner.str.strip_chars()).otherwise(bare),
            open=bare.str.contains('^"[^"]*$'),
        )
    return cells.filter(label != "").collect()


def _literals(texts: pl.Series) -> pl.DataFrame:
    cells = (
        texts.str.extract_all(_LITERAL).to_frame("label").with_row_index("line").explode("label").drop_nulls()
    )
    written = cells["label"].unique()
    labels = tidy_text(pl.Series(list(map(_value, written)), dtype=pl.String))
    return cells.with_columns(pl.col("label").replace_strict(written, labels)).filter(pl.col("label") != "")


def _value(literal: str) -> str:
    if literal[0] not in "'\"":
        return "" if literal.strip() == "None" else literal.strip()
    if re.search(r"\\", literal):
        try:
            return str(json.loads(literal) if literal[0] == '"' else ast.literal_eval(literal)).strip()
        except (ValueError, SyntaxError):
            pass
    return literal[1:-1].strip()
