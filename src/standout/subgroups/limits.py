"""The options that depend on the table, in its own numbers of rows and columns."""

import math
from numbers import Integral

from standout.errors import InputError, Setting, whole_number
from standout.option_table import is_number
from standout.search.choices import MAX_DEPTH
from standout.search.encoding import AxisOptions
from standout.subgroups.options import Options
from standout.targets.goals import Goals


def axis_options(options: Options, size: int) -> AxisOptions:
    least, _ = _sizes(options, size)
    return AxisOptions(
        options.numeric, options.nominal, options.bins, options.ignore_values or {}, least, options.cuts
    )


def depth_for(depth: int, columns: int) -> int:
    if min(depth, columns) > MAX_DEPTH:
        raise InputError(Setting("depth"), f" is {depth}, and the limit is {MAX_DEPTH}.")
    return min(depth, columns)


def goals_for(options: Options, direction: str, size: int, searches: int = 1) -> Goals:
    """`searches` counts the lengths of description, times the classes, that share the error rate."""
    least, most = _sizes(options, size)
    return Goals(
        k=options.k,
        direction=direction,
        quality=options.quality,
        min_size=min(max(least, options.min_positives or 0), size),
        max_size=min(most, size - 1),
        min_positives=min(options.min_positives or 0, size + 1),
        min_quality=options.min_quality,
        budget=None if options.budget is None else _budget(options.budget, least, size),
        diverse=bool(options.diverse),
        alpha=options.alpha,
        filters=tuple(options.filters or ()),
        filter_threshold=options.filter_threshold,
        families=searches * (2 if direction == "both" else 1),
    )


def _sizes(options: Options, size: int) -> tuple[int, int]:
    least = max(math.ceil(_rows("min_size", options.min_size, size) - 1e-9), 1)
    if options.max_size is None:
        return least, size
    most = math.floor(_rows("max_size", options.max_size, size) + 1e-9)
    if most < least:
        raise InputError(
            Setting("max_size"), f" ({most:,} rows) is below ", Setting("min_size"), f" ({least:,} rows)."
        )
    return least, most


def _budget(given: float, least: int, size: int) -> int:
    rows = math.floor(_rows("budget", given, size) + 1e-9)
    if rows < least:
        raise InputError(
            Setting("budget"), f" ({rows:,} rows) is below ", Setting("min_size"), f" ({least:,} rows)."
        )
    return min(rows, size)


def _rows(option: str, given: float, size: int) -> float:
    if isinstance(given, Integral):
        return whole_number(option, given, 0)
    if not (is_number(given) and 0 <= given <= 1):
        raise InputError(
            Setting(option), f" must be a whole number of rows, or a share from 0.0 to 1.0, not {given!r}."
        )
    return given * size
