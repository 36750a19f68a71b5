"""A model target on the command line, written as in Python: Correlation(height, weight)."""

import inspect
import re
from collections.abc import Collection

from standout.cli.arguments import column_and_rest, describes, items, number, target_and_value
from standout.errors import InputError, unknown


def any_target(text: str, value: str | None, columns: Collection[str]) -> tuple[object, str | None]:
    """The `target` and `value` of `find_subgroups`. A column that is named like a model wins."""
    call = re.fullmatch(r"\s*(\w+)\s*\((.*)\)\s*", text, re.DOTALL)
    if not call or any(text == name or text.startswith((f"{name}=", f"{name} =")) for name in columns):
        return target_and_value(text, value, columns)
    from standout.targets.catalogue import named_targets

    kinds = {name.casefold(): target for name, target in named_targets().items()}
    if call[1].casefold() not in kinds:
        if describes(text, columns):  # Such as: month(paid) in (1, 3)
            return text, value
        raise unknown("column or model target", call[1], [*named_targets(), *columns])
    kind = kinds[call[1].casefold()]
    signature = inspect.signature(kind)
    keywords = [name for name, each in signature.parameters.items() if each.default is not each.empty]
    names: list[str] = []
    settings: dict[str, object] = {}
    for part in items([call[2]], columns):
        key, _, setting = (each.strip() for each in part.partition("="))
        if key in keywords and setting and part not in columns:
            is_count = isinstance(signature.parameters[key].default, int)
            settings[key] = number(key, setting) if is_count else setting
        elif names:
            names.append(part if part in columns else _plain(part, columns))
        else:
            name, value = target_and_value(part, value, columns)
            names.append(name)
    roles = [name for name in signature.parameters if name not in keywords]
    if roles != ["columns"] and len(names) != len(roles):
        raise InputError(f"Write {kind.__name__}({', '.join(roles)}) with a column for each, not {text!r}.")
    return kind(*names, **settings), value


def _plain(text: str, columns: Collection[str]) -> str:
    name, rest = column_and_rest(text, columns)
    if rest is not None:
        raise InputError(
            f"Only a model's first column takes a value, not {name!r}. For an arm, write treated={rest}."
        )
    return name
