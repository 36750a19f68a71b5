"""`find_hotspots`."""

from collections.abc import Mapping
from numbers import Number
from typing import Any, Literal

import numpy as np

from standout.errors import InputError, unknown, whole_number
from standout.execution.progress import Progress
from standout.execution.run import Run
from standout.figures import percent
from standout.hotspots import fitting
from standout.hotspots.clustering import fit_own
from standout.hotspots.describing import LEAF_ROWS, Describer
from standout.hotspots.features import fit_feature, matrix
from standout.hotspots.heat import Heat
from standout.hotspots.model import Codes, Model
from standout.hotspots.options import HotspotOptions
from standout.hotspots.profile import profile
from standout.hotspots.result import Hotspots
from standout.hotspots.scoring import Scorer
from standout.hotspots.weighting import weighted
from standout.hotspots.wording import Wording, leaves_for
from standout.patterns.conditions.has import Has
from standout.patterns.described import source_names
from standout.patterns.subgroup import Population, TargetInfo
from standout.patterns.terms import contents_of
from standout.results.base import names_its_data
from standout.rows.partitions import Partition
from standout.search.encoding import AxisOptions
from standout.search.vocabulary import vocabulary_of
from standout.subgroups.aggregating import aggregate
from standout.subgroups.limits import depth_for
from standout.subgroups.notes import skip_note
from standout.subgroups.options import Names, Options
from standout.subgroups.prepare import candidate_columns
from standout.subgroups.question import open_for
from standout.table.column import Column
from standout.table.names import distinct_names, listed
from standout.table.read import column_from
from standout.table.screening import NO_TERMS, Skip, skip_reason
from standout.table.table import Table
from standout.targets.averages.average import Average
from standout.targets.column import PlainColumn
from standout.targets.goals import Goals
from standout.targets.outcome import numbers, read_outcome
from standout.targets.variables import is_name, target_column


@names_its_data
def find_hotspots(
    data: object,
    target: object,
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
    seed: int = 0,
    threads: int | None = None,
    progress: bool | Progress | None = None,
    client: object = None,
) -> Hotspots:
    """Cluster the rows without looking at the target, score each cluster by it, and describe the hot ones.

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
    seed, threads, progress
        The same data and seed give the same result.
    client
        A Dask client, whose workers then read the data and score the clusters: see docs/large-data.md.
    """
    options = HotspotOptions(**HotspotOptions.among(locals()))
    searched, asked = (
        Options(columns=columns, ignore=ignore, diverse=options.derives, alpha=None),
        PlainColumn(target),
    )
    wording = Wording(describe, options.complexity, options.parts)
    is_own = not (isinstance(clusters, Number) or (isinstance(clusters, str) and clusters == "auto"))
    with (
        Run(threads, None, progress) as run,
        Run(threads=1) as alone,
        open_for(data, asked, searched, run, client, ["A clustering of your own"] * is_own) as source,
    ):
        table, outcome = source.table, target_column(source.table, target)
        named = [clusters] if isinstance(clusters, str) and clusters != "auto" else []
        reserved = [*source_names(outcome) * is_name(target), *named]
        names, skipped = candidate_columns(table, reserved, searched)
        # A table that does not fit in memory is clustered by a sample of its rows.
        sample = dict(zip(names, source.sample(names, run), strict=True))
        scope = source.scope([outcome], None, None)
        info, notes = _outcome(scope.outcome_sample()[0][0], value, is_name(target))
        given = _cluster_source(clusters, table, info)
        terms = _terms(sample, options.seed) if options.derives else {}
        used = _usable_columns(sample, terms, source.height, skipped, columns is not None, notes)
        run.report("Clustering")
        model, codes, describer = _cluster(used, terms, given, scale, options, (run, alone), notes)

        run.report("Describing the clusters")
        own = distinct_names([*(column.name for column in used), "cluster"])[0][-1]
        rows, is_whole = scope.rows(used, run), len(codes) == source.height
        if is_whole:
            scope.attach(rows, Column(own, "number", codes))
        else:
            rows.each(_assign, model, own)
        mean, goals = Average(rows, info.value), Goals(max_size=rows.size - 1, direction=direction)
        scorer = Scorer(Heat(mean, goals.sign), goals, own, model.labels)
        rules, tried = wording.rules(describer, scorer, run, notes)
        return Hotspots(
            target=info,
            population=Population(rows.size, mean.overall.mean),
            exact=False,
            subgroups=tuple(rules),
            notes=[*table.notes, *scope.notes, *notes],
            options={
                "clusters": clusters if isinstance(clusters, str | Number) else None,
                "columns": options.columns,
                "ignore": options.ignore,
                "direction": options.direction,
                "depth": options.depth,
                "seed": options.seed,
                "scale": scale,
                "describe": describe,
                "prune": prune,
                "parts": parts,
                "derive": derive,
                "quality": "heat",
            },
            kinds={
                each.name: each.kind
                for each in [*map(table.column, source_names(outcome) * info.is_column), *used]
            },
            reading=table.reading_of([*source_names(outcome), *(each.name for each in used)]),
            aggregates=aggregate(rows, rules, rules, info.kind == "mean"),
            rules_tried=tried,
            scores=tuple(scorer.clusters()),
            traits=tuple(profile(rows, describer.all_columns, terms, own, list(scorer.members))),
            model=model,
            labels=model.named(codes) if is_whole else None,
        )


