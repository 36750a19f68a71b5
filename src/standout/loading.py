"""Open whatever was saved."""

import os
from typing import Any

from standout.results import storage
from standout.subgroups.findings import Findings


def load(path: str | os.PathLike[str]) -> Any:
    """Read the subgroups, hot spots, basket model, itemsets or rules that `save` or `--save` wrote."""
    content = storage.read(path)
    if content.get("type") in ("nb_model", "itemsets", "rules"):
        from standout.baskets.results import restore

        return restore(path, content)
    if content.get("type") == "hotspots":
        from standout.hotspots.result import Hotspots

        return storage.load(path, [Hotspots], content)
    return storage.load(path, [Findings], content)
