"""The options that notes name, in the saved form. A loaded result's report can then word them too."""

from collections.abc import Sequence
from typing import Any

from standout.errors import Message, Setting
from standout.results.storage import plain


def saved_pieces(notes: Sequence[str]) -> list[list[Any]]:
    """The pieces of each note that names an option."""
    messages = (Message(note).pieces for note in notes)
    return [
        list(map(_saved, pieces)) for pieces in messages if any(isinstance(each, Setting) for each in pieces)
    ]


def with_pieces(notes: Sequence[str], saved: Any) -> list[str]:
    """The notes' own text decides: pieces that are damaged, or spell no note, are passed over."""
    try:
        messages = [Message(*map(_restored, pieces)) for pieces in saved]
    except (TypeError, KeyError):
        return list(notes)
    known: dict[str, str] = {message: message for message in messages}
    return [known.get(note, note) for note in notes]


def _saved(piece: str | Setting) -> Any:
    if not isinstance(piece, Setting):
        return piece
    if piece.has_value:
        return {"option": piece.name, "value": plain(piece.value)}
    return {"option": piece.name, "is_open": piece.value is ...}


def _restored(piece: Any) -> str | Setting:
    if isinstance(piece, str):
        return piece
    name = str(piece["option"])
    return (
        Setting(name, piece["value"]) if "value" in piece else Setting(name, *[...] * bool(piece["is_open"]))
    )
