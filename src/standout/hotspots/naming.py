"""Say what sets a cluster apart: as a short name, and as its most marked traits with their figures."""

import heapq
import math
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np

from standout import figures
from standout.execution.arrays import Floats
from standout.hotspots.profile import Trait
from standout.patterns.text import printable, quoted, value_text
from standout.patterns.values import DAY, MINUTE, SECOND, to_value
from standout.table.column import Column, Kind

_TRAITS_SHOWN = 3
_TRAITS_IN_A_NAME = 2
_CANDIDATES = 12
_LONGEST_WORDS = 28
# In standard deviations.
_MARKED, _APART, _EXTREME = 0.3, 1.0, 2.0
# Over this many clusters or more, two traits that rise and fall this closely together say the same.
_MANY_CLUSTERS, _ALIKE = 5, 0.97
_TELLING = 2  # Telling a cluster from one more adds this many times a trait's strength.
_PLAIN_ANSWERS = {"true": True, "yes": True, "y": True, "false": False, "no": False, "n": False}
_READS_AS_ADJECTIVE = re.compile(r"[a-z]{2}[^e]ed$|^is[ _]")
_SAYS_TIME = re.compile(r"(?i)year|date|yr")
_SIDES = {"number": ("low", "high"), "duration": ("short", "long")}


def strength(trait: Trait, place: int) -> float:
    """How much a trait sets a cluster apart, in about standard deviations."""
    difference = trait.difference(place)
    if trait.measure == "mean":
        return abs(difference)
    # In deviations, a rare level would stand out however few had it. Having beats lacking in a tie.
    gap = 2 * difference * trait.spread
    return gap if gap > 0 else -0.9 * gap


def signed_strengths(trait: Trait) -> Floats:
    """`strength` in each cluster, negative where that lies below the population."""
    return np.array(
        [math.copysign(strength(trait, at), trait.difference(at)) for at in range(len(trait.inside))]
    )


def _marked(traits: Sequence[Trait], place: int) -> list[Trait]:
    """A cluster's strongest trait, and then those that best tell it from the clusters that share the rest.

    No two have one column, or one meaning.
    """
    strong = [trait for trait in traits if strength(trait, place) >= _MARKED]
    strong = heapq.nlargest(_CANDIDATES, strong, key=lambda trait: strength(trait, place))
    # Each trait in every cluster, turned so that this cluster has more of it than the population.
    courses = np.array([signed_strengths(each) * np.sign(each.difference(place)) for each in strong], ndmin=2)
    marked, left, told = list[Trait](), list(range(len(strong))), np.zeros(courses.shape[1])
    while left and len(marked) < _TRAITS_SHOWN:
        gaps = (courses[:, [place]] - courses).clip(0, _APART)
        worth = courses[:, place] * (1 + _TELLING * (gaps - told).clip(0).sum(axis=1) * bool(marked))
        best = max(left, key=worth.__getitem__)
        marked.append(strong[best])
        told = np.maximum(told, gaps[best])
        left = [at for at in left if strong[at].column != strong[best].column]
        left = [at for at in left if not _say_the_same(strong[at], strong[best])]
    return marked


def _say_the_same(one: Trait, other: Trait) -> bool:
    """Whether two traits go together from cluster to cluster. Among few, only equal yes/no traits count."""
    first, second = (np.array(list(map(each.difference, range(len(each.inside))))) for each in (one, other))
    if len(first) >= _MANY_CLUSTERS:
        return bool(abs(first @ second) > _ALIKE * math.sqrt((first @ first) * (second @ second)))
    return (
        _is_yes_or_no(one)
        and _is_yes_or_no(other)
        and len(first) > 2
        and np.allclose(abs(first), abs(second))
    )


def _is_yes_or_no(trait: Trait) -> bool:
    """A number that is only ever 0 or 1 has the variance of a share."""
    return math.isclose(trait.spread * trait.spread, trait.overall * (1 - trait.overall), rel_tol=1e-9)


