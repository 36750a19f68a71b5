"""Itemsets and rules, as a table."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, ClassVar, Self

import polars as pl

from standout.baskets import text as basket_text
from standout.baskets.bundles import bundle_table, sides_together
from standout.baskets.columns import Mined
from standout.baskets.model import NBModel
from standout.baskets.options import ItemsetOptions, RuleOptions
from standout.baskets.read import read_baskets_like
from standout.baskets.recommending import Assortment, Recommender
from standout.errors import InputError, whole_number
from standout.option_table import as_list
from standout.present import terminal
from standout.present.listing import Listing
from standout.results.base import FrameColumn, MinerResult
from standout.table.forks import require_polars
from standout.table.reading import Reading

if TYPE_CHECKING:
    from standout.present.report.page import Page

_SHOWN = 20
_DAMAGE = KeyError, TypeError, ValueError, OverflowError, pl.exceptions.PolarsError
_FIGURES: dict[str, Any] = dict.fromkeys(("support", "confidence", "lift", "precision"), pl.Float64)
_FIGURES["count"] = pl.Int64
_TEXT_LABELS: dict[str, Any] = {"items": pl.List(pl.String), "lhs": pl.List(pl.String), "rhs": pl.String}


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Associations(MinerResult):
    """What a search of baskets found: first what the most baskets hold beyond expectation.

    The other variants put the highest precision first, and min_support the highest count.
    `options` has the call's options by name. `model` is None where the search needed none.
    """

    transactions: int
    options: dict[str, Any]
    model: NBModel | None
    notes: tuple[str, ...]
    reading: Reading = field(default_factory=Reading)
    # Labels are put in when the table is first asked for.
    rows: Mined | pl.DataFrame = field(default_factory=pl.DataFrame, metadata={"saved": False})

    noun: ClassVar[str]
    columns: ClassVar[tuple[str, ...]]

    def with_item(self, item: Any) -> Self:
        """The itemsets or rules that hold this item, on either side. The whole label must match."""
        table, label = self._table, str(item)
        holds = pl.col(self.columns[0]).cast(pl.List(pl.String)).list.contains(label)
        if "rhs" in self.columns:
            holds |= pl.col("rhs").cast(pl.String) == label
        rows, note = table.filter(holds), f"Only the {self.noun}s with the item {label!r} are listed."
        if rows.is_empty():
            labels = sides_together(table).explode().drop_nulls().unique(maintain_order=True).cast(pl.String)
            alike = labels.filter(labels.str.to_lowercase().str.contains(label.lower(), literal=True))
            note += f" Did you mean {alike[0]!r}?" if len(alike) else ""
        return replace(self, rows=rows, notes=(*self.notes, note))

    def bundles(self, k: int = 8) -> pl.DataFrame:
        """Up to `k` groups of items that belong together, the largest in sales beyond chance first.

        `items` come with the most linked first. `findings` counts the rows of the result that lie
        within a bundle, and `count` is the highest of theirs.
        """
        return bundle_table(self._table, whole_number("k", k, 1))

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, rows: slice) -> Self:
        if not isinstance(rows, slice):
            raise TypeError("Take a slice, such as [:10], or use to_polars() or to_pandas() for single rows.")
        return replace(self, rows=self._table[rows])

    def _listings(self) -> Sequence[Listing]:
        return self._summaries(_SHOWN)

    def _summaries(self, top: int) -> list[Listing]:
        first = basket_text.summary(self, top)
        # A list that is shown whole needs no summing up.
        if basket_text.is_adjusted(self) and len(self) > top and not {"lhs", "rhs"} & set(self.options):
            bundles = self.bundles()
            if len(bundles):
                return [replace(first, notes=[]), basket_text.bundle_listing(bundles, self)]
        return [first]

    def _hints(self) -> Sequence[str]:
        return list(map(basket_text.sentence, basket_text.lines(self._table, _SHOWN)[0]))

    def sentences(self) -> list[str]:
        return list(map(basket_text.sentence, self._table.iter_rows(named=True)))

    def to_text(self, top: int = _SHOWN) -> str:
        """The first rows as a plain table."""
        return "\n\n".join(map(terminal.render, self._summaries(top)))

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
        """An Altair chart: "overview" of support and lift, "network" of bundles, or the model's "fit"."""
        from standout.baskets.charts import plot

        return plot(self, kind, width)

    def plot_kinds(self) -> list[str]:
        """The charts that `plot` can draw of this result."""
        from standout.baskets.charts import available

        return available(self)

    def to_python(self, data: str = "baskets") -> str:
        """Code that repeats the search on the baskets that the expression `data` gives."""
        return super().to_python(self.reading.to_python(data, "read_baskets"))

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
        except _DAMAGE:
            pass
        raise InputError(f"{path} is not a usable saved result: its {cls.noun}s are damaged.")


