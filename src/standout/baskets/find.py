"""Find the itemsets and rules in a log of transactions."""

import math
import os
from dataclasses import asdict, dataclass
from numbers import Integral, Real
from typing import Any, Literal, TypeVar

from standout.baskets import selection
from standout.baskets.columns import Mined
from standout.baskets.fit import NoFitError, Variant
from standout.baskets.miner import Search
from standout.baskets.model import NBModel, check_several_items, fit_nb
from standout.baskets.read import read_baskets
from standout.baskets.results import Associations, Itemsets, Rules
from standout.baskets.transactions import Baskets
from standout.errors import InputError, whole_number
from standout.execution.progress import Progress
from standout.execution.run import Run
from standout.results import storage
from standout.rows.joining import join_cluster

MAX_LENGTH = 100
_PI, _THETA = 0.99, 0.5

Found = TypeVar("Found", bound=Associations)
Model = NBModel | str | os.PathLike[str] | None


def find_itemsets(
    baskets: Any,
    model: Model = None,
    *,
    pi: float = _PI,
    theta: float = _THETA,
    min_length: int = 2,
    max_length: int = 5,
    min_support: float | None = None,
    trim: float | Literal["auto"] | None = None,
    variant: Variant | None = None,
    threads: int | None = None,
    progress: bool | Progress | None = None,
    client: object = None,
) -> Itemsets:
    """Find the sets of items that occur together more often than chance explains.

    `baskets` is anything that `read_baskets` takes. `model` comes from `fit_nb`, or is the path of a
    saved one; without it one is fitted, with `trim` and `variant` if they are given.
    `pi` is the least predicted precision: the share of associations that should be real.
    `theta` is the share of a set's subsets, each one item short, that must select the missing item.
    `min_support`, a share or a whole number of transactions, asks for classic frequent sets instead.
    With a Dask `client`, its workers share out the search.
    """
    options = _Options(pi, theta, min_length, max_length, min_support, None, trim, variant)
    with Run(threads, progress=progress) as run:
        join_cluster(run, client)
        return _find(Itemsets, baskets, model, options, run)


def find_rules(
    baskets: Any,
    model: Model = None,
    *,
    pi: float = _PI,
    theta: float = _THETA,
    min_length: int = 2,
    max_length: int = 5,
    min_support: float | None = None,
    min_confidence: float | None = None,
    trim: float | Literal["auto"] | None = None,
    variant: Variant | None = None,
    threads: int | None = None,
    progress: bool | Progress | None = None,
    client: object = None,
) -> Rules:
    """Find rules of the form "baskets with these items also hold that one".

    The options are those of `find_itemsets`. A rule's length counts both its sides, and
    `min_confidence` is the least share of the baskets with the left side that also hold the right.
    """
    options = _Options(pi, theta, min_length, max_length, min_support, min_confidence, trim, variant)
    with Run(threads, progress=progress) as run:
        join_cluster(run, client)
        return _find(Rules, baskets, model, options, run)


@dataclass(frozen=True)
class _Options:
    pi: float
    theta: float
    min_length: int
    max_length: int
    min_support: float | None
    min_confidence: float | None
    trim: Any
    variant: Any

    def __post_init__(self) -> None:
        if not (_is_share(self.pi) and 0 < self.pi < 1):
            raise InputError(f"pi is a predicted precision, above 0 and below 1, not {self.pi!r}. Try {_PI}.")
        if not _is_share(self.theta):
            raise InputError(f"theta is a share of subsets, from 0 to 1, not {self.theta!r}. Try {_THETA}.")
        if self.min_confidence is not None and not _is_share(self.min_confidence):
            raise InputError(f"min_confidence is a share, from 0 to 1, not {self.min_confidence!r}. Try 0.5.")
        support = self.min_support
        if support is not None and not ((_is_share(support) or _is_count(support)) and support > 0):
            raise InputError(
                "min_support is a share above 0 and up to 1, such as 0.01, or a whole number of "
                f"transactions, such as 50, not {support!r}."
            )
        shortest = whole_number("min_length", self.min_length, 1, MAX_LENGTH)
        if whole_number("max_length", self.max_length, 1, MAX_LENGTH) < shortest:
            raise InputError(f"max_length ({self.max_length}) is below min_length ({shortest}). Change one.")