def _assign(partition: Partition, model: Model, name: str) -> None:
    with Run(threads=1) as run:
        codes = model.codes([partition.columns[each] for each in model.columns], run)
    partition.add(Column(name, "number", codes))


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


def _cluster_source(clusters: object, table: Table, info: TargetInfo) -> Any:
    """A number of clusters, None to choose one, a clusterer, or a column of labels."""
    if isinstance(clusters, str):
        if clusters == "auto":
            return None
        if clusters not in table.columns:
            raise unknown("clusters option or column", clusters, ["auto", *table.columns])
        if info.is_column and clusters == info.name:
            raise InputError(f"Column {clusters!r} is the target, so it cannot also hold the clusters.")
        return table.column(clusters)
    if hasattr(clusters, "fit_predict"):
        return clusters
    if isinstance(clusters, Number):
        return whole_number("clusters", clusters, 2, fitting.MAX_CLUSTERS)
    if not hasattr(clusters, "__len__"):
        raise InputError(
            f"clusters must be a number, 'auto', labels, or a clusterer with fit_predict, not {clusters!r}."
        )
    labels = column_from("clusters", clusters, table)
    if len(labels.values) != len(table):
        raise InputError(f"clusters has {len(labels.values):,} labels, but the data has {len(table):,} rows.")
    return labels


def _terms(sample: Mapping[str, Column | Skip], seed: int) -> dict[str, list[Has]]:
    """The commonest tags or words of each column of lists or free text."""
    terms = {}
    for name, column in sample.items():
        if isinstance(column, Column) and (contents := contents_of(column)) and not contents.has_levels:
            some = column.take(fitting.sample_rows([column], seed))
            vocabulary = vocabulary_of(some, contents, None, AxisOptions(min_size=LEAF_ROWS), 1.0)
            terms[name] = vocabulary.commonest() if vocabulary else []
    return terms


def _usable_columns(
    sample: Mapping[str, Column | Skip],
    terms: Mapping[str, list[Has]],
    height: int,
    skipped: dict[str, list[str]],
    are_named: bool,
    notes: list[str],
) -> list[Column]:
    used = []
    for name, column in sample.items():
        skip = column if isinstance(column, Skip) else skip_reason(column, height)
        if name in terms:
            skip = None if terms[name] else NO_TERMS
        # A column that the user asked for by name takes part, whatever it looks like.
        if skip and not (are_named and skip.is_guess):
            skipped.setdefault(skip.reason, []).append(name)
        elif isinstance(column, Column):
            used.append(column)
    remarks = [skip_note(reason, names) for reason, names in skipped.items()]
    if not used:
        raise InputError(" ".join(["There is no column to cluster.", *remarks]))
    notes += remarks
    return used


def _cluster(
    used: list[Column],
    terms: Mapping[str, list[Has]],
    source: Any,
    scale: str,
    options: HotspotOptions,
    runs: tuple[Run, Run],
    notes: list[str],
) -> tuple[Model, Codes, Describer]:
    """The model, every row's cluster, and a sample to find rules on."""
    (run, alone), model = runs, None
    rows = fitting.sample_rows(used, options.seed)
    sample = [column.take(rows) for column in used]
    features = [fit_feature(column, scale, terms.get(column.name, ())) for column in sample]
    if scale == "auto":
        features = weighted(features, sample)
    if source is None or isinstance(source, int):
        model = fitting.k_means_model(features, sample, source, options.seed, run)
        codes = model.codes(used, run)
    else:
        if not isinstance(source, Column):
            source = column_from("clusters", fit_own(source, matrix(features, used), options.seed))
        labels, codes = fitting.read_labels(source)
    rows = fitting.with_every_cluster(rows, codes)
    sample = [column.take(rows) for column in used]
    depth = depth_for(options.depth, len(used) + sum(map(len, terms.values())))
    describer = Describer(sample, codes[rows], depth, alone, options.derives, terms)
    if model is None:
        model = fitting.imitation(
            features, sample, labels, codes[rows], describer.tree(leaves_for(labels)), run
        )
        if (agreement := float(np.mean(model.codes(used, run) == codes))) < 1:
            notes.append(
                f"New rows are assigned by {'a decision tree' if model.leaves else 'the nearest centre'}, "
                f"which gives {percent(agreement, 1)} of these rows their own cluster."
            )
    return model, codes, describer
