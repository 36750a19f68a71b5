"""The result of `find_hotspots` without a target."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, overload

from numpy.typing import NDArray

from standout.errors import InputError
from standout.hotspots import segment_text
from standout.hotspots.base import ClusterResult
from standout.hotspots.model import ClusterModel
from standout.hotspots.profile import Trait
from standout.hotspots.segment_text import ClusterSegment
from standout.patterns.described_rows import DescribedList
from standout.present.listing import Listing
from standout.results import storage
from standout.results.base import FrameColumn
from standout.table.column import Kind
from standout.table.reading import Reading

if TYPE_CHECKING:
    import polars as pl

    from standout.present.report.page import Page


@dataclass(frozen=True, kw_only=True, repr=False)
class Segmentation(ClusterResult, DescribedList, Sequence[ClusterSegment]):
    """A table's clusters as segments, largest first. `size` counts the rows of all.

    `stands_out` is false if the rows form no natural groups. The segments are then called arbitrary slices.
    `labels` has the `cluster` of each row. It is not saved, so after loading it is None.
    """

    segments: tuple[ClusterSegment, ...]
    size: int
    notes: Sequence[str]
    options: dict[str, Any]
    kinds: dict[str, Kind]
    reading: Reading
    traits: tuple[Trait, ...]
    model: ClusterModel
    stands_out: bool = True
    labels: NDArray[Any] | None = field(default=None, compare=False, metadata={"saved": False})

    saved_as = "segmentation"

    def __post_init__(self) -> None:
        self._check()
        if self.size < 1:
            raise InputError("A segmentation needs rows.")
        segments = tuple(
            replace(each, kinds=each.kinds_among(self.kinds), reading=self.reading) for each in self.segments
        )
        settled = {"segments": segments, "notes": list(self.notes), "options": storage.plain(self.options)}
        for name, value in settled.items():
            object.__setattr__(self, name, value)

    def __len__(self) -> int:
        return len(self.segments)

    def __iter__(self) -> Iterator[ClusterSegment]:
        return iter(self.segments)

    @overload
    def __getitem__(self, index: int) -> ClusterSegment: ...
    @overload
    def __getitem__(self, index: slice) -> Self: ...
    def __getitem__(self, index: int | slice) -> ClusterSegment | Self:
        if not isinstance(index, slice):
            return self.segments[index]
        traits = tuple(replace(trait, inside=trait.inside[index]) for trait in self.traits)
        return replace(self, segments=self.segments[index], traits=traits)

    @property
    def _order(self) -> list[int | str]:
        return [each.cluster for each in self]

    @cached_property
    def names(self) -> dict[int | str, str]:
        return {each.cluster: each.name for each in self}

    @property
    def clusters(self) -> "pl.DataFrame":
        """A row for each segment: its size, and each column's mean or commonest level."""
        return self._with_centres(self.to_polars().select("cluster", "size").get_columns())

    def sentences(self) -> list[str]:
        return [segment_text.sentence(each, self) for each in self]

    def _listings(self) -> Sequence[Listing]:
        return [segment_text.listing(self)]

    def _columns(self) -> list[FrameColumn]:
        types = {"name": "str", "description": "str"}
        types["cluster"] = "int64" if isinstance(self.model.labels[0], int) else "str"
        types |= {"size": "int64", "rule_size": "int64", "precision": "float64", "recall": "float64"}
        return [
            FrameColumn(name, type_, [getattr(each, name) for each in self]) for name, type_ in types.items()
        ]

    def plot(self, kind: str = "overview", *, width: int | None = None) -> Any:
        """An Altair chart: "overview" for the segments' sizes, or "profiles" for what sets each apart."""
        from standout.hotspots.segment_report import plot

        return plot(self, kind, width)

    def plot_kinds(self) -> list[str]:
        return list(segment_text.CHARTS)

    def to_python(self, data: str = "data") -> str:
        return super().to_python(self.reading.to_python(data))

    def _page(self, code: str) -> "Page":
        from standout.hotspots.segment_report import page

        return page(self, code)
