"""A description cut into tokens, and the steps of reading that all kinds of condition share."""

import contextlib
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from standout.errors import InputError
from standout.patterns.text import KEYWORDS
from standout.patterns.values import coerce
from standout.table.column import Column, Value

if TYPE_CHECKING:
    from standout.table.table import Table

MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!="}
ORDERINGS = ("<", "<=", ">", ">=")

_MOST_WORDS_IN_NAME = 50
_TOKEN = re.compile(
    r"""(?P<quoted>"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|`(?:[^`\\]|\\.)*+`)
      | (?P<word>[^\s=!<>≤≥≠,{}\[\]()&|"'`][^\s=!<>≤≥≠,{}\[\]()&|"]*)
      | (?P<sign>[=!<>]=|<>|&&|\S)""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(
    r"""\\([\\"'`]|[nrt]|x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4})"""
)
_SPELLINGS = {"==": "=", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">=", "&": "and", "&&": "and", "|": "or"}


class Token(NamedTuple):
    role: str  # "text" for a name or value, "end", or else the keyword or sign itself
    text: str
    start: int
    is_quoted: bool = False

    def fault(self, message: str | InputError) -> InputError:
        return InputError(f"At character {self.start + 1} of the description: ", message)

    @contextlib.contextmanager
    def blamed(self) -> Iterator[None]:
        """Let an error inside the block point at this token."""
        try:
            yield
        except InputError as error:
            raise self.fault(error) from None


class Tokens:
    """The tokens that are still to be read, and the table whose columns they name."""

    def __init__(self, text: str, table: "Table") -> None:
        self.table = table
        self._text = text
        self._tokens = list(_split(text))
        self._at = 0

    def peek(self, further: int = 0) -> Token:
        return self._tokens[min(self._at + further, len(self._tokens) - 1)]

    def ahead(self, *roles: str | tuple[str, ...]) -> bool:
        """Whether the next tokens have these roles in turn. A tuple allows any of its roles."""
        return all(
            self.peek(at).role in ((role,) if isinstance(role, str) else role)
            for at, role in enumerate(roles)
        )

    def take(self) -> Token:
        self._at += 1
        return self.peek(-1)

    def accept(self, *roles: str) -> Token | None:
        return self.take() if self.ahead(roles) else None

    def expect(self, wanted: str, *roles: str) -> Token:
        if token := self.accept(*roles):
            return token
        raise self.unexpected(wanted)

    def unexpected(self, wanted: str) -> InputError:
        token = self.peek()
        if token.role in ('"', "'", "`"):
            return token.fault("This quote is never closed.")
        if token.role == "end":
            return token.fault(f"Expected {wanted}, but found the end.")
        hint = "Put quotes around a name or value with signs or keywords in it."
        return token.fault(f"Expected {wanted}, but found {token.text!r}. {hint}")

    def column(self, token: Token | None = None) -> Column:
        """The column that a token names, by default the next."""
        token = token or self.expect("a column name", "text")
        with token.blamed():
            return self.table.column(token.text)

    def value(self, column: Column, token: Token) -> Value:
        with token.blamed():
            return coerce(column, token.text)

    def around(self, word: str) -> tuple[Token, Token] | None:
        """Take a clause such as `genres has Drama`, and give what stands before and after the word.

        The word is no keyword, so that `has children = true` and `job = has none` need no quotes.
        """
        count = next(at for at in itertools.count() if self.peek(at).role != "text")
        if self.peek(count).role not in ("and", "or", "end"):
            return None
        parts = [part for at in range(count) for part in _words(self.peek(at))]
        splits = [
            (self._joined(parts[:at]), self._joined(parts[at + 1 :]))
            for at, part in enumerate(parts[:_MOST_WORDS_IN_NAME])
            if not part.is_quoted and part.text.casefold() == word
        ]
        sides = [(before, after) for before, after in splits if before and after]
        if not sides:
            return None
        self._at += count
        return next((each for each in sides if each[0].text in self.table.columns), sides[0])

    def _joined(self, parts: Sequence[Token]) -> Token | None:
        if len(parts) == 1:
            return parts[0]
        if not parts or any(part.is_quoted for part in parts):
            return None
        return parts[0]._replace(text=self._text[parts[0].start : parts[-1].start + len(parts[-1].text)])

    def comparison(self) -> tuple[Column, str, Token]:
        """The column, sign and value of `age < 50`, or of `50 > age`."""
        first, sign, second = self.take(), self.take().role, self.expect("a value", "text")
        if first.text not in self.table.columns and second.text in self.table.columns:
            return self.column(second), MIRRORED[sign], first
        return self.column(first), sign, second

    def members(self) -> list[Token]:
        """The values of `{a, b, c}`."""
        self.expect("{ for a set, or [ for a range", "{")
        values: list[Token] = []
        while not self.accept("}"):
            if values:
                self.expect("a comma or }", ",")
            values.append(self.expect("a value", "text"))
        return values

    def interval(self) -> list[tuple[str, Token]]:
        """The two ends of `[50, 70)`, each with the sign that goes between a cell and it."""
        opening, low = self.take(), self.expect("a value", "text")
        self.expect("a comma", ",")
        high = self.expect("a value", "text")
        closing = self.expect("] or ) after a range's two ends (a set is written {a, b, c})", "]", ")")
        return [(">=" if opening.role == "[" else ">", low), ("<=" if closing.role == "]" else "<", high)]

    def chain(self, first: Token, sign: Token) -> list[tuple[str, Token]]:
        """The same for `50 <= age < 70`, given its first two tokens, and read as far as the second sign."""
        other = self.take()
        if other.role[0] != sign.role[0]:
            raise other.fault("Both signs of a range must point the same way.")
        return [(MIRRORED[sign.role], first), (other.role, self.expect("a value", "text"))]


def _split(text: str) -> Iterator[Token]:
    words: list[re.Match[str]] = []  # Neighbouring words make one name or value, as in job = shop owner.
    for match in [*_TOKEN.finditer(text), None]:
        if match and match.lastgroup == "word" and match[0].casefold() not in KEYWORDS:
            words.append(match)
            continue
        if words:
            yield Token("text", text[words[0].start() : words[-1].end()], words[0].start())
            words = []
        if match is None:
            yield Token("end", "", len(text))
        elif match.lastgroup == "quoted":
            yield Token("text", _ESCAPE.sub(_unescape, match[0][1:-1]), match.start(), is_quoted=True)
        else:
            yield Token(_SPELLINGS.get(match[0], match[0].casefold()), match[0], match.start())


def _words(token: Token) -> list[Token]:
    if token.is_quoted:
        return [token]
    return [Token("text", each[0], token.start + each.start()) for each in re.finditer(r"\S+", token.text)]


def _unescape(match: re.Match[str]) -> str:
    return match[0].encode().decode("unicode_escape") if match[1][0].isalpha() else match[1]
