"""Give a table's columns the types that their text shows, the user names or an earlier result expects."""

import re
from collections.abc import Sequence
from unicodedata import normalize

import numpy as np

from standout.table.column import TEXT_KINDS, Column
from standout.table.forks import polars_is_stuck
from standout.table.frames.arrays import spread, text_column
from standout.table.names import ColumnNote
from standout.table.options import ReadOptions
from standout.table.reading import Notation
from standout.table.table import Table
from standout.table.typing.missing import MISSING_AMONG_VALUES

_FEW_LEVELS = 12
_MANY_LEVELS = 1000
_PROBED_LEVELS = 24
_DIGIT = re.compile(r"\d")
# What stands for a missing cell in a column that someone made text on purpose.
_BLANKS = {"", "nan", "NaN", "None", "<NA>", "NA", "N/A", "null", "NULL"}
_TYPED = "Read the text in {} as numbers or dates. The type 'category' keeps it as text."
_TIDIED = "Tidied the spaces and accents in {}. The type 'category' keeps the text as it is."


def is_worth_reading(column: Column, options: ReadOptions) -> bool:
    """Whether a frame's text is still as some file had it: with stray spaces, or as dates or amounts."""
    if column.kind != "category":
        return False
    levels: tuple[str, ...] = column.levels  # type: ignore[assignment]
    if len(levels) <= _FEW_LEVELS and not options.date_format:
        joined = "".join(levels)
        if joined.isdecimal() or (joined.isalpha() and joined.isascii()):
            return False
    if _is_untidy(levels):
        return True
    probe = [
        each for each in levels[:: len(levels) // _PROBED_LEVELS + 1] if each not in MISSING_AMONG_VALUES
    ]
    if not _DIGIT.search("".join(probe)):
        return False
    from standout.table.typing.patterns import is_value, mostly

    return bool(options.date_format) or (
        mostly(is_value, probe) and not _are_codes(levels, len(column.values))
    )


def _is_untidy(levels: Sequence[str]) -> bool:
    """Whether they have stray spaces, or two that look the same. No CSV reader leaves empty text, so a
    column with that is as someone wanted it.
    """
    is_untidy = tuple(map(str.strip, levels)) != tuple(levels)
    if not is_untidy and not all(map(str.isascii, levels)):
        is_untidy = len({normalize("NFC", level).replace("\xa0", " ") for level in levels}) < len(levels)
    return is_untidy and "" not in levels


def _are_codes(levels: Sequence[str], rows: int) -> bool:
    """Any CSV reader would have typed bare numbers, so as text they are codes, unless they are too varied."""
    texts = [level for level in levels if level not in _BLANKS]
    if len(texts) <= _FEW_LEVELS:
        return all(re.fullmatch(r"[-+]?[\d.]+(,\d\d?)*", text) and text.count(".") < 2 for text in texts)
    try:
        is_whole = not np.modf(np.array(texts, np.float64))[0].any()
    except ValueError:
        return False
    if len(texts) < len(levels):  # Its blanks explain why it is text.
        return is_whole and len(set(map(len, texts))) == 1 and len(texts[0]) > 2
    return is_whole or len(texts) <= min(rows / 10, _MANY_LEVELS)


def _stripped(column: Column) -> Column | None:
    """Words that lack nothing but the removal of their stray spaces, without those. That needs no polars."""
    from standout.table.typing.patterns import is_value
    from standout.table.typing.spellings import FALSE_WORDS, TRUE_WORDS

    levels = [str(level).strip() for level in column.levels]
    words = set(map(str.lower, levels))
    is_plain = len(words) == len(levels) and "".join(levels).isascii() and not any(map(is_value, levels))
    if not is_plain or not MISSING_AMONG_VALUES.isdisjoint(levels) or words & {"", *TRUE_WORDS, *FALSE_WORDS}:
        return None
    return spread(text_column(column.name, levels), column.values)


def guessed_table(table: Table, guessed: Sequence[str], options: ReadOptions) -> Table:
    """`typed_table`, for options that name no type or missing cell."""
    columns = {name: own for name in guessed if (own := _stripped(table.column(name)))}
    if len(columns) < len(guessed) or options.date_format:
        return typed_table(table, guessed, options)
    notations = dict.fromkeys(guessed, Notation(is_text=True))
    return table.replacing(columns, [ColumnNote.on(guessed, _TIDIED)], notations)


def typed_table(table: Table, guessed: Sequence[str], options: ReadOptions) -> Table:
    """`guessed` names the columns whose text is to be read as a file's."""
    from standout.table.frames.polars_source import series_column
    from standout.table.typing.cells import CellReader
    from standout.table.typing.conform import conform, in_order, text_cells, without

    if guessed and polars_is_stuck():
        note = ColumnNote.on(guessed, "Kept {} as text: a forked process cannot read it.")
        table, guessed = table.replacing({}, [note]), []
    reader = CellReader(lambda: map(text_cells, map(table.column, guessed)), None, options)
    earlier, columns, is_guessed = options.earlier, {}, set(guessed)
    for name in table.columns:
        kind, missing = options.kind_of(name), options.missing_in(name)
        if not (kind or missing or name in is_guessed):
            continue
        if name not in options.types and not table.searchable(name) and (not kind or table.holds_tags(name)):
            continue
        column = without(table.column(name), missing) if missing else table.column(name)
        was_tidied = kind in TEXT_KINDS and (earlier.tidied or earlier.notation(name).is_text)
        if name in is_guessed:
            read = series_column(name, reader.read(text_cells(column), None))
            if name not in reader.ambiguous:
                if read.kind != "category" or _is_untidy(list(map(str, column.levels))):
                    column = read
                    reader.guess(name, _TIDIED if read.coded else _TYPED)
                else:
                    reader.forget(name)
        elif was_tidied and column.kind == "category" and not (table.reading.tidied or polars_is_stuck()):
            tidy = reader.read(cells := text_cells(column), "category")
            column = column if tidy is cells else series_column(name, tidy)
        if kind:
            column = conform(table.as_spelled(column) if kind in TEXT_KINDS else column, kind, reader)
        if name in options.orders:
            column = in_order(column, options.orders[name])
        if kind and name in earlier.columns:
            own = reader.notations.get(name) or table.reading.notation(name)
            if (rescaled := earlier.notation(name).rescaled(column, own)) is not column:
                column, reader.notations[name] = rescaled, earlier.notation(name)
        if column is not table.column(name):
            columns[name] = column
    return table.replacing(columns, reader.notes(), reader.notations)
