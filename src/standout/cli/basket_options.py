"""The options that the commands for baskets share."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cyclopts import Group, Parameter

from standout.cli.arguments import given, number, number_or_word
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
        In a table with an item on each row, the column that says which transaction it belongs to.
    item
        In such a table, the column of items.
    separator
        The character between items, "tab" or "space".
    header
        Skip the first line or, with --no-header, take every line as a basket.
    encoding
        Such as cp1252.
    sheet
        The name of a workbook's sheet.
    """

    transaction: str | None = None
    item: str | None = None
    separator: str | None = None
    header: bool | None = None
    encoding: str | None = None
    sheet: str | None = None

    def read(self, file: str) -> "Baskets":
        from standout.baskets.read import read_baskets

        return read_baskets(file, **asdict(self))


@Parameter(name="*", group=Group("Model", sort_key=4), show_default=False)
@dataclass(frozen=True, kw_only=True)
class Fitting:
    """How to fit the model.

    Parameters
    ----------
    trim
        The share of the most frequent items to leave out of the fit (default 0.01), or auto.
    variant
        adjusted (the default), paper or arulesNBMiner.
    """

    trim: str | None = None
    variant: str | None = None

    def options(self) -> dict[str, Any]:
        return given(trim=self.trim and number_or_word(self.trim), variant=self.variant)


@Parameter(name="*", group=Group("Search", sort_key=5), show_default=False)
@dataclass(frozen=True, kw_only=True)
class Mining:
    """The options of `find_itemsets`.

    Parameters
    ----------
    model
        A model that nb-fit has saved. By default one is fitted.
    pi
        The least predicted precision (default 0.99).
    theta
        The share of a set's subsets that must select it (default 0.5).
    min_length
        The fewest items in a result (default 2).
    max_length
        The most items in a result (default 5).
    min_support
        Mine classic frequent sets instead: a number of transactions, or a share such as 0.01 or 1%.
    top
        How many rows the table shows (default 20). CSV and JSON have them all.
    threads
        All cores by default.
    progress
        Show a progress bar (the default on a terminal).
    scheduler
        The address of a Dask scheduler, such as tcp://10.0.0.5:8786, whose workers then do the work.
    """

    model: Path | None = None
    pi: float | None = None
    theta: float | None = None
    min_length: int | None = None
    max_length: int | None = None
    min_support: str | None = None
    top: int = 20
    threads: int | None = None
    progress: bool | None = None
    scheduler: str | None = None

    def run(
        self,
        finder: str,
        file: str,
        reading: BasketReading | None,
        output: Reporting | None,
        more: dict[str, Any],
    ) -> None:
        """Call `find_itemsets` or `find_rules`, and show the result."""
        reading, output = reading or BasketReading(), output or Reporting()
        output.check(file)
        if self.model:
            output.check(self.model)
        options = given(**asdict(self) | more)
        top = whole_number("--top", options.pop("top"), 1)
        if self.min_support is not None:
            options["min_support"] = number("--min-support", self.min_support)
        with compiling_notice(), connected(options.pop("scheduler", None)) as client:
            from standout.baskets import find as baskets

            found = getattr(baskets, finder)(reading.read(file), client=client, **options)
        table = replace(found, notes=()).to_text(top) if output.format == "table" else None
        output.show(found, found.notes, table)
