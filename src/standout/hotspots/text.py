"""Hot spots as listings: the rules, and what sets each cluster apart."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Protocol

from standout import figures
from standout.hotspots.naming import marks
from standout.hotspots.profile import Trait
from standout.hotspots.scoring import ClusterRule, ClusterScore, is_significant
from standout.patterns.subgroup import Subgroup
from standout.patterns.text import printable
from standout.present.listing import NOTHING, Listing, figure_columns, listing, writer
from standout.present.result import Result
from standout.table.column import Kind

FIT = {
    "in cluster": "The share of the rule's rows that are in its cluster.",
    "of cluster": "The share of the cluster's rows that meet the rule.",
}
_HOW_TO_READ = (
    '# is the rank by heat. "in cluster" is the share of a rule\'s rows that lie in its cluster, '
    'and "of cluster" the share of the cluster that it covers.'
)


class Profiled(Protocol):
    """A result with clusters. `names` and each of the `traits` list them in one order."""

    @property
    def names(self) -> Mapping[int | str, str]: ...
    @property
    def traits(self) -> Sequence[Trait]: ...
    @property
    def kinds(self) -> Mapping[str, Kind]: ...


class HotResult(Result, Profiled, Protocol):
    @property
    def subgroups(self) -> Sequence[ClusterRule]: ...
    @property
    def closest_miss(self) -> ClusterRule | None: ...
    @property
    def scores(self) -> Sequence[ClusterScore]: ...
    @property
    def stands_out(self) -> bool | None: ...
    @property
    def rules_tried(self) -> int: ...
    @property
    def baseline(self) -> float: ...


def hot_labels(result: HotResult) -> list[int | str]:
    """The clusters on the population's hot side, hottest first. None is hot if no rule is significant."""
    sign, baseline = -1 if result.options.get("direction") == "low" else 1, result.baseline
    hot = [each.label for each in result.scores if sign * (each.score - baseline) > 0]
    return hot if result.stands_out else []


def by_cluster(result: HotResult) -> dict[int | str, list[int]]:
    """The places of each cluster's rules: its best match, and then its parts by heat. Hot clusters lead."""
    rules, groups = result.subgroups, {}
    is_hot = set(hot_labels(result)).__contains__
    for label in sorted((each.label for each in result.scores), key=lambda label: not is_hot(label)):
        if places := [place for place, rule in enumerate(rules) if rule.cluster == label]:
            best = max(places, key=lambda place: rules[place].match)
            groups[label] = sorted(places, key=lambda place: place != best)
    return groups


def title(result: Profiled, label: int | str) -> str:
    name = result.names[label]
    return f"Cluster {name}" if isinstance(label, str) else f"Cluster {label}: {name}"


def listings(result: HotResult) -> tuple[Listing, Listing]:
    """A line for each rule, in the result's order, and one for each cluster."""
    plain = listing(result)
    rules = result.subgroups or [miss for miss in [result.closest_miss] if miss]
    population = result.wording.headline(result, writer(result, rules), figures.rows(result.population.size))
    tried = f"{len(result.scores)} clusters; p allows for the {result.rules_tried:,} rules tried."
    heading = [f"{printable(population)} {tried}", *plain.heading[1:]]
    real = sum(map(is_significant, rules))
    if result.subgroups and not real:
        verdict = "" if result.stands_out else f"{NOTHING} "
        heading.append(f"{verdict}None of these rules is significant, so they may well be chance.")
    elif 0 < real < len(rules):
        heading.append(f"Significant: {real} of these {len(rules)} rules. The others may be chance.")
    columns = {name: cells for name, cells in plain.columns.items() if name != "quality"} | {
        "cluster": [printable(str(rule.cluster)) for rule in rules],
        "in cluster": [figures.percent(rule.precision) for rule in rules],
        "of cluster": [figures.percent(rule.recall) for rule in rules],
    }
    table = replace(plain, heading=heading, columns=columns, notes=[], noun="rule")
    return table, _clusters(result, plain.notes)


def grouped(result: HotResult, table: Listing, has_titles: bool) -> tuple[Listing, list[int | None]]:
    """The table of rules with each cluster's together, and each line's place in the result, if it has one."""
    if not result.subgroups:
        return table, []
    places: list[int | None] = []
    descriptions, hot = [], hot_labels(result)
    for label, own in by_cluster(result).items():
        # The rules of a cluster that is not hot are there for the sake of its hot parts.
        only_parts = label not in hot and result.options.get("describe") == "auto" and bool(hot)
        if has_titles:
            places.append(None)
            is_unsure = bool(hot) and not any(is_significant(result.subgroups[place]) for place in own)
            remarks = ["(not hot as a whole)"] * only_parts + ["(may be chance)"] * is_unsure
            descriptions.append([*title(result, label).split(" "), *remarks])
        for place in own:
            first, *others = table.descriptions[place]
            places.append(place)
            is_part = only_parts or place != own[0]
            descriptions.append(["part: " * is_part + first, *others])

    def ordered(cells: Sequence[str]) -> list[str]:
        return ["" if place is None else cells[place] for place in places]

    columns = {name: ordered(cells) for name, cells in table.columns.items()}
    if has_titles:
        del columns["cluster"]
    heading = [*table.heading, _HOW_TO_READ]
    return Listing(heading, ordered(table.labels), descriptions, columns, table.notes, table.noun), places


def as_subgroups(result: HotResult) -> list[Subgroup]:
    """The clusters standing in as subgroups, so that their scores are written alike."""
    baseline = result.baseline
    return [
        Subgroup((), each.size, each.score, baseline, 0, "high", interval=each.interval)
        for each in result.scores
    ]


def _clusters(result: HotResult, notes: list[str]) -> Listing:
    groups = as_subgroups(result)
    columns = figure_columns(result, groups)
    del columns["quality"]
    heading = (
        "The clusters, hottest first:" if result.stands_out else "The clusters. Their order may be chance:"
    )
    return Listing(
        [heading],
        [printable(str(each.label)) for each in result.scores],
        [marks(result.traits, result.kinds, place) for place in range(len(groups))],
        columns,
        notes,
        "what sets it apart (and overall)",
    )
