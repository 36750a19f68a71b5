"""The options that the commands for baskets share."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cyclopts import Group, Parameter

from standout.cli.arguments import items
from standout.cli.flags import Flags
from standout.cli.output import Reporting, compiling_notice
from standout.cli.scheduler import connected
from standout.errors import whole_number

if TYPE_CHECKING:
    from standout.baskets.transactions import Baskets


@Parameter(name="*", group=Group("Reading the file", sort_key=9), show_default=False)
@dataclass(frozen=True, kw_only=True)
class BasketReading:
    """The options of `read_baskets`.

    Parameters
    ----------
    transaction
        In a table with an item on each row, the column or columns that say which basket it is in.
    item
        In such a table, the column of items.
    quantity
        In such a table, a column whose 0 or less marks a row that is no purchase.
    ignore
        Columns to leave out.
    separator
        The character between items, "tab" or "space".
    header
        Skip the first line or, with --no-header, take every line as a basket.
    encoding
        Such as cp1252.
    sheet
        The name of a workbook's sheet.
    table
        In a database, the table or view to read.
    query
        In a database, a SELECT statement to read.
    """

    transaction: list[str] | None = None
    item: str | None = None
    quantity: str | None = None
    ignore: list[str] | None = None
    separator: str | None = None
    header: bool | None = None
    encoding: str | None = None
    sheet: str | None = None
    table: str | None = None
    query: str | None = None

    def read(self, file: str, like: Mapping[str, Any] | None = None) -> "Baskets":
        """`like` has the options with which a result's own baskets were read."""
        from standout.baskets.read import read_baskets_like

        lists: dict[str, Any] = {
            "transaction": items(self.transaction or ()),
            "ignore": items(self.ignore or ()),
        }
        return read_baskets_like(file, like or {}, **asdict(self) | lists)


@Parameter(name="*", show_default=False)
@dataclass(frozen=True, kw_only=True)
class Mining:
    """What the commands for itemsets and rules take besides their miner's options.

    Parameters
    ----------
    model
        A model that nb-fit has saved. By default one is fitted.
    top
        How many rows the table shows (default 20). CSV and JSON have them all.
    with_item
        Keep only the results that hold this item.
    scheduler
        The address of a Dask scheduler, such as tcp://10.0.0.5:8786, whose workers then do the work.
    """

    model: Path | None = None
    top: int = 20
    with_item: str | None = None
    scheduler: str | None = None

    def run(self, flags: Flags, file: str, reading: BasketReading | None, output: Reporting | None) -> None:
        """Call `find_itemsets` or `find_rules`, and show the result."""
        reading, output = reading or BasketReading(), output or Reporting()
        output.check(file)
        if self.model:
            output.check(self.model)
        top = whole_number("top", self.top, 1)
        with compiling_notice(), connected(self.scheduler) as client:
            from standout.baskets import find

            baskets = reading.read(file)
            options = flags.options(set(map(str, baskets.labels)))  # An item's name may hold a comma.
            found = getattr(find, flags.table.function)(baskets, self.model, client=client, **options)
        found = found if self.with_item is None else found.with_item(self.with_item)
        table = replace(found, notes=()).to_text(top) if output.format == "table" else None
        output.show(found, found.notes, table)
