"""Give columns distinct names, and name things in notes."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Self

from standout.errors import Message

_MOST_LISTED = 5
_LONGEST_SHOWN = 60


class ColumnNote(Message):
    """A note that keeps its columns apart from its wording, so that it can be said of fewer."""

    wording: str
    columns: list[str]

    @classmethod
    def on(cls, columns: Iterable[str], wording: str) -> Self:
        """The columns stand in place of the braces, which are in the wording's first piece."""
        columns, (first, *others) = list(columns), Message(wording).pieces
        note = cls(str(first).replace("{}", listed(columns), 1), *others)
        note.wording, note.columns = wording, columns
        return note


def column_notes(guesses: Mapping[str, Iterable[str]]) -> list[str]:
    """One note for each guess, which names all the columns that it was made for."""
    columns: dict[str, list[str]] = {}
    for name, own in guesses.items():
        for guess in dict.fromkeys(own):
            columns.setdefault(guess, []).append(name)
    return [ColumnNote.on(names, guess) for guess, names in columns.items()]


def distinct_names(labels: Sequence[str]) -> tuple[list[str], list[str]]:
    """Names in which a second `x` is `x.1`, as in pandas, and a note if there was one."""
    taken = set(labels)
    if len(taken) == len(labels):
        return list(labels), []
    names, renamed = [], []
    copies: dict[str, int] = {}
    for label in labels:
        name = label
        if label in copies:
            while name in taken:
                copies[label] += 1
                name = f"{label}.{copies[label]}"
            taken.add(name)
            renamed.append(name)
        copies.setdefault(label, 0)
        names.append(name)
    return names, [f"Some columns share a name; the later ones are now {listed(renamed)}."]


def listed(items: Iterable[str]) -> str:
    """A few quoted items, such as `'a', 'b' and 'c'`. Quoting keeps control characters off the terminal."""
    items = list(items)
    shown = [
        repr(i if len(i) <= _LONGEST_SHOWN else i[:_LONGEST_SHOWN] + "...") for i in items[:_MOST_LISTED]
    ]
    if len(items) > _MOST_LISTED:
        shown.append(f"{len(items) - _MOST_LISTED:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
