"""The miners, and the options of each that the form offers. Their defaults are the functions' own."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any, NamedTuple

from standout.baskets.options import ItemsetOptions, RuleOptions
from standout.errors import unknown
from standout.hotspots.options import HotspotOptions
from standout.option_table import COLUMN, Option, OptionTable
from standout.subgroups.options import Options


class Miner(NamedTuple):
    table: type[OptionTable]
    label: str
    reading: Mapping[str, Option] = {}

    @property
    def takes_baskets(self) -> bool:
        return bool(self.reading)

    @property
    def function(self) -> Callable[..., Any]:
        return getattr(import_module("standout"), self.table.function)  # type: ignore[no-any-return]

    @property
    def offered(self) -> dict[str, Option]:
        return {name: each for name, each in {**self.reading, **self.table.declared()}.items() if each.form}

    def changed(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """The options that differ from their defaults. Only the form's pass: another might name a file."""
        offered = self.offered
        for name in options.keys() - offered.keys():
            raise unknown("option", name, offered)
        return {
            name: value for name, value in options.items() if value not in (offered[name].default, [], "")
        }

    def form(self) -> list[dict[str, Any]]:
        return [
            {
                "name": name,
                "default": each.default,
                "label": each.label,
                "control": "choice" if each.takes.choices else each.takes.control,
                "choices": list(each.takes.choices.items()),
                "empty": each.blank,
                "advanced": each.form == "more",
            }
            for name, each in self.offered.items()
        ]


_BASKETS = {
    "transaction": Option(None, COLUMN, "Basket column", "", "each row is a basket", "first"),
    "item": Option(None, COLUMN, "Item column", "", "each row is a basket", "first"),
}
MINERS = {
    "subgroups": Miner(Options, "Subgroups"),
    "hotspots": Miner(HotspotOptions, "Hot spots"),
    "itemsets": Miner(ItemsetOptions, "Itemsets", _BASKETS),
    "rules": Miner(RuleOptions, "Rules", _BASKETS),
}


def find_miner(name: str) -> Miner:
    if name not in MINERS:
        raise unknown("miner", name, MINERS)
    return MINERS[name]
