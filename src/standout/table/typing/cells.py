"""Give each column of text a type, from all of its cells, and keep a record of what was guessed."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import polars as pl

from standout.errors import InputError, Message, Setting
from standout.table.column import TEXT_KINDS, Kind
from standout.table.frames.arrays import EXACT_INTEGERS
from standout.table.names import ColumnNote, counted, listed
from standout.table.options import ReadOptions
from standout.table.reading import Notation
from standout.table.typing import spellings
from standout.table.typing.codes import are_code_lists, code_reason
from standout.table.typing.dates import DateReader, from_serials, may_be_serials, orders_in
from standout.table.typing.missing import MISSING, MISSING_AMONG_VALUES
from standout.table.typing.numbers import NumberReader, marks_in, may_be_thousands, shows_thousands
from standout.table.typing.patterns import NUMBER_LIKE, looks_temporal, mostly
from standout.table.typing.spaces import tidy_notation, tidy_spellings
from standout.table.typing.spellings import Ambiguous, Parsed

_PROBED_CELLS = 24
_EVIDENCE_ROWS = 1000
# Past these limits, the words among a column's numbers are its own values rather than slips.
_MOST_STRAY_SPELLINGS = 8
_MOST_STRAY_SHARE = 0.05
_FEW_LEVELS = 12
_CODE = re.compile(r"[A-Za-z]+[-_]?\d+\w*|\d+[A-Z]\w*")
_LIMIT = r"^[<>≤≥]=? ?|\+$"
_FULL_WIDTH = {chr(code + 0xFEE0): chr(code) for code in b"0123456789+-.,%$/:"} | {"￥": "¥"}
_MOST_COMPARED_LEVELS = 1000
_SERIALS = "Kept {} as numbers. If they are a spreadsheet's dates, set the column's type to 'date'."
_NA_KEPT = Message(
    "Kept 'NA' as a code like the others in {}; ", Setting("missing", "NA"), " makes it missing."
)


class CellReader:
    """Types the text of a table from any source. Where a column is ambiguous, the others may settle it.

    `columns` gives all of that text. `separator` is a text file's, "" for a workbook, and None for a frame.
    """

    def __init__(
        self, columns: Callable[[], Iterable[pl.Series]], separator: str | None, options: ReadOptions
    ) -> None:
        self._columns = columns
        self._separator = separator
        self._options = options
        # For each column: notes with braces for its name, how it was written, and the cells unlike the rest.
        self.guesses: dict[str, list[str]] = {}
        self.notations: dict[str, Notation] = {}
        self.strays: dict[str, list[str]] = {}
        self.ambiguous: set[str] = set()

    def notes(self) -> list[str]:
        names: dict[str, list[str]] = {}
        for name, guesses in self.guesses.items():
            for guess in dict.fromkeys(guesses):
                names.setdefault(guess, []).append(name)
        return [ColumnNote.on(columns, guess) for guess, columns in names.items()]

    def read(self, cells: pl.Series, kind: Kind | None) -> pl.Series:
        """The cells as that kind, or as the one that they show."""
        try:
            typed = self._read(cells, kind)
        except Ambiguous as error:
            # A frame is not refused over text that can stay so, nor new data over a column that is not used.
            if kind or (self._separator is not None and self._options.kinds is None):
                raise
            self.guess(cells.name, Message("Kept {} as text. ", error))
            self.ambiguous.add(cells.name)
            return cells
        if not kind and self._options.kinds is None and may_be_serials(typed):
            self.guess(cells.name, _SERIALS)
        return typed

    def guess(self, name: str, *guesses: str) -> None:
        self.guesses.setdefault(name, []).extend(guesses)

    def forget(self, name: str) -> None:
        """For a column whose reading is not used."""
        self.guesses.pop(name, None)
        self.notations.pop(name, None)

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
        cells, texts = self._tidied(cells)
        if named := options.missing_in(name):
            cells, texts = _without(cells, texts, spelled_as(named, texts))
        gone = set(texts.filter(texts.is_in(list(MISSING_AMONG_VALUES))))
        rest, values = _without(cells, texts, gone)
        typed = self._typed(rest, values, kind) if kind not in TEXT_KINDS and (len(values) or kind) else None
        if typed is None:
            gone = self._missing_among_text(name, gone, values)
            typed = self._levels(_without(cells, texts, gone)[0], values)
        else:
            self._note(name, is_text=True, has_offsets=bool(getattr(typed.dtype, "time_zone", None)))
        if gone:
            self.guess(name, f"Read {listed(sorted(gone))} as missing in {{}}.")
            self._note(name, blanks=(*sorted(gone), *self.notations.get(name, Notation()).blanks))
        return typed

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
        return None if may_be_thousands(cells) and self._file_mark(cells, "1.000") != "." else numbers

    def _tidied(self, cells: pl.Series) -> tuple[pl.Series, pl.Series]:
        """The cells, with those that look the same made so, and their spellings in order of appearance."""
        texts = cells.unique(maintain_order=True).drop_nulls()
        odd = texts.str.contains(r"^\s|\s$|^$|[^\x00-\x7f]")
        if not odd.any():
            return cells, texts
        # A text with a no-break space may have a twin among the others.
        odd |= texts.is_in(texts.filter(odd).str.strip_chars().str.replace_all("\xa0", " ").implode())
        changes = tidy_spellings(texts.filter(odd).to_list()) | ({"": ""} if "" in texts else {})
        if not changes:
            return cells, texts
        self._note(cells.name, **tidy_notation(changes))
        cells = cells.replace(changes).replace("", None)
        tidy = cells.unique(maintain_order=True).drop_nulls()
        if len(tidy) < texts.str.contains(r"\S").sum() and any(text != text.strip() for text in changes):
            self.guess(cells.name, "Took cells that differ only in the spaces around them as the same in {}.")
        return cells, tidy

    def _missing_among_text(self, name: str, words: set[str], others: pl.Series) -> set[str]:
        if name in self._options.missing:
            return set()
        words = words & MISSING - set(self._options.earlier.notation(name).kept)
        if "NA" in words and spellings.na_is_a_code(others.to_list()):
            self.guess(name, _NA_KEPT)
            return words - {"NA"}
        return words

    def _levels(self, cells: pl.Series, texts: pl.Series) -> pl.Series:
        """Yes and no each get the spelling that the column uses most. Aa and aa are two genotypes."""
        alike: dict[str, list[str]] = {}
        is_answer = len(texts) <= _FEW_LEVELS and {text.lower() for text in texts} <= {"yes", "y", "no", "n"}
        for text in texts if len(texts) <= _MOST_COMPARED_LEVELS else ():
            key = unicodedata.normalize("NFKC", text).casefold()
            alike.setdefault(key[0] if is_answer else key, []).append(text)
        twins = [own for own in alike.values() if len(own) > 1]
        if twins and is_answer:
            self.guess(cells.name, "Made the spellings of yes and no alike in {}.")
            ranked = (sorted(own, key=lambda text: ((cells == text).sum(), text)) for own in twins)
            aliases = {text: usual for *others, usual in ranked for text in others}
            self._note(cells.name, aliases=tuple(aliases.items()))
            return cells.replace(aliases)
        if twins:
            self.guess(
                cells.name, f"In {{}}, kept levels apart that look alike, such as {listed(twins[0][:2])}."
            )
        return cells

    def _typed(self, cells: pl.Series, texts: pl.Series, kind: Kind | None) -> pl.Series | None:
        """The cells as anything but text, or None if they are text."""
        if texts.str.contains("[０-９]").any():
            cells, texts = (
                cells.str.replace_many(_FULL_WIDTH),
                texts.str.replace_many(_FULL_WIDTH).unique(maintain_order=True),
            )
        unread = cells
        for reading in self._readings(cells, texts, kind):
            if reading.cells.null_count() == cells.null_count() or self._accept_strays(cells, reading, texts):
                self.guess(cells.name, *reading.guesses)
                self._note(cells.name, **reading.notation)
                return reading.cells
            if not reading.cells.count():
                self.guess(cells.name, *reading.guesses)
            unread = cells.filter(reading.cells.is_null())
        if kind:
            raise misfit(cells.name, kind, repr(unread.drop_nulls()[0]))
        return None

    def _readings(self, cells: pl.Series, texts: pl.Series, kind: Kind | None) -> Iterator[Parsed]:
        if texts.is_empty():
            yield Parsed(cells.cast(pl.Float64))
            return
        probe = texts.gather_every(len(texts) // _PROBED_CELLS + 1).to_list()
        # Stata and SPSS hold truth values as numbers.
        words = {text.lower() for text in probe}
        if kind == "boolean" or (kind in (None, "number") and spellings.are_truth_values(words)):
            meanings = dict.fromkeys(spellings.TRUE_WORDS, True) | dict.fromkeys(spellings.FALSE_WORDS, False)
            truths = pl.Series([meanings.get(text.lower()) for text in texts], dtype=pl.Boolean)
            yield Parsed(truths.gather(cells.cast(pl.Enum(texts)).to_physical()).alias(cells.name))
            return
        earlier = self._options.earlier.notation(cells.name)
        dates = DateReader(
            self._options.date_format, lambda: self._file_order or earlier.date_order, earlier.past_years
        )
        earlier_format = self._options.earlier.options.get("date_format") if kind else None
        if kind != "number" and (
            reading := replace(dates, format=dates.format or earlier_format).with_format(cells)
        ):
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
        if not (kind or self._options.decimal) and are_code_lists(cells, self._separator == ";"):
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
            file_mark, lists = partial(self._file_mark, cells), lambda: not kind and self._has_lists()
            parsed = NumberReader(self._options.decimal, file_mark, lists).read(cells)
        numbers = parsed.cells
        if not kind and (reason := code_reason(cells, numbers, partial(self.guess, cells.name))):
            return Parsed.as_text(cells, reason)
        if numbers.count() and ((numbers == numbers.floor()) & (numbers.abs() < EXACT_INTEGERS)).all():
            numbers = numbers.cast(pl.Int64)
        return Parsed(numbers, (*guesses, *parsed.guesses), parsed.notation)

    def _has_lists(self) -> bool:
        """Whether the table's writer has points for decimals, so that its commas are something else."""
        return self._separator is None or (self._separator == "," and self._file_marks == {"."})

    def _accept_strays(self, cells: pl.Series, reading: Parsed, texts: pl.Series) -> bool:
        """Whether the cells that did not fit are few enough to count as missing. Either way, say so."""
        if not reading.cells.count():
            return False
        strays = cells.filter(reading.cells.is_null()).drop_nulls()
        words = strays.unique(maintain_order=True).to_list()
        share = len(strays) / cells.count()
        varied = len(texts) - len(words) > _FEW_LEVELS or not reading.cells.dtype.is_numeric()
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

    def _samples(self) -> Iterator[list[str]]:
        for cells in self._columns():
            texts = {cell.strip() for cell in cells.head(_EVIDENCE_ROWS).to_list() if cell}
            yield sorted(texts - MISSING_AMONG_VALUES - {""})

    @cached_property
    def _file_marks(self) -> set[str]:
        marks: set[str] = set()
        for texts in self._samples():
            if texts and NUMBER_LIKE.fullmatch(texts[0]):
                marks |= marks_in([text for text in texts if "." in text or "," in text][:100])
            if "." in marks and self._separator == ",":
                return {"."}
        return marks

    def _file_mark(self, cells: pl.Series, cell: str) -> str | None:
        """The decimal mark of a cell such as 1.250: by the user, other columns, earlier data or custom."""
        earlier = self._options.earlier
        if self._options.decimal:
            return self._options.decimal
        # A workbook's true numbers come with points, whatever mark its text has.
        if len(self._file_marks) == 1 or (self._file_marks and self._separator == ""):
            return min(self._file_marks)
        if mark := earlier.notation(cells.name).decimal or earlier.options.get("decimal"):
            return str(mark)
        if self._separator != "" and shows_thousands(cells):
            return None
        # Those who write decimal commas separate their cells with something else, most often semicolons.
        return "." if self._separator in (None, "", ",") or ("." in cell and self._separator != ";") else None

    @cached_property
    def _file_order(self) -> str | None:
        orders = {
            o for texts in self._samples() if texts and looks_temporal(texts[0]) for o in orders_in(texts)
        }
        return orders.pop() if len(orders) == 1 else None


def misfit(name: str, kind: Kind, holds: str) -> InputError:
    wanted = {"boolean": "true or false", "datetime": "dates with times", "time": "times of day"}
    return InputError(f"Column {name!r} should hold {wanted.get(kind, kind + 's')}, but it holds {holds}.")


def spelled_as(given: Collection[str], texts: pl.Series) -> set[str]:
    """The texts that are among the given ones. As numbers, -999 and -999.0 are the same."""
    numbers = pl.Series(list(given), dtype=pl.String).cast(pl.Float64, strict=False).drop_nulls().to_list()
    same = texts.str.replace(r",(0+)$", ".$1").cast(pl.Float64, strict=False).is_in(numbers)
    return set(texts.filter(same | texts.str.strip_chars().is_in([text.strip() for text in given])))


def _without(cells: pl.Series, texts: pl.Series, gone: Collection[str]) -> tuple[pl.Series, pl.Series]:
    if not gone:
        return cells, texts
    return cells.set(cells.is_in(list(gone)), None), texts.filter(~texts.is_in(list(gone)))
