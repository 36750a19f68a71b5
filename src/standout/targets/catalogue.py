"""Find a target by its name, in a saved result, a command or a form. A new file in this folder is enough."""

import pkgutil
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from standout.errors import InputError
from standout.patterns.subgroup import TargetInfo
from standout.targets.averages.wording import PLAIN_WORDINGS
from standout.targets.base import Target
from standout.targets.column import PlainColumn
from standout.targets.variables import SavedDescription
from standout.targets.wording import Wording


def as_target(given: object) -> Target:
    return given if isinstance(given, Target) else PlainColumn(given)


def named_targets() -> dict[str, type[Target]]:
    """The targets that are written as a call, such as `Rate(events, exposure)`, the user's own included."""
    _import_all()
    found, waiting = {}, Target.__subclasses__()
    while waiting:
        waiting += (kind := waiting.pop(0)).__subclasses__()
        if kind is not PlainColumn and not kind.__abstractmethods__:
            found[kind.__name__] = kind
    return found


def wording_of(info: TargetInfo) -> Wording:
    """A target that this process does not know gets the general wording."""
    if info.model is None:
        return PLAIN_WORDINGS.get(info.kind, Target.wording)
    return named_targets().get(info.model.kind, Target).wording_for(info)


def restored(info: TargetInfo, given: object = None) -> Target:
    """The target that a result was found with, unless the user has `given` one for other data."""
    if info.model is None:
        if given is None and not info.is_column:
            raise InputError("The target was an array, so pass its values for this data as target=.")
        return PlainColumn(_variable(info, info.name) if given is None else given)
    kind = info.model.kind
    if isinstance(given, Target) and type(given).__name__ == kind:
        return given
    if given is not None or not info.is_column:
        raise InputError(f"Pass the target for this data as target=standout.{kind}(...).")
    try:
        make: Any = named_targets()[kind]
        target: Target = make(*(_variable(info, name) for name in info.model.columns), **info.model.settings)
    except (KeyError, TypeError):
        raise InputError(f"This release does not know the saved target {kind}.") from None
    return target


def _variable(info: TargetInfo, name: str) -> str:
    if name not in info.described:
        return name
    description = SavedDescription(name)
    description.conditions = info.described[name]
    return description


@cache
def _import_all() -> None:
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        import_module(f"{__package__}.{module.name}")
