"""A basket model, itemsets and rules as text, for the terminal and the notebook alike."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

from standout import figures
from standout.patterns.text import printable
from standout.present.listing import Listing
from standout.table.names import counted

if TYPE_CHECKING:
    import polars as pl

    from standout.baskets.fit import NBFit

_POOR_FIT = 0.001
_SURE = 0.9999
_NAMED = 8
_CELLS: dict[str, Callable[[float], str]] = {
    "count": "{:,}".format,
    "support": lambda share: figures.percent(share, 2),
    "confidence": lambda share: figures.percent(share, 1),
    "reverse": lambda share: figures.percent(share, 1),
    "lift": figures.short,
    "precision": lambda precision: ">0.9999" if precision > _SURE else f"{precision:.4f}",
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
    def model(self) -> "NBFit | None": ...
    def __len__(self) -> int: ...
    def to_polars(self) -> "pl.DataFrame": ...


def is_adjusted(result: BasketResult) -> bool:
    return result.options.get("variant") == "adjusted"


def lines(table: "pl.DataFrame", top: int) -> tuple[list[dict[str, Any]], int]:
    """The first rows to show, and how many rows of the table they stand for.

    A rule between two items stands for its mirror image too, and has that one's confidence as `reverse`.
    """
    shown: dict[object, dict[str, Any]] = {}
    n_rows = 0
    for row in table.head(2 * top).iter_rows(named=True):
        is_pair = len(row.get("lhs", ())) == 1
        key = frozenset([*row["lhs"], row["rhs"]]) if is_pair else n_rows
        if key not in shown:
            if len(shown) == top:
                break
            shown[key] = _with_reverse(row)
        n_rows += 1
    return list(shown.values()), n_rows


def _with_reverse(row: dict[str, Any]) -> dict[str, Any]:
    is_known = len(row.get("lhs", ())) == 1 and row["lift"]
    return row | {"reverse": row["support"] * row["lift"] / row["confidence"] if is_known else None}


def summary(result: BasketResult, top: int) -> Listing:
    """The list to read: each pair once, and the precision only where it decides the order and varies."""
    rows, n_rows = lines(result.to_polars(), top)
    if is_adjusted(result) or all((row["precision"] or 0) > _SURE for row in rows):
        rows = [row | {"precision": None} for row in rows]
    written = _written(result, rows, n_rows if n_rows == len(result) else len(rows))
    if len(rows) > 1 and is_adjusted(result):
        written.heading.append("Those that add the most baskets to what one would expect come first.")
    if "reverse" in written.columns:
        written.heading.append("A pair is listed once: reverse is its confidence from right to left.")
    return written


def listing(result: BasketResult, top: int) -> Listing:
    """A line for each of the first rows."""
    rows = list(map(_with_reverse, result.to_polars().head(top).to_dicts()))
    return _written(result, rows, len(rows))


def _written(result: BasketResult, rows: Sequence[Mapping[str, Any]], n_rows: int) -> Listing:
    labels = [str(rank) for rank in range(1, len(rows) + 1)]
    heading, notes = [_headline(result, len(result), n_rows)], list(map(printable, result.notes))
    return Listing(heading, labels, list(map(parts, rows)), _columns(rows), notes, result.noun)


def _columns(rows: Sequence[Mapping[str, Any]]) -> dict[str, list[str]]:
    return {
        name: ["" if row[name] is None else write(row[name]) for row in rows]
        for name, write in _CELLS.items()
        if any(row.get(name) is not None for row in rows)
    }


def bundle_listing(bundles: "pl.DataFrame", result: BasketResult) -> Listing:
    rows = bundles.to_dicts()
    heading = f"The items form these bundles. A count is that of the bundle's commonest {result.noun}."
    labels = [chr(ord("A") + place) for place in range(len(rows))]
    named = list(map(bundle_names, rows))
    mark = ";" if any("," in name for names in named for name in names) else ","
    described = [[name + mark for name in names[:-1]] + names[-1:] for names in named]
    columns = {f"{result.noun}s": [f"{row['findings']:,}" for row in rows], **_columns(rows)}
    return Listing([heading], labels, described, columns, list(map(printable, result.notes)), "bundle")


def bundle_names(bundle: Mapping[str, Any]) -> list[str]:
    names = _names(bundle)
    n_more = len(names) - _NAMED
    return [*names[:_NAMED], f"and {n_more} more"] if n_more > 1 else names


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
        said = f"Of the baskets with {items}, {holding}{times and times + ' its usual share'}."
        reverse = row.get("reverse")
        return said if reverse is None else f"{said} The other way round it is {figures.percent(reverse)}."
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
        test = f"a predicted precision of at least {options.get('pi')}"
        test += "" if is_adjusted(result) else f" ({options.get('variant')} variant)"
    if confidence := options.get("min_confidence"):
        test += f" and a confidence of at least {confidence}"
    return test


def _headline(result: BasketResult, n_found: int, n_shown: int) -> str:
    found = counted(n_found, result.noun) if n_found else f"No {result.noun}s"
    if lhs := result.options.get("lhs"):
        found += f" from {' and '.join(map(str, lhs))}"
    if rhs := result.options.get("rhs"):
        found += f" to {' or '.join(map(str, rhs)) if len(rhs) <= _NAMED else counted(len(rhs), 'item')}"
    found += f" ({n_shown:,} shown)" if n_shown < n_found else ""
    return printable(f"{found} in {result.transactions:,} transactions, with {threshold(result)}.")


def model_lines(model: "NBFit") -> Iterator[str]:
    yield f"Negative binomial model of {model.transactions:,} transactions ({model.variant} variant)"
    yield f"k = {model.k:.7g}, a = {model.a:.7g}, n = {model.n:,}, mean = {model.mean:.7g}"
    yield f"{_trimming(model)} {model.n - _n_kept(model):,} more are supposed to be unseen."
    yield _test(model)
    if model.p_value is not None and model.p_value < _POOR_FIT:
        adjusted = model.variant == "adjusted"
        yield "The fit is poor, " + (
            "which the adjusted search allows for." if adjusted else "and the search relies on it."
        )


def fitting_lines(model: "NBFit") -> Iterator[str]:
    yield _trimming(model)
    for number, each in enumerate(model.rounds, 1):
        yield f"Round {number}: zero class = {each.zero_class:,}, k = {each.k:.7g}, mean = {each.mean:.7g}"
    yield _test(model)


def _n_kept(model: "NBFit") -> int:
    return sum(n_items for _, n_items in model.frequencies) - model.trimmed


def _trimming(model: "NBFit") -> str:
    return f"Trim {model.trim:g}: {model.trimmed:,} items trimmed, {_n_kept(model):,} kept."


def _test(model: "NBFit") -> str:
    if model.chi2 is None or model.p_value is None:
        return "There are too few different frequencies to test the fit."
    return f"X² = {model.chi2:.7g} with {model.df} degrees of freedom, p = {model.p_value:.7g}"
