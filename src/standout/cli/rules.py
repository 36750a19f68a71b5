"""`standout rules`"""

from standout.cli.arguments import number
from standout.cli.basket_options import BasketReading, Fitting, Mining
from standout.cli.output import Reporting


def run(
    file: str,
    /,
    *,
    min_confidence: str | None = None,
    fitting: Fitting | None = None,
    mining: Mining | None = None,
    output: Reporting | None = None,
    reading: BasketReading | None = None,
) -> None:
    """Find rules of the form "baskets with these items also hold that one".

    Parameters
    ----------
    file
        A file with a basket on each line, a one-hot table, or a table with an item on each row.
    min_confidence
        The least share of the baskets with the left side that also hold the right, such as 0.5 or 50%.
    """
    options = (fitting or Fitting()).options()
    if min_confidence is not None:
        options["min_confidence"] = number("--min-confidence", min_confidence)
    (mining or Mining()).run("find_rules", file, reading, output, options)