def _is_share(number: Any) -> bool:
    return isinstance(number, Real) and not isinstance(number, bool) and 0 <= float(number) <= 1


def _is_count(number: Any) -> bool:
    return isinstance(number, Integral) and not isinstance(number, bool)


def _find(kind: type[Found], source: Any, given: Model, options: _Options, run: Run) -> Found:
    fitting = {name: value for name in ("trim", "variant") if (value := getattr(options, name)) is not None}
    is_classic = options.min_support is not None
    if is_classic and (fitting or given is not None or (options.pi, options.theta) != (_PI, _THETA)):
        raise InputError("min_support mines without a model. Leave out model, trim, variant, pi and theta.")
    if isinstance(given, str | os.PathLike):
        given = storage.load(given, [NBModel])
    if given is not None and not isinstance(given, NBModel):
        raise InputError(f"model must come from fit_nb or be the path of a saved one, not {given!r:.60}.")
    if given and any(getattr(given, name) != value for name, value in fitting.items()):
        raise InputError("A model has its own trim and variant. Leave them out, or leave out the model.")
    baskets = read_baskets(source)
    notes, model = list(baskets.notes), given
    if not is_classic:
        check_several_items(baskets)
        model = given or _fit(baskets, fitting, notes)
    if len(baskets.items) <= len(baskets) and (baskets.starts[1:] - baskets.starts[:-1]).max() < 2:
        notes.append(
            "No transaction holds more than one item. Check that the baskets were read as you meant."
        )
    search = Search(baskets, _criterion(baskets, model, options), options.theta, options.max_length, run)
    if kind is Itemsets:
        levels, rules = search.itemsets()[options.min_length - 1 :], None
    else:
        mine = search.frequent_rules if is_classic else search.precise_rules
        found = list(mine(options.min_confidence or 0))[max(0, options.min_length - 2) :]
        levels, rules = [level for level, _ in found], [extensions for _, extensions in found]
    rows = Mined(levels, rules, baskets.labels, baskets.frequency, len(baskets), not is_classic)
    used = asdict(options) | {"trim": model and model.trim, "variant": model.variant if model else "adjusted"}
    unused = ("pi", "theta", "variant") if is_classic else ()
    used = {name: value for name, value in used.items() if value is not None and name not in unused}
    return kind(
        transactions=len(baskets), options=storage.plain(used), model=model, notes=tuple(notes), rows=rows
    )


def _fit(baskets: Baskets, fitting: dict[str, Any], notes: list[str]) -> NBModel | None:
    try:
        return fit_nb(baskets, **fitting)
    except NoFitError:
        if fitting.get("variant", "adjusted") != "adjusted":
            raise
        notes.append(
            "No negative binomial fits the item frequencies, so each item is judged by its own alone."
        )
        return None


def _criterion(baskets: Baskets, model: NBModel | None, options: _Options) -> selection.Criterion:
    support, pi = options.min_support, float(options.pi)
    if support is not None:
        # 0.07 × 100 is a little over 7 in floating point.
        least = int(support) if _is_count(support) else math.ceil(support * len(baskets) * (1 - 1e-12))
        return selection.by_support(baskets, min(least, len(baskets) + 1))
    if model is None:
        # With a flat prior the adjusted rule is the exact binomial test.
        return selection.by_own_frequency(baskets, 1.0, math.inf, pi)
    if model.variant == "adjusted":
        return selection.by_own_frequency(baskets, model.k, model.a, pi)
    # The package reports even the columns that never occur.
    min_count = 0 if model.variant == "arulesNBMiner" else 1
    return selection.by_global_model(baskets, model.k, model.a, model.n, pi)._replace(min_count=min_count)
