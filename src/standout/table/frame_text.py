"""Give a table's columns the types that their text shows, the user names or an earlier result expects."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from standout.table.column import TEXT_KINDS, Column
from standout.table.forks import polars_is_stuck
from standout.table.frames.arrays import spread, text_column
from standout.table.names import ColumnNote
from standout.table.options import ReadOptions
from standout.table.reading import Notation
from standout.table.table import Table
from standout.table.typing.missing import MISSING_AMONG_VALUES
from standout.table.typing.spaces import tidy_notation, tidy_spellings

_FEW_LEVELS = 12
_MANY_LEVELS = 1000
_PROBED_LEVELS = 24
_DIGIT = re.compile(r"\d")
# What stands for a missing cell in a column that someone made text on purpose.
_BLANKS = {"", "nan", "NaN", "None", "<NA>", "NA", "N/A", "null", "NULL"}
_TYPED = "Read the text in {} as numbers or dates. The type 'category' keeps it as text."
_TIDIED = "Tidied the spaces and accents in {}. The type 'category' keeps the text as it is."


def with_columns_read(table: Table, columns: Iterable[Column], options: ReadOptions) -> Table:
    """The table as the options have it. The text of `columns` is read if it is values, or else trimmed."""
    texts = [each for each in columns if each.kind == "category" and not _is_plain(each, options)]
    guessed = [each.name for each in texts if _holds_values(each, options)]
    if guessed or options.missing or options.types or options.kinds:
        table = _typed(table, guessed, options)
    # No CSV reader leaves empty text, so a column with that is as someone wanted it.
    names, earlier = [each.name for each in texts if "" not in each.levels], options.earlier
    if options.kinds and not (earlier.tidied or table.reading.tidied):
        names += [
            name
            for name in table.columns
            if name in options.kinds and earlier.notation(name).is_text and table.searchable(name)
        ]
    return _trimmed(table, names) if names else table


def _is_plain(column: Column, options: ReadOptions) -> bool:
    """A few single words or whole numbers, like most columns of text. It spares them the slower tests."""
    if len(column.levels) > _FEW_LEVELS or options.date_format:
        return False
    joined = "".join(column.levels)  # type: ignore[arg-type]
    return joined.isdecimal() or (joined.isalpha() and joined.isascii())


def _holds_values(column: Column, options: ReadOptions) -> bool:
    """Whether a frame's text is still as some file had it: dates, amounts, or numbers with a few words."""
    levels: tuple[str, ...] = column.levels  # type: ignore[assignment]
    probe = levels[:: len(levels) // _PROBED_LEVELS + 1]
    if not _DIGIT.search("".join(probe)):
        return False
    from standout.table.typing.patterns import is_value, mostly

    cells = [cell for cell in map(str.strip, probe) if cell not in MISSING_AMONG_VALUES]
    return bool(options.date_format) or (
        mostly(is_value, cells) and not _are_codes(levels, len(column.values))
    )


def _are_codes(levels: Sequence[str], rows: int) -> bool:
    """Any CSV reader would have typed bare numbers, so as text they are codes, unless they are too varied."""
    texts = [level.strip() for level in levels if level not in _BLANKS]
    if len(texts) <= _FEW_LEVELS:
        return all(re.fullmatch(r"[-+]?[\d.]+(,\d\d?)*", text) and text.count(".") < 2 for text in texts)
    try:
        is_whole = not np.modf(np.array(texts, np.float64))[0].any()
    except ValueError:
        return False
    if len(texts) < len(levels):  # Its blanks explain why it is text.
        return is_whole and len(set(map(len, texts))) == 1 and len(texts[0]) > 2
    return is_whole or len(texts) <= min(rows / 10, _MANY_LEVELS)


def _trimmed(table: Table, names: Iterable[str]) -> Table:
    columns, notations = {}, {}
    for column in map(table.column, names):
        levels: tuple[str, ...] = column.levels  # type: ignore[assignment]
        if column.kind == "category" and (changes := tidy_spellings(levels)):
            tidy = [changes.get(level, level) or None for level in levels]
            columns[column.name] = spread(text_column(column.name, tidy), column.values)
            notations[column.name] = Notation(**tidy_notation(changes))
    return table.replacing(columns, [ColumnNote.on(columns, _TIDIED)], notations) if columns else table


def _typed(table: Table, guessed: Sequence[str], options: ReadOptions) -> Table:
    """`guessed` names the columns whose text is to be read as a file's."""
    from standout.table.frames.polars_source import series_column
    from standout.table.typing.cells import CellReader
    from standout.table.typing.conform import conform, in_order, text_cells, without

    if guessed and polars_is_stuck():
        note = ColumnNote.on(guessed, "Kept {} as text: a forked process cannot read it.")
        table, guessed = table.replacing({}, [note]), []
    reader = CellReader(lambda: map(text_cells, map(table.column, guessed)), None, options)
    earlier, columns, is_guessed = options.earlier, {}, set(guessed)
    was_tidied = earlier.tidied and not (table.reading.tidied or polars_is_stuck())
    for name in table.columns:
        kind, missing = options.kind_of(name), options.missing_in(name)
        if not (kind or missing or name in is_guessed):
            continue
        if name not in options.types and not table.searchable(name) and (not kind or table.holds_tags(name)):
            continue
        column = without(table.column(name), missing) if missing else table.column(name)
        if name in is_guessed:
            read = series_column(name, reader.read(text_cells(column), None))
            if read.kind != "category":
                column = read
                reader.guess(name, _TYPED)
            elif name not in reader.ambiguous:
                reader.forget(name)
        elif was_tidied and kind in TEXT_KINDS and column.kind == "category":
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
