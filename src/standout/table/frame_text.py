"""Give a table's columns the types that their text shows, the user names or an earlier result expects."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from standout.table.column import TEXT_KINDS, Column
from standout.table.forks import polars_is_stuck
from standout.table.frames.arrays import spread, text_column
from standout.table.names import ColumnNote, column_notes
from standout.table.options import ReadOptions
from standout.table.reading import Notation
from standout.table.table import Table
from standout.table.typing.levels import MISSING_IN_FRAMES, blanks_among_text, respelling
from standout.table.typing.missing import KNOWN_TO_READERS, MISSING_AMONG_VALUES

if TYPE_CHECKING:
    from standout.execution.run import Run

_FEW_LEVELS, _MOST_PLAIN_LEVELS = 12, 200
_PROBED_LEVELS = 24
_WORDS = re.compile(r"[A-Za-z_]++(?:[\0 -][A-Za-z_]++)*+")
_WHOLE_NUMBERS = re.compile(r"[0-9]++(?:\0[0-9]++)*+(?:\0nan)?")
_TELLING_WORDS = MISSING_IN_FRAMES | {"True", "TRUE", "true"}
_MAY_HOLD_VALUES = re.compile(r"\d|True|TRUE|true")
_BARE_VALUE = re.compile(r"(?i)\s*([-+]?(\d+\.?\d*|\.\d+)|true|false)\s*")
_TYPED = "Read the text in {} as it would be in a file. The type 'category' keeps it as it is."


def with_text_read(
    table: Table, names: Iterable[str], options: ReadOptions | None = None, run: Run | None = None
) -> Table:
    """The table as the options have it. The plain text of the named columns is read as a file's would be."""
    options = options or ReadOptions()
    columns = table.texts(wanted, run) if (wanted := set(names).difference(options.types)) else []
    texts = [each for each in columns if each.kind == "category" and not _is_plain(each, options)]
    guessed = dict.fromkeys(each.name for each in texts if _holds_values(each, options))
    # No CSV reader leaves empty text, so a column with that is as someone wanted it.
    words = [each.name for each in texts if each.name not in guessed and "" not in each.levels]
    if options.kinds and not table.reading.tidied:
        known = (name for name in table.columns if options.kinds.get(name) in TEXT_KINDS)
        words += [name for name in known if options.earlier.respelled(name) and table.searchable(name)]
    if words:
        table = _respelled(table, words, options)
    if guessed or options.missing or options.types or options.kinds:
        table = _typed(table, guessed, options)
    return table


def _is_plain(column: Column, options: ReadOptions) -> bool:
    """Tidy words, or a few whole numbers, like most columns of text. It spares them the slower tests."""
    levels: tuple[str, ...] = column.levels  # type: ignore[assignment]
    if len(levels) > _MOST_PLAIN_LEVELS or options.date_format:
        return False
    joined = "\0".join(levels)
    if not _WORDS.fullmatch(joined):
        return len(levels) <= _FEW_LEVELS and bool(_WHOLE_NUMBERS.fullmatch(joined))
    if not joined.strip("\0yesnoYESNO"):  # Yes or no may each be spelled in two ways.
        return len({level[0].lower() for level in levels}) == len(levels)
    return _TELLING_WORDS.isdisjoint(levels)


def _holds_values(column: Column, options: ReadOptions) -> bool:
    """Whether a frame's text is still as some file had it: dates, amounts, or numbers with a few words."""
    levels: tuple[str, ...] = column.levels  # type: ignore[assignment]
    probe = levels[:: len(levels) // _PROBED_LEVELS + 1]
    if not _MAY_HOLD_VALUES.search("".join(probe)):
        return False
    from standout.table.typing.patterns import is_value, mostly

    cells = [cell for cell in map(str.strip, probe) if cell not in MISSING_AMONG_VALUES]
    are_values = mostly(lambda cell: _BARE_VALUE.fullmatch(cell) or is_value(cell), cells)
    return bool(options.date_format) or (are_values and not _are_codes(levels, len(column.values)))


def _are_codes(levels: Sequence[str], rows: int) -> bool:
    """Any CSV reader would have typed bare numbers, so as text they are codes, unless they are too varied."""
    texts = [level for level in levels if level not in KNOWN_TO_READERS]
    if not all(map(_BARE_VALUE.fullmatch, texts)):
        return False
    are_whole = "".join(texts).isdecimal()
    if len(texts) <= _FEW_LEVELS or (are_whole and len(set(map(len, texts))) == 1 and len(texts[0]) > 2):
        return True
    # Blanks explain why a column is text. Without them, it was made so, and its codes recur.
    return len(texts) == len(levels) and len(texts) <= rows / (2 if are_whole else 10)


def _respelled(table: Table, names: Iterable[str], options: ReadOptions) -> Table:
    columns, guesses, notations = {}, {}, {}
    for column in map(table.column, names):
        if column.kind != "category":
            continue
        name, levels = column.name, list(map(str, column.levels))
        blanks = blanks_among_text(name, options, in_file=False)
        own = respelling(levels, blanks, partial(_rows_with, column))
        if own.changes:
            tidy = text_column(name, [own.changes.get(level, level) for level in levels])
            columns[name] = column = spread(tidy, column.values)
            guesses[name], notations[name] = [*own.guesses, _TYPED], Notation(**own.notation)
        if own.are_periods and not options.kind_of(name):
            columns[name] = replace(column, kind="ordered")
    return table.replacing(columns, column_notes(guesses), notations) if columns else table


def _rows_with(column: Column, level: str) -> int:
    codes = [code for code, text in enumerate(column.levels) if str(text).strip() == level]
    return int(np.isin(column.values, codes).sum())


def _typed(table: Table, guessed: Collection[str], options: ReadOptions) -> Table:
    """`guessed` names the columns whose text is to be read as a file's."""
    from standout.table.frames.polars_source import series_column
    from standout.table.typing.cells import CellReader
    from standout.table.typing.conform import conform, in_order, text_cells, without

    if guessed and polars_is_stuck():
        note = ColumnNote.on(guessed, "Kept {} as text: a forked process cannot read it.")
        table, guessed = table.replacing({}, [note]), []
    reader = CellReader(lambda: map(text_cells, map(table.column, guessed)), None, options)
    earlier, columns = options.earlier, {}
    for name in table.columns:
        kind, missing = options.kind_of(name), options.missing_in(name)
        if not (kind or missing or name in guessed):
            continue
        if name not in options.types and not table.searchable(name) and (not kind or table.holds_tags(name)):
            continue
        column = without(table.column(name), missing) if missing else table.column(name)
        if name in guessed:
            read = series_column(name, reader.read(text_cells(column), None))
            if (read.kind, read.levels) != (column.kind, column.levels):
                column = read
                reader.guess(name, _TYPED)
        if kind:
            column = conform(table.as_spelled(column) if kind in TEXT_KINDS else column, kind, reader)
        if name in options.orders:
            column = in_order(column, options.orders[name])
        if kind and name in earlier.columns:
            own = reader.notations.get(name) or table.reading.notation(name)
            if (rescaled := earlier.notation(name).rescaled(column, own)) is not column:
                column, reader.notations[name] = rescaled, earlier.notation(name)
            column = earlier.notation(name).as_precise(column)
        if column is not table.column(name):
            columns[name] = column
    return table.replacing(columns, column_notes(reader.guesses), reader.notations)
