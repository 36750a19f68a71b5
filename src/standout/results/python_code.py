"""The Python code that repeats a run."""

from collections.abc import Mapping, Sequence
from typing import Any

from standout.patterns.subgroup import TargetInfo
from standout.results.storage import plain

_LINE = 88


def python_call(function: str, leading: Sequence[str], keywords: Mapping[str, Any]) -> str:
    """A call of a public function. Its `leading` arguments are code already."""
    arguments = [*leading, *(f"{name}={value!r}" for name, value in keywords.items())]
    start = f"found = standout.{function}("
    call = start + ", ".join(arguments) + ")"
    if len(call) > _LINE:
        call = start + "".join(f"\n    {argument}," for argument in arguments) + "\n)"
    return f"import standout\n\n{call}"


def target_arguments(target: TargetInfo) -> list[str]:
    """A target that was an array is named `target`, since a result does not hold its values."""
    name = f"target={target.name!r}" if target.is_column else "target=target"
    if target.model and target.is_column:
        settings = (f"{key}={plain(each)!r}" for key, each in target.model.settings.items())
        arguments = ", ".join([*map(repr, target.model.columns), *settings])
        name = f"target=standout.{target.model.kind}({arguments})"
    is_implied = target.value is None or (target.value is True and target.name in target.described)
    return [name] if is_implied else [name, f"value={plain(target.value)!r}"]
