"""The result of `find_hotspots`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self, overload

import numpy as np
from numpy.typing import NDArray

from standout.errors import InputError
from standout.execution.run import Run
from standout.hotspots import text as hotspot_text
from standout.hotspots.model import Model
from standout.hotspots.options import HotspotOptions
from standout.hotspots.profile import Trait
from standout.hotspots.scoring import Cluster, ClusterRule
from standout.patterns.subgroup import Subgroup
from standout.patterns.text import value_text
from standout.present.listing import Listing
from standout.results.base import FrameColumn
from standout.subgroups.findings import Findings
from standout.table.column import Column
from standout.table.frames.export import polars_series
from standout.table.names import distinct_names
from standout.table.read import as_table

if TYPE_CHECKING:
    import polars as pl

    from standout.present.report.page import Page


@dataclass(frozen=True, kw_only=True, repr=False)
class Hotspots(Findings):
    """Rules for the hot clusters, the significant and hottest first, and the clusters themselves.

    `scores` and each of `traits` list the clusters in one order, hottest first; `clusters` and `profile`
    show them as tables. `labels` has the cluster of each row. It is not saved, so after loading it is None.
    """

    option_table = HotspotOptions

    subgroups: tuple[ClusterRule, ...]
    rules_tried: int
    scores: tuple[Cluster, ...]
    traits: tuple[Trait, ...]
    model: Model
    labels: NDArray[Any] | None = field(default=None, compare=False, metadata={"saved": False})

    saved_as = "hotspots"

    def __post_init__(self) -> None:
        super().__post_init__()
        if any(len(trait.inside) != len(self.scores) for trait in self.traits):
            raise InputError("The traits do not match the clusters.")
        if {*self.model.columns, *(trait.column for trait in self.traits)} - set(self.kinds):
            raise InputError("A column of the clusters has no kind.")

    if TYPE_CHECKING:

        def __iter__(self) -> Iterator[ClusterRule]: ...
        @overload
        def __getitem__(self, index: int) -> ClusterRule: ...
        @overload
        def __getitem__(self, index: slice) -> Self: ...
        def __getitem__(self, index: int | slice) -> ClusterRule | Self: ...

    def _listings(self) -> Sequence[Listing]:
        return hotspot_text.listings(self)

    def assign(self, new_data: object) -> NDArray[Any]:
        """The cluster of each row of a file or table, which needs the columns that were clustered."""
        table = as_table(new_data, {name: self.kinds[name] for name in self.model.columns}, self.reading)
        with Run() as run:
            return self.model.named(self.model.codes(table.load(self.model.columns, run), run))

    def plot(
        self, kind: str = "overview", subgroup: int | Subgroup | None = None, *, width: int | None = None
    ) -> Any:
        """As for subgroups, with the further kinds "clusters" and "profiles"."""
        from standout.hotspots.charts import plot

        return plot(self, kind, subgroup, width)

    def plot_kinds(self, subgroup: int | Subgroup | None = None) -> list[str]:
        from standout.hotspots.charts import available

        return available(self, subgroup)

    def _page(self, code: str) -> "Page":
        from standout.hotspots.report import page

        return page(self, code)

    def _arguments(self) -> list[str]:
        # A result does not hold the user's own labels or clusterer, so the code names them.
        is_own = self.options.get("clusters", 0) is None
        return [*super()._arguments(), *["clusters=clusters"] * is_own]

    def _keywords(self) -> dict[str, Any]:
        return {name: value for name, value in super()._keywords().items() if value is not None}

    @property
    def clusters(self) -> "pl.DataFrame":
        """A row for each cluster, hottest first: its figures, and each column's mean or commonest level."""
        import polars as pl

        baseline, scores = self.population.mean, self.scores
        columns = [
            pl.Series("cluster", [each.label for each in scores]),
            pl.Series("size", [each.size for each in scores]),
            pl.Series("score", [each.score for each in scores]),
            pl.Series("lift", [each.score / baseline if baseline else None for each in scores], pl.Float64),
            pl.Series("interval_low", [each.interval[0] for each in scores]),
            pl.Series("interval_high", [each.interval[1] for each in scores]),
            *map(self._centres, self.model.columns),
        ]
        names, _ = distinct_names([column.name for column in columns])
        return pl.DataFrame(dict(zip(names, columns, strict=True)))

    @property
    def profile(self) -> "pl.DataFrame":
        """A row for each cluster and trait, the most marked first, with the population's figure beside it."""
        import polars as pl

        rows = [
            (
                cluster.label,
                trait.column,
                trait.measure,
                None if trait.level is None else value_text(trait.level),
                trait.inside[place],
                trait.overall,
                trait.difference(place),
            )
            for place, cluster in enumerate(self.scores)
            for trait in sorted(self.traits, key=lambda trait: -abs(trait.difference(place)))
        ]
        schema: dict[str, type] = {"cluster": type(self.model.labels[0])}
        schema |= dict.fromkeys(("column", "measure", "level"), str)
        schema |= dict.fromkeys(("inside", "overall", "difference"), float)
        return pl.DataFrame(rows, schema, orient="row")

    def _centres(self, name: str) -> "pl.Series":
        import polars as pl

        traits = [trait for trait in self.traits if trait.column == name and trait.measure != "missing"]
        if traits and traits[0].measure == "mean":
            means = np.array(traits[0].inside, np.float64)
            return polars_series(Column(name, self.kinds[name], means, zone=traits[0].zone))
        levels = []
        for place in range(len(self.scores)):
            common = max(traits, key=lambda trait: trait.inside[place] or 0, default=None)
            levels.append(common.level if common and common.inside[place] else None)
        return pl.Series(name, levels)

    def _columns(self) -> list[FrameColumn]:
        description, *figures = super()._columns()
        label_type = "int64" if isinstance(self.model.labels[0], int) else "str"
        return [
            description,
            FrameColumn("cluster", label_type, [each.cluster for each in self]),
            *figures,
            FrameColumn("precision", "float64", [each.precision for each in self]),
            FrameColumn("recall", "float64", [each.recall for each in self]),
        ]
