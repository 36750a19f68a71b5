"""A basket model, itemsets and rules as text, for the terminal and the notebook alike."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

from standout.patterns.text import printable
from standout.present import figures
from standout.present.listing import Listing

if TYPE_CHECKING:
    import polars as pl

    from standout.baskets.fit import Fit

_POOR_FIT = 0.001
_CELLS: dict[str, Callable[[float], str]] = {
    "count": "{:,}".format,
    "support": lambda share: figures.percent(share, 2),
    "confidence": lambda share: figures.percent(share, 1),
    "lift": figures.short,
    "precision": lambda precision: ">0.9999" if precision > 0.9999 else f"{precision:.4f}",
}


class BasketResult(Protocol):
    """What this folder needs to know of itemsets or rules."""

    noun: ClassVar[str]

    @property
    def transactions(self) -> int: ...
    @property
    def options(self) -> Mapping[str, Any]: ...
    @property
    def notes(self) -> Sequence[str]: ...
    def to_polars(self) -> "pl.DataFrame": ...


def listing(result: BasketResult, top: int) -> Listing:
    table = result.to_polars()
    shown = table.head(top).to_dict(as_series=False)
    descriptions = [_parts(items) for items in shown.get("items") or shown.get("lhs", [])]
    for parts, rhs in zip(descriptions, shown.get("rhs", []), strict=False):
        parts.append(f"=> {printable(str(rhs))}")
    columns = {
        name: ["" if cell is None else write(cell) for cell in shown[name]]
        for name, write in _CELLS.items()
        if any(cell is not None for cell in shown.get(name, []))
    }
    labels = [str(rank) for rank in range(1, len(descriptions) + 1)]
    heading, notes = [_headline(result, table.height, len(labels))], list(map(printable, result.notes))
    return Listing(heading, labels, descriptions, columns, notes, result.noun)


def _parts(items: list[object]) -> list[str]:
    return [("+ " if place else "") + printable(str(item)) for place, item in enumerate(items)]


def _headline(result: BasketResult, n_found: int, n_shown: int) -> str:
    options = result.options
    if isinstance(support := options.get("min_support"), int):
        test = f"a count of at least {support:,}"
    elif support:
        test = f"a support of at least {support}"
    else:
        test = f"a predicted precision of at least {options.get('pi')} ({options.get('variant')} variant)"
    if confidence := options.get("min_confidence"):
        test += f" and a confidence of at least {confidence}"
    found = f"{n_found:,} {result.noun}{'' if n_found == 1 else 's'}" if n_found else f"No {result.noun}s"
    first = f" The first {n_shown:,}:" if 0 < n_shown < n_found else ""
    return printable(f"{found} in {result.transactions:,} transactions, with {test}.{first}")


def model_lines(model: "Fit") -> Iterator[str]:
    yield f"Negative binomial model of {model.transactions:,} transactions ({model.variant} variant)"
    yield f"k = {model.k:.7g}, a = {model.a:.7g}, n = {model.n:,}, mean = {model.mean:.7g}"
    yield f"{_trimming(model)} {model.n - _n_kept(model):,} more are supposed to be unseen."
    yield _test(model)
    if model.p_value is not None and model.p_value < _POOR_FIT:
        adjusted = model.variant == "adjusted"
        yield "The fit is poor, " + (
            "which the adjusted search allows for." if adjusted else "and the search relies on it."
        )


def fitting_lines(model: "Fit") -> Iterator[str]:
    yield _trimming(model)
    for number, each in enumerate(model.rounds, 1):
        yield f"Round {number}: zero class = {each.zero_class:,}, k = {each.k:.7g}, mean = {each.mean:.7g}"
    yield _test(model)


def _n_kept(model: "Fit") -> int:
    return sum(n_items for _, n_items in model.frequencies) - model.trimmed


def _trimming(model: "Fit") -> str:
    return f"Trim {model.trim:g}: {model.trimmed:,} items trimmed, {_n_kept(model):,} kept."


def _test(model: "Fit") -> str:
    if model.chi2 is None or model.p_value is None:
        return "There are too few different frequencies to test the fit."
    return f"X² = {model.chi2:.7g} with {model.df} degrees of freedom, p = {model.p_value:.7g}"
