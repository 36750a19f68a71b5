"""The conditions that a description is made of. A missing cell satisfies only `Missing`.

A new kind is a subclass of `Condition` in a new file of this folder. Every file here is imported below,
which is how the parser and the saved form come to know it.
"""

import pkgutil
from importlib import import_module

from standout.patterns.conditions.base import Condition, Conditions
from standout.patterns.conditions.comparisons import Differs, Equals, Missing, OneOf, Range

__all__ = ["Condition", "Conditions", "Differs", "Equals", "Missing", "OneOf", "Range"]

for _module in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")
