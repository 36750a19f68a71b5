"""Open whatever was saved."""

import os
from importlib import import_module
from typing import Any

from standout.errors import InputError
from standout.results import storage

# The public class for each "type" that a saved file may give.
_CLASSES = {
    "findings": "Findings",
    "change": "Change",
    "hotspots": "Hotspots",
    "segmentation": "Segmentation",
    "nb_model": "NBModel",
    "itemsets": "Itemsets",
    "rules": "Rules",
}


def load(path: str | os.PathLike[str]) -> Any:
    """Read a result or a basket model that `save` or `--save` wrote.

    >>> import standout
    >>> orders = {"region": ["east"] * 30 + ["west"] * 70, "late": [1] * 24 + [0] * 69 + [1] * 7}
    >>> standout.find_subgroups(orders, "late").save("late.json")
    >>> standout.load("late.json")[0].description
    'region = east'
    """
    content = storage.read(path)
    # `Findings` refuses a type that is not known, and names it.
    name = _CLASSES.get(str(content.get("type")), "Findings")
    result = getattr(import_module("standout"), name).restore(path, content)
    # Each value has its right type by now. Showing the result is the test that they also fit together.
    try:
        repr(result)
        result.to_polars()
        if hasattr(result, "subgroups"):
            result.sentences()
    except (TypeError, ValueError, LookupError, AttributeError, ArithmeticError) as error:
        raise InputError(f"{path} is not a usable saved result: its parts do not fit together.") from error
    return result
