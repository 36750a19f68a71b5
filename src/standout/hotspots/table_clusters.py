"""Cluster a table's rows, and prepare to describe the clusters. Nothing here sees the target."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Number
from typing import Any

import numpy as np

from standout.errors import InputError, unknown, whole_number
from standout.execution.run import Run
from standout.figures import percent
from standout.hotspots import fitting
from standout.hotspots.clustering import fit_own
from standout.hotspots.describing import LEAF_ROWS, Describer
from standout.hotspots.features import fit_feature, matrix
from standout.hotspots.listed_rules import leaves_for
from standout.hotspots.model import ClusterModel, Codes
from standout.hotspots.options import HotspotOptions
from standout.hotspots.profile import Trait, profile
from standout.hotspots.structure import weighted
from standout.patterns.conditions.has import Has
from standout.patterns.terms import contents_of
from standout.rows.dependence.find import find_identifiers
from standout.rows.partitions import Partition, Rows
from standout.rows.scope import RowSource, Scope
from standout.search.encoding import AxisOptions
from standout.search.vocabulary import vocabulary_of
from standout.subgroups.limits import depth_for
from standout.subgroups.notes import skip_note
from standout.subgroups.options import Options
from standout.subgroups.prepare import candidate_columns
from standout.table.column import Column
from standout.table.names import distinct_names
from standout.table.read import column_from
from standout.table.screening import NO_TERMS, Skip, skip_reason
from standout.table.table import Table


@dataclass(frozen=True)
class TableClusters:
    """`columns` have all the rows if the table `is_whole` in memory, and else a sample. So has `codes`."""

    columns: list[Column]
    terms: Mapping[str, list[Has]]
    is_whole: bool
    model: ClusterModel
    codes: Codes
    sample: list[Column]
    describer: Describer
    are_given: bool
    """Whether the user gave each row's cluster."""
    identifiers: list[Column]
    """Numbers that only label a repeated unit. They are not clustered, but the tests allow for them."""

    @property
    def code_column(self) -> str:
        return distinct_names([*(column.name for column in self.columns), "cluster"])[0][-1]

    def rows(self, scope: Scope, run: Run) -> Rows:
        """The rows in scope, each with its cluster's code in `code_column`."""
        rows = scope.rows(self.columns, run)
        if self.is_whole:
            scope.attach(rows, Column(self.code_column, "number", self.codes))
        else:
            rows.each(_assign, self.model, self.code_column)
        return rows

    def traits(self, rows: Rows, codes: Sequence[int]) -> tuple[Trait, ...]:
        return tuple(profile(rows, self.sample, self.terms, self.code_column, codes))


class ClusterJob:
    """The columns to cluster, and what to cluster them by. `target` names the columns that are its own.

    Make it before the source's scope is taken.
    """

    def __init__(
        self, source: RowSource, target: Sequence[str], searched: Options, options: HotspotOptions, run: Run
    ) -> None:
        self._options, self._run, self._height = options, run, source.height
        self._clusters = _cluster_source(options.clusters, source.table, target)
        is_named = isinstance(options.clusters, str) and options.clusters != "auto"
        reserved = [*target, *[options.clusters] * is_named]
        names, self._skipped = candidate_columns(source.table, reserved, searched)
        # A table that does not fit in memory is clustered by a sample of its rows.
        self._columns = dict(zip(names, source.sample(names, run), strict=True))

    def run(self, one_thread: Run, notes: list[str]) -> TableClusters:
        options, run, clusters, model = self._options, self._run, self._clusters, None
        terms = _terms(self._columns, options.seed) if options.derives else {}
        are_named = options.columns is not None
        used, identifiers = _usable_columns(
            self._columns, terms, self._height, self._skipped, are_named, notes
        )
        run.report("Clustering")
        rows = fitting.sample_rows(used, options.seed)
        sample = [column.take(rows) for column in used]
        features = [fit_feature(column, options.scale, terms.get(column.name, ())) for column in sample]
        features = weighted(features, sample) if options.scale == "auto" else features
        if clusters is None or isinstance(clusters, int):
            model = fitting.k_means_model(features, sample, clusters, options.seed, run)
            codes = model.codes(used, run)
        else:
            if not isinstance(clusters, Column):
                clusters = column_from("clusters", fit_own(clusters, matrix(features, used), options.seed))
            labels, codes = fitting.read_labels(clusters)

        rows = fitting.with_every_cluster(rows, codes)
        sample = [column.take(rows) for column in used]
        telling = fitting.most_telling(features, sample, codes[rows])
        depth = depth_for(options.depth, len(used) + sum(map(len, terms.values())))
        describer = Describer(telling, codes[rows], depth, one_thread, options.derives, terms)
        if model is None:
            tree = describer.tree(leaves_for(labels))
            model = fitting.imitation(features, sample, labels, codes[rows], tree, run)
            if (agreement := float(np.mean(model.codes(used, run) == codes))) < 1:
                way = "a decision tree" if model.leaves else "the nearest centre"
                notes.append(
                    f"New rows are assigned by {way}, "
                    f"which gives {percent(agreement, 1)} of these rows their own cluster."
                )
        is_whole = len(codes) == self._height
        are_given = isinstance(self._clusters, Column)
        return TableClusters(used, terms, is_whole, model, codes, sample, describer, are_given, identifiers)


def _assign(partition: Partition, model: ClusterModel, name: str) -> None:
    with Run(threads=1) as run:
        codes = model.codes([partition.columns[each] for each in model.columns], run)
    partition.add(Column(name, "number", codes))


def _cluster_source(clusters: object, table: Table, target: Sequence[str]) -> Any:
    """A number of clusters, None to choose one, a clusterer, or a column of labels."""
    if isinstance(clusters, str):
        if clusters == "auto":
            return None
        if clusters not in table.columns:
            raise unknown("clusters option or column", clusters, ["auto", *table.columns])
        if clusters in target:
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
) -> tuple[list[Column], list[Column]]:
    """The columns to cluster, and the identifiers of repeated units."""
    used, identifiers = [], []
    for name, column in sample.items():
        skip = column if isinstance(column, Skip) else skip_reason(column, height)
        if name in terms:
            skip = None if terms[name] else NO_TERMS
        # A column that the user asked for by name takes part, whatever it looks like.
        if skip and not (are_named and skip.is_guess):
            skipped.setdefault(skip.reason, []).append(name)
        elif isinstance(column, Column):
            used.append(column)
    # Teacher 12 is no nearer to teacher 13 than to teacher 80.
    if len(used) > 1 and not are_named and 0 < len(units := find_identifiers(used)) < len(used):
        identifiers = [each for each in used if each.name in units]
        skipped["it only numbers a repeated unit"] = [each.name for each in identifiers]
        used = [each for each in used if each.name not in units]
    remarks = [skip_note(reason, names) for reason, names in skipped.items()]
    if not used:
        raise InputError(" ".join(["There is no column to cluster.", *remarks]))
    notes += remarks
    return used, identifiers
