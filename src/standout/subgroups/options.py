"""The options of a subgroup search."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Literal, cast

from standout.errors import InputError, Setting, whole_number
from standout.option_table import (
    AUTO_SWITCH,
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


def _units(name: str, given: Any) -> Any:
    return None if given is True else COLUMN.check(name, given)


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
        "difference": "Difference from the other rows",
        "statistic": "The statistic itself",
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
    budget: float | None = option(
        None,
        _SIZE,
        "Budget",
        "The most rows that the whole list may cover, or a share such as 15%. The hottest groups fill it.",
        blank="no limit",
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
    derive: bool | str = option(
        "auto",
        AUTO_SWITCH,
        "Weekdays, hours, tags and words",
        "Also search parts of dates, tags, words and 'is not missing'. The textbook top k does only if told.",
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
    weights: str | None = option(
        None, COLUMN, "Weights", "A column of row counts or of sampling weights.", blank="none"
    )
    weights_are: Literal["auto", "counts", "sampling"] = option(
        "auto",
        choice(auto="Automatic", counts="Counts of rows", sampling="Sampling weights"),
        "The weights are",
        "Whether a weight counts copies of its row, or is a survey's sampling weight.",
    )
    groups: str | Literal[False] | None = option(
        None,
        Takes("column", _units, off="Take the rows as independent."),
        "Repeated units",
        "A column of repeated units, such as the patient.",
        blank="found in the data",
    )
    extremes: Literal["auto", "keep"] = option(
        "auto",
        choice(auto="Allow for markers and wild values", keep="Take as they are"),
        "Extreme values",
        "Whether to read a marker such as -999 in the target as missing, and to allow for wild values.",
    )
    adjust_for: Any = option(
        None,
        COLUMNS,
        "Allow for known drivers",
        "Columns of known drivers: find what stands out beyond them.",
    )
    seed: int = option(0, whole(0), "Seed", "It draws the sample of a large table. Nothing else is random.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.budget is not None and not self.diverse:
            raise InputError(
                Setting("budget"),
                " fills a list of distinct groups, so it needs ",
                Setting("diverse", True),
                ".",
            )
        if self.beam_width is not None and self.method not in ("auto", "beam"):
            beam, given = Setting("method", "beam"), Setting("method", self.method)
            raise InputError(Setting("beam_width"), " applies to ", beam, ", not to ", given, ".")

    @property
    def derives(self) -> bool:
        """Whether to search calendar parts, tags, words and "is not missing"."""
        return (self.diverse or self.alpha is not None) if self.derive == "auto" else bool(self.derive)

    @property
    def within_text(self) -> str | None:
        return cast(str | None, self.within)

    @property
    def is_textbook(self) -> bool:
        return not self.diverse and self.alpha is None

    @property
    def unit_column(self) -> str | None:
        return None if self.groups is None or self.groups is False else str(self.groups)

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
