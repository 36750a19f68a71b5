"""Find the groups in data that stand out, and say them in words."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from standout.errors import InputError as InputError
from standout.table import forks as _forks  # noqa: F401  It must see the process before any fork.

if TYPE_CHECKING:
    from standout.baskets.find import find_itemsets as find_itemsets
    from standout.baskets.find import find_rules as find_rules
    from standout.baskets.model import NBModel as NBModel
    from standout.baskets.model import fit_nb as fit_nb
    from standout.baskets.read import read_baskets as read_baskets
    from standout.baskets.results import Itemsets as Itemsets
    from standout.baskets.results import Rules as Rules
    from standout.baskets.transactions import Baskets as Baskets
    from standout.change.find import explain_change as explain_change
    from standout.change.records import Segment as Segment
    from standout.change.result import Change as Change
    from standout.hotspots.find import find_hotspots as find_hotspots
    from standout.hotspots.result import Hotspots as Hotspots
    from standout.hotspots.segments import Segmentation as Segmentation
    from standout.loading import load as load
    from standout.patterns.subgroup import Subgroup as Subgroup
    from standout.rows.opening import scan_table as scan_table
    from standout.subgroups.find import find_subgroups as find_subgroups
    from standout.subgroups.findings import Findings as Findings
    from standout.subgroups.randomise import NullDistribution as NullDistribution
    from standout.subgroups.randomise import swap_randomise as swap_randomise
    from standout.subgroups.score import score_subgroup as score_subgroup
    from standout.subgroups.transformer import SubgroupFeatures as SubgroupFeatures
    from standout.table.read import read_table as read_table
    from standout.table.table import Table as Table
    from standout.targets.auc import AUC as AUC
    from standout.targets.correlation import Correlation as Correlation
    from standout.targets.distribution import Distribution as Distribution
    from standout.targets.effect import Effect as Effect
    from standout.targets.labels import Labels as Labels
    from standout.targets.means import Means as Means
    from standout.targets.preferences import Preferences as Preferences
    from standout.targets.rate import Rate as Rate
    from standout.targets.regression import Regression as Regression

# Names load on first use, so that a command pays only for the libraries it needs.
_HOMES = {
    "Findings": "subgroups.findings",
    "load": "loading",
    "Subgroup": "patterns.subgroup",
    "find_subgroups": "subgroups.find",
    "score_subgroup": "subgroups.score",
    "swap_randomise": "subgroups.randomise",
    "SubgroupFeatures": "subgroups.transformer",
    "NullDistribution": "subgroups.randomise",
    "find_hotspots": "hotspots.find",
    "Hotspots": "hotspots.result",
    "Segmentation": "hotspots.segments",
    "explain_change": "change.find",
    "Change": "change.result",
    "Segment": "change.records",
    "AUC": "targets.auc",
    "Correlation": "targets.correlation",
    "Distribution": "targets.distribution",
    "Effect": "targets.effect",
    "Labels": "targets.labels",
    "Means": "targets.means",
    "Preferences": "targets.preferences",
    "Rate": "targets.rate",
    "Regression": "targets.regression",
    "read_table": "table.read",
    "scan_table": "rows.opening",
    "Table": "table.table",
    "read_baskets": "baskets.read",
    "Baskets": "baskets.transactions",
    "fit_nb": "baskets.model",
    "NBModel": "baskets.model",
    "find_itemsets": "baskets.find",
    "find_rules": "baskets.find",
    "Itemsets": "baskets.results",
    "Rules": "baskets.results",
}

__all__ = ["InputError", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'standout' has no attribute {name!r}")
    found = globals()[name] = getattr(import_module(f"standout.{_HOMES[name]}"), name)
    return found


def __dir__() -> list[str]:
    return __all__
