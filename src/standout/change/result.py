"""The result of `explain_change`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Literal, overload

from standout.change import text
from standout.change.options import ChangeOptions
from standout.change.records import Explanation, Segment
from standout.errors import InputError, Setting
from standout.execution.run import Run
from standout.option_table import OptionTable
from standout.patterns.described_rows import DescribedList
from standout.present.listing import Listing
from standout.results.base import FrameColumn, MinerResult
from standout.results.storage import plain

if TYPE_CHECKING:
    from standout.present.report.page import Page

_FIGURES = ("before", "after", "impact", "mix", "rate", "p_value")


@dataclass(frozen=True, kw_only=True, repr=False)
class Change(Explanation, MinerResult, DescribedList, Sequence[Segment]):
    """Why a number moved: `change` = `everywhere` + the segments' impacts. It holds no rows.

    It is a sequence of the segments. `before` and `after` are the metric on each of the two `sides`, and
    `p_value` tests the change itself. `notes` says what was skipped or guessed.
    """

    option_table: ClassVar[type[OptionTable]] = ChangeOptions
    saved_as = "change"

    def __post_init__(self) -> None:
        object.__setattr__(self, "notes", list(self.notes))
        object.__setattr__(
            self, "segments", tuple(replace(each, reading=self.reading) for each in self.segments)
        )
        line = self.timeline
        if line and (
            len(line.values) != len(self) + 1
            or {*map(len, line.values), len(line.sides)} != {len(line.times)}
        ):
            raise InputError("The timeline does not match the segments.")

    def __len__(self) -> int:
        return len(self.segments)

    def __iter__(self) -> Iterator[Segment]:
        return iter(self.segments)

    @overload
    def __getitem__(self, index: int) -> Segment: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Segment]: ...
    def __getitem__(self, index: int | slice) -> Segment | Sequence[Segment]:
        return self.segments[index]

    def summary(self) -> str:
        """The change and what moved everywhere, in a few sentences."""
        return " ".join(text.summary(self))

    def sentences(self) -> list[str]:
        """The `summary`, and then a sentence for each segment."""
        return [self.summary(), *(text.sentence(self, each) for each in self)]

    def evaluate(
        self,
        data: object,
        target: object = None,
        value: object = None,
        *,
        measure: Literal["mean", "total", "count"] | None = None,
        **sides: object,
    ) -> "Change":
        """Measure the same segments on another metric, or on other data. Nothing is searched or tested.

        Whatever is not given stays as it was. `sides` may give `by`, `before`, `after` or `baseline` anew.
        """
        from standout.change.explain import explain
        from standout.targets.rate import Rate
        from standout.targets.variables import SavedDescription

        metric, saved = self.metric, dict(self.options)
        if target is None and measure != "count":
            target = Rate(metric.name, metric.per) if metric.per else metric.name
            if metric.conditions:
                target = described = SavedDescription(metric.name)
                described.conditions = metric.conditions
            value = metric.value if value is None else value
        if unknown := sides.keys() - {"by", "before", "after", "baseline"}:
            raise InputError("evaluate does not take ", Setting(unknown.pop(), ...), ".")
        if sides:
            saved |= {"before": None, "after": None, "baseline": None}
            saved["by"] = None if "baseline" in sides else saved["by"]
        elif isinstance(saved["baseline"], list):
            saved["baseline"] = Rate(*saved["baseline"])
        measure = measure or ("mean" if isinstance(target, Rate) else metric.measure)
        options = ChangeOptions(**ChangeOptions.among(saved | sides | {"measure": measure, "segments": self}))
        with Run() as run:
            earlier = self.column_kinds(), self.reading
            return Change(**vars(explain(data, target, value, options, run, earlier=earlier)))

    def plot(self, kind: str = "overview", *, width: int | None = None) -> Any:
        """The "waterfall", which is the overview, or each segment over "time", as an Altair chart."""
        from standout.change.charts import plot

        return plot(self, kind, width)

    def plot_kinds(self) -> list[str]:
        return ["overview", "waterfall", *["time"] * bool(self.timeline)]

    def to_python(self, data: str = "data") -> str:
        return super().to_python(self.reading.to_python(data))

    def _listings(self) -> Sequence[Listing]:
        return [text.listing(self)]

    def _hints(self) -> Sequence[str]:
        return [*self.sentences()[1:], "The change had every row moved as those outside the segments did."]

    def _columns(self) -> Sequence[FrameColumn]:
        types = {"description": "str", "size_before": "int64", "size_after": "int64"} | dict.fromkeys(
            _FIGURES, "float64"
        )
        return [
            FrameColumn(name, type_, [getattr(each, name) for each in self]) for name, type_ in types.items()
        ]

    def _page(self, code: str) -> "Page":
        from standout.change.report import page

        return page(self, code)

    def _arguments(self) -> list[str]:
        metric, baseline = self.metric, self.options.get("baseline")
        target = f"standout.Rate({metric.name!r}, {metric.per!r})" if metric.per else repr(metric.name)
        arguments = [f"target={target}"] * (metric.name is not None)
        arguments += [f"value={plain(metric.value)!r}"] * (metric.value is not None)
        if self.options.get("by") is None and not isinstance(baseline, str):
            # A result does not hold the earlier table, so the code names it.
            arguments.append(
                f"baseline=standout.Rate{tuple(baseline)!r}" if baseline else "baseline=baseline"
            )
        return arguments

    def _keywords(self) -> dict[str, Any]:
        return {
            name: each
            for name, each in super()._keywords().items()
            if name != "baseline" or isinstance(each, str)
        }
