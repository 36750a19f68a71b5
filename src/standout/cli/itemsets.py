"""`standout itemsets`"""

from standout.cli.basket_options import BasketReading, Fitting, Mining
from standout.cli.output import Reporting


def run(
    file: str,
    /,
    *,
    fitting: Fitting | None = None,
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
    (mining or Mining()).run("find_itemsets", file, reading, output, (fitting or Fitting()).options())
