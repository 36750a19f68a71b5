"""A basket model, itemsets and rules as text, for the terminal and the notebook alike."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

from standout import figures
from standout.patterns.text import printable
from standout.present.listing import Listing
from standout.table.names import counted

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
    @property
    def model(self) -> "Fit | None": ...
    def __len__(self) -> int: ...
    def to_polars(self) -> "pl.DataFrame": ...


def listing(result: BasketResult, top: int) -> Listing:
    table = result.to_polars()
    shown = table.head(top).to_dict(as_series=False)
    descriptions = [parts(row) for row in table.head(top).to_dicts()]
    columns = {
        name: ["" if cell is None else write(cell) for cell in shown[name]]
        for name, write in _CELLS.items()
        if any(cell is not None for cell in shown.get(name, []))
    }
    labels = [str(rank) for rank in range(1, len(descriptions) + 1)]
    heading, notes = [_headline(result, table.height, len(labels))], list(map(printable, result.notes))
    return Listing(heading, labels, descriptions, columns, notes, result.noun)


def parts(row: Mapping[str, Any]) -> list[str]:
    """An itemset or rule, in the pieces that should each stay on one line."""
    first, *others = _names(row)
    right = [f"=> {printable(str(row['rhs']))}"] if "rhs" in row else []
    return [first, *(f"+ {name}" for name in others), *right]


def _names(row: Mapping[str, Any]) -> list[str]:
    return [printable(str(item)) for item in row["lhs" if "lhs" in row else "items"]] or ["anything"]


def sentence(row: Mapping[str, Any]) -> str:
    """Such as: Of the baskets with tea, 80% also hold milk (40 baskets), 4.00 times its usual share."""
    *others, last = _names(row)
    items = f"{', '.join(others)} and {last}" if others else last
    baskets = counted(row["count"], "basket")
    times = "" if row["lift"] is None else f", {figures.short(row['lift'])} times"
    if "rhs" in row:
        holding = f"{figures.percent(row['confidence'])} also hold {printable(str(row['rhs']))} ({baskets})"
        return f"Of the baskets with {items}, {holding}{times and times + ' its usual share'}."
    beyond = times and times + " as many as if they were unrelated" if others else ""
    return (
        f"{baskets} ({figures.percent(row['support'], 1)}) hold{'s' * (row['count'] == 1)} {items}{beyond}."
    )


def threshold(result: BasketResult) -> str:
    options = result.options
    if isinstance(support := options.get("min_support"), int):
        test = f"a count of at least {support:,}"
    elif support:
        test = f"a support of at least {support}"
    else:
        test = f"a predicted precision of at least {options.get('pi')} ({options.get('variant')} variant)"
    if confidence := options.get("min_confidence"):
        test += f" and a confidence of at least {confidence}"
    return test


def _headline(result: BasketResult, n_found: int, n_shown: int) -> str:
    found = counted(n_found, result.noun) if n_found else f"No {result.noun}s"
    found += f" ({n_shown:,} shown)" if n_shown < n_found else ""
    return printable(f"{found} in {result.transactions:,} transactions, with {threshold(result)}.")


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
