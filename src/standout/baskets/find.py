"""Find the itemsets and rules in a log of transactions."""

import math
import os
from numbers import Integral
from typing import Any, Literal, TypeVar

from standout.baskets import selection
from standout.baskets.columns import Mined
from standout.baskets.fit import NoFitError, Variant
from standout.baskets.miner import Search
from standout.baskets.model import NBModel, check_several_items, fit_nb
from standout.baskets.options import PI, THETA, ItemsetOptions, RuleOptions
from standout.baskets.read import read_baskets
from standout.baskets.results import Associations, Itemsets, Rules
from standout.baskets.transactions import Baskets
from standout.errors import InputError
from standout.execution.progress import Progress
from standout.execution.run import Run
from standout.results import storage
from standout.rows.joining import join_cluster

Found = TypeVar("Found", bound=Associations)
Model = NBModel | str | os.PathLike[str] | None


def find_itemsets(
    baskets: Any,
    model: Model = None,
    *,
    pi: float = PI,
    theta: float = THETA,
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
    options = ItemsetOptions(**ItemsetOptions.among(locals()))
    with Run(threads, progress=progress) as run:
        join_cluster(run, client)
        return _find(Itemsets, baskets, model, options, run)


def find_rules(
    baskets: Any,
    model: Model = None,
    *,
    pi: float = PI,
    theta: float = THETA,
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
    options = RuleOptions(**RuleOptions.among(locals()))
    with Run(threads, progress=progress) as run:
        join_cluster(run, client)
        return _find(Rules, baskets, model, options, run)


def _find(kind: type[Found], source: Any, given: Model, options: ItemsetOptions, run: Run) -> Found:
    fitting = {name: value for name in ("trim", "variant") if (value := getattr(options, name)) is not None}
    is_classic = options.min_support is not None
    if is_classic and (fitting or given is not None or (options.pi, options.theta) != (PI, THETA)):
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
    if not isinstance(options, RuleOptions):
        levels, rules = search.itemsets()[options.min_length - 1 :], None
    else:
        mine = search.frequent_rules if is_classic else search.precise_rules
        found = list(mine(options.min_confidence or 0))[max(0, options.min_length - 2) :]
        levels, rules = [level for level, _ in found], [extensions for _, extensions in found]
    rows = Mined(levels, rules, baskets.labels, baskets.frequency, len(baskets), not is_classic)
    used = options.by_name() | {
        "trim": model and model.trim,
        "variant": model.variant if model else "adjusted",
    }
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


def _criterion(baskets: Baskets, model: NBModel | None, options: ItemsetOptions) -> selection.Criterion:
    support, pi = options.min_support, float(options.pi)
    if support is not None:
        # 0.07 × 100 is a little over 7 in floating point.
        least = (
            int(support) if isinstance(support, Integral) else math.ceil(support * len(baskets) * (1 - 1e-12))
        )
        return selection.by_support(baskets, min(least, len(baskets) + 1))
    if model is None:
        # With a flat prior the adjusted rule is the exact binomial test.
        return selection.by_own_frequency(baskets, 1.0, math.inf, pi)
    if model.variant == "adjusted":
        return selection.by_own_frequency(baskets, model.k, model.a, pi)
    # The package reports even the columns that never occur.
    min_count = 0 if model.variant == "arulesNBMiner" else 1
    return selection.by_global_model(baskets, model.k, model.a, model.n, pi)._replace(min_count=min_count)
