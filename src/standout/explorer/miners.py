"""The miners that the form offers. A new one is a line here, and a view of its result in `results.py`."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any, NamedTuple

from standout.baskets.options import ItemsetOptions, RuleOptions
from standout.change.options import ChangeOptions
from standout.errors import Setting, unknown, worded
from standout.explorer.dataset import READING
from standout.explorer.targets import PLAIN, SETTINGS, Aims
from standout.hotspots.options import HotspotOptions
from standout.option_table import COLUMN, COLUMNS, Option, OptionTable, in_words
from standout.subgroups.options import Options

# The options of `read_baskets` that make baskets of a table.
BASKET_COLUMNS = {
    "transaction": Option(
        None,
        COLUMNS,
        "Basket column",
        "One or more columns that identify a basket.",
        "each row is a basket",
        "first",
    ),
    "item": Option(None, COLUMN, "Item column", "", "each row is a basket", "first"),
    "quantity": Option(
        None, COLUMN, "Quantity column", "Rows with 0 or less are no purchases.", "by its name"
    ),
    "ignore": Option(None, COLUMNS, "Leave out", "Leave out these columns."),
}


class Miner(NamedTuple):
    """`action` is on its button. One with no `aims` takes baskets."""

    label: str
    about: str
    action: str
    table: type[OptionTable]
    aims: Aims | None = None

    @property
    def takes_baskets(self) -> bool:
        return self.aims is None

    @property
    def function(self) -> Callable[..., Any]:
        return getattr(import_module("standout"), self.table.function)  # type: ignore[no-any-return]

    @property
    def options(self) -> Mapping[str, Option]:
        return (BASKET_COLUMNS if self.takes_baskets else {}) | self.table.declared()


MINERS = {
    "subgroups": Miner(
        "Subgroups",
        "Groups of rows in which a target is unusually high or low.",
        "Find subgroups",
        Options,
        Aims(takes_classes=True),
    ),
    "change": Miner(
        "Change",
        "Why a figure differs between two periods or groups, or from its plan.",
        "Explain the change",
        ChangeOptions,
        Aims((PLAIN, "Rate"), untargeted="None: count the rows", takes_totals=True),
    ),
    "hotspots": Miner(
        "Hot spots",
        "Clusters of similar rows, put into words and ranked by a target.",
        "Find hot spots",
        HotspotOptions,
        Aims((PLAIN,), untargeted="None: just find segments"),
    ),
    "itemsets": Miner(
        "Itemsets",
        "Items that occur together more often than chance explains.",
        "Find itemsets",
        ItemsetOptions,
    ),
    "rules": Miner("Rules", "Baskets with these items tend to hold that one too.", "Find rules", RuleOptions),
}


def find_miner(name: str) -> Miner:
    if name not in MINERS:
        raise unknown("miner", name, MINERS)
    return MINERS[name]


def page_text(message: object, miner: Miner = MINERS["subgroups"]) -> str:
    """An error or a note, with each option that it names called by its field's label."""
    options = {**BASKET_COLUMNS, **READING, **SETTINGS, **miner.options}

    def label(setting: Setting) -> str:
        return in_words(setting, options)

    return worded(message, label)
