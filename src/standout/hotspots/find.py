"""`find_hotspots`."""

from dataclasses import replace
from numbers import Number
from typing import Any, Literal

from standout.errors import InputError, Setting
from standout.execution.progress import Progress
from standout.execution.run import Run
from standout.hotspots.heat import Heat
from standout.hotspots.listed_rules import listed_rules
from standout.hotspots.options import NEED_A_TARGET, HotspotOptions
from standout.hotspots.result import Hotspots
from standout.hotspots.scoring import RuleScorer, is_significant
from standout.hotspots.segmenting import segmentation
from standout.hotspots.table_clusters import ClusterJob
from standout.patterns.described import source_names
from standout.patterns.subgroup import Population, TargetInfo
from standout.results.base import names_its_data
from standout.rows.strays import as_wild
from standout.search.encoded import Encoded
from standout.subgroups.aggregating import aggregate
from standout.subgroups.design import examine_rows, read_design, units_for
from standout.subgroups.notes import giveaway_notes
from standout.subgroups.options import Names, Options
from standout.subgroups.question import open_for
from standout.table.column import Column
from standout.table.names import listed
from standout.targets.averages.average import Average
from standout.targets.averages.leaks import leaks
from standout.targets.column import PlainColumn
from standout.targets.goals import Goals
from standout.targets.mean import Mean
from standout.targets.outcome import numbers, read_outcome
from standout.targets.share import Share
from standout.targets.variables import is_name, target_column


