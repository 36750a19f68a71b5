"""Read text with a basket on each line, as people really save it."""

import re
from typing import Any

import polars as pl
from numpy.typing import NDArray

from standout.baskets.layout import MOST_TITLES, PADDING, check_not_one_hot, only_baskets
from standout.baskets.transactions import Baskets, from_labels
from standout.errors import InputError

SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", " ": "spaces"}
_QUOTED = r'"(?:[^"]|"")*"'
_SAMPLE = 2000
_HEAD = 200


def parse_baskets(text: str, name: str, separator: str | None, header: bool | None) -> Baskets:
    """`header` says whether the first line is one. If it is False, nothing is guessed about the layout."""
    lines = pl.Series(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), dtype=pl.String)
    notes: list[str] = []
    if declared := re.fullmatch("sep=(.)", lines[0]):
        separator, lines = separator or declared[1], lines.scatter(0, "")
    if lines[0].startswith("```"):
        lines = lines.set(lines.str.starts_with("```"), "")
    separator = separator or choose_separator(lines, name, notes)
    if header is not False:
        check_not_one_hot(split_lines(lines.head(_HEAD), name, separator), name)
    cells = split_lines(lines, name, separator)
    if header is not False and cells.height:
        cells = only_baskets(cells, name, header, notes)
    basket = cells["line"].rle_id().to_numpy()
    return from_text(basket, cells["label"], int(basket[-1]) + 1 if len(basket) else 0, notes)


def from_text(basket: NDArray[Any], labels: pl.Series, n_baskets: int, notes: list[str]) -> Baskets:
    """Baskets from text labels, of which those that only fill up a row are dropped."""
    padding = labels.is_in(PADDING).fill_null(False)
    if padding.any():
        notes.append(f"{padding.sum():,} cells such as {labels.filter(padding)[0]!r} were taken as empty.")
        labels = labels.set(padding, None)
    return from_labels(basket, labels, n_baskets, notes)


def tidy_text(texts: pl.Series) -> pl.Series:
    """Make labels that look the same be the same: one way to write an accent, and one kind of space."""
    if texts.str.len_bytes().sum() == texts.str.len_chars().sum():
        return texts
    return texts.str.normalize("NFC").str.replace_all("\xa0", " ", literal=True)


def choose_separator(lines: pl.Series, name: str, notes: list[str]) -> str:
    sample = lines.gather_every(max(1, len(lines) // _SAMPLE))
    separator = _find_separator(sample, name) or _find_separator(lines, name) or "\t"
    if separator == " ":
        notes.append("Items were taken to be separated by spaces.")
    return separator


def split_lines(lines: pl.Series, name: str, separator: str) -> pl.DataFrame:
    """A row for each label, with its line's number from 0. Blank lines and cells leave none."""
    cells = _split(tidy_text(lines), separator)
    if cells["open"].any():
        line = cells.filter("open")["line"][0] + 1
        raise InputError(f"Line {line:,} of {name} opens a quote and does not close it.")
    return cells.drop("open")


def _split(lines: pl.Series, separator: str) -> pl.DataFrame:
    label, mark = pl.col("label"), f"\\x{{{ord(separator):x}}}"
    quotes = lines.str.contains('"', literal=True).any()
    parts = (
        lines.str.extract_all(rf" *{_QUOTED} *(?:{mark}|$)|[^{mark}]+")
        if quotes
        else lines.str.split(separator)
    )
    cells = parts.to_frame("label").lazy().with_row_index("line").explode("label")
    cells = cells.with_columns(label.str.strip_chars(), open=False)
    if quotes:
        bare = label.str.strip_suffix(separator).str.strip_chars()
        inner = bare.str.strip_prefix('"').str.strip_suffix('"').str.replace_all('""', '"', literal=True)
        cells = cells.with_columns(
            label=pl.when(bare.str.contains(f"^{_QUOTED}$")).then(inner.str.strip_chars()).otherwise(bare),
            open=bare.str.contains('^"[^"]*$'),
        )
    return cells.filter(label != "").collect()


def _find_separator(lines: pl.Series, name: str) -> str | None:
    bare = lines.str.replace_all(_QUOTED, "q").str.strip_chars()
    uses = {mark: int(bare.str.contains(mark, literal=True).sum()) for mark in SEPARATORS}
    most = max(map(uses.__getitem__, "\t;,"))
    # A mark on a few of the many lines that have another is part of a label.
    marks = [mark for mark in "\t;," if uses[mark] > min(MOST_TITLES, most // 20)]
    # Labels often have spaces in them, so spaces are a rival only where the other marks are rare.
    if uses[" "] > 20 * most:
        marks.append(" ")
    if len(marks) < 2:
        return marks[0] if marks else None
    # The wrong mark leaves labels glued together in many combinations.
    variety = {mark: _split(lines, mark)["label"].n_unique() for mark in marks}
    best, second = sorted(marks, key=variety.__getitem__)[:2]
    if 1.5 * variety[best] <= variety[second] and (best != " " or uses[second] <= MOST_TITLES):
        return best
    if "\t" in marks and 2 * uses["\t"] >= max(uses[mark] for mark in marks):
        return "\t"
    raise InputError(
        f"The items in {name} could be separated by {SEPARATORS[best]} or by {SEPARATORS[second]}. "
        "Say which with separator=."
    )
