"""The options of `find_hotspots`."""

from dataclasses import dataclass, field
from typing import Any

from standout.errors import InputError, Setting
from standout.option_table import (
    AUTO_SWITCH,
    COLUMNS,
    SWITCH,
    OptionTable,
    Takes,
    choice,
    is_number,
    option,
    whole,
)
from standout.subgroups.options import Options

MOST_PARTS = 100
NEED_A_TARGET = ("direction", "prune", "parts", "describe", "groups", "extremes")
RPART_COMPLEXITY = 0.01


def _prune(name: str, given: Any) -> Any:
    if is_number(given) and 0 <= given <= 1:
        return given
    try:
        return given is not None and SWITCH.check(name, given)
    except InputError:
        raise InputError(
            Setting(name), f" must be True, False or a number from 0 to 1, not {given!r}."
        ) from None


@dataclass(kw_only=True)
class HotspotOptions(OptionTable):
    function = "find_hotspots"

    # It may be labels or a column's name, so it is checked against the table.
    clusters: Any = option(
        10,
        Takes("number_or_word"),
        "Clusters (or auto)",
        "How many, auto, or a column that holds your own labels.",
        form="first",
    )
    columns: Any = option(None, COLUMNS, "Use only", "Cluster and describe by these columns only.")
    ignore: Any = option(None, COLUMNS, "Leave out", "Leave out these columns.")
    scale: str = option(
        "auto",
        choice(auto="Logs where skewed, then standardise", standard="Standardise", none="Not at all"),
        "Scale the columns",
        "How to scale the columns: auto takes logarithms where they are skewed, and then standardises.",
    )
    describe: str = option(
        "auto",
        choice(
            auto="Hot clusters and their hottest parts", tree="A decision tree", search="One rule a cluster"
        ),
        "Describe by",
        "Rules for hot clusters and their parts, the path to every node of a tree, or one rule a cluster.",
    )
    prune: bool | float = option(
        False,
        Takes("number", _prune, {False: "No", True: "Yes"}),
        "Prune the tree",
        "Prune the tree with this complexity parameter, such as 0.01.",
    )
    depth: int = option(4, whole(1), "Most conditions", "The most conditions in a rule.", form="first")
    parts: int = option(
        10, whole(0, MOST_PARTS), "Most parts", "The most rules for the hottest parts of clusters.", form=None
    )
    derive: bool | str = option(
        "auto",
        AUTO_SWITCH,
        "Weekdays, hours, tags and words",
        "Cluster lists and free text by their tags and words, and describe by those and by parts of dates.",
    )
    direction: str = option(
        "high",
        choice(high="High values", low="Low values"),
        "Look for",
        "Whether a high target is hot, or a low one.",
        form="first",
    )
    groups: Any = field(default=None, metadata={"option": Options.declared()["groups"]})
    extremes: Any = field(default="auto", metadata={"option": Options.declared()["extremes"]})
    seed: int = option(0, whole(0), "Seed", "The same data and seed give the same result.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.prune and self.describe == "search":
            search = Setting("describe", "search")
            raise InputError(Setting("prune"), " applies to the tree, which ", search, " does not grow.")

    @property
    def derives(self) -> bool:
        return bool(self.derive)

    @property
    def complexity(self) -> float:
        """How hard the tree is pruned."""
        return float(self.prune) if is_number(self.prune) else RPART_COMPLEXITY * bool(self.prune)
