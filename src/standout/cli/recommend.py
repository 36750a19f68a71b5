"""`standout recommend`"""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from standout.cli.basket_options import BasketReading
from standout.cli.output import compiling_notice, print_csv, say_notes
from standout.errors import InputError


def run(
    rules: Path,
    file: str,
    /,
    *,
    k: Annotated[int, Parameter(name=["--k", "-k"])] = 5,
    reading: BasketReading | None = None,
) -> None:
    """Recommend items for each basket of a file, as CSV with the reason for each.

    Parameters
    ----------
    rules
        What `standout rules --save` wrote.
    file
        The baskets to recommend for, in any form that `standout rules` reads.
    k
        How many items to recommend for each basket.
    """
    with compiling_notice():
        from standout.baskets.results import Rules
        from standout.loading import load

        found = load(rules)
        if not isinstance(found, Rules):
            raise InputError(f"{rules} holds no rules. Save some with: standout rules FILE --save rules.json")
        baskets = (reading or BasketReading()).read(file, like=found.reading.options)
        advice = found.recommend_each(baskets, k)
    say_notes(baskets.notes)
    print_csv(advice)
