"""Open whatever was saved."""

import os
from typing import Any

from standout.api import findings, storage


def load(path: str | os.PathLike[str]) -> Any:
    """Read the subgroups, basket model, itemsets or rules that `save` or `--save` wrote."""
    content = storage.read(path)
    if content.get("type") in ("nb_model", "itemsets", "rules"):
        from standout.api.basket_results import restore

        return restore(path, content)
    return findings.load(path)
