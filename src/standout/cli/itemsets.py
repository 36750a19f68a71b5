"""`standout itemsets`"""

from standout.baskets.options import ItemsetOptions
from standout.cli.basket_options import BasketReading, Mining
from standout.cli.flags import Flags, flags_of
from standout.cli.output import Reporting


@flags_of(ItemsetOptions, "Search")
class ItemsetFlags(Flags):
    pass


def run(
    file: str,
    /,
    *,
    flags: ItemsetFlags | None = None,
    mining: Mining | None = None,
    output: Reporting | None = None,
    reading: BasketReading | None = None,
) -> None:
    """Find the sets of items that occur together more often than chance explains.

    Parameters
    ----------
    file
        A file with a basket on each line, a one-hot table, or a table with an item on each row.
    """
    (mining or Mining()).run(flags or ItemsetFlags(), file, reading, output)
