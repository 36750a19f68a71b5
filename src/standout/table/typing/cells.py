"""Give each column of text a type, from all of its cells, and keep a record of what was guessed."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import polars as pl

from standout.errors import InputError, Message
from standout.table.column import TEXT_KINDS, Kind
from standout.table.frames.arrays import EXACT_INTEGERS
from standout.table.names import counted, listed
from standout.table.options import ReadOptions
from standout.table.reading import Notation
from standout.table.typing import spellings
from standout.table.typing.codes import are_code_lists, code_reason
from standout.table.typing.conventions import Conventions
from standout.table.typing.dates import DateReader, from_serials, may_be_serials
from standout.table.typing.levels import MOST_COMPARED_LEVELS, blanks_among_text, respelling
from standout.table.typing.missing import MISSING_AMONG_VALUES
from standout.table.typing.numbers import may_be_thousands, read_numbers
from standout.table.typing.patterns import NUMBER_LIKE, looks_temporal, mostly
from standout.table.typing.spellings import Ambiguous, Parsed

_PROBED_CELLS = 24
# Past these limits, the words among a column's numbers are its own values rather than slips.
_MOST_STRAY_SPELLINGS = 8
_MOST_STRAY_SHARE = 0.05
_FEW_LEVELS = 12
_CODE = re.compile(r"[A-Za-z]+[-_]?\d+\w*|\d+[A-Z]\w*")
_LIMIT = r"^[<>≤≥]=? ?|\+$"
_FULL_WIDTH = {chr(code + 0xFEE0): chr(code) for code in b"0123456789+-.,%$/:"} | {"￥": "¥"}
# Stray spaces, no-break spaces, and accents or Korean letters that are written apart.
_UNTIDY = r"^\s|\s$|^$|[\xa0\p{M}\u1100-\u11ff]"
_SERIALS = "Kept {} as numbers. If they are a spreadsheet's dates, set the column's type to 'date'."


class CellReader:
    """Types the text of a table from any source. The arguments are those of `Conventions`."""

    def __init__(
        self, columns: Callable[[], Iterable[pl.Series]], separator: str | None, options: ReadOptions
    ) -> None:
        self._conventions = Conventions(columns, separator, options)
        self._separator = separator
        self._options = options
        # For each column: notes with braces for its name, how it was written, and the cells unlike the rest.
        self.guesses: dict[str, list[str]] = {}
        self.notations: dict[str, Notation] = {}
        self.strays: dict[str, list[str]] = {}

    def read(self, cells: pl.Series, kind: Kind | None) -> pl.Series:
        """The cells as that kind, or as the one that they show."""
        try:
            typed = self._read(cells, kind)
        except Ambiguous as error:
            # A frame is not refused over text that can stay so, nor new data over a column that is not used.
            if kind or (self._separator is not None and self._options.kinds is None):
                raise
            self.guess(cells.name, Message("Kept {} as text. ", error))
            return cells
        if not kind and self._options.kinds is None and may_be_serials(typed):
            self.guess(cells.name, _SERIALS)
        return typed

    def guess(self, name: str, *guesses: str) -> None:
        self.guesses.setdefault(name, []).extend(guesses)

    def _note(self, name: str, **fields: Any) -> None:
        self.notations[name] = replace(self.notations.get(name) or Notation(), **fields)

    def _read(self, cells: pl.Series, kind: Kind | None) -> pl.Series:
        name, options = cells.name, self._options
        if (
            kind in (None, "number")
            and not (options.date_format or options.missing_in(name))
            and (numbers := self._plain_numbers(cells)) is not None
            and (kind or not code_reason(cells, numbers, partial(self.guess, name)))
        ):
            if not self._separator:  # To a database, they would still be text.
                self._note(name, is_text=True)
            return numbers
        texts = _distinct(cells)
        if named := options.missing_in(name):
            cells, texts = _without(cells, texts, spelled_as(named, texts))
        values = None if kind in TEXT_KINDS else self._values(cells, texts, kind)
        return self._levels(cells, texts, kind) if values is None else values

    def _plain_numbers(self, cells: pl.Series) -> pl.Series | None:
        """The quick way, for numbers as a program writes them."""
        numbers = cells.cast(pl.Float64, strict=False)
        if numbers.null_count() > cells.null_count():
            return None
        if (whole := cells.cast(pl.Int64, strict=False)).null_count() == cells.null_count():
            return whole
        # NaN fails this test too, and is then noted as a spelling of missing.
        if not (abs(numbers.sum()) < float("inf") and max(numbers.max(), -numbers.min()) < EXACT_INTEGERS):  # type: ignore[operator,type-var]
            return None
        if may_be_thousands(cells) and self._conventions.decimal_mark(cells, "1.000") != ".":
            return None
        return numbers

    def _levels(self, cells: pl.Series, texts: pl.Series, kind: Kind | None) -> pl.Series:
        """The cells as text. Of very many texts, only those that may change are handed to Python."""
        name, is_few = cells.name, len(texts) < MOST_COMPARED_LEVELS
        blanks = blanks_among_text(name, self._options, in_file=self._separator is not None)
        if not is_few:
            is_first = pl.int_range(len(texts), eager=True) < MOST_COMPARED_LEVELS
            texts = texts.filter(is_first | texts.str.contains(_UNTIDY) | texts.is_in(list(blanks)))
        changes, guesses, notation, are_periods = respelling(
            texts.to_list(), blanks, lambda level: int((cells.str.strip_chars() == level).sum())
        )
        self.guess(name, *guesses)
        self._note(name, **notation)
        levels = (changes.get(text, text) for text in texts if text not in MISSING_AMONG_VALUES)
        if is_few and (twins := _look_alikes(levels)):
            self.guess(name, f"In {{}}, kept levels apart that look alike, such as {listed(twins)}.")
        cells = cells.replace(changes) if changes else cells
        return cells.cast(pl.Enum(_distinct(cells).sort())) if are_periods and not kind else cells

    def _values(self, cells: pl.Series, texts: pl.Series, kind: Kind | None) -> pl.Series | None:
        """The cells as anything but text, or None if they are text."""
        if texts.str.contains(r"^\s|\s$|[０-９]").any():
            cells = cells.str.strip_chars().str.replace_many(_FULL_WIDTH)
            texts = _distinct(cells)
        gone = sorted(texts.filter(texts.is_in(["", *MISSING_AMONG_VALUES])))
        cells, texts = _without(cells, texts, gone)
        if texts.is_empty() and not kind:
            return None
        name, unread = cells.name, cells
        readings = self._readings(cells, texts, kind) if len(texts) else [Parsed(cells.cast(pl.Float64))]
        for typed, guesses, notation in readings:
            if typed.null_count() == cells.null_count() or self._accept_strays(cells, typed, texts):
                self.guess(name, *guesses)
                if words := list(filter(None, gone)):
                    self.guess(name, f"Read {listed(words)} as missing in {{}}.")
                has_offsets = bool(getattr(typed.dtype, "time_zone", None))
                self._note(name, **notation, is_text=True, blanks=tuple(gone), has_offsets=has_offsets)
                return typed
            if not typed.count():
                self.guess(name, *guesses)
            unread = cells.filter(typed.is_null())
        if kind:
            raise misfit(name, kind, repr(unread.drop_nulls()[0]))
        return None

    def _readings(self, cells: pl.Series, texts: pl.Series, kind: Kind | None) -> Iterator[Parsed]:
        probe = texts.gather_every(len(texts) // _PROBED_CELLS + 1).to_list()
        words = {text.lower() for text in probe}
        # Stata and SPSS hold truth values as numbers.
        if kind == "boolean" or (kind in (None, "number") and spellings.are_truth_values(words)):
            meanings = dict.fromkeys(spellings.TRUE_WORDS, True) | dict.fromkeys(spellings.FALSE_WORDS, False)
            truths = pl.Series([meanings.get(text.lower()) for text in texts], dtype=pl.Boolean)
            yield Parsed(truths.gather(cells.cast(pl.Enum(texts)).to_physical()).alias(cells.name))
            return
        earlier = self._options.earlier
        order = partial(self._conventions.date_order, cells.name)
        dates = DateReader(self._options.date_format, order, earlier.notation(cells.name).past_years)
        pattern = dates.format or (earlier.options.get("date_format") if kind else None)
        if kind != "number" and (reading := replace(dates, format=pattern).with_format(cells)):
            yield reading
        if kind == "number" or (not kind and mostly(NUMBER_LIKE.fullmatch, probe)):
            yield self._numbers(cells, texts, kind)
        elif kind and all(re.fullmatch(r"\d{8}", text) for text in probe):
            yield dates.read(cells.str.replace(r"^(\d{4})(\d\d)(\d\d)$", "$1-$2-$3"))
        elif kind in ("date", "datetime") and (reading := from_serials(cells)):
            yield reading
        elif kind or mostly(looks_temporal, probe):
            yield dates.read(cells)

    def _numbers(self, cells: pl.Series, texts: pl.Series, kind: Kind | None) -> Parsed:
        if not (kind or self._options.decimal) and are_code_lists(texts, self._conventions.usual_mark):
            return Parsed.as_text(cells, "some cells look like lists")
        guesses: tuple[str, ...] = ()
        # To drop what lies beyond an instrument's range would hide the rows that stand out most.
        limits = (
            texts.filter(texts.str.contains(_LIMIT)) if kind or len(texts) > _FEW_LEVELS else texts.clear()
        )
        if len(limits) and limits.str.replace(_LIMIT, "").str.contains(f"^(?:{NUMBER_LIKE.pattern})$").all():
            cells = cells.str.replace(_LIMIT, "")
            guesses = (f"In {{}}, read cells such as {limits[0]!r} as the limit that they name.",)
        if (numbers := self._plain_numbers(cells)) is not None:
            parsed = Parsed(numbers)
        else:
            file_mark = partial(self._conventions.decimal_mark, cells)
            parsed = read_numbers(cells, self._options.decimal, file_mark)
        numbers = parsed.cells
        if not kind and (reason := code_reason(cells, numbers, partial(self.guess, cells.name))):
            return Parsed.as_text(cells, reason)
        if numbers.count() and ((numbers == numbers.floor()) & (numbers.abs() < EXACT_INTEGERS)).all():
            numbers = numbers.cast(pl.Int64)
        return Parsed(numbers, (*guesses, *parsed.guesses), parsed.notation)

    def _accept_strays(self, cells: pl.Series, typed: pl.Series, texts: pl.Series) -> bool:
        """Whether the cells that did not fit are few enough to count as missing. Either way, say so."""
        if not typed.count():
            return False
        strays = cells.filter(typed.is_null()).drop_nulls()
        words = strays.unique(maintain_order=True).to_list()
        share = len(strays) / cells.count()
        varied = len(texts) - len(words) > _FEW_LEVELS or not typed.dtype.is_numeric()
        if cells.name in self._options.types:
            slips = share <= 0.5
        elif len(words) > _MOST_STRAY_SPELLINGS or any(_CODE.fullmatch(word) for word in words):
            slips = False
        elif varied:
            slips = share <= _MOST_STRAY_SHARE or (len(words) == 1 and share <= 0.25)
        else:
            # A scale such as 1, 2, "3 or more" is a set of levels.
            slips = share <= _MOST_STRAY_SHARE / 5 and not any(re.search(r"\d", word) for word in words)
        if slips:
            self.strays[cells.name] = words
            self._note(cells.name, missing=tuple(words[:_MOST_STRAY_SPELLINGS]))
            self.guess(
                cells.name,
                f"In {{}}, read {counted(len(strays), 'cell')} unlike the rest as missing: {listed(words)}. "
                "To keep them, set the column's type to 'category'.",
            )
        elif varied and share <= 0.1:
            self.guess(cells.name, f"Kept {{}} as text, because of {listed(words)}.")
        return slips


def misfit(name: str, kind: Kind, holds: str) -> InputError:
    wanted = {"boolean": "true or false", "datetime": "dates with times", "time": "times of day"}
    return InputError(f"Column {name!r} should hold {wanted.get(kind, kind + 's')}, but it holds {holds}.")


def spelled_as(given: Collection[str], texts: pl.Series) -> set[str]:
    """The texts that are among the given ones. As numbers, -999 and -999.0 are the same."""
    numbers = pl.Series(list(given), dtype=pl.String).cast(pl.Float64, strict=False).drop_nulls().to_list()
    same = texts.str.replace(r",(0+)$", ".$1").cast(pl.Float64, strict=False).is_in(numbers)
    return set(texts.filter(same | texts.str.strip_chars().is_in([text.strip() for text in given])))


def _look_alikes(levels: Iterable[str | None]) -> list[str]:
    """Two levels that differ only in letter case or width. They stay apart: Aa and aa are two genotypes."""
    first: dict[str, str] = {}
    for level in filter(None, levels):
        if (twin := first.setdefault(unicodedata.normalize("NFKC", level).casefold(), level)) != level:
            return [twin, level]
    return []


def _distinct(cells: pl.Series) -> pl.Series:
    return cells.unique(maintain_order=True).drop_nulls()


def _without(cells: pl.Series, texts: pl.Series, gone: Collection[str]) -> tuple[pl.Series, pl.Series]:
    if not gone:
        return cells, texts
    return cells.set(cells.is_in(list(gone)), None), texts.filter(~texts.is_in(list(gone)))
