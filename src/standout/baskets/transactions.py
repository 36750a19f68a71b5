"""Transactions as integer codes: the form that every input takes before it is fitted or mined."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, cast
from unicodedata import normalize

import numpy as np
import polars as pl
from numpy.typing import NDArray

from standout.errors import InputError
from standout.table.names import counted, listed
from standout.table.typing.missing import MISSING, MISSING_AMONG_VALUES

# Items, transactions, positions and counts are all below the number of incidences. They are
# unsigned so that kernels need not check for negative indices.
CODE = np.uint32
Codes = NDArray[np.uint32]
signed = cast(Callable[[Any], int], np.int64)
"""For kernels, where `int` leaves a number unsigned, and mixing the two kinds gives floats."""
MAX_INCIDENCES = 2_000_000_000
NO_ITEM = MISSING_AMONG_VALUES | {"NONE", "none", ""}
# These words can also be real labels.
_DOUBTFUL = {word for word in NO_ITEM - MISSING if word.isalpha() and not word.isupper()} | {"0"}


@dataclass(frozen=True, eq=False, repr=False)
class Baskets:
    """Transactions, ready to be mined any number of times. `len` counts them, empty ones included.

    Items are numbered from the rarest to the most frequent, ties in the order of their labels, so
    the numbers do not depend on the form of the input. Basket t is `items[starts[t]:starts[t + 1]]`,
    the most frequent item first.
    """

    starts: Codes
    items: Codes
    frequency: NDArray[np.int64]
    labels: pl.Series
    notes: tuple[str, ...] = ()
    options: dict[str, Any] = field(default_factory=dict)  # The arguments that `read_baskets` was given.
    keys: pl.DataFrame | None = None  # What a table calls each transaction, such as its receipt.

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __repr__(self) -> str:
        return f"<Baskets: {len(self):,} transactions, {len(self.labels):,} items>"

    def summary(self) -> str:
        """One line by which to see whether a file was read as it was meant."""
        first = int(np.argmax(np.minimum(np.diff(self.starts), 2)))
        example = listed(
            map(str, self.labels.gather(self.items[self.starts[first] : self.starts[first + 1]]))
        )
        return (
            f"Read {counted(len(self), 'basket')} of {counted(len(self.labels), 'item')}, such as {example}."
        )


def from_codes(
    transaction: NDArray[Any],
    item: NDArray[Any],
    labels: pl.Series,
    n_transactions: int,
    notes: Iterable[str],
) -> Baskets:
    """Gather incidences, each a transaction's number and an index into `labels`. Repeats count once."""
    if not len(item):
        raise InputError(
            "There are no transactions with an item in them. Check that this is the right input."
        )
    if max(len(item), n_transactions) > MAX_INCIDENCES:
        raise InputError(f"Baskets can hold {MAX_INCIDENCES:,} items in all. Mine a sample of them.")
    frequency = np.bincount(item, minlength=len(labels))
    by_label = labels.arg_sort().to_numpy()
    rarest_first = by_label[np.argsort(frequency[by_label], kind="stable")]
    # A pair has the transaction in its high bits. The item's number is inverted, so that items descend.
    bits = len(labels).bit_length()
    kind: Any = CODE if n_transactions << bits < 2**32 else np.uint64  # Narrow numbers sort twice as fast.
    pairs, low_bits = transaction.astype(kind), kind(2**bits - 1)
    pairs <<= kind(bits)
    pairs |= (low_bits - np.argsort(rarest_first).astype(kind)).take(item)
    pairs.sort()
    labels, repeated = labels.gather(rarest_first).rename("item"), pairs[1:] == pairs[:-1]
    if repeated.any():
        pairs = pairs[np.append(True, ~repeated)]
        return from_codes(
            pairs >> kind(bits), (~pairs & low_bits).astype(CODE), labels, n_transactions, notes
        )
    starts = pairs.searchsorted(np.arange(n_transactions + 1, dtype=kind) << kind(bits)).astype(CODE)
    np.bitwise_and(np.invert(pairs, out=pairs), low_bits, out=pairs)
    return Baskets(starts, pairs.astype(CODE, copy=False), frequency[rarest_first], labels, tuple(notes))


def from_labels(
    transaction: NDArray[Any], item: pl.Series, n_transactions: int, notes: Iterable[str]
) -> Baskets:
    """Gather incidences, each a transaction's number and a label. A missing label is no item."""
    labels, notes = item.unique().drop_nulls(), list(notes)
    if item.dtype == pl.String:
        if gone := _no_items(transaction, item, labels, notes):
            item, labels = item.set(item.is_in(gone), None), labels.filter(~labels.is_in(gone))
        notes += look_alike_notes(labels)
    if item.null_count():
        transaction, item = transaction[item.is_not_null().to_numpy()], item.drop_nulls()
    if item.dtype == pl.String or item.is_empty():
        codes = item.cast(pl.Enum(labels.cast(pl.String))).to_physical()
    else:
        codes = item.replace_strict(labels, pl.int_range(len(labels), eager=True))
    return from_codes(transaction, codes.to_numpy(), labels, n_transactions, notes)


def look_alike_notes(labels: pl.Series) -> list[str]:
    """They are not merged, since letter case can matter in a code."""
    alike = labels.filter(labels.str.normalize("NFKC").str.to_lowercase().is_duplicated())
    twins = sorted(alike, key=lambda label: (normalize("NFKC", label).lower(), label))[:2]
    return [f"Kept items apart that look alike, such as {listed(twins)}."] if twins else []


def _no_items(transaction: NDArray[Any], item: pl.Series, labels: pl.Series, notes: list[str]) -> list[str]:
    """The labels that spell a missing cell. A word such as None may instead be a real one."""
    gone = sorted(labels.filter(labels.is_in([*NO_ITEM, "0"])))
    for word in sorted(_DOUBTFUL.intersection(gone)):
        if not is_filler(transaction, item, word):
            gone.remove(word)
            notes += [f"Kept {word!r} as an item."] * word.isalpha()
    if gone:
        notes.append(f"Took {listed(gone)} as no item, in {counted(int(item.is_in(gone).sum()), 'cell')}.")
    return gone


def is_filler(transaction: NDArray[Any], item: pl.Series, word: str | int) -> bool:
    """Whether a word fills baskets up, stands for empty ones, or ends every one."""
    order = np.argsort(transaction, kind="stable")
    is_word, is_item = (cells.fill_null(False).to_numpy()[order] for cells in (item == word, item != word))
    goes_on = np.diff(transaction[order]) == 0
    if is_word.sum() < 3 or (is_word[:-1] & is_item[1:] & goes_on).any():
        return False
    before_word = goes_on & is_word[1:]
    return bool(
        (before_word & is_word[:-1]).any() or not before_word.any() or is_word.sum() > (~goes_on).sum()
    )
