"""Hot spots as two listings: the rules, and what sets each cluster apart."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Protocol

import numpy as np

from standout import figures
from standout.hotspots.profile import Trait
from standout.hotspots.scoring import Cluster, ClusterRule, is_significant
from standout.patterns.subgroup import Subgroup
from standout.patterns.text import printable, quoted, value_text
from standout.patterns.values import DAY, MINUTE, SECOND, to_value
from standout.present.listing import Listing, figure_columns, listing
from standout.present.result import Result
from standout.table.column import Column, Kind

_TRAITS_SHOWN = 3
_MARKED = 0.3  # In standard deviations.


class HotResult(Result, Protocol):
    @property
    def subgroups(self) -> Sequence[ClusterRule]: ...
    @property
    def scores(self) -> Sequence[Cluster]: ...
    @property
    def traits(self) -> Sequence[Trait]: ...
    @property
    def kinds(self) -> Mapping[str, Kind]: ...
    @property
    def rules_tried(self) -> int: ...


def listings(result: HotResult) -> tuple[Listing, Listing]:
    rules, plain = result.subgroups, listing(result)
    population = plain.heading[0].removesuffix(" Search not exhaustive.")
    heading = [
        f"{population} {len(result.scores)} clusters; p allows for the {result.rules_tried:,} rules tried."
    ]
    if not rules:
        heading.append("Nothing stands out.")
    elif not (real := sum(map(is_significant, rules))):
        heading.append("None of these rules is significant, so they may well be chance.")
    elif real < len(rules):
        heading.append(f"Significant: {real} of these {len(rules)} rules. The others may be chance.")
    columns = {name: cells for name, cells in plain.columns.items() if name != "quality"} | {
        "cluster": [printable(str(rule.cluster)) for rule in rules],
        "precision": [figures.percent(rule.precision) for rule in rules],
        "recall": [figures.percent(rule.recall) for rule in rules],
    }
    table = replace(plain, heading=heading, columns=columns, notes=[], noun="rule")
    return table, _clusters(result, plain.notes)


def as_subgroups(result: HotResult) -> list[Subgroup]:
    """The clusters standing in as subgroups, so that their scores are written alike."""
    baseline = result.population.mean or 0.0
    return [
        Subgroup((), each.size, each.score, baseline, 0, "high", interval=each.interval)
        for each in result.scores
    ]


def _clusters(result: HotResult, notes: list[str]) -> Listing:
    groups = as_subgroups(result)
    columns = figure_columns(result, groups)
    del columns["quality"]
    return Listing(
        ["The clusters, hottest first:"],
        [printable(str(each.label)) for each in result.scores],
        [_marks(result, place) for place in range(len(groups))],
        columns,
        notes,
        "what sets it apart (and overall)",
    )


def strength(trait: Trait, place: int) -> float:
    """How much a trait sets a cluster apart, in about standard deviations."""
    difference = trait.difference(place)
    if trait.measure == "mean":
        return abs(difference)
    # In deviations, a rare level would stand out however few had it. Having beats lacking in a tie.
    gap = 2 * difference * trait.spread
    return gap if gap > 0 else -0.9 * gap


def _marks(result: HotResult, place: int) -> list[str]:
    """A cluster's most marked traits, one a column."""
    marked: dict[str, str] = {}
    for trait in sorted(result.traits, key=lambda trait: -strength(trait, place)):
        inside = trait.inside[place]
        if inside is not None and strength(trait, place) >= _MARKED and len(marked) < _TRAITS_SHOWN:
            write = trait_writer(trait, result.kinds[trait.column], [inside])
            marked.setdefault(trait.column, f"{trait_name(trait)}: {write(inside)} ({write(trait.overall)})")
    *firsts, last = marked.values() or ["nothing much"]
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
    is_year = 1700 < trait.overall < 2100 and trait.spread < 100
    return (lambda mean: write(mean).replace(",", "")) if is_year else write


def _moment(trait: Trait, kind: Kind, microseconds: float) -> str:
    """A mean date or time, no finer than its spread calls for."""
    unit = next((unit for unit in (DAY, MINUTE, SECOND) if trait.spread > 10 * unit), 1)
    value = to_value(Column("", kind, np.zeros(0), zone=trait.zone), microseconds // unit * unit)
    return value_text(value)[: 10 if kind == "datetime" and unit == DAY else None]