class Itemsets(Associations):
    """Sets of items that occur together. Lift compares a set's support with that of independent items."""

    saved_as = "itemsets"
    option_table = ItemsetOptions
    noun = "itemset"
    columns = ("items", "count", "support", "lift", "precision")


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Rules(Associations):
    """Rules from a set of items to one more. Lift compares a rule's confidence with that item's support."""

    saved_as = "rules"
    option_table = RuleOptions
    noun = "rule"
    columns = ("lhs", "rhs", "count", "support", "confidence", "lift", "precision")

    assortment: Assortment | None = field(default=None, metadata={"saved": False})

    def recommend(self, basket: Any, k: int = 5) -> pl.DataFrame:
        """The `k` items most likely to join a basket, the highest `confidence` first.

        `because` has the basket's items that speak most for each, and `confidence` is the share of the
        baskets with those that also hold it. A bestseller with no other reason has none, and its usual share.

        >>> import standout
        >>> baskets = [["gin", "tonic"]] * 20 + [[f"tea {n % 30}", f"cake {n % 31}"] for n in range(900)]
        >>> standout.find_rules(baskets).recommend(["gin"], k=1).rows()
        [('tonic', 1.0, ['gin'])]
        """
        items = (
            [item for item, held in basket.items() if held] if isinstance(basket, dict) else as_list(basket)
        )
        return self._recommender.recommend([self._recommender.codes(items)], whole_number("k", k, 1))[1]

    def recommend_each(self, baskets: Any, k: int = 5) -> pl.DataFrame:
        """`recommend` for all the baskets that `read_baskets` finds. A log is read as the mined one was.

        The column `basket` counts from 1. A log's own columns, such as its receipt, follow the others.
        """
        k, recommender = whole_number("k", k, 1), self._recommender
        read = read_baskets_like(baskets, self.reading.options)
        items, starts = read.labels.gather(read.items).to_list(), read.starts.tolist()
        coded = [recommender.codes_of_read(items[a:b]) for a, b in pairwise(starts)]
        number, table = recommender.recommend(coded, k)
        table.insert_column(0, pl.Series("basket", number + 1))
        for key in () if read.keys is None else read.keys:
            name = f"{key.name}_key" if key.name in table.columns else key.name
            table = table.with_columns(key.gather(number).alias(name))
        return table

    @cached_property
    def _recommender(self) -> Recommender:
        assortment = self.assortment or Assortment.of_rules(self._table, self.transactions)
        return Recommender(self._table, assortment, self.transactions, "min_support" in self.options)

    def to_json(self) -> str:
        text = super().to_json()
        if self.assortment is None:
            return text
        assortment = json.dumps(self.assortment.saved(), separators=(",", ":"))
        return text.removesuffix("\n}\n") + f',\n  "assortment": {assortment}\n}}\n'

    @classmethod
    def restore(cls, path: str | os.PathLike[str], content: dict[str, Any]) -> Self:
        found = super().restore(path, content)
        if "assortment" not in content:
            return found
        try:
            return replace(found, assortment=Assortment.restore(content["assortment"], found._table))
        except _DAMAGE:
            raise InputError(f"{path} is not a usable saved result: its assortment is damaged.") from None
