"""The filter over a result's table, which its exports follow too."""

from dataclasses import replace
from typing import Any, NamedTuple

import polars as pl

from standout.explorer.search import Search

RANK = "#"
_SIMILAR = 8
_ITEM_COLUMNS = ("items", "lhs", "rhs")


class Filter(NamedTuple):
    """Words that a description must hold, or whole items between commas. `side` is "lhs", "rhs" or either."""

    text: str = ""
    side: str = ""

    def kept(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The rows that pass, each with its position."""
        frame = frame.with_row_index(RANK)
        if not self.text.strip():
            return frame
        if "description" not in frame.columns:
            return frame.filter(self._items(frame).list.contains(item) for item in self._wanted(frame))
        texts = [pl.col(name).cast(pl.String) for name in ("description", "value") if name in frame.columns]
        said = pl.concat_str(texts, separator=" ", ignore_nulls=True).str.to_lowercase()
        return frame.filter(said.str.contains(word, literal=True) for word in self.text.lower().split())

    def similar(self, frame: pl.DataFrame) -> list[str]:
        """The commonest items whose names hold the text, for a user who has typed only a part of one."""
        if "description" in frame.columns or not self.text.strip():
            return []
        names = frame.select(item=self._items(frame, as_written=True).explode())["item"]
        found = names.filter(names.str.to_lowercase().str.contains(self.text.strip().lower(), literal=True))
        return (
            found.value_counts().sort("count", "item", descending=[True, False])["item"][:_SIMILAR].to_list()
        )

    def _items(self, frame: pl.DataFrame, as_written: bool = False) -> pl.Expr:
        names = [self.side] if self.side in frame.columns else set(_ITEM_COLUMNS) & set(frame.columns)
        items = pl.concat_list(sorted(names)).cast(pl.List(pl.String))
        return items if as_written else items.list.eval(pl.element().str.to_lowercase())

    def _wanted(self, frame: pl.DataFrame) -> list[str]:
        whole = self.text.strip().lower()
        is_one = "," not in whole or frame.select(self._items(frame).list.contains(whole).any()).item()
        return [whole] if is_one else [item.strip() for item in whole.split(",") if item.strip()] or [whole]


def filtered(search: Search, wanted: Filter) -> Any:
    """The result with only what passes a filter, and a note that says so."""
    found = search.result
    if not wanted.text.strip() or not search.can_be_filtered:
        return found
    kept = wanted.kept(found.to_polars())
    note = f"Only the {len(kept):,} of {len(found):,} that match {wanted.text.strip()!r} are listed."
    if search.question.miner.takes_baskets:
        return replace(found, rows=kept.drop(RANK), notes=(note, *found.notes))
    subgroups = [found[at] for at in kept[RANK]]
    if subgroups != list(found)[: len(kept)]:
        # What a line adds holds only under all the lines above it.
        subgroups = [replace(each, added_size=None, added_mean=None) for each in subgroups]
    return replace(found, subgroups=tuple(subgroups), notes=[note, *found.notes])
