"""Conditions on a tag, as in `genres has Drama`, or on a word, as in `comment has refund`."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from standout.errors import InputError, unknown
from standout.patterns import terms
from standout.patterns.conditions.base import Condition
from standout.patterns.dialects import Dialect
from standout.patterns.terms import WORD_CHARACTERS, Joining
from standout.patterns.text import quoted, spoken
from standout.patterns.tokens import Token, Tokens
from standout.patterns.values import HOLDS
from standout.table.column import TEXT_KINDS, Column, Kind

_MOST_CHOICES = 50
_SAMPLED_TEXTS = 2000

_IN_LIST = {
    "standard": "{tag} = ANY ({cell})",
    "duckdb": "list_contains({cell}, {tag})",
    "postgres": "{tag} = ANY ({cell})",
    "sqlite": "EXISTS (SELECT 1 FROM (SELECT {cell} AS list) AS cell, json_each(cell.list) AS item "
    "WHERE CAST(item.value AS TEXT) = {tag})",
    "mysql": "JSON_CONTAINS({cell}, JSON_QUOTE({tag}))",
    "mariadb": "JSON_CONTAINS({cell}, JSON_QUOTE({tag}))",
    "bigquery": "EXISTS (SELECT 1 FROM UNNEST({cell}) AS item WHERE CAST(item AS STRING) = {tag})",
    "snowflake": "ARRAY_CONTAINS({tag}::VARIANT, {cell})",
    "spark": "array_contains(CAST({cell} AS ARRAY<STRING>), {tag})",
    "trino": "contains(CAST({cell} AS ARRAY(VARCHAR)), {tag})",
    "clickhouse": "has(CAST({cell} AS Array(Nullable(String))), {tag})",
}
_POSITION = "POSITION({tag} IN {separator} || {cell} || {separator}) > 0"
_INSTR = "INSTR({separator} || {cell} || {separator}, {tag}) > 0"
_MYSQL_IN_TEXT = (
    "INSTR(CAST(CONCAT({separator}, CONVERT({cell} USING utf8mb4), {separator}) AS BINARY), {tag}) > 0"
)
_IN_TEXT = {
    "sqlite": _INSTR,
    "bigquery": _INSTR,
    "oracle": _INSTR,
    "mysql": _MYSQL_IN_TEXT,
    "mariadb": _MYSQL_IN_TEXT,
    "sqlserver": "CHARINDEX({tag}, ({separator} + {cell} + {separator}) COLLATE Latin1_General_BIN2) > 0",
}

# Engines whose patterns know Unicode's classes, and so find words just as a mask does.
_MYSQL_MATCH = "CONVERT({cell} USING utf8mb4) COLLATE utf8mb4_bin REGEXP {pattern}"
_UNICODE_MATCH = {
    "duckdb": "regexp_matches({cell}, {pattern})",
    "mysql": _MYSQL_MATCH,
    "mariadb": _MYSQL_MATCH,
    "bigquery": "REGEXP_CONTAINS({cell}, {pattern})",
    "spark": "{cell} RLIKE {pattern}",
    "trino": "regexp_like({cell}, {pattern})",
    "clickhouse": "match({cell}, {pattern})",
}
# For the others: the blocks of Unicode that hold letters. A word in a script from Armenian to the
# Indian ones needs the longer list, which leaves out those scripts' own commas and full stops.
_LETTERS = "0-9A-Z_a-zªµºÀ-ÖØ-öø-\u1ffc\u3041-\ud7a3"
_ONLY_LETTERS = _LETTERS.replace("ø-", "ø-\u0588\u05d0-\u05f2\u0620-\u0669\u066e-\u06d3\u06d5-\u0963\u0966-")
_BLOCK_MATCH = {
    "postgres": "{cell} ~ {pattern}",
    "redshift": "REGEXP_INSTR({cell}, {pattern}, 1, 1, 0, 'p') > 0",
    "snowflake": "REGEXP_INSTR({cell}, {pattern}) > 0",
    "oracle": "REGEXP_LIKE({cell}, {pattern}, 'c')",
    "standard": "REGEXP_REPLACE({cell}, {pattern}, '') <> {cell}",
}
_WILDCARD_MATCH = {
    "sqlite": ("' ' || {cell} || ' ' GLOB {pattern}", "*"),
    "sqlserver": ("(N' ' + {cell} + N' ') COLLATE Latin1_General_BIN2 LIKE {pattern}", "%"),
}


@dataclass(frozen=True)
class Has(Condition):
    term: str

    combines = True

    @property
    def text(self) -> str:
        return f"{quoted(self.column)} has {quoted(self.term)}"

    @property
    def label(self) -> str:
        return f"has {self.term}"


@dataclass(frozen=True)
class HasTag(Has):
    """The cell's list holds the tag. The list is text if there is a `joining`."""

    joining: Joining | None = None

    saved_as = "has_tag"

    @property
    def phrase(self) -> str:
        return f"{self.column} includes {spoken(self.term)}"

    @property
    def implied_kind(self) -> Kind | None:
        return "category" if self.joining else "list"

    def mask(self, column: Column) -> NDArray[np.bool_]:
        levels, places = terms.used_levels(column) if column.coded else ([], column.values)
        if column.kind == "list":
            # Looking at the JSON first spares decoding most levels.
            spelled = json.dumps(self.term, ensure_ascii=False)
            found = [spelled in str(level) and self.term in terms.tags_of(level, None) for level in levels]
        elif column.kind in TEXT_KINDS and (
            joining := self.joining or terms.printed_joining(terms.probe(column))
        ):
            # Lists come back from a CSV file as text.
            bare, separator = joining.bare, joining.separator
            wanted = separator + bare(self.term) + separator
            found = [wanted in separator + bare(str(level)) + separator for level in levels]
        else:
            return self._wrong_kind("text" if self.joining else "lists", column)
        return np.array([*found, False]).take(places)

    def sql(self, dialect: Dialect, kind: Kind | None) -> list[str]:
        cell, string = dialect.name(self.column), dialect.string
        if not self.joining:
            if dialect.key not in _IN_LIST:
                raise InputError(
                    f"{dialect.key} has no column of lists, which {self.text} needs. Join them as text."
                )
            return [_IN_LIST[dialect.key].format(cell=cell, tag=string(self.term))]
        for character in self.joining.padding:
            cell = f"REPLACE({cell}, {string(character)}, '')"
        separator = self.joining.separator
        tag = string(separator + self.joining.bare(self.term) + separator)
        return [_IN_TEXT.get(dialect.key, _POSITION).format(cell=cell, tag=tag, separator=string(separator))]

    @classmethod
    def read(cls, tokens: Tokens) -> Sequence[Condition] | None:
        """This reads words too: the column decides which is meant."""
        if not (sides := tokens.around("has")):
            return None
        column, term = tokens.column(sides[0]), sides[1]
        if column.kind not in ("list", *TEXT_KINDS):
            raise sides[0].fault(
                f"Column {column.name!r} holds {HOLDS[column.kind]}. 'has' is for lists and text."
            )
        joining = terms.plain_joining(column)
        if column.kind == "list" or joining:
            tags = _tag_counts(column, joining)
            if tag := _spelled_as(term, tags):
                return [cls(column.name, tag, joining)]
            if not (
                joining and terms.is_word(term.text) and HasWord(column.name, term.text).mask(column).any()
            ):
                raise term.fault(str(unknown("tag", term.text, tags, f" in column {column.name!r}")))
        if terms.is_word(term.text):
            return [HasWord(column.name, term.text)]
        # A small table may not show plainly that it holds lists.
        for joining in terms.joinings(terms.probe(column)):
            if tag := _spelled_as(term, _tag_counts(column, joining)):
                return [cls(column.name, tag, joining)]
        raise term.fault(f"{term.text!r} is neither one word nor a tag in column {column.name!r}.")

    def choices(self, column: Column) -> list[Condition]:
        commonest = _tag_counts(column, None if column.kind == "list" else self.joining).most_common(
            _MOST_CHOICES
        )
        return [replace(self, term=tag) for tag, _ in sorted(commonest)]


