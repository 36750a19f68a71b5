"""Cut cells into terms: the tags of a list or of joined text, or the words of free text."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from standout.execution.arrays import Ints
from standout.table.column import Column, Value
from standout.table.forks import polars_is_stuck, require_polars

if TYPE_CHECKING:
    import polars as pl

SEPARATORS = "|;,"
# Letters, the marks that combine with them, and digits, in any script.
WORD_CHARACTERS = r"\p{L}\p{M}\p{Nd}_"
FEWEST_ROWS_OF_A_WORD = 10

# These say little but that a text is long. Negations stay, since they carry meaning.
_FILLERS = (
    "an the and or but so if as of to in on at by for from with about into is am are was were be been being "
    "has have had do does did will would it its this that these those there then than me my we us our you "
    "your he him his she her they them their who which what when ll ve re don didn doesn isn wasn"
)

_FILLER_WORDS = frozenset(_FILLERS.split())
_BRACKETED = re.compile(r"\[.*\]|\{.*\}|\(.*,.*\)|\(\)", re.DOTALL)
_SPACED_QUOTES = re.compile(r"""[^,\s]['"]\s+['"]""")
_SPACED_NUMBERS = re.compile(r"\[[-\d\s]*\d\s[-\d\s]+\]")
_PROBED_LEVELS, _PROBED_CHARACTERS = 300, 300
_WORDS_OF_SENTENCE = 8
_FEWEST_LISTS = 4
_MOST_WORDS_IN_TAG = 3
_MOST_WORDS_IN_PRINTED_TAG = 7  # Brackets show that it is a list, but a sentence is still no tag.
_texts: WeakKeyDictionary[Column, "tuple[pl.Series, Ints]"] = WeakKeyDictionary()


@dataclass(frozen=True)
class Joining:
    """How text holds a list. Characters of `padding` count nowhere, so "a, b" is the same as "a,b"."""

    separator: str
    padding: str = " "

    def tags(self, text: str) -> list[str]:
        return [tag for part in text.split(self.separator) if (tag := part.strip(self.padding))]

    def bare(self, text: str) -> str:
        for character in self.padding:
            text = text.replace(character, "")
        return text


# A list as Python, JSON or PostgreSQL prints it.
PRINTED = Joining(",", " []{}\"'")
_TUPLE = Joining(",", " ()\"'")
# NumPy prints no commas, and wraps long lines. pandas writes a Parquet file's lists to CSV in this way.
_ARRAY_OF_TEXT = Joining("'", ' []"\n')
_ARRAY_OF_NUMBERS = Joining(" ", "[]\n")


def tags_of(level: Value, joining: Joining | None) -> list[str]:
    """The tags in one level of joined text or, without a joining, of a column of lists."""
    return joining.tags(str(level)) if joining else list(json.loads(str(level)))


