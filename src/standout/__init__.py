"""Find the groups in data that stand out, and say them in words."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from standout.errors import InputError as InputError
from standout.table import forks as _forks  # noqa: F401  It must see the process before any fork.

if TYPE_CHECKING:
    from standout.api.basket_model import NBModel as NBModel
    from standout.api.basket_model import fit_nb as fit_nb
    from standout.api.basket_results import Itemsets as Itemsets
    from standout.api.basket_results import Rules as Rules
    from standout.api.baskets import find_itemsets as find_itemsets
    from standout.api.baskets import find_rules as find_rules
    from standout.api.findings import Findings as Findings
    from standout.api.hotspot_result import Hotspots as Hotspots
    from standout.api.hotspots import find_hotspots as find_hotspots
    from standout.api.loading import load as load
    from standout.api.opening import scan_table as scan_table
    from standout.api.randomising import NullDistribution as NullDistribution
    from standout.api.randomising import swap_randomise as swap_randomise
    from standout.api.scoring import score_subgroup as score_subgroup
    from standout.api.subgroups import find_subgroups as find_subgroups
    from standout.api.transformer import SubgroupFeatures as SubgroupFeatures
    from standout.baskets.read import read_baskets as read_baskets
    from standout.baskets.transactions import Baskets as Baskets
    from standout.patterns.subgroup import Subgroup as Subgroup
    from standout.table.read import read_table as read_table
    from standout.table.table import Table as Table
    from standout.targets.models.auc import AUC as AUC
    from standout.targets.models.correlation import Correlation as Correlation
    from standout.targets.models.distribution import Distribution as Distribution
    from standout.targets.models.effect import Effect as Effect
    from standout.targets.models.means import Means as Means
    from standout.targets.models.rate import Rate as Rate
    from standout.targets.models.regression import Regression as Regression

# Names load on first use, so that a command pays only for the libraries it needs.
_HOMES = {
    "Findings": "api.findings",
    "load": "api.loading",
    "Subgroup": "patterns.subgroup",
    "find_subgroups": "api.subgroups",
    "score_subgroup": "api.scoring",
    "swap_randomise": "api.randomising",
    "SubgroupFeatures": "api.transformer",
    "NullDistribution": "api.randomising",
    "find_hotspots": "api.hotspots",
    "Hotspots": "api.hotspot_result",
    "AUC": "targets.models.auc",
    "Correlation": "targets.models.correlation",
    "Distribution": "targets.models.distribution",
    "Effect": "targets.models.effect",
    "Means": "targets.models.means",
    "Rate": "targets.models.rate",
    "Regression": "targets.models.regression",
    "read_table": "table.read",
    "scan_table": "api.opening",
    "Table": "table.table",
    "read_baskets": "baskets.read",
    "Baskets": "baskets.transactions",
    "fit_nb": "api.basket_model",
    "NBModel": "api.basket_model",
    "find_itemsets": "api.baskets",
    "find_rules": "api.baskets",
    "Itemsets": "api.basket_results",
    "Rules": "api.basket_results",
}

__all__ = ["InputError", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'standout' has no attribute {name!r}")
    return getattr(import_module(f"standout.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