@names_its_data
def find_hotspots(
    data: object,
    target: object = None,
    value: object = None,
    *,
    clusters: object = 10,
    columns: Names = None,
    ignore: Names = None,
    scale: Literal["auto", "standard", "none"] = "auto",
    describe: Literal["auto", "tree", "search"] = "auto",
    prune: bool | float = False,
    depth: int = 4,
    parts: int = 10,
    derive: Literal["auto"] | bool = "auto",
    direction: Literal["high", "low"] = "high",
    groups: str | Literal[False] | None = None,
    extremes: Literal["auto", "keep"] = "auto",
    seed: int = 0,
    threads: int | None = None,
    progress: bool | Progress | None = None,
    client: object = None,
) -> Any:
    """Cluster the rows without looking at the target, score each cluster by it, and describe the hot ones.

    That gives `Hotspots`. With no target it gives a `Segmentation`: all the clusters, largest first, each
    with a name and a rule.

    >>> data = {"age": [25, 27, 29, 71, 73] * 20, "visits": [9, 8, 9, 1, 2] * 20}
    >>> [(segment.name, segment.size) for segment in find_hotspots(data, clusters=2)]
    [('low age, high visits', 60), ('high age, low visits', 40)]

    Parameters
    ----------
    data, target, value
        As for `find_subgroups`. A target of more than two classes needs a `value`.
    clusters
        How many clusters k-means makes, or "auto". Or your own: a scikit-learn clusterer, an array with
        a label for each row, or the name of a column of labels.
    columns, ignore
        The columns to cluster and describe by, or to leave out.
    scale
        "auto" takes the logarithm of skewed columns and then standardises, "standard" only standardises,
        and "none" clusters the raw numbers.
    describe
        "search" gives the best rule for each cluster, and "tree" the path to every node of a decision tree.
        "auto" gives the best rule for each hot cluster, and rules for the hottest parts of clusters.
    prune
        Prune the tree: True, or rpart's complexity parameter, such as 0.06.
    depth
        The most conditions in a rule.
    parts
        The most rules for parts of clusters that `describe="auto"` adds.
    derive
        Unless False, lists and free text are clustered by their tags and words, and rules may name those
        and calendar parts.
    direction
        Whether a high target is hot, or a low one.
    groups
        As for `find_subgroups`: the tests allow for repeated units, duplicates and time, unless it is False.
    extremes
        "keep" takes markers such as -999 in the target, and wild values, as they are.
    seed, threads, progress
        The same data and seed give the same result.
    client
        A Dask client, whose workers then read the data and score the clusters: see docs/large-data.md.
    """
    options = HotspotOptions(**HotspotOptions.among(locals()))
    if target is None:
        _refuse_options_for_a_target(options, value)
    searched = Options(columns=columns, ignore=ignore, groups=groups, diverse=options.derives, alpha=None)
    # With no target, a name that no column has asks for none.
    asked = PlainColumn("" if target is None else target)
    is_own = not (isinstance(clusters, Number) or (isinstance(clusters, str) and clusters == "auto"))
    with (
        Run(threads, None, progress) as run,
        Run(threads=1) as one_thread,
        open_for(data, asked, searched, run, client, ["A clustering of your own"] * is_own) as source,
    ):
        table = source.table
        used = options.by_name() | {"clusters": clusters if isinstance(clusters, str | Number) else None}
        if target is None:
            notes = list[str]()
            clustered = ClusterJob(source, [], searched, options, run).run(one_thread, notes)
            return segmentation(source, clustered, used, notes, run)

        (outcome,), design, read = read_design(
            source, [target_column(table, target)], value, Options(extremes=extremes)
        )
        own = source_names(outcome) * is_name(target)
        job = ClusterJob(source, own, searched, options, run)
        scope = source.scope([outcome], None, None)
        info, notes = _outcome(scope.outcome_sample()[0][0], value, is_name(target))
        clustered = job.run(one_thread, notes)
        run.report("Describing the clusters")
        rows, model = clustered.rows(scope, run), clustered.model
        may_be_wild = source.in_memory and extremes == "auto" and info.value is None
        wild = as_wild(scope.outcome_sample()[0][0]) if may_be_wild else None
        mean, goals = Average(rows, info.value, wild), Goals(max_size=rows.size - 1, direction=direction)
        measure = Mean(info) if info.value is None else Share(info, info.value)
        examined = [*clustered.columns, *clustered.identifiers]
        related = examine_rows(scope, [measure], examined, searched)[0] if source.in_memory else []
        units, said = units_for(scope, rows, related, searched)
        scorer = RuleScorer(Heat(mean, goals.sign), goals, clustered.code_column, model.labels, units)
        rules, tried = listed_rules(clustered.describer, scorer, options, run, notes)
        if source.in_memory and any(map(is_significant, rules)):
            notes += giveaway_notes(leaks(Encoded.of(clustered.describer.space, rows), mean.tested))
        miss = None
        if describe == "auto" and options.parts and not any(map(is_significant, rules)):
            rules, miss = [], min(rules, key=lambda rule: rule.p_value or 0, default=None)
        shown = [miss] if miss else rules
        return Hotspots(
            target=info,
            population=Population(rows.size, mean.mean_of_all),
            design=replace(design, dependence=units.about if units else (), wild=wild),
            exact=False,
            subgroups=tuple(rules),
            closest_miss=miss,
            notes=[*table.notes, *read, *scope.notes, *said, *notes],
            options=used | {"quality": "heat"},
            kinds={
                each.name: each.kind
                for each in [*map(table.column, own * info.is_column), *clustered.columns]
            },
            reading=table.reading_of([*source_names(outcome), *model.columns]),
            aggregates=aggregate(rows, shown, shown, info.kind == "mean"),
            rules_tried=tried,
            scores=tuple(scorer.clusters()),
            traits=clustered.traits(rows, list(scorer.members)),
            model=model,
            labels=model.named(clustered.codes) if clustered.is_whole else None,
        )


def _refuse_options_for_a_target(options: HotspotOptions, value: object) -> None:
    changed = HotspotOptions.changed(options.by_name()) | ({} if value is None else {"value": value})
    for name in ("value", *NEED_A_TARGET):
        if changed.get(name, "search") != "search":
            raise InputError(Setting(name), " needs a target. Without one, each segment gets its best rule.")


def _outcome(column: Column, value: object, is_column: bool) -> tuple[TargetInfo, list[str]]:
    """The target as one share or mean, and a note if its value was chosen here."""
    info, classes = read_outcome(column, value, is_column)
    if info.kind != "classes":
        return info, []
    if len(classes) > 2:
        raise InputError(f"Say which value of {info.name!r} is hot: {listed(map(str, classes))}.")
    rarer = min(classes, key=lambda each: numbers(column, each).sum())
    note = f"Counted {rarer!r}, the rarer value of {info.name!r}. To count the other, give it as the value."
    return TargetInfo(info.name, "share", rarer, is_column), [note]