def probe(column: Column) -> list[str]:
    """Some of a text column's levels, from all over."""
    return list(map(str, column.levels[:: len(column.levels) // _PROBED_LEVELS + 1]))


def printed_joining(texts: Sequence[str]) -> Joining | None:
    """How a program printed these lists, if most are in brackets."""
    lists = [text for text in texts if _BRACKETED.fullmatch(text)]
    if 2 * len(lists) <= len(texts):
        return None
    if all(text[0] == "(" for text in lists):
        return _TUPLE
    if any(_SPACED_QUOTES.search(text) and "', " not in text and '",' not in text for text in lists):
        return _ARRAY_OF_TEXT
    return _ARRAY_OF_NUMBERS if any(map(_SPACED_NUMBERS.fullmatch, lists)) else PRINTED


def joinings(texts: Sequence[str]) -> list[Joining]:
    """The ways in which these might be lists."""
    if printed := printed_joining(texts):
        return [printed]
    return [Joining(separator) for separator in SEPARATORS if any(separator in text for text in texts)]


def plain_joining(column: Column) -> Joining | None:
    """How a column's text joins tags, if it plainly does."""
    texts = probe(column) if column.kind == "category" else []
    most_words = _MOST_WORDS_IN_PRINTED_TAG if printed_joining(texts) else _MOST_WORDS_IN_TAG
    return next(
        (each for each in joinings(texts) if _are_lists(list(map(each.tags, texts)), most_words)), None
    )


def _are_lists(lists: Sequence[list[str]], most_words: int) -> bool:
    """Tags are short, and come again in other places. The parts of "Leeds, UK" each keep to their own."""
    if sum(len(tags) > 1 for tags in lists) < max(_FEWEST_LISTS, len(lists) / 4):
        return False
    counts = Counter(tag for tags in lists for tag in tags)
    moving = {tags[0] for tags in lists if tags} & {tag for tags in lists for tag in tags[1:]}
    words = sum(len(tag.split()) * count for tag, count in counts.items())
    # "1,250" and "3,5" are numbers.
    is_number = all(len(tags) < 3 and "".join(tags).isdigit() for tags in lists)
    return (
        3 * sum(counts[tag] for tag in moving) >= counts.total()
        and words <= most_words * counts.total()
        and not is_number
    )


class Contents(NamedTuple):
    """A column's terms are words, or tags with their `joining`, which is None in a column of lists.

    `has_levels` says that its whole cells are still worth naming, as long labels are and free text is not.
    """

    are_words: bool
    joining: Joining | None = None
    has_levels: bool = False


def contents_of(column: Column, weights: Ints | None = None) -> Contents | None:
    """What terms a column holds, if any. Text has words if it is long, or short but seldom the same."""
    joining = plain_joining(column)
    if joining or column.kind == "list":
        return Contents(False, joining)
    words = _words_a_level(column)
    if words < 2.5 or polars_is_stuck():
        return None
    counts = np.bincount(column.values + 1, weights)[1:]
    levels = np.count_nonzero(counts)
    distinct = levels / max(counts.sum(), 1)
    if words >= _WORDS_OF_SENTENCE and levels >= 4:
        return Contents(True)
    if levels < 20 or (words < 4 and distinct < 0.1):
        return None
    return Contents(True, has_levels=bool(distinct < (0.5 if words < 5 else 0.1)))


def _words_a_level(column: Column) -> float:
    """Leaving out numbers, so that dates and codes do not pass for prose."""
    texts = probe(column) if column.kind == "category" else []
    words = " ".join(text[:_PROBED_CHARACTERS] for text in texts).split()
    return sum(not word[0].isdigit() for word in words) / max(len(texts), 1)


def used_levels(column: Column) -> tuple[list[Value], Ints]:
    """The levels in use, and each cell's place among them. A missing cell's is one past the last."""
    used = np.zeros(len(column.levels) + 1, np.bool_)
    used[column.values] = used[-1] = True
    places = (used.cumsum() - 1).take(column.values)
    return [column.levels[code] for code in np.flatnonzero(used[:-1]).tolist()], places


def lowered(column: Column) -> "tuple[pl.Series, Ints]":
    """`used_levels` in lower case. Each word's mask needs them, so they last as long as the column."""
    if column not in _texts:
        require_polars("find words in text")
        import polars as pl

        levels, places = used_levels(column)
        _texts[column] = pl.Series(list(map(str, levels)), dtype=pl.String).str.to_lowercase(), places
    return _texts[column]


def words_in(texts: "pl.Series") -> "pl.Series":
    """A list of words for each text."""
    return texts.str.extract_all(f"[{WORD_CHARACTERS}]+")


def is_filler(word: str) -> bool:
    """Fillers, single letters, and pieces of dates and amounts, such as 12 or the 000 of 1,000."""
    is_piece = word.isdigit() and (len(word) < 3 or word[0] == "0")
    return is_piece or len(word) == 1 or word in _FILLER_WORDS


def is_word(text: str) -> bool:
    """Whether it is all `WORD_CHARACTERS`."""
    kinds = {unicodedata.category(character) for character in text.replace("_", "a")}
    return bool(kinds) and all(kind[0] in "LM" or kind == "Nd" for kind in kinds)