def names(traits: Sequence[Trait], kinds: Mapping[str, Kind], labels: Sequence[int | str]) -> list[str]:
    """Such as "high income, region north". Clusters that would share a name get a further trait."""
    words = [
        [_words(trait, place, kinds[trait.column]) for trait in _marked(traits, place)]
        for place in range(len(labels))
    ]
    short = Counter(frozenset(each[:_TRAITS_IN_A_NAME]) for each in words)
    written = [
        ", ".join(each if short[frozenset(each[:_TRAITS_IN_A_NAME])] > 1 else each[:_TRAITS_IN_A_NAME])
        or "typical"
        for each in words
    ]
    # The user's own words for a cluster are its best name.
    return [
        printable(label)
        if isinstance(label, str)
        else name
        if written.count(name) == 1
        else f"{name} ({label})"
        for name, label in zip(written, labels, strict=True)
    ]


def _words(trait: Trait, place: int, kind: Kind) -> str:
    column, difference = _short(trait.column), trait.difference(place)
    is_above = difference > 0
    without = f"{'not' if _READS_AS_ADJECTIVE.search(trait.column) else 'no'} {column}"
    if trait.measure == "mean":
        if _is_yes_or_no(trait):
            return column if is_above else without
        side = _SIDES.get(
            "date" if _is_year(trait) and _SAYS_TIME.search(trait.column) else kind, ("early", "late")
        )[is_above]
        return f"{'very ' * (abs(difference) > _EXTREME)}{side} {column}"
    if trait.level is None:
        return f"{column} {'missing' if is_above else 'known'}"
    level = value_text(trait.level)
    if trait.measure == "has":
        return f"{column} {'has' if is_above else 'lacks'} {_short(level)}"
    if (answer := _PLAIN_ANSWERS.get(level.lower())) is not None and (is_above or kind == "boolean"):
        return column if answer == is_above else without
    said = f"{'' if is_above else 'not '}{_short(level)}"
    return said if trait.column.lower() in level.lower().split() else f"{column} {said}"


def _short(text: str) -> str:
    return printable(text if len(text) <= _LONGEST_WORDS else text[: _LONGEST_WORDS - 1] + "…")


def marks(traits: Sequence[Trait], kinds: Mapping[str, Kind], place: int) -> list[str]:
    """A cluster's most marked traits, each with its figure and the overall one."""
    texts = []
    for trait in _marked(traits, place):
        inside = trait.inside[place] or 0.0
        write = trait_writer(trait, kinds[trait.column], [inside])
        texts.append(f"{trait_name(trait)}: {write(inside)} ({write(trait.overall)})")
    *firsts, last = texts or ["nothing much"]
    return [*(text + "," for text in firsts), last]


def trait_name(trait: Trait) -> str:
    name = quoted(trait.column)
    if trait.measure == "mean":
        return name
    sign = "has" if trait.measure == "has" else "="
    return name + (" missing" if trait.level is None else f" {sign} {quoted(value_text(trait.level))}")


def trait_writer(trait: Trait, kind: Kind, shown: Sequence[float]) -> Callable[[float], str]:
    if trait.measure != "mean":
        return figures.percent
    if kind != "number":
        return partial(_moment, trait, kind)
    # Three digits do, unless the figures then look alike, as years would. Several share their decimals.
    furthest = max(shown, key=lambda inside: abs(inside - trait.overall), default=trait.overall)
    is_close = abs(furthest - trait.overall) < 0.1 * abs(trait.overall)
    write = figures.amounts(trait.overall, [furthest]) if is_close or len(shown) > 1 else figures.short

    def written(mean: float) -> str:
        # What is left of 0 after rounding errors would print as 2.7e-16.
        text = write(0.0 if abs(mean) < 1e-6 * trait.spread else mean)
        return text.replace(",", "") if _is_year(trait) else text

    return written


def _is_year(trait: Trait) -> bool:
    return 1700 < trait.overall < 2100 and trait.spread < 100


def _moment(trait: Trait, kind: Kind, microseconds: float) -> str:
    """A mean date or time, no finer than its spread calls for."""
    unit = next((unit for unit in (DAY, MINUTE, SECOND) if trait.spread > 10 * unit), 1)
    value = to_value(Column("", kind, np.zeros(0), zone=trait.zone), microseconds // unit * unit)
    return value_text(value)[: 10 if kind == "datetime" and unit == DAY else None]
