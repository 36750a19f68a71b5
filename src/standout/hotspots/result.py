"""The result of `find_hotspots`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self, overload

from numpy.typing import NDArray

from standout.hotspots import text as hotspot_text
from standout.hotspots.base import ClusterResult
from standout.hotspots.model import ClusterModel
from standout.hotspots.profile import Trait
from standout.hotspots.scoring import ClusterRule, ClusterScore, is_significant
from standout.patterns.subgroup import Subgroup
from standout.present.listing import Listing
from standout.results.base import FrameColumn
from standout.subgroups.findings import Findings

if TYPE_CHECKING:
    import polars as pl

    from standout.present.report.page import Page


@dataclass(frozen=True, kw_only=True, repr=False)
class Hotspots(ClusterResult, Findings):
    """Rules for the hot clusters, the significant and hottest first, and the clusters themselves.

    Printed, the rules stand under their clusters. If none is significant, the default lists none.
    `scores` and each of `traits` list the clusters in one order, hottest first; `clusters` and `profile`
    show them as tables. `labels` has the cluster of each row. It is not saved, so after loading it is None.
    """

    subgroups: tuple[ClusterRule, ...]
    closest_miss: ClusterRule | None = None
    rules_tried: int
    scores: tuple[ClusterScore, ...]
    traits: tuple[Trait, ...]
    model: ClusterModel
    stands_out: bool | None = None  # Whether any rule is significant. It is filled in, and a slice keeps it.
    labels: NDArray[Any] | None = field(default=None, compare=False, metadata={"saved": False})

    saved_as = "hotspots"

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check()
        if self.stands_out is None:
            object.__setattr__(self, "stands_out", any(map(is_significant, self.subgroups)))

    if TYPE_CHECKING:

        def __iter__(self) -> Iterator[ClusterRule]: ...
        @overload
        def __getitem__(self, index: int) -> ClusterRule: ...
        @overload
        def __getitem__(self, index: slice) -> Self: ...
        def __getitem__(self, index: int | slice) -> ClusterRule | Self: ...

    def _listings(self) -> Sequence[Listing]:
        rules, clusters = hotspot_text.listings(self)
        return hotspot_text.grouped(self, rules, has_titles=True)[0], clusters

    def _hints(self) -> Sequence[str]:
        places = hotspot_text.grouped(self, hotspot_text.listings(self)[0], has_titles=True)[1]
        sentences = self.sentences()
        return ["" if place is None else sentences[place] for place in places]

    @property
    def _order(self) -> list[int | str]:
        return [each.label for each in self.scores]

    def sentences(self) -> list[str]:
        said = zip(super().sentences(), self.subgroups, strict=True)
        return [text if is_significant(rule) else f"{text} This may be chance." for text, rule in said]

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

    @property
    def baseline(self) -> float:
        """The overall figure that clusters are compared with. It leaves out any wild values."""
        return self.design.wild.mean if self.design.wild else self.population.mean or 0.0

    @property
    def clusters(self) -> "pl.DataFrame":
        """A row for each cluster, hottest first: its figures, and each column's mean or commonest level."""
        import polars as pl

        baseline, scores = self.baseline, self.scores
        columns = [
            pl.Series("cluster", [each.label for each in scores]),
            pl.Series("size", [each.size for each in scores]),
            pl.Series("score", [each.score for each in scores]),
            pl.Series("lift", [each.score / baseline if baseline else None for each in scores], pl.Float64),
            pl.Series("interval_low", [each.interval[0] for each in scores]),
            pl.Series("interval_high", [each.interval[1] for each in scores]),
        ]
        return self._with_centres(columns)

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
