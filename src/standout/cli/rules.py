"""`standout rules`"""

from standout.baskets.options import RuleOptions
from standout.cli.basket_options import BasketReading, Mining
from standout.cli.flags import Flags, flags_of
from standout.cli.output import Reporting


@flags_of(RuleOptions, "Search")
class RuleFlags(Flags):
    pass


def run(
    file: str,
    /,
    *,
    flags: RuleFlags | None = None,
    mining: Mining | None = None,
    output: Reporting | None = None,
    reading: BasketReading | None = None,
) -> None:
    """Find rules of the form "baskets with these items also hold that one".

    Parameters
    ----------
    file
        A file with a basket on each line, a one-hot table, or a table with an item on each row.
    """
    (mining or Mining()).run(flags or RuleFlags(), file, reading, output)
