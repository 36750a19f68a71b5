"""Make text that looks the same be the same, in a file's cells and in a frame's levels."""

from collections.abc import Collection, Mapping
from typing import Any
from unicodedata import normalize

_MOST_ALIASES = 50


def tidy_spellings(texts: Collection[str]) -> dict[str, str]:
    """The distinct texts that have stray spaces or look like another, each with its tidy form."""
    if tuple(map(str.strip, texts)) == tuple(texts) and all(map(str.isascii, texts)):
        return {}
    # macOS writes an accent as a character of its own.
    tidy = [normalize("NFC", text.strip()) for text in texts]
    plain = [text.replace("\xa0", " ") for text in tidy]
    forms = plain if len(set(plain)) < len(set(tidy)) else tidy
    return {text: form for text, form in zip(texts, forms, strict=True) if form != text}


def tidy_notation(changes: Mapping[str, str]) -> dict[str, Any]:
    """The fields of a `Notation` by which SQL makes the same changes."""
    aliases = [(old.strip(" "), new) for old, new in changes.items() if old.strip(" ") != new]
    blanks = ("",) * ("" in changes.values())
    return {"is_text": True, "blanks": blanks, "aliases": tuple(aliases[:_MOST_ALIASES])}
