"""The result of a search."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self, overload

from standout.execution.records import with_fields
from standout.option_table import OptionTable
from standout.patterns.aggregates import Aggregates
from standout.patterns.described_rows import DescribedList
from standout.patterns.design import Design
from standout.patterns.driver import Driver
from standout.patterns.subgroup import Population, Subgroup, TargetInfo
from standout.patterns.text import value_text
from standout.present.drivers import driver_listing
from standout.present.listing import Listing, listing
from standout.present.sentences import sentence
from standout.results import storage
from standout.results.base import FrameColumn, MinerResult
from standout.results.python_code import target_arguments
from standout.subgroups.options import Options
from standout.table.column import Kind
from standout.table.reading import Reading
from standout.targets.averages.wording import PLAIN_WORDINGS
from standout.targets.wording import Wording

if TYPE_CHECKING:
    import polars as pl

    from standout.present.report.page import Page


@dataclass(frozen=True, kw_only=True, repr=False)
class Findings(MinerResult, DescribedList, Sequence[Subgroup]):
    """Subgroups, best first, and what is needed to read them. It holds no rows.

    `notes` says what was skipped or guessed. `exact` is true if every search behind it was exhaustive.
    `options` has the call's options by name, and `kinds` and `reading` say how the data was read.
    `drivers` are the columns that matter, strongest first: see docs/drivers.md.
    `closest_miss` is the best candidate when none was significant. `aggregates` are for the charts.
    `design` has what was allowed for: dependence, the kind of weights, markers and wild values.
    """

    option_table: ClassVar[type[OptionTable]] = Options

    target: TargetInfo
    population: Population
    exact: bool
    subgroups: tuple[Subgroup, ...]
    closest_miss: Subgroup | None = None
    design: Design = field(default_factory=Design)
    drivers: tuple[Driver, ...] = ()
    notes: Sequence[str] = ()
    options: dict[str, Any] = field(default_factory=dict)
    kinds: dict[str, Kind] = field(default_factory=dict)
    reading: Reading = field(default_factory=Reading)
    aggregates: Aggregates = field(default_factory=Aggregates)

    saved_as = "findings"

    def __post_init__(self) -> None:
        settled = {
            "subgroups": tuple(map(self._with_kinds, self.subgroups)),
            "closest_miss": self.closest_miss and self._with_kinds(self.closest_miss),
            "notes": list(self.notes),
            "options": storage.plain(self.options),
        }
        for name, value in settled.items():
            object.__setattr__(self, name, value)

    def _with_kinds(self, subgroup: Subgroup) -> Subgroup:
        return with_fields(subgroup, kinds=subgroup.kinds_among(self.kinds), reading=self.reading)

    def __len__(self) -> int:
        return len(self.subgroups)

    def __iter__(self) -> Iterator[Subgroup]:
        return iter(self.subgroups)

    @overload
    def __getitem__(self, index: int) -> Subgroup: ...
    @overload
    def __getitem__(self, index: slice) -> Self: ...
    def __getitem__(self, index: int | slice) -> Subgroup | Self:
        if isinstance(index, slice):
            kept = self.subgroups[index]
            return replace(
                self, subgroups=kept, aggregates=self.aggregates.only(each.conditions for each in kept)
            )
        return self.subgroups[index]

    @property
    def wording(self) -> Wording:
        """How the target's figures are said and drawn."""
        if self.target.model is None and self.target.kind in PLAIN_WORDINGS:
            return PLAIN_WORDINGS[self.target.kind]
        from standout.targets.catalogue import wording_of

        return wording_of(self.target)

    def _listings(self) -> Sequence[Listing]:
        groups = listing(self)
        return [replace(groups, notes=[]), driver_listing(self, groups.notes)] if self.drivers else [groups]

    def sentences(self) -> list[str]:
        """Each subgroup in one plain sentence."""
        return [sentence(subgroup, self) for subgroup in self]

    def _columns(self) -> list[FrameColumn]:
        classes = [None if each.value is None else value_text(each.value) for each in self]
        intervals = [each.interval or (None, None) for each in self]
        columns: list[tuple[str, str, Sequence[Any]]] = [
            ("description", "str", [each.description for each in self]),
            *([("value", "str", classes)] if self.target.kind == "classes" else []),
            ("size", "int64", [each.size for each in self]),
            ("mean", "float64", [each.mean for each in self]),
            ("baseline", "float64", [each.baseline for each in self]),
            *([("outside", "float64", [each.outside for each in self])] if self.target.model else []),
            ("lift", "float64", [each.lift if each.reference else None for each in self]),
            ("interval_low", "float64", [low for low, _ in intervals]),
            ("interval_high", "float64", [high for _, high in intervals]),
            ("quality", "float64", [each.quality for each in self]),
            ("p_value", "float64", [each.p_value for each in self]),
            ("direction", "str", [each.direction for each in self]),
        ]
        if any(each.added_size is not None for each in self):
            columns += [
                ("added_size", "int64", [each.added_size for each in self]),
                ("added_mean", "float64", [each.added_mean for each in self]),
                ("part_of_total", "float64", [each.part_of_total for each in self]),
            ]
        return [FrameColumn(*column) for column in columns]

    def evaluate(
        self, other_data: object, by: str | None = None, *, target: object = None, period: str | None = None
    ) -> "pl.DataFrame":
        """Measure each subgroup on other data, or on each part of it that shares a value of `by`.

        Dates are grouped by `period`: "year", "quarter", "month", "week", "day" or "hour". By default it
        suits their span. `target` is a column or an array to use in place of the target's own column.
        """
        from standout.subgroups.evaluate import evaluate

        return evaluate(self, other_data, by, target, period)

    def plot(
        self, kind: str = "overview", subgroup: int | Subgroup | None = None, *, width: int | None = None
    ) -> Any:
        """One of the `plot_kinds` as an Altair chart, about `width` pixels wide.

        `subgroup`, a position or a `Subgroup`, draws that one alone. Kinds that show only one take the first.
        """
        from standout.present.charts.kinds import plot

        return plot(self, kind, subgroup, width)

    def plot_kinds(self, subgroup: int | Subgroup | None = None) -> list[str]:
        """The charts that `plot` can draw of this result, or of one subgroup."""
        from standout.present.charts.kinds import available

        return available(self, subgroup)

    def to_sql(self, table: str = "data", dialect: str | None = None) -> str:
        """One query that gives each `subgroup`'s number, and the `size` and `mean` that are printed for it.

        >>> import sqlite3, standout
        >>> shop = sqlite3.connect(":memory:")
        >>> _ = shop.execute("CREATE TABLE orders (region TEXT, late INT)")
        >>> _ = shop.executemany("INSERT INTO orders VALUES (?, ?)", [("east", 1)] * 30 + [("west", 0)] * 70)
        >>> shop.execute(standout.find_subgroups(shop, "late").to_sql("orders", "sqlite")).fetchall()
        [(1, 30, 1.0)]
        """
        from standout.subgroups.queries import figures_query

        return figures_query(self, table, dialect)

    def rows_sql(self, subgroup: Subgroup, table: str = "data", dialect: str | None = None) -> str:
        """A query for exactly the rows that count in one of its subgroups: those with a target."""
        from standout.subgroups.queries import rows_query

        return rows_query(self, subgroup.conditions, table, dialect)

    def to_python(self, data: str = "data") -> str:
        return super().to_python(self.reading.to_python(data))

    def _arguments(self) -> list[str]:
        return target_arguments(self.target)

    def _page(self, code: str) -> "Page":
        from standout.present.report.subgroups import page

        return page(self, code)
