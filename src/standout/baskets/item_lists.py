"""Split lists of items that are written as text: the lines of a file, or the cells of a column."""

import ast
import json
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import polars as pl

from standout.errors import InputError, Setting
from standout.table.formats.separators import MARKS, QUOTED, guess_separator

_NAMES = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces", "\n": "line breaks"}
_WEAK_MARKS = " \n/+&>~#^，、；"
_JOINER = re.compile(r" (?:and|[^\w\s]{1,3}) ")
# As Python, JSON, NumPy, R and PostgreSQL write a list or a set.
_BRACKETED = r"(?s)^\s*(?:\w+\([\[{](.*)[\]}](?:, dtype=.*)?\)|[\[{](.*)[\]}]|\w*\((.*)\)),?\s*$"
_STRING = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_NUMBER = r"-?[0-9]+(?:\.[0-9]*)?"
_LITERAL = rf"""{_STRING}(?:: *{_NUMBER})?|[^,'"\s][^,]*"""
_QUANTITY = rf"^(.+?)\s*(?:[=:*×]| x)\s*({_NUMBER})$"
_QUANTITY_FIRST = r"^([0-9]+) ?[x×] (.+)$"
_SAMPLE = 2000


def split_lists(texts: pl.Series, name: str, separator: str | None, notes: list[str]) -> pl.DataFrame:
    """A row for each `label`, with its list's number from 0 as `line`. An empty cell is the label ""."""
    texts = tidy_text(texts)
    some = spread(texts)
    if (
        separator is None
        and all(re.fullmatch(f' *{QUOTED} *|[^"]*', text) for text in some)
        and not guess_separator(some, "").mark
    ):
        texts = unquoted(texts)
    if are_bracketed(spread(texts)):
        texts = texts.str.replace(_BRACKETED, "${1}${2}${3}").str.replace_all(r"np\.\w+\((.*?)\)", "${1}")
        if separator is None and texts.str.contains("""^\\s*['"]|,""").any():
            return _literals(texts, name)
    if separator is None and (joiner := _joiner(some)):
        notes.append(f"Items were taken to be separated by {joiner.strip()!r}.")
        texts, separator = texts.str.replace_all(joiner, "\t", literal=True), "\t"
    cells = _split(texts, separator or _separator(texts, name, notes))
    if cells["open"].any():
        line = cells.filter("open")["line"][0] + 1
        raise InputError(f"Line {line:,} of {name} opens a quote and does not close it.")
    # Where every label is in single quotes, they are no apostrophes.
    if all(text.startswith("'") for text in some) and cells["label"].str.contains("^('.*')?$").all():
        cells = cells.with_columns(pl.col("label").str.strip_prefix("'").str.strip_suffix("'"))
    return cells.drop("open")


def without_quantities(cells: pl.DataFrame, is_orange: bool, notes: list[str]) -> pl.DataFrame:
    """Two of tea are written tea=2, tea:2 or 2x tea. But age=2, in rows of one length, is an item."""
    labels = cells["label"]
    if not labels.head(_SAMPLE).str.contains(f"{_QUANTITY}|{_QUANTITY_FIRST}").any():
        return cells
    written = labels.unique().replace("", None).drop_nulls()
    distinct = written.str.replace(_QUANTITY_FIRST, "${2}:${1}")
    stems = distinct.str.extract(_QUANTITY, 1)
    is_uneven = cells.filter(labels != "")["line"].unique_counts().n_unique() > 2
    always = not stems.has_nulls() and (is_uneven or distinct.str.contains(":").all())
    # Unlike the size in "nails 2 x 40", a quantity is often left off.
    known = stems.drop_nulls().is_in(distinct.implode())
    if not (is_orange or always or 20 * known.sum() > len(known)):
        return cells
    example = written.filter(stems.is_not_null()).min()
    labels = labels.str.replace(_QUANTITY_FIRST, "${2}:${1}")
    notes.append(f"Read labels such as {example!r} as an item and its quantity.")
    none = (labels.str.extract(_QUANTITY, 2).cast(pl.Float64) <= 0).fill_null(False)
    return cells.with_columns(labels.str.replace(_QUANTITY, "${1}").set(none, ""))


def are_bracketed(texts: Sequence[str]) -> bool:
    return 2 * sum(bool(re.match(_BRACKETED, text)) for text in texts) > len(texts)


