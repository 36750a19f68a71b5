"""Check the options of a subgroup search."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Any

import numpy as np

from standout.errors import InputError, unknown, whole_number
from standout.patterns.subgroup import Subgroup
from standout.search.choices import MAX_DEPTH
from standout.search.encoding import Rules
from standout.search.methods import METHODS
from standout.targets.averages.filters import COVERING, filter_names
from standout.targets.averages.formulas import Formula
from standout.targets.averages.names import find_quality
from standout.targets.goals import Goals

Names = str | Iterable[str] | None

MAX_BEAM_WIDTH = 10_000
_CHOICES = {
    "direction": ("high", "low", "both"),
    "numeric": ("ranges", "thresholds", "bins"),
    "nominal": ("negations", "values", "sets"),
    "cuts": ("frequency", "width", "entropy"),
    "method": METHODS,
}


@dataclass(kw_only=True)
class Options:
    """The options of `find_subgroups` that decide its result. Lists of names become lists of text."""

    columns: Any = None
    ignore: Any = None
    direction: str = "high"
    quality: str | float | Callable[..., float] = "auto"
    depth: int = 3
    k: int = 10
    min_size: float = 10
    max_size: float | None = None
    min_positives: int | None = None
    min_quality: float | None = None
    ignore_values: Any = None
    within: str | Subgroup | None = None
    numeric: str = "ranges"
    bins: Any = "auto"
    cuts: str = "frequency"
    nominal: str = "negations"
    method: str = "auto"
    beam_width: int | None = None
    diverse: bool = True
    alpha: float | None = 0.05
    filters: Any = None
    filter_threshold: float = 0.05
    weights: str | None = None
    groups: str | None = None
    adjust_for: Any = None
    seed: int = 0

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if not isinstance(getattr(self, name), str) or getattr(self, name) not in choices:
                raise unknown(f"{name} option", getattr(self, name), choices)
        find_quality(self.quality)
        self.depth = whole_number("depth", self.depth, 1)
        self.k = whole_number("k", self.k, 1)
        self.seed = whole_number("seed", self.seed, 0)
        if self.min_positives is not None:
            self.min_positives = whole_number("min_positives", self.min_positives, 0)
        if self.beam_width is not None:
            self.beam_width = whole_number("beam_width", self.beam_width, 1, MAX_BEAM_WIDTH)
            if self.method not in ("auto", "beam"):
                raise InputError(f"beam_width applies to method='beam', not to method={self.method!r}.")
        if self.alpha is not None and not 0 < _number("alpha", self.alpha) < 1:
            raise InputError(f"alpha must lie between 0 and 1, or be None, not {self.alpha!r}.")
        if self.min_quality is not None:
            _number("min_quality", self.min_quality)
        _number("filter_threshold", self.filter_threshold)
        if not isinstance(self.diverse, bool | np.bool_):
            raise InputError(f"diverse must be True or False, not {self.diverse!r}.")
        for name in ("columns", "ignore", "filters", "adjust_for"):
            given = getattr(self, name)
            setattr(self, name, None if given is None else list(dict.fromkeys(map(str, _listed(given)))))
        for name in ("weights", "groups"):
            if isinstance(given := getattr(self, name), Iterable) and not isinstance(given, str):
                raise InputError(f"{name} must be the name of a column.")
        self.within = self.within_text
        self._check_bins()
        if isinstance(self.ignore_values, Mapping):
            self.ignore_values = {str(name): _listed(values) for name, values in self.ignore_values.items()}
        elif self.ignore_values is not None and str(self.ignore_values) != "first":
            raise InputError(
                f"ignore_values must be 'first' or {{column: [values]}}, not {self.ignore_values!r}."
            )

    def _check_bins(self) -> None:
        def checked(bins: object) -> object:
            if isinstance(bins, str) and bins in ("auto", "all"):
                return bins
            if isinstance(bins, Integral):
                return whole_number("bins", bins, 2)
            raise InputError(
                f"bins must be 'auto', 'all', a whole number or {{column: [cuts]}}, not {bins!r}."
            )

        if isinstance(self.bins, Mapping):
            self.bins = {
                str(name): checked(own) if isinstance(own, str | Integral) else _listed(own)
                for name, own in self.bins.items()
            }
        else:
            self.bins = checked(self.bins)

    @property
    def quality_is_named(self) -> bool:
        return str(self.quality).casefold() != "auto"

    @property
    def within_text(self) -> str | None:
        return self.within.description if isinstance(self.within, Subgroup) else self.within

    def by_name(self) -> dict[str, Any]:
        named = {field.name: getattr(self, field.name) for field in fields(self)}
        return named | {"quality": find_quality(self.quality).name} if callable(self.quality) else named

    def named_columns(self) -> list[str]:
        """The columns that `bins` and `ignore_values` name."""
        return [
            name for option in (self.bins, self.ignore_values) if isinstance(option, dict) for name in option
        ]

    def rules(self, size: int) -> Rules:
        return Rules(
            self.numeric, self.nominal, self.bins, self.ignore_values or {}, self._sizes(size)[0], self.cuts
        )

    def depth_for(self, columns: int) -> int:
        if min(self.depth, columns) > MAX_DEPTH:
            raise InputError(f"depth is {self.depth}, and the limit is {MAX_DEPTH}.")
        return min(self.depth, columns)

    def goals(self, size: int, columns: int, classes: int, binary: bool) -> Goals:
        """What selection needs, for `size` rows."""
        if self.min_positives and not binary:
            raise InputError(
                "min_positives counts rows with the target's value, so it does not apply to a mean."
            )
        if self.min_positives and size >= 2**31:
            raise InputError("min_positives works on up to 2 billion rows.")
        least, most = self._sizes(size)
        quality, filters = find_quality(self.quality), filter_names(self.filters or (), binary)
        if COVERING in filters and isinstance(quality, Formula) and (quality.extra or quality.generalises):
            raise InputError(
                f"The filter {COVERING!r} needs a quality of a subgroup's size and mean alone, such as "
                f"'z' or 'wracc', and {quality.name!r} is not one."
            )
        return Goals(
            k=self.k,
            direction=self.direction,
            quality=quality,
            quality_is_named=self.quality_is_named,
            min_size=min(max(least, self.min_positives or 0), size),
            max_size=min(most, size - 1),
            min_positives=min(self.min_positives or 0, size + 1),
            min_quality=self.min_quality,
            diverse=bool(self.diverse),
            alpha=self.alpha,
            filters=filters,
            filter_threshold=self.filter_threshold,
            families=self.depth_for(columns) * classes * (2 if self.direction == "both" else 1),
        )

    def _sizes(self, size: int) -> tuple[int, int]:
        least = max(math.ceil(_rows("min_size", self.min_size, size) - 1e-9), 1)
        if self.max_size is None:
            return least, size
        most = math.floor(_rows("max_size", self.max_size, size) + 1e-9)
        if most < least:
            raise InputError(f"max_size ({most:,} rows) is below min_size ({least:,} rows).")
        return least, most


def _listed(given: object) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _number(option: str, given: object) -> float:
    if not isinstance(given, Real) or isinstance(given, bool) or not math.isfinite(given):
        raise InputError(f"{option} must be a number, not {given!r}.")
    return float(given)


def _rows(option: str, given: object, size: int) -> float:
    if isinstance(given, Integral):
        return whole_number(option, given, 0)
    if not 0 <= _number(option, given) <= 1:
        raise InputError(
            f"{option} must be a whole number of rows, or a share from 0.0 to 1.0, not {given!r}."
        )
    return _number(option, given) * size
