"""Itemsets and rules, as a table."""

import os
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import polars as pl

from standout.baskets import text as basket_text
from standout.baskets.columns import Mined
from standout.baskets.model import NBModel
from standout.errors import InputError
from standout.execution.files import replacing
from standout.present import notebook, terminal
from standout.results import storage
from standout.table.forks import require_polars

_SHOWN = 20
_FIGURES: dict[str, Any] = dict.fromkeys(("support", "confidence", "lift", "precision"), pl.Float64)
_FIGURES["count"] = pl.Int64
_TEXT_LABELS: dict[str, Any] = {"items": pl.List(pl.String), "lhs": pl.List(pl.String), "rhs": pl.String}


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Associations:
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

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        return notebook.render(basket_text.listing(self, _SHOWN), ())

    def to_text(self, top: int = _SHOWN) -> str:
        """The first rows as a plain table."""
        return terminal.render(basket_text.listing(self, top))

    @cached_property
    def _table(self) -> pl.DataFrame:
        return self.rows.table() if isinstance(self.rows, Mined) else self.rows

    def to_polars(self) -> pl.DataFrame:
        return self._table.clone()

    def to_pandas(self) -> Any:
        import pandas as pd

        # Column by column, since polars would need pyarrow.
        cells = {c.name: c.to_numpy() if c.dtype.is_numeric() else c.to_list() for c in self._table}
        return pd.DataFrame(cells)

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
        from standout.baskets import find as baskets
        from standout.results.python_code import python_call

        return python_call(getattr(baskets, f"find_{self.noun}s"), [data], self.options)

    def to_html(self, code: str | None = None) -> str:
        """The text that `report` writes. `code` replaces the call that it shows for repeating the run."""
        from standout.baskets import report as baskets
        from standout.present.report import page

        return page.render(baskets.page(self, code or self.to_python()))

    def report(self, path: str | os.PathLike[str]) -> None:
        """Write one HTML file that opens offline, prints well and holds no baskets."""
        with replacing(path) as draft:
            draft.write_text(self.to_html(), encoding="utf-8")

    def to_json(self) -> str:
        """The text that `save` writes."""
        require_polars("save itemsets or rules")
        rows = self._table.write_ndjson().rstrip("\n").replace("\n", ",\n    ")
        heading = storage.dumps(self).removesuffix("\n}\n")
        return f'{heading},\n  "{self.noun}s": [\n    {rows}\n  ]\n}}\n'

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a JSON file that `standout.load` reads."""
        with replacing(path) as draft:
            draft.write_text(self.to_json(), encoding="utf-8")


class Itemsets(Associations):
    """Sets of items that occur together. Lift compares a set's support with that of independent items."""

    saved_as = "itemsets"
    noun = "itemset"
    columns = ("items", "count", "support", "lift", "precision")


class Rules(Associations):
    """Rules from a set of items to one more. Lift compares a rule's confidence with that item's support."""

    saved_as = "rules"
    noun = "rule"
    columns = ("lhs", "rhs", "count", "support", "confidence", "lift", "precision")


def restore(path: str | os.PathLike[str], content: dict[str, Any]) -> NBModel | Itemsets | Rules:
    """A model or result from the content of its saved file."""
    found: NBModel | Itemsets | Rules = storage.load(path, [NBModel, Itemsets, Rules], content)
    if isinstance(found, NBModel):
        return found
    try:
        saved = content[f"{found.noun}s"]
        # Labels are text or numbers, as the saved ones show.
        types = _FIGURES if saved else _FIGURES | _TEXT_LABELS
        cells = [pl.Series(name, [row[name] for row in saved], types.get(name)) for name in found.columns]
        complete = not any(each.has_nulls() for each in cells if each.name not in ("lift", "precision"))
        if complete and cells[0].dtype == pl.List:
            return replace(found, rows=pl.DataFrame(cells))
    except (KeyError, TypeError, ValueError, OverflowError, pl.exceptions.PolarsError):
        pass
    raise InputError(f"{path} is not a usable saved result: its {found.noun}s are damaged.")
