"""The options of a subgroup search."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, cast

from standout.errors import InputError, Setting, whole_number
from standout.option_table import (
    COLUMN,
    COLUMNS,
    NUMBER,
    SWITCH,
    WORDS,
    OptionTable,
    Takes,
    as_list,
    choice,
    is_number,
    option,
    such_that,
    whole,
)
from standout.search.choices import MAX_DEPTH
from standout.search.encoding import Rules
from standout.targets.averages.filters import COVERING, filter_names
from standout.targets.averages.formulas import Formula
from standout.targets.averages.names import find_quality
from standout.targets.goals import Goals

Names = str | Iterable[str] | None

MAX_BEAM_WIDTH = 10_000


def _bins(name: str, given: Any) -> Any:
    def checked(bins: object) -> object:
        if isinstance(bins, str) and bins in ("auto", "all"):
            return bins
        if isinstance(bins, Integral):
            return whole_number(name, bins, 2)
        raise InputError(
            Setting(name), f" must be 'auto', 'all', a whole number or {{column: [cuts]}}, not {bins!r}."
        )

    if not isinstance(given, Mapping):
        return checked(given)
    return {
        str(column): checked(own) if isinstance(own, str | Integral) else as_list(own)
        for column, own in given.items()
    }


def _ignored_values(name: str, given: Any) -> Any:
    if isinstance(given, Mapping):
        return {str(column): as_list(values) for column, values in given.items()}
    if str(given) != "first":
        raise InputError(Setting(name), f" must be 'first' or {{column: [values]}}, not {given!r}.")
    return given


def _description(name: str, given: Any) -> Any:
    return getattr(given, "description", given)


# The target checks a quality, and a size is checked against the number of rows.
_SIZE = Takes("number")
_QUALITY = Takes(
    "number_or_word",
    choices={
        "auto": "Strength of evidence",
        "z": "z score",
        "wracc": "Large subgroups (WRAcc)",
        "bin": "Size and effect (binomial)",
        "lift": "Lift",
        "gain": "Difference",
        "relgain": "Relative gain",
        "chi2": "Chi-square",
    },
)
_ALPHA = such_that(
    lambda given: given is None or (is_number(given) and 0 < given < 1),
    "must lie between 0 and 1, or be None",
)._replace(choices={0.01: "1%", 0.05: "5%", 0.1: "10%", None: "Test nothing"})


@dataclass(kw_only=True)
class Options(OptionTable):
    """The options of `find_subgroups` that decide its result. Lists of names become lists of text."""

    function = "find_subgroups"
    run_options = ("threads", "time_limit", "progress")

    columns: Any = option(None, COLUMNS, "Use only", "Search only these columns.")
    ignore: Any = option(None, COLUMNS, "Leave out", "Leave out these columns.")
    direction: str = option(
        "high",
        choice(high="High values", low="Low values", both="High or low"),
        "Look for",
        "Whether to look for a high target or a low one.",
        form="first",
    )
    quality: str | float | Callable[..., float] = option(
        "auto",
        _QUALITY,
        "Rank by",
        "What to rank by: auto, z, ps, wracc, bin, gain, lift, chi2, median and more, or an exponent.",
    )
    depth: int = option(3, whole(1), "Most conditions", "The most columns in one description.", form="first")
    k: int = option(10, whole(1), "Most subgroups", "The most subgroups.", form="first")
    min_size: float = option(
        10, _SIZE, "Fewest rows", "The fewest rows in a subgroup, or a share such as 5%."
    )
    max_size: float | None = option(
        None, _SIZE, "Most rows", "The most rows in a subgroup, or a share.", blank="no limit"
    )
    min_positives: int | None = option(
        None, whole(0), "Fewest positives", "The fewest rows with the target's value.", form=None
    )
    min_quality: float | None = option(
        None, NUMBER, "Least quality", "The lowest quality to report.", form=None
    )
    ignore_values: Any = option(
        None,
        Takes("by_column", _ignored_values),
        "Values to leave out",
        'COLUMN=A,B for values that no condition may name, or "first" for the first value of each column.',
        form=None,
    )
    within: Any = option(
        None,
        Takes("text", _description),
        "Search inside",
        'A description, such as "age >= 50": search inside it, against its own mean.',
        blank="all rows",
    )
    numeric: str = option(
        "ranges",
        choice(ranges="Ranges and thresholds", thresholds="Thresholds", bins="Bins"),
        "Conditions on numbers",
        "The conditions on numbers.",
    )
    bins: Any = option(
        "auto",
        Takes("by_column", _bins),
        "Bins",
        "auto, all, a number of bins, or cuts such as age=30,50. Repeat it for more columns.",
        form=None,
    )
    cuts: str = option(
        "frequency",
        choice(frequency="Equal frequency", width="Equal width", entropy="Entropy"),
        "Cuts",
        "Where bins end.",
        form=None,
    )
    nominal: str = option(
        "negations",
        choice(negations="= and !=", values="= only", sets="Sets of values too"),
        "Conditions on categories",
        "The conditions on categories: = and !=, = only, or sets of values too.",
    )
    method: str = option(
        "auto",
        choice(auto="Automatic", bsd="BSD (exact)", sdmap="SD-Map (exact)", beam="Beam"),
        "Method",
        "How to search.",
    )
    beam_width: int | None = option(
        None, whole(1, MAX_BEAM_WIDTH), "Beam width", "How many candidates the beam keeps.", form=None
    )
    diverse: bool = option(
        True, SWITCH, "Each subgroup adds something new", "Each subgroup adds something to those before it."
    )
    alpha: float | None = option(
        0.05,
        _ALPHA,
        "Chance of a false finding",
        'The chance of any false finding, or "none" to test nothing.',
    )
    filters: Any = option(None, WORDS, "Filters", "Post filters by name.", form=None)
    filter_threshold: float = option(
        0.05, NUMBER, "Filter threshold", "The threshold of the filters.", form=None
    )
    weights: str | None = option(None, COLUMN, "Row counts", "A column of whole row counts.", blank="none")
    groups: str | None = option(
        None, COLUMN, "Repeated units", "A column of repeated units, such as the patient.", blank="none"
    )
    adjust_for: Any = option(
        None,
        COLUMNS,
        "Allow for known drivers",
        "Columns of known drivers: find what stands out beyond them.",
    )
    seed: int = option(0, whole(0), "Seed", "The same data and seed give the same result.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.beam_width is not None and self.method not in ("auto", "beam"):
            beam, given = Setting("method", "beam"), Setting("method", self.method)
            raise InputError(Setting("beam_width"), " applies to ", beam, ", not to ", given, ".")

    @property
    def quality_is_named(self) -> bool:
        return str(self.quality).casefold() != "auto"

    @property
    def within_text(self) -> str | None:
        return cast(str | None, self.within)

    def by_name(self) -> dict[str, Any]:
        named = super().by_name()
        return (
            named | {"quality": getattr(self.quality, "__name__", "function")}
            if callable(self.quality)
            else named
        )

    def named_columns(self) -> list[str]:
        """The columns that `bins` and `ignore_values` name."""
        return [
            name for option in (self.bins, self.ignore_values) if isinstance(option, dict) for name in option
        ]

    def rules(self, size: int) -> Rules:
        return Rules(
            self.numeric, self.nominal, self.bins, self.ignore_values or {}, self._sizes(size)[0], self.cuts
        )

    def depth_for(self, columns: int) -> int:
        if min(self.depth, columns) > MAX_DEPTH:
            raise InputError(f"depth is {self.depth}, and the limit is {MAX_DEPTH}.")
        return min(self.depth, columns)

    def goals(self, size: int, columns: int, classes: int, binary: bool) -> Goals:
        """What selection needs, for `size` rows."""
        if self.min_positives and not binary:
            raise InputError(
                "min_positives counts rows with the target's value, so it does not apply to a mean."
            )
        if self.min_positives and size >= 2**31:
            raise InputError("min_positives works on up to 2 billion rows.")
        least, most = self._sizes(size)
        quality, filters = find_quality(self.quality), filter_names(self.filters or (), binary)
        if COVERING in filters and isinstance(quality, Formula) and (quality.extra or quality.generalises):
            raise InputError(
                f"The filter {COVERING!r} needs a quality of a subgroup's size and mean alone, such as "
                f"'z' or 'wracc', and {quality.name!r} is not one."
            )
        return Goals(
            k=self.k,
            direction=self.direction,
            quality=quality,
            quality_is_named=self.quality_is_named,
            min_size=min(max(least, self.min_positives or 0), size),
            max_size=min(most, size - 1),
            min_positives=min(self.min_positives or 0, size + 1),
            min_quality=self.min_quality,
            diverse=bool(self.diverse),
            alpha=self.alpha,
            filters=filters,
            filter_threshold=self.filter_threshold,
            families=self.depth_for(columns) * classes * (2 if self.direction == "both" else 1),
        )

    def _sizes(self, size: int) -> tuple[int, int]:
        least = max(math.ceil(_rows("min_size", self.min_size, size) - 1e-9), 1)
        if self.max_size is None:
            return least, size
        most = math.floor(_rows("max_size", self.max_size, size) + 1e-9)
        if most < least:
            raise InputError(f"max_size ({most:,} rows) is below min_size ({least:,} rows).")
        return least, most


def _number(option: str, given: object) -> float:
    if not isinstance(given, Real) or isinstance(given, bool) or not math.isfinite(given):
        raise InputError(f"{option} must be a number, not {given!r}.")
    return float(given)


def _rows(option: str, given: object, size: int) -> float:
    if isinstance(given, Integral):
        return whole_number(option, given, 0)
    if not 0 <= _number(option, given) <= 1:
        raise InputError(
            f"{option} must be a whole number of rows, or a share from 0.0 to 1.0, not {given!r}."
        )
    return _number(option, given) * size
