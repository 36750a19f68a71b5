"""Give each level of a column of text one spelling, in a file and in a frame alike. It needs no polars."""

import re
from collections.abc import Callable, Collection, Set
from typing import Any, NamedTuple
from unicodedata import normalize

from standout.errors import Message, Setting
from standout.table.names import listed
from standout.table.options import ReadOptions
from standout.table.typing.missing import KNOWN_TO_READERS, MISSING

ANSWERS = frozenset(["yes", "y", "no", "n"])
MOST_COMPARED_LEVELS = 1000
_MOST_ALIASES = 50
MISSING_IN_FRAMES = MISSING - KNOWN_TO_READERS
_REGIONS = frozenset(["EMEA", "APAC", "LATAM"])
_TWO_LETTERS = re.compile("[A-Z]{2}")
_PERIOD = re.compile(r"(19|20)\d\d(-0[1-9]|-1[0-2]|-?Q[1-4]|-W\d\d|-\d\d-\d\d/\d{4}-\d\d-\d\d)")
_NA_KEPT = Message(
    "Kept 'NA' as a code like the others in {}; ", Setting("missing", "NA"), " makes it missing."
)


class Respelling(NamedTuple):
    """The texts that change, with None for a missing cell. `guesses` and `notation` are as in `Parsed`."""

    changes: dict[str, str | None]
    guesses: list[str]
    notation: dict[str, Any]
    are_periods: bool


def blanks_among_text(name: str, options: ReadOptions, in_file: bool) -> Set[str]:
    """The usual spellings of a missing cell that count in a column of text."""
    if name in options.missing:
        return set()
    usual = MISSING if in_file or options.earlier.tidied else MISSING_IN_FRAMES
    kept = options.earlier.notation(name).kept
    return usual.difference(kept) if kept else usual


def respelling(texts: Collection[str], blanks: Set[str], rows_with: Callable[[str], int]) -> Respelling:
    """For a column with these distinct texts, of which the `blanks` would stand for a missing cell."""
    tidy, guesses = _tidy_spellings(texts), []
    levels = set(texts).difference(tidy).union(tidy.values())
    if len(levels) < len(texts) and any(text != text.strip() and form for text, form in tidy.items()):
        guesses.append("Took cells that differ only in the spaces around them as the same in {}.")
    gone = levels & blanks | levels & {""}
    levels -= gone
    if "NA" in gone and _are_countries(levels):
        gone.remove("NA")
        guesses.append(_NA_KEPT)
    if words := sorted(gone - {""}):
        guesses.append(f"Read {listed(words)} as missing in {{}}.")
    if answers := _usual_answers(levels, rows_with):
        guesses.append("Made the spellings of yes and no alike in {}.")
    if not (tidy or gone or answers):
        return Respelling({}, guesses, {}, are_periods(levels))
    meant: dict[str, str | None] = {**dict.fromkeys(gone), **answers}
    changes = meant | {text: meant.get(form, form) for text, form in tidy.items()}
    aliases = {old.strip(" "): new for old, new in changes.items() if new and old.strip(" ") != new}
    notation = {
        "is_text": bool(tidy),
        "blanks": tuple(sorted(gone)),
        "aliases": tuple(aliases.items())[:_MOST_ALIASES],
    }
    return Respelling(changes, guesses, notation, are_periods(levels))


def are_periods(levels: Collection[str]) -> bool:
    """Whether all are months, quarters or weeks, written so that their alphabetical order is that of time."""
    is_few = len(levels) < MOST_COMPARED_LEVELS
    return is_few and all(map(_PERIOD.fullmatch, levels)) and len(set(map(len, levels))) == 1


def _tidy_spellings(texts: Collection[str]) -> dict[str, str]:
    """The texts that have stray or no-break spaces, or an accent apart from its letter, as on macOS."""
    if tuple(map(str.strip, texts)) == tuple(texts) and all(map(str.isascii, texts)):
        return {}
    forms = {text: normalize("NFC", text.strip()).replace("\xa0", " ") for text in texts}
    return {text: form for text, form in forms.items() if form != text}


def _are_countries(levels: set[str]) -> bool:
    """Among the codes of countries or regions, "NA" is Namibia or North America."""
    codes = sum(bool(_TWO_LETTERS.fullmatch(level)) for level in levels)
    are_answers = {level.lower() for level in levels} <= {"yes", "no", "ok", "ng"}
    return not _REGIONS.isdisjoint(levels) or (2 * codes >= len(levels) > 1 and not are_answers)


def _usual_answers(levels: set[str], rows_with: Callable[[str], int]) -> dict[str, str]:
    """In a column of yes and no, the spelling that each has most often, by its rarer ones."""
    if not ANSWERS.issuperset(map(str.lower, levels)):
        return {}
    usual: dict[str, str] = {}
    for letters in ("yY", "nN"):
        if len(own := [level for level in levels if level[0] in letters]) > 1:
            *rarer, commonest = sorted(own, key=lambda level: (rows_with(level), level))
            usual |= dict.fromkeys(rarer, commonest)
    return usual
