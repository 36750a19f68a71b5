"""Find the itemsets and rules in a log of transactions."""

import math
import os
from numbers import Integral
from typing import Any, Literal

import numpy as np
import polars as pl

from standout.baskets import selection
from standout.baskets.copies import without_copies
from standout.baskets.fit import NoFitError, Variant
from standout.baskets.miner import BasketSearch
from standout.baskets.mining import BasketLog
from standout.baskets.model import NBModel, check_several_items, fit_nb
from standout.baskets.options import PI, THETA, ItemsetOptions, RuleOptions
from standout.baskets.read import Names, read_baskets
from standout.baskets.recommending import Assortment
from standout.baskets.results import Itemsets, Rules
from standout.baskets.sides import FixedSides
from standout.baskets.transactions import CODE, Baskets, Codes
from standout.errors import InputError, Message, Setting, unknown
from standout.execution.progress import Progress
from standout.execution.run import Run
from standout.results import storage
from standout.results.base import names_its_data
from standout.rows.joining import join_cluster
from standout.table.names import counted
from standout.table.reading import Reading

Model = NBModel | str | os.PathLike[str] | None


@names_its_data
def find_itemsets(
    baskets: Any,
    model: Model = None,
    *,
    transaction: Names = None,
    item: str | None = None,
    quantity: str | None = None,
    ignore: Names = None,
    pi: float = PI,
    theta: float = THETA,
    min_length: int = 2,
    max_length: int = 5,
    min_support: float | None = None,
    trim: float | Literal["auto"] | None = None,
    variant: Variant | None = None,
    groups: bool | None = None,
    threads: int | None = None,
    progress: bool | Progress | None = None,
    client: object = None,
) -> Itemsets:
    """Find the sets of items that occur together more often than chance explains.

    `baskets` is anything that `read_baskets` takes, with its `transaction`, `item`, `quantity` and `ignore`.
    `model` comes from `fit_nb`, or is the path of a saved one; without it one is fitted, with `trim` and
    `variant` if they are given.
    `pi` is the least predicted precision: the share of associations that should be real.
    `theta` is the share of a set's subsets, each one item short, that must select the missing item.
    `min_support`, a share or a whole number of transactions, asks for classic frequent sets instead.
    Baskets that were copied are one piece of evidence, unless `groups` is False.
    With a Dask `client`, its workers share out the search.

    >>> baskets = [["gin", "tonic"]] * 20 + [[f"tea {n % 30}", f"cake {n % 31}"] for n in range(900)]
    >>> find_itemsets(baskets).to_polars()["items"].to_list()
    [['gin', 'tonic']]
    """
    options = ItemsetOptions(**ItemsetOptions.among(locals()))
    with Run(threads, progress=progress) as run:
        join_cluster(run, client)
        baskets = read_baskets(baskets, transaction, item, quantity=quantity, ignore=ignore)
        log, fields = _prepare(baskets, model, options, run)
        return Itemsets(rows=log.itemsets(options), **fields)


@names_its_data
def find_rules(
    baskets: Any,
    model: Model = None,
    *,
    transaction: Names = None,
    item: str | None = None,
    quantity: str | None = None,
    ignore: Names = None,
    pi: float = PI,
    theta: float = THETA,
    min_length: int = 2,
    max_length: int = 5,
    min_support: float | None = None,
    min_confidence: float | None = None,
    lhs: Any = None,
    rhs: Any = None,
    redundant: bool | None = None,
    trim: float | Literal["auto"] | None = None,
    variant: Variant | None = None,
    groups: bool | None = None,
    threads: int | None = None,
    progress: bool | Progress | None = None,
    client: object = None,
) -> Rules:
    """Find rules of the form "baskets with these items also hold that one".

    The options are those of `find_itemsets`. A rule's length counts both its sides, and
    `min_confidence` is the least share of the baskets with the left side that also hold the right.
    `lhs` asks for rules whose left side holds all of some items, and `rhs` for those whose right side
    is one of some. `redundant` keeps rules that are no more confident than a shorter one. By default
    the adjusted variant leaves them out, and the others keep them.

    >>> baskets = [["gin", "tonic"]] * 20 + [[f"tea {n % 30}", f"cake {n % 31}"] for n in range(900)]
    >>> find_rules(baskets, rhs="tonic").to_polars().select("lhs", "confidence").rows()
    [(['gin'], 1.0)]
    """
    options = RuleOptions(**RuleOptions.among(locals()))
    with Run(threads, progress=progress) as run:
        join_cluster(run, client)
        baskets = read_baskets(baskets, transaction, item, quantity=quantity, ignore=ignore)
        log, fields = _prepare(baskets, model, options, run)
        labels = log.baskets.labels
        sides = FixedSides(_codes(labels, options.lhs), _codes(labels, options.rhs))
        rows = log.rules(options, sides)
        if not len(rows) and not sides.are_free and options.min_support is None:
            fields["notes"] += (_why_no_rules(log.baskets, sides),)
        return Rules(
            rows=rows, assortment=Assortment(labels, log.baskets.frequency, log.companions()), **fields
        )


