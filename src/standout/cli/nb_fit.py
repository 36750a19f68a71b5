"""`standout nb-fit`"""

from pathlib import Path
from typing import Any

from standout.baskets.options import FitOptions
from standout.cli.basket_options import BasketReading
from standout.cli.flags import Flags, flags_of
from standout.cli.output import Output, check_destination
from standout.errors import InputError

_CHARTS = (".png", ".svg", ".pdf", ".html")


@flags_of(FitOptions, "Model")
class Fitting(Flags):
    pass


def run(
    file: str,
    /,
    *,
    plot: Path | None = None,
    fitting: Fitting | None = None,
    output: Output | None = None,
    reading: BasketReading | None = None,
) -> None:
    """Fit the negative binomial model to the item frequencies of some baskets, and test it.

    Parameters
    ----------
    file
        A file with a basket on each line, a one-hot table, or a table with an item on each row.
    plot
        Draw the data against the model in this PNG, SVG, PDF or HTML file.
    """
    from standout.baskets.model import fit_nb
    from standout.execution.files import replacing

    output = output or Output()
    output.check(file)
    if plot:
        check_destination(plot, file)
        if plot.suffix.lower() not in _CHARTS:
            raise InputError(f"--plot takes a file name that ends in one of {', '.join(_CHARTS)}.")
    baskets = (reading or BasketReading()).read(file)
    model = fit_nb(baskets, **(fitting or Fitting()).options())
    if plot:
        with replacing(plot) as draft:
            kind: Any = plot.suffix[1:].lower()
            model.plot().save(draft, format=kind, inline=kind == "html")
    output.show(model, model.notes)
