"""Give each column of text a type, from all of its cells, and keep a record of what was guessed."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import polars as pl

from standout.errors import InputError, Message, Setting
from standout.table.column import TEXT_KINDS, Kind
from standout.table.frames.arrays import EXACT_INTEGERS
from standout.table.names import counted, listed
from standout.table.options import ReadOptions
from standout.table.reading import Notation
from standout.table.typing import spellings
from standout.table.typing.codes import code_reason
from standout.table.typing.dates import DateReader, from_serials, looks_temporal, may_be_serials, orders_in
from standout.table.typing.missing import MISSING, MISSING_AMONG_VALUES
from standout.table.typing.numbers import (
    MAYBE_THOUSANDS,
    NUMBER_LIKE,
    NumberReader,
    marks_in,
    shows_thousands,
)
from standout.table.typing.spellings import Ambiguous, Parsed

_PROBED_CELLS = 24
_EVIDENCE_ROWS = 1000
# Past these limits, the words among a column's numbers are its own values rather than slips.
_MOST_STRAY_SPELLINGS = 8
_MOST_STRAY_SHARE = 0.05
_FEW_LEVELS = 12
_CODE = re.compile(r"[A-Za-z]+[-_]?\d+\w*|\d+[A-Z]\w*")
_THOUSANDS = re.compile(MAYBE_THOUSANDS)
_LIMIT = r"^[<>≤≥]=? ?|\+$"
_FULL_WIDTH = {chr(code + 0xFEE0): chr(code) for code in b"0123456789+-.,%$/:"} | {"￥": "¥"}
_MOST_COMPARED_LEVELS = 1000


class CellReader:
    """Types the columns of one table. Where a column is ambiguous, the others may settle it."""

    def __init__(self, frame: pl.DataFrame, separator: str, options: ReadOptions) -> None:
        # Only these rows are needed, and a slice would keep the whole table in memory.
        self._evidence = frame if frame.height <= _EVIDENCE_ROWS else frame[list(range(_EVIDENCE_ROWS))]
        self._separator = separator
        self._options = options
        self._guesses: dict[str, list[str]] = {}
        self._missing: dict[str, set[str]] = {}
        self.notations: dict[str, Notation] = {}
        self.strays: dict[str, list[str]] = {}
        DateReader(options.date_format)  # It checks the format.

    def notes(self) -> list[str]:
        notes = [_naming(guess, listed(names)) for guess, names in self._guesses.items() if names]
        if self._missing:
            words = sorted(set().union(*self._missing.values()))
            notes.insert(0, f"Read {listed(words)} as missing in {listed(self._missing)}.")
        return notes

    def notation(self, name: str) -> Notation:
        return self.notations.get(name) or Notation()

    def forget(self, name: str) -> None:
        """Drop the notes on a column whose reading is not used."""
        self._missing.pop(name, None)
        self._guesses = {guess: [n for n in names if n != name] for guess, names in self._guesses.items()}

    def read(self, cells: pl.Series) -> pl.Series:
        name, options = cells.name, self._options
        # New data need not be refused over a column that the result does not use.
        if options.kinds is not None and name not in options.kinds and name not in options.types:
            return cells if (read := self.read_unless_ambiguous(cells)) is None else read
        typed = self._read(cells)
        if name not in options.types and options.kinds is None and may_be_serials(typed):
            self._guess(
                name,
                "Kept {} as numbers. If they are a spreadsheet's dates, set the column's type to 'date'.",
            )
        return typed

    def read_unless_ambiguous(self, cells: pl.Series) -> pl.Series | None:
        try:
            return self._read(cells)
        except Ambiguous as error:
            self._guess(cells.name, Message("Kept {} as text. ", error))
            return None

    def _read(self, cells: pl.Series) -> pl.Series:
        name, options = cells.name, self._options
        kind = options.types.get(name) or (options.kinds or {}).get(name)
        plain = kind in (None, "number") and not options.date_format and not self._named_missing(name)
        if (
            plain
            and (numbers := self._plain_numbers(cells)) is not None
            and (kind or not code_reason(cells, numbers, partial(self._guess, cells.name)))
        ):
            if not self._separator:  # The text is a database's own, or a workbook's.
                self._note(name, is_text=True)
            return numbers
        stripped, texts = self._stripped(cells)
        typed = self._read_spelled(stripped, texts, kind)
        blanks = [*sorted(self._missing.get(name, ())), *[""] * (stripped.count() < cells.count())]
        is_padded = stripped is not cells and (stripped != cells).any()
        if blanks or is_padded or typed.dtype != pl.String:
            self._note(name, blanks=tuple(blanks), is_text=bool(is_padded) or typed.dtype != pl.String)
        if getattr(typed.dtype, "time_zone", None):
            self._note(name, has_offsets=True)
        return typed

    def _guess(self, name: str, *guesses: str) -> None:
        for guess in guesses:
            self._guesses.setdefault(guess, []).append(name)

    def _note(self, name: str, **fields: Any) -> None:
        self.notations[name] = replace(self.notation(name), **fields)

    def _named_missing(self, name: str) -> list[str]:
        return [*self._options.missing.get(name, ()), *self._options.earlier.missing_in(name)]

    def _plain_numbers(self, cells: pl.Series) -> pl.Series | None:
        """The quick way, for numbers as a program writes them."""
        if _is_word(cells[0] if len(cells) else None):
            return None
        numbers = cells.cast(pl.Int64, strict=False)
        if numbers.null_count() == cells.null_count():
            return numbers
        numbers = cells.cast(pl.Float64, strict=False)
        if numbers.null_count() > cells.null_count():
            return None
        # NaN fails this test too, and is then noted as a spelling of missing.
        if not (abs(numbers.sum()) < float("inf") and max(numbers.max(), -numbers.min()) < EXACT_INTEGERS):  # type: ignore[operator,type-var]
            return None
        return None if _may_be_thousands(cells) and self._file_mark(cells, "1.000") != "." else numbers

    def _stripped(self, cells: pl.Series) -> tuple[pl.Series, list[str]]:
        """The cells without stray spaces, and their spellings in order of appearance."""
        distinct = cells.unique(maintain_order=True).drop_nulls().to_list()
        if not unicodedata.is_normalized("NFC", "\n".join(distinct)):
            # macOS writes an accent as a character of its own, which looks the same.
            return self._stripped(
                cells.replace(distinct, [unicodedata.normalize("NFC", t) for t in distinct])
            )
        plain = {text: text.replace("\xa0", " ") for text in distinct if "\xa0" in text}
        if plain and not set(distinct).isdisjoint(plain.values()):
            return self._stripped(cells.replace(plain))
        texts = [text.strip() for text in distinct]
        if texts == distinct and all(texts):
            return cells, texts
        if len(set(texts) - {""}) < sum(map(bool, texts)):
            self._guess(
                cells.name, "Took cells that differ only in the spaces around them as the same in {}."
            )
        cells = cells.str.strip_chars().replace("", None)
        return cells, cells.unique(maintain_order=True).drop_nulls().to_list()

    def _read_spelled(self, cells: pl.Series, texts: list[str], kind: Kind | None) -> pl.Series:
        given = self._options.missing.get(cells.name)
        if more := self._named_missing(cells.name):
            named = spelled_as(more, texts)
            cells, texts = _without(cells, named), [text for text in texts if text not in named]
        gone = set(MISSING_AMONG_VALUES.intersection(texts))
        values = [text for text in texts if text not in gone] if gone else texts
        if kind not in TEXT_KINDS and (values or kind):
            typed = self._typed(_without(cells, gone), values, kind)
            if typed is not None:
                if gone:
                    self._missing[cells.name] = gone
                return typed
        kept = self._options.earlier.notation(cells.name).kept
        gone = set() if given is not None else gone & MISSING - set(kept)
        if "NA" in gone and spellings.na_is_a_code(values):
            gone -= {"NA"}
            self._guess(
                cells.name,
                Message(
                    "Kept 'NA' as a code like the others in {}; ",
                    Setting("missing", "NA"),
                    " makes it missing.",
                ),
            )
        if gone:
            self._missing[cells.name] = gone
        return self._with_one_yes_and_no(_without(cells, gone), values)

    def _note_lookalikes(self, name: str, texts: list[str]) -> None:
        """They are not merged, since Aa and aa are two genotypes."""
        first: dict[str, str] = {}
        for text in texts if len(texts) <= _MOST_COMPARED_LEVELS else ():
            if (twin := first.setdefault(unicodedata.normalize("NFKC", text).casefold(), text)) != text:
                self._guess(
                    name, f"In {{}}, kept levels apart that look alike, such as {listed([twin, text])}."
                )
                return

    def _typed(self, cells: pl.Series, texts: list[str], kind: Kind | None) -> pl.Series | None:
        """The cells as anything but text, or None if they are text."""
        if not (joined := "".join(texts)).isascii() and re.search("[０-９]", joined):
            cells, narrow = cells.str.replace_many(_FULL_WIDTH), str.maketrans(_FULL_WIDTH)
            texts = [text.translate(narrow) for text in texts]
        for reading in self._readings(cells, texts, kind):
            if reading.cells.null_count() == cells.null_count() or self._accept_strays(cells, reading, texts):
                self._guess(cells.name, *reading.guesses)
                self._note(cells.name, **reading.notation)
                return reading.cells
            if not reading.cells.count():
                self._guess(cells.name, *reading.guesses)
            elif kind:
                texts = cells.filter(reading.cells.is_null()).drop_nulls().to_list()
        if kind:
            raise misfit(cells.name, kind, repr(texts[0]))
        return None

    def _readings(self, cells: pl.Series, texts: list[str], kind: Kind | None) -> Iterator[Parsed]:
        if not texts:
            yield Parsed(cells.cast(pl.Float64))
            return
        probe = texts[:: len(texts) // _PROBED_CELLS + 1]
        words = {text.lower() for text in probe}
        if kind == "boolean" or (not kind and spellings.are_truth_values(words)):
            meanings = dict.fromkeys(spellings.TRUE_WORDS, True) | dict.fromkeys(spellings.FALSE_WORDS, False)
            lower = cells.str.to_lowercase()
            yield Parsed(lower.replace_strict(meanings, default=None, return_dtype=pl.Boolean))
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
        if kind == "number" or (not kind and _mostly(NUMBER_LIKE.fullmatch, probe)):
            yield from self._number_readings(cells, kind, len(texts) > _FEW_LEVELS)
        elif kind and all(re.fullmatch(r"\d{8}", text) for text in probe):
            yield dates.read(cells.str.replace(r"^(\d{4})(\d\d)(\d\d)$", "$1-$2-$3"))
        elif kind in ("date", "datetime") and (reading := from_serials(cells)):
            yield reading
        elif kind or _mostly(looks_temporal, probe):
            yield dates.read(cells)

    def _number_readings(self, cells: pl.Series, kind: Kind | None, varied: bool) -> Iterator[Parsed]:
        guesses: tuple[str, ...] = ()
        # To drop what lies beyond an instrument's range would hide the rows that stand out most.
        limits = cells.filter(cells.str.contains(_LIMIT)) if kind or varied else cells.clear()
        if len(limits) and limits.str.replace(_LIMIT, "").str.contains(f"^(?:{NUMBER_LIKE.pattern})$").all():
            cells = cells.str.replace(_LIMIT, "")
            guesses = (f"In {{}}, read cells such as {limits[0]!r} as the limit that they name.",)
        if (numbers := self._plain_numbers(cells)) is not None:
            parsed = Parsed(numbers)
        else:
            parsed = NumberReader(
                self._options.decimal, partial(self._file_mark, cells), self._has_lists
            ).read(cells)
        numbers = parsed.cells
        if not kind and (reason := code_reason(cells, numbers, partial(self._guess, cells.name))):
            self._guess(cells.name, f"Kept {{}} as text, because {reason}.")
            return
        if numbers.count() and ((numbers == numbers.floor()) & (numbers.abs() < EXACT_INTEGERS)).all():
            numbers = numbers.cast(pl.Int64)
        yield Parsed(numbers, (*guesses, *parsed.guesses), parsed.notation)

    def _has_lists(self) -> bool:
        return self._separator == "," and self._file_marks == {"."}

    def _accept_strays(self, cells: pl.Series, reading: Parsed, texts: list[str]) -> bool:
        """Whether the cells that did not fit are few enough to count as missing. Either way, say so."""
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
            self._guess(
                cells.name,
                f"In {{}}, read {counted(len(strays), 'cell')} unlike the rest as missing: {listed(words)}. "
                "To keep them, set the column's type to 'category'.",
            )
        elif varied and share <= 0.1:
            self._guess(cells.name, f"Kept {{}} as text, because of {listed(words)}.")
        return slips

    def _with_one_yes_and_no(self, cells: pl.Series, texts: list[str]) -> pl.Series:
        """Yes and no, each in the spelling that the column uses most."""
        if len(texts) > _FEW_LEVELS or not {text.lower() for text in texts} <= {"yes", "y", "no", "n"}:
            self._note_lookalikes(cells.name, texts)
            return cells
        sides = [[text for text in texts if text[0] in letters] for letters in ("yY", "nN")]
        if all(len(side) < 2 for side in sides):
            return cells
        self._guess(cells.name, "Made the spellings of yes and no alike in {}.")
        usual = {
            text: max(side, key=lambda text: ((cells == text).sum(), text)) for side in sides for text in side
        }
        self._note(cells.name, aliases=tuple((old, new) for old, new in usual.items() if old != new))
        return cells.replace(usual)

    def _samples(self) -> Iterator[list[str]]:
        for cells in self._evidence.iter_columns():
            texts = {cell.strip() for cell in cells.to_list() if cell}
            yield list(texts - MISSING_AMONG_VALUES - {""})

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
        if self._options.decimal:
            return self._options.decimal
        # A workbook's true numbers come with points, whatever mark its text has.
        if not self._separator and "," in self._file_marks:
            return ","
        if len(self._file_marks) == 1:
            return next(iter(self._file_marks))
        earlier = self._options.earlier
        if mark := earlier.notation(cells.name).decimal or earlier.options.get("decimal"):
            return str(mark)
        if self._separator and _may_be_thousands(cells) and shows_thousands(cells):
            return None
        # Those who write decimal commas separate their cells with something else, most often semicolons.
        return "." if self._separator in ("", ",") or ("." in cell and self._separator != ";") else None

    @cached_property
    def _file_order(self) -> str | None:
        orders = {
            o for texts in self._samples() if texts and looks_temporal(texts[0]) for o in orders_in(texts)
        }
        return orders.pop() if len(orders) == 1 else None


def misfit(name: str, kind: Kind, holds: str) -> InputError:
    wanted = {"boolean": "true or false", "datetime": "dates with times", "time": "times of day"}
    return InputError(f"Column {name!r} should hold {wanted.get(kind, kind + 's')}, but it holds {holds}.")


def spelled_as(given: Collection[str], texts: Collection[str]) -> set[str]:
    """The texts that are among the given ones. As numbers, -999 and -999.0 are the same."""
    numbers = pl.Series(list(given), dtype=pl.String).cast(pl.Float64, strict=False).drop_nulls().to_list()
    cells = pl.Series(list(texts), dtype=pl.String)
    same = cells.filter(cells.str.replace(r",(0+)$", ".$1").cast(pl.Float64, strict=False).is_in(numbers))
    return {*same, *set(given).intersection(texts)}


def _without(cells: pl.Series, gone: Collection[str]) -> pl.Series:
    return cells.set(cells.is_in(list(gone)), None) if gone else cells


def _naming(guess: str, names: str) -> str:
    """A guess with its columns in place of the braces, which are in its first piece."""
    first, *others = Message(guess).pieces
    return Message(str(first).replace("{}", names, 1), *others)


def _may_be_thousands(cells: pl.Series) -> bool:
    probe = filter(None, map(cells.__getitem__, range(min(len(cells), _PROBED_CELLS))))
    return all(map(_THOUSANDS.match, probe)) and cells.str.contains(MAYBE_THOUSANDS).all()


def _is_word(cell: str | None) -> bool:
    return cell is not None and cell[:1].isalpha() and cell[:3].lower() != "inf"


def _mostly(test: Callable[[str], object], texts: list[str]) -> bool:
    return 2 * sum(bool(test(text)) for text in texts) >= len(texts)