def _prepare(
    baskets: Baskets, model: Model, options: ItemsetOptions, run: Run
) -> tuple[BasketLog, dict[str, Any]]:
    """Settle the model. Return the baskets ready to be mined, and the result's other fields."""
    fitting = {name: value for name in ("trim", "variant") if (value := getattr(options, name)) is not None}
    given, is_classic = _given_model(model, options, fitting), options.min_support is not None
    is_adjusted = not is_classic and (given.variant if given else options.variant or "adjusted") == "adjusted"
    if options.groups and not is_adjusted:
        raise InputError("Only the adjusted variant allows for copies. Leave out ", Setting("groups"), ".")
    searched, notes, codes, fitted = baskets, list(baskets.notes), None, given
    if is_adjusted and options.groups in (None, True) and (independent := without_copies(baskets)):
        searched, codes = independent
        copies = (
            f"{len(baskets) - len(searched):,} of the {len(baskets):,} baskets look like copies of others"
        )
        done = ", so they count in the figures but not in the tests. To take them as independent, use "
        notes.append(Message(copies, done, Setting("groups", False), "."))
    if not is_classic:
        check_several_items(baskets)
        fitted = given or _fit(searched, fitting, notes)
    if len(baskets.items) <= len(baskets) and (baskets.starts[1:] - baskets.starts[:-1]).max() < 2:
        notes.append(
            "No transaction holds more than one item. Check that the baskets were read as you meant."
        )
    criterion = _criterion(searched, fitted, options)
    search = BasketSearch(searched, criterion, options.theta, options.max_length, run)
    used = options.by_name() | {
        "trim": fitted and fitted.trim,
        "variant": fitted.variant if fitted else "adjusted",
    }
    unused = ("pi", "theta", "variant") if is_classic else ()
    used = {name: value for name, value in used.items() if value is not None and name not in unused}
    fields = {
        "options": storage.plain(used),
        "model": fitted,
        "notes": tuple(notes),
        "reading": Reading(baskets.options),
    }
    return BasketLog(baskets, search, codes), {"transactions": len(baskets), **fields}


def _given_model(given: Model, options: ItemsetOptions, fitting: dict[str, Any]) -> NBModel | None:
    for_model = fitting or given is not None or (options.pi, options.theta) != (PI, THETA)
    if options.min_support is not None and for_model:
        others = [piece for name in ("model", "trim", "variant", "pi") for piece in (", ", Setting(name))][1:]
        leave_out = " mines without a model. Leave out "
        raise InputError(Setting("min_support"), leave_out, *others, " and ", Setting("theta"), ".")
    if isinstance(given, str | os.PathLike):
        given = storage.load(given, [NBModel])
    if given is not None and not isinstance(given, NBModel):
        raise InputError(f"model must come from fit_nb or be the path of a saved one, not {given!r:.60}.")
    if given and any(getattr(given, name) != value for name, value in fitting.items()):
        raise InputError("A model has its own trim and variant. Leave them out, or leave out the model.")
    return given


def _codes(labels: pl.Series, items: list[Any] | None) -> Codes:
    """Labels are compared as text, so that 39 and "39" are one item."""
    if not items:
        return np.empty(0, CODE)
    written, wanted = labels.cast(pl.String), set(map(str, items))
    codes = written.is_in(list(wanted)).arg_true()
    if absent := wanted - set(written[codes]):
        raise unknown("item", min(absent), written.reverse())
    return codes.to_numpy().astype(CODE)


def _why_no_rules(baskets: Baskets, sides: FixedSides) -> Message:
    rarest = int(np.concatenate(sides).min())
    held = f"The item {baskets.labels[rarest]!r} is in {counted(int(baskets.frequency[rarest]), 'basket')}."
    return Message(
        held, " To see what else they hold, even by chance, use ", Setting("min_support", ...), "."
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
    # A narrow prior takes a rare item for an ordinary one that was unlucky, which would hide its rules.
    is_asked = isinstance(options, RuleOptions) and (options.lhs or options.rhs)
    if model is None or (is_asked and model.variant == "adjusted" and model.k > 1):
        # With a flat prior the adjusted rule is the exact binomial test.
        return selection.by_own_frequency(baskets, 1.0, math.inf, pi)
    if model.variant == "adjusted":
        return selection.by_own_frequency(baskets, model.k, model.a, pi)
    # The package reports even the columns that never occur.
    min_count = 0 if model.variant == "arulesNBMiner" else 1
    return selection.by_global_model(baskets, model.k, model.a, model.n, pi)._replace(min_count=min_count)
