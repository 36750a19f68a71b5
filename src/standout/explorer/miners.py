"""The miners, and the options of each that the form offers. Their defaults are the functions' own."""

import inspect
from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any, Literal, NamedTuple

from standout.errors import unknown


class Field(NamedTuple):
    """`empty` says what a blank means. The control "columns" takes several, and "column" one."""

    label: str
    control: Literal["number", "number_or_word", "choice", "switch", "text", "column", "columns"]
    choices: tuple[tuple[object, str], ...] = ()
    empty: str = ""
    advanced: bool = True


class Miner(NamedTuple):
    function_name: str
    label: str
    fields: Mapping[str, Field]

    @property
    def takes_baskets(self) -> bool:
        return "item" in self.fields

    @property
    def function(self) -> Callable[..., Any]:
        return getattr(import_module("standout"), self.function_name)  # type: ignore[no-any-return]

    def defaults(self) -> dict[str, Any]:
        parameters = inspect.signature(self.function).parameters
        return {name: parameters[name].default if name in parameters else None for name in self.fields}

    def changed(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """The options that differ from their defaults. Only the form's pass: another might name a file."""
        defaults = self.defaults()
        for name in options.keys() - defaults.keys():
            raise unknown("option", name, defaults)
        return {name: value for name, value in options.items() if value not in (defaults[name], [], "")}

    def form(self) -> list[dict[str, Any]]:
        return [
            {"name": name, "default": default, **self.fields[name]._asdict()}
            for name, default in self.defaults().items()
        ]


def _choice(label: str, choices: Mapping[Any, str], advanced: bool = True) -> Field:
    return Field(label, "choice", tuple(choices.items()), advanced=advanced)


_COLUMNS = {
    "ignore": Field("Leave out", "columns"),
    "columns": Field("Use only", "columns"),
}
_SEED = {"seed": Field("Seed", "number")}
_SUBGROUPS = {
    "direction": _choice(
        "Look for", {"high": "High values", "low": "Low values", "both": "High or low"}, False
    ),
    "depth": Field("Most conditions", "number", advanced=False),
    "k": Field("Most subgroups", "number", advanced=False),
    "within": Field("Search inside", "text", empty="all rows"),
    **_COLUMNS,
    "min_size": Field("Fewest rows", "number"),
    "max_size": Field("Most rows", "number", empty="no limit"),
    "quality": _choice(
        "Rank by",
        {
            "auto": "Strength of evidence",
            "z": "z score",
            "wracc": "Large subgroups (WRAcc)",
            "bin": "Size and effect (binomial)",
            "lift": "Lift",
            "gain": "Difference",
            "relgain": "Relative gain",
            "chi2": "Chi-square",
        },
    ),
    "alpha": _choice("Chance of a false finding", {0.01: "1%", 0.05: "5%", 0.1: "10%", None: "Test nothing"}),
    "diverse": Field("Each subgroup adds something new", "switch"),
    "numeric": _choice(
        "Conditions on numbers",
        {"ranges": "Ranges and thresholds", "thresholds": "Thresholds", "bins": "Bins"},
    ),
    "nominal": _choice(
        "Conditions on categories",
        {"negations": "= and !=", "values": "= only", "sets": "Sets of values too"},
    ),
    "method": _choice(
        "Method", {"auto": "Automatic", "bsd": "BSD (exact)", "sdmap": "SD-Map (exact)", "beam": "Beam"}
    ),
    "adjust_for": Field("Allow for known drivers", "columns"),
    "groups": Field("Repeated units", "column", empty="none"),
    "weights": Field("Row counts", "column", empty="none"),
    "time_limit": Field("Time limit (s)", "number", empty="no limit"),
    **_SEED,
}
_HOTSPOTS = {
    "direction": _choice("Look for", {"high": "High values", "low": "Low values"}, False),
    "clusters": Field("Clusters (or auto)", "number_or_word", advanced=False),
    "depth": Field("Most conditions", "number", advanced=False),
    **_COLUMNS,
    "scale": _choice(
        "Scale the columns",
        {"auto": "Logs where skewed, then standardise", "standard": "Standardise", "none": "Not at all"},
    ),
    "describe": _choice(
        "Describe by",
        {
            "auto": "Hot clusters and their hottest parts",
            "tree": "A decision tree",
            "search": "One rule a cluster",
        },
    ),
    "prune": Field("Prune the tree", "switch"),
    **_SEED,
}
_BASKETS = {
    "transaction": Field("Basket column", "column", empty="each row is a basket", advanced=False),
    "item": Field("Item column", "column", empty="each row is a basket", advanced=False),
    "min_length": Field("Fewest items", "number", advanced=False),
    "max_length": Field("Most items", "number", advanced=False),
    "pi": Field("Least precision", "number"),
    "theta": Field("Subset share (θ)", "number"),
    "trim": Field("Trim", "number", empty="usual"),
    "min_support": Field("Least support", "number", empty="use the model"),
}
MINERS = {
    "subgroups": Miner("find_subgroups", "Subgroups", _SUBGROUPS),
    "hotspots": Miner("find_hotspots", "Hot spots", _HOTSPOTS),
    "itemsets": Miner("find_itemsets", "Itemsets", _BASKETS),
    "rules": Miner(
        "find_rules",
        "Rules",
        _BASKETS | {"min_confidence": Field("Least confidence", "number", empty="none")},
    ),
}


def find_miner(name: str) -> Miner:
    if name not in MINERS:
        raise unknown("miner", name, MINERS)
    return MINERS[name]