def are_lists(texts: Sequence[str], is_alone: bool = False) -> bool:
    """Whether cells are in brackets, or have parts that move about, unlike those of "shirt, red".

    Where a cell `is_alone` in its basket, it would be of no use as one label. Then any usual mark will do.
    """
    if are_bracketed(texts):
        return True
    distinct = list(dict.fromkeys(texts))
    mark = (is_alone and _joiner(texts)) or guess_separator(distinct, _WEAK_MARKS if is_alone else "").mark
    if not mark:
        return False
    parts = [[part.strip() for part in text.split(mark)] for text in distinct]
    is_usual = 10 * sum(mark in text for text in texts) > len(texts)
    return is_usual and ((is_alone and mark in MARKS) or moving_share(parts) > 1 / 2)


def moving_share(rows: Sequence[list[str]]) -> float:
    """Among the cells whose label recurs, the share whose label is also in another place. A half if none."""
    places = defaultdict(list)
    for row in rows:
        for place, label in enumerate(row):
            places[label].append(place)
    recurring = [own for label, own in places.items() if label and len(own) > 1]
    moving = [own for own in recurring if len(set(own)) > 1]
    return sum(map(len, moving)) / sum(map(len, recurring)) if recurring else 1 / 2


def spread(texts: pl.Series) -> list[str]:
    """Some of the filled cells, from all over."""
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
    mark, rival = guess_separator(spread(texts), _WEAK_MARKS)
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


def _joiner(texts: Sequence[str]) -> str | None:
    """A word or sign between spaces, as in "tea and jam", if it stands between parts that recur."""
    uses = Counter(joiner for text in texts for joiner in set(_JOINER.findall(text)))
    if not uses or guess_separator(texts, "").mark:
        return None
    joiner, n_texts = uses.most_common(1)[0]
    parts = [part for text in set(texts) for part in text.split(joiner)]
    return joiner if 3 * n_texts > len(texts) and 2 * len(set(parts)) < len(parts) else None


def _named(mark: str) -> str:
    return _NAMES.get(mark, repr(mark))


def _split(texts: pl.Series, separator: str) -> pl.DataFrame:
    label, mark = pl.col("label"), f"\\x{{{ord(separator):x}}}"
    quotes = texts.str.contains('"', literal=True).any()
    cell = rf" *{QUOTED} *{mark}|[^{mark}]*{mark}"
    parts = (texts + separator).str.extract_all(cell) if quotes else texts.str.split(separator)
    cells = parts.to_frame("label").lazy().with_row_index("line").explode("label")
    cells = cells.with_columns(label.str.strip_chars(), open=False)
    if quotes:
        bare = label.str.strip_suffix(separator).str.strip_chars()
        inner = bare.str.strip_prefix('"').str.strip_suffix('"').str.replace_all('""', '"', literal=True)
        cells = cells.with_columns(
            label=pl.when(bare.str.contains(f"^{QUOTED}$")).then(inner.str.strip_chars()).otherwise(bare),
            open=bare.str.contains('^"[^"]*$'),
        )
    # Several spaces are one separator.
    return cells.filter(label != "" if separator == " " else label.is_not_null()).collect()


def _literals(texts: pl.Series, name: str) -> pl.DataFrame:
    if texts.str.contains(rf"""^\s*(\{{\s*{_STRING}:|{_STRING}: *['"\[{{])""").any():
        raise InputError(f"The lists in {name} hold records, not items. Keep only the name of each item.")
    cells = (
        texts.str.extract_all(_LITERAL).to_frame("label").with_row_index("line").explode("label").drop_nulls()
    )
    written = cells["label"].unique()
    labels = tidy_text(pl.Series(list(map(_value, written)), dtype=pl.String))
    return cells.with_columns(pl.col("label").replace_strict(written, labels))


def _value(literal: str) -> str:
    if entry := re.fullmatch(f"({_STRING}): *({_NUMBER})", literal):
        return f"{_value(entry[1])}:{entry[2]}"
    if literal[0] not in "'\"":
        return "" if literal.strip() == "None" else literal.strip()
    if re.search(r"\\", literal):
        try:
            return str(json.loads(literal) if literal[0] == '"' else ast.literal_eval(literal)).strip()
        except (ValueError, SyntaxError):
            pass
    return literal[1:-1].strip()
