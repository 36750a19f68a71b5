"""The miners that the form offers. A new one is a line here, and a view of its result in `results.py`."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any, NamedTuple

from standout.baskets.options import ItemsetOptions, RuleOptions
from standout.errors import Setting, unknown, worded
from standout.explorer.dataset import READING
from standout.explorer.targets import PLAIN, SETTINGS
from standout.hotspots.options import HotspotOptions
from standout.option_table import COLUMN, COLUMNS, Option, OptionTable, in_words
from standout.subgroups.options import Options

# The options of `read_baskets` that make baskets of a table.
BASKET_COLUMNS = {
    "transaction": Option(None, COLUMN, "Basket column", "", "each row is a basket", "first"),
    "item": Option(None, COLUMN, "Item column", "", "each row is a basket", "first"),
    "ignore": Option(None, COLUMNS, "Leave out", "Leave out these columns."),
}


class Miner(NamedTuple):
    """`targets` are the kinds of target that it takes, or None for all. `untargeted` says what none means."""

    label: str
    about: str
    action: str
    table: type[OptionTable]
    targets: tuple[str, ...] | None = None
    untargeted: str = ""
    takes_classes: bool = False  # Whether it can take each class of a target in turn.

    @property
    def takes_baskets(self) -> bool:
        return self.targets == ()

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
        takes_classes=True,
    ),
    "hotspots": Miner(
        "Hot spots",
        "Clusters of similar rows, ranked by a target and put into words.",
        "Find hot spots",
        HotspotOptions,
        (PLAIN,),
    ),
    "itemsets": Miner(
        "Itemsets",
        "Items that occur together more often than chance explains.",
        "Find itemsets",
        ItemsetOptions,
        (),
    ),
    "rules": Miner(
        "Rules", "Baskets with these items tend to hold that one too.", "Find rules", RuleOptions, ()
    ),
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
