"""Find a level in new data that spells it a little differently."""

import unicodedata
from collections.abc import Callable, Iterable

from standout.table.column import Value

_ANSWERS = dict.fromkeys(("yes", "y", "true", "1"), "yes") | dict.fromkeys(("no", "n", "false", "0"), "no")


def matching_levels(
    values: Iterable[Value], levels: Iterable[Value], order: Iterable[Value] = ()
) -> list[bool]:
    """Whether each level is one of the values, or another spelling of one that the levels lack.

    A level that is in `order` is known under its own name, and so is no other's spelling.
    """
    # Compared as text, since a level such as 3 comes back from a file as "3".
    texts, wanted = list(map(str, levels)), set(map(str, values))
    if not wanted.difference(texts):
        return [text in wanted for text in texts]
    spelling = loose_spelling(texts)
    absent, known = set(map(spelling, wanted.difference(texts))), set(map(str, order))
    return [text in wanted or (text not in known and spelling(text) in absent) for text in texts]


def loose_spelling(levels: Iterable[str]) -> Callable[[str], str]:
    """What to compare a level by, if new data with these levels lacks it as it is spelled."""
    if all(_spelling(level) in _ANSWERS for level in levels):
        return lambda text: _ANSWERS.get(_spelling(text), text)
    return _spelling


def _spelling(text: str) -> str:
    """Without letter case, stray spaces, or the leading zeros that spreadsheets drop from codes."""
    text = unicodedata.normalize("NFC", text).strip().casefold()
    return text.lstrip("0") or "0" if text.isdigit() else text
