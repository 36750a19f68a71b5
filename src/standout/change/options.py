"""The options of `explain_change`."""

from dataclasses import dataclass, field
from typing import Any

from standout.errors import InputError, Setting
from standout.option_table import COLUMN, COLUMNS, OptionTable, Takes, as_list, choice, option, whole
from standout.subgroups.options import Options

MOST_SEGMENTS = 100

# These mean what they do in `find_subgroups`.
_SHARED = Options.declared()


def _descriptions(name: str, given: Any) -> list[str]:
    return [getattr(each, "description", each) for each in as_list(given)]


@dataclass(kw_only=True)
class ChangeOptions(OptionTable):
    function = "explain_change"
    run_options = ("threads", "time_limit", "progress")

    by: str | None = option(
        None, COLUMN, "Compare by", "The column that tells the two sides apart.", form="first"
    )
    # These are checked against the column.
    before: Any = option(
        None,
        Takes("words"),
        "Before",
        "Its earlier values, or for dates 2024, 2024-Q1, 2024-02, 2024-W07, 2024-02-05 or START..END.",
        form="first",
    )
    after: Any = option(None, Takes("words"), "After", "Its later values or period.", form="first")
    baseline: Any = option(
        None,
        Takes("text"),
        "Plan column",
        "Compare with a column that holds each row's plan or forecast, or with an earlier table.",
    )
    measure: str = option(
        "mean",
        choice(mean="Mean or share", total="Total", count="Number of rows"),
        "Figure to explain",
        "Whether a mean, a total or a number of rows is explained.",
        form="first",
    )
    columns: Any = option(None, COLUMNS, "Use only", "Search only these columns.")
    ignore: Any = option(None, COLUMNS, "Leave out", "Leave out these columns.")
    within: Any = field(default=None, metadata={"option": _SHARED["within"]})
    depth: int = option(3, whole(1), "Most conditions", "The most columns in one description.")
    k: int = option(5, whole(1, MOST_SEGMENTS), "Most segments", "The most segments.")
    alpha: float | None = field(default=0.05, metadata={"option": _SHARED["alpha"]})
    weights: str | None = field(default=None, metadata={"option": _SHARED["weights"]})
    weights_are: str = field(default="auto", metadata={"option": _SHARED["weights_are"]})
    extremes: str = field(default="auto", metadata={"option": _SHARED["extremes"]})
    groups: Any = field(default=None, metadata={"option": _SHARED["groups"]})
    derive: bool | str = option(
        "auto",
        _SHARED["derive"].takes,
        _SHARED["derive"].label,
        "Search parts of dates, tags, words and 'is not missing'. "
        "If told, also the weekday and hour of the dates that are compared.",
    )
    segments: Any = option(
        None,
        Takes("words", _descriptions),
        "Segments",
        "Measure these descriptions, or those of a saved result, and search nothing.",
        form=None,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        by, baseline = Setting("by", ...), Setting("baseline", ...)
        if self.by is None and self.baseline is None:
            raise InputError(
                "Say what to compare: ", by, " for the column that tells the two sides apart, or ",
                baseline, " for a plan's column or an earlier table.",
            )  # fmt: skip
        if self.baseline is not None and not (self.by is self.before is self.after is None):
            raise InputError(
                "With ", baseline, " the two sides are settled, so leave out ", Setting("by"), ", ",
                Setting("before"), " and ", Setting("after"), ". To keep one period, use ",
                Setting("within", ...), ".",
            )  # fmt: skip
