"""Itemsets and rules, as a table."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

import polars as pl

from standout.baskets import text as basket_text
from standout.baskets.columns import Mined
from standout.baskets.model import NBModel
from standout.baskets.options import ItemsetOptions, RuleOptions
from standout.errors import InputError
from standout.present import terminal
from standout.present.listing import Listing
from standout.results.base import FrameColumn, MinerResult
from standout.table.forks import require_polars

if TYPE_CHECKING:
    from standout.present.report.page import Page

_SHOWN = 20
_FIGURES: dict[str, Any] = dict.fromkeys(("support", "confidence", "lift", "precision"), pl.Float64)
_FIGURES["count"] = pl.Int64
_TEXT_LABELS: dict[str, Any] = {"items": pl.List(pl.String), "lhs": pl.List(pl.String), "rhs": pl.String}


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Associations(MinerResult):
    """What a search of baskets found: the highest precision first or, with min_support, the highest count.

    `options` has the call's options by name. `model` is None where the search needed none.
    """

    transactions: int
    options: dict[str, Any]
    model: NBModel | None
    notes: tuple[str, ...]
    # Labels are put in when the table is first asked for.
    rows: Mined | pl.DataFrame = field(default_factory=pl.DataFrame, metadata={"saved": False})

    noun: ClassVar[str]
    columns: ClassVar[tuple[str, ...]]

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, rows: slice) -> Self:
        if not isinstance(rows, slice):
            raise TypeError("Take a slice, such as [:10], or use to_polars() or to_pandas() for single rows.")
        return replace(self, rows=self._table[rows])

    def _listings(self) -> Sequence[Listing]:
        return [basket_text.listing(self, _SHOWN)]

    def _hints(self) -> Sequence[str]:
        return self[:_SHOWN].sentences()

    def sentences(self) -> list[str]:
        return list(map(basket_text.sentence, self._table.iter_rows(named=True)))

    def to_text(self, top: int = _SHOWN) -> str:
        """The first rows as a plain table."""
        return terminal.render(basket_text.listing(self, top))

    @cached_property
    def _table(self) -> pl.DataFrame:
        return self.rows.table() if isinstance(self.rows, Mined) else self.rows

    def to_polars(self) -> pl.DataFrame:
        return self._table.clone()

    def _columns(self) -> list[FrameColumn]:
        # pandas gets them one by one, since polars would need pyarrow.
        return [
            FrameColumn(each.name, None, each.to_numpy() if each.dtype.is_numeric() else each.to_list())
            for each in self._table
        ]

    def plot(self, kind: str = "overview", *, width: int | None = None) -> Any:
        """An Altair chart: "overview" for support against lift, or "fit" for the model's."""
        from standout.baskets.charts import plot

        return plot(self, kind, width)

    def plot_kinds(self) -> list[str]:
        """The charts that `plot` can draw of this result."""
        from standout.baskets.charts import available

        return available(self)

    def to_python(self, data: str = "baskets") -> str:
        """Code that repeats the search on the baskets that the expression `data` gives."""
        return super().to_python(data)

    def _page(self, code: str) -> "Page":
        from standout.baskets.report import page

        return page(self, code)

    def to_json(self) -> str:
        """The text that `save` writes."""
        require_polars("save itemsets or rules")
        rows = self._table.write_ndjson().rstrip("\n").replace("\n", ",\n    ")
        heading = super().to_json().removesuffix("\n}\n")
        return f'{heading},\n  "{self.noun}s": [\n    {rows}\n  ]\n}}\n'

    @classmethod
    def restore(cls, path: str | os.PathLike[str], content: dict[str, Any]) -> Self:
        found = super().restore(path, content)
        try:
            saved = content[f"{cls.noun}s"]
            # Labels are text or numbers, as the saved ones show.
            types = _FIGURES if saved else _FIGURES | _TEXT_LABELS
            cells = [pl.Series(name, [row[name] for row in saved], types.get(name)) for name in cls.columns]
            complete = not any(each.has_nulls() for each in cells if each.name not in ("lift", "precision"))
            if complete and cells[0].dtype == pl.List:
                return replace(found, rows=pl.DataFrame(cells))
        except (KeyError, TypeError, ValueError, OverflowError, pl.exceptions.PolarsError):
            pass
        raise InputError(f"{path} is not a usable saved result: its {cls.noun}s are damaged.")


class Itemsets(Associations):
    """Sets of items that occur together. Lift compares a set's support with that of independent items."""

    saved_as = "itemsets"
    option_table = ItemsetOptions
    noun = "itemset"
    columns = ("items", "count", "support", "lift", "precision")


class Rules(Associations):
    """Rules from a set of items to one more. Lift compares a rule's confidence with that item's support."""

    saved_as = "rules"
    option_table = RuleOptions
    noun = "rule"
    columns = ("lhs", "rhs", "count", "support", "confidence", "lift", "precision")
