"""The options of `fit_nb`, `find_itemsets` and `find_rules`."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

from standout.errors import InputError, Setting
from standout.option_table import (
    SWITCH,
    OptionTable,
    Takes,
    as_list,
    choice,
    is_number,
    option,
    such_that,
    whole,
)

MAX_BINS = 1000
MAX_LENGTH = 100
PI, THETA = 0.99, 0.5


def _is_share(given: Any) -> bool:
    return is_number(given) and bool(0 <= given <= 1)


def _is_support(given: Any) -> bool:
    return is_number(given) and bool(given > 0 and (given <= 1 or isinstance(given, Integral)))


def _items(name: str, given: Any) -> list[Any]:
    """One item or several. Whole numbers stay so, and any other label is text."""
    items = [int(item) if isinstance(item, Integral) else str(item) for item in as_list(given)]
    if not items:
        raise InputError(Setting(name), " names no item. Give one or more, or leave it out.")
    return sorted(set(items), key=str)


_ITEMS = Takes("words", _items)
_TRIM = such_that(
    lambda given: str(given) == "auto" or (_is_share(given) and given < 1),
    'is the share of items to leave out, at least 0 and below 1, such as 0.01, or "auto"',
    "number_or_word",
)
_TRIM_HELP = "The share of the most frequent items to leave out of the fit, or auto."
_VARIANT = choice(adjusted="Adjusted", paper="As in the paper", arulesNBMiner="As in arulesNBMiner")
_VARIANT_HELP = "The variant of the method."


@dataclass(kw_only=True)
class FitOptions(OptionTable):
    function = "fit_nb"
    run_options = ()

    trim: Any = option(0.01, _TRIM, "Trim", _TRIM_HELP)
    bins: int = option(10, whole(2, MAX_BINS), "Bins", "The number of bins in the chi-square test.")
    variant: Any = option("adjusted", _VARIANT, "Variant", _VARIANT_HELP)
    verbose: bool = option(False, SWITCH, "Verbose", "Report each round of the fit.")

    def __post_init__(self) -> None:
        if str(self.variant) != "arulesNBMiner":
            whole(4, MAX_BINS).check("bins", self.bins)
        super().__post_init__()


@dataclass(kw_only=True)
class ItemsetOptions(OptionTable):
    function = "find_itemsets"

    pi: float = option(
        PI,
        such_that(
            lambda given: _is_share(given) and 0 < given < 1, "is a predicted precision, above 0 and below 1"
        ),
        "Least precision",
        "The least predicted precision.",
    )
    theta: float = option(
        THETA,
        such_that(_is_share, "is a share of subsets, from 0 to 1"),
        "Subset share (θ)",
        "The share of a set's subsets that must select it.",
    )
    min_length: int = option(
        2, whole(1, MAX_LENGTH), "Fewest items", "The fewest items in a result.", form="first"
    )
    max_length: int = option(
        5, whole(1, MAX_LENGTH), "Most items", "The most items in a result.", form="first"
    )
    min_support: float | None = option(
        None,
        such_that(
            _is_support,
            "is a share above 0 and up to 1, such as 0.01, or a whole number of transactions, such as 50",
        ),
        "Least support",
        "Mine classic frequent sets instead: a number of transactions, or a share such as 0.01 or 1%.",
        blank="use the model",
    )
    # Without these two, a model that is given keeps its own.
    trim: Any = option(None, _TRIM, "Trim", _TRIM_HELP, blank="0.01")
    variant: Any = option(None, _VARIANT, "Variant", _VARIANT_HELP, blank="adjusted", form=None)
    groups: bool | None = option(
        None,
        SWITCH,
        "Allow for copied baskets",
        "Take baskets that were copied as one piece of evidence. Off, every basket is taken as independent.",
        blank="on for the adjusted variant",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.max_length < self.min_length:
            longest, shortest = Setting("max_length"), Setting("min_length")
            raise InputError(
                longest, f" ({self.max_length}) is below ", shortest, f" ({self.min_length}). Change one."
            )


@dataclass(kw_only=True)
class RuleOptions(ItemsetOptions):
    function = "find_rules"

    min_confidence: float | None = option(
        None,
        such_that(_is_share, "is a share, from 0 to 1"),
        "Least confidence",
        "The least share of the baskets with the left side that also hold the right, such as 0.5 or 50%.",
        blank="none",
    )
    lhs: list[Any] | None = option(
        None, _ITEMS, "Baskets with", "Only rules whose left side holds all these items.", form="first"
    )
    rhs: list[Any] | None = option(
        None, _ITEMS, "Also hold", "Only rules whose right side is one of these items.", form="first"
    )
    redundant: bool | None = option(
        None,
        SWITCH,
        "Keep redundant rules",
        "Keep the rules that are no more confident than a shorter one.",
        blank="off for the adjusted variant",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.lhs and len(self.lhs) >= self.max_length:
            length = len(self.lhs) + 1
            raise InputError(
                f"A rule with {len(self.lhs)} items on its left has {length} in all. Use ",
                Setting("max_length", length),
                " or more.",
            )