def _tag_counts(column: Column, joining: Joining | None) -> Counter[str]:
    return Counter(tag for level in column.levels for tag in terms.tags_of(level, joining))


def _spelled_as(term: Token, tags: Counter[str]) -> str | None:
    """The tag as it was typed, or else the only one that differs just in letter case."""
    alike = [tag for tag in tags if tag.casefold() == term.text.casefold()]
    if len(alike) > 1 and term.text not in tags:
        raise term.fault(f"{term.text!r} could mean {' or '.join(map(repr, alike[:5]))}.")
    return term.text if term.text in tags else next(iter(alike), None)


@dataclass(frozen=True)
class HasWord(Has):
    """The cell's text holds this whole word, in any letter case."""

    saved_as = "has_word"

    def __post_init__(self) -> None:
        if not terms.is_word(self.term):
            raise InputError(f"{self.term!r} is not one word.")
        object.__setattr__(self, "term", self.term.lower())

    @property
    def phrase(self) -> str:
        return f'{self.column} has the word "{self.term}"'

    @property
    def implied_kind(self) -> Kind | None:
        return "category"

    def mask(self, column: Column) -> NDArray[np.bool_]:
        if column.kind not in TEXT_KINDS:
            return self._wrong_kind("text", column)
        texts, places = terms.lowered(column)
        # The plain search is much the quicker, and leaves few texts for the pattern.
        likely = texts.str.contains(self.term, literal=True).arg_true()
        found = np.zeros(len(texts) + 1, np.bool_)
        found[likely.to_numpy()] = (
            texts.gather(likely).str.contains(_whole(self.term, WORD_CHARACTERS)).to_numpy()
        )
        return found.take(places)

    def sql(self, dialect: Dialect, kind: Kind | None) -> list[str]:
        # LOWER and the flags for letter case know only ASCII on many servers.
        letters = "".join(map(_in_any_case, re.findall("i\u0307|.", self.term)))
        blocks = _ONLY_LETTERS if "\u0531" <= self.term[0] < "\u0e00" else _LETTERS
        if dialect.key in _UNICODE_MATCH:
            form, pattern = _UNICODE_MATCH[dialect.key], _whole(letters, WORD_CHARACTERS)
        elif dialect.key in _BLOCK_MATCH:
            form, pattern = _BLOCK_MATCH[dialect.key], _whole(letters, blocks)
        else:
            form, anything = _WILDCARD_MATCH[dialect.key]
            pattern = f"{anything}[^{blocks}]{letters}[^{blocks}]{anything}"
        return [form.format(cell=dialect.name(self.column), pattern=dialect.string(pattern))]

    @classmethod
    def read(cls, tokens: Tokens) -> Sequence[Condition] | None:
        return HasTag.read(tokens)

    def choices(self, column: Column) -> list[Condition]:
        """The commonest words in some of the texts."""
        texts = terms.lowered(column)[0]
        lists = terms.words_in(texts.gather_every(len(texts) // _SAMPLED_TEXTS + 1)).to_list()
        counts = Counter(word for words in lists for word in set(words) if not terms.is_filler(word))
        commonest = sorted(counts, key=lambda word: (-counts[word], word))[:_MOST_CHOICES]
        return [
            replace(self, term=word)
            for word in sorted(commonest)
            if counts[word] >= terms.FEWEST_ROWS_OF_A_WORD
        ]


def _whole(word: str, characters: str) -> str:
    return f"(^|[^{characters}]){word}([^{characters}]|$)"


def _in_any_case(letter: str) -> str:
    """A class of the characters that are this in lower case. The Turkish İ alone becomes two."""
    if len(letter) > 1:
        return "İ"
    cases = {case for case in (letter, letter.upper(), letter.title()) if len(case) == 1}
    return f"[{''.join(sorted(cases))}]"
