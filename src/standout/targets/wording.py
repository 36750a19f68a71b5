"""How a target's figures are said and drawn. It needs no rows, so it serves a loaded result too."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from standout import figures
from standout.patterns.design import Design
from standout.patterns.subgroup import Population, Sides, Subgroup, TargetInfo
from standout.patterns.text import value_text
from standout.table.reading import Reading

Writer = Callable[[float], str]
Points = list[tuple[float, float]]


class Reported(Protocol):
    """What wording needs to know of a result."""

    @property
    def target(self) -> TargetInfo: ...
    @property
    def population(self) -> Population: ...
    @property
    def design(self) -> Design: ...
    @property
    def reading(self) -> Reading: ...
    @property
    def options(self) -> Mapping[str, Any]: ...


class Curves(NamedTuple):
    """A chart with a line for the subgroup and one for the other rows."""

    title: str
    remark: str
    axes: Sequence[str]
    inside: Points
    outside: Points
    domain: tuple[float, float] | None = None


class Dots(NamedTuple):
    """A chart with a row for each label: a dot for the subgroup, and a ring for the other rows."""

    title: str
    axis: str
    labels: Sequence[str]
    places: Sides
    texts: Sequence[Sequence[str]]
    number_format: str = ",~r"
    from_zero: bool = True
    remark: str = "Dots are the subgroup, and rings all the other rows."


@dataclass(frozen=True)
class Wording:
    """The words for a statistic that a subgroup has more or less of than the other rows.

    `heading` stands over the statistic in a table, and `meaning` explains it. `label` and `roles` name the
    target and its columns in a form. `draw` gives its own chart, in place of the general one.
    """

    heading: str = "statistic"
    meaning: str = "The target's statistic in those rows."
    label: str = ""
    roles: tuple[str, ...] = ()
    decimals: int | None = None  # For a statistic with a fixed range.
    draw: Callable[[TargetInfo, Sides, Writer], Curves | Dots] | None = None
    is_ratio: bool = False  # Whether it is drawn on a logarithmic axis, where 1 is no effect.

    has_overall = True
    is_share = False
    has_spread = False  # Whether its values in single rows make a histogram.

    def writer(self, result: Reported, shown: Sequence[Subgroup]) -> Writer:
        """One way to write the figures of these subgroups."""
        if self.decimals is not None:
            return lambda number: f"{number:z.{self.decimals}f}"
        numbers = [number for each in shown for number in (each.mean, each.outside) if number is not None]
        # An effect or a slope may be next to 0 overall, which is no reason for more digits.
        numbers.append(result.population.mean or 0.0)
        return self.amounts(result.target, max(numbers, key=abs), [min(numbers), max(numbers)])

    def amounts(self, target: TargetInfo, baseline: float, others: Sequence[float]) -> Writer:
        """One way to write these figures, with the digits that tell them from the baseline."""
        return figures.amounts(baseline, others)

    def has_lift(self, result: Reported, subgroup: Subgroup) -> bool:
        """Whether "so many times the overall figure" tells a reader anything."""
        return False

    def interval(self, write: Writer, low: float, high: float) -> str:
        return f"{write(low)} to {write(high)}"

    def subject(self, target: TargetInfo) -> str:
        """What stands out, such as: the slope of price on area."""
        return f"the {target.name}"

    def total(self, target: TargetInfo) -> str:
        """What a subgroup's `part_of_total` is a part of."""
        return f"the total {target.name}"

    def axis(self, target: TargetInfo, shown: Sequence[Subgroup]) -> str:
        return capitalised(target.name)

    def headline(self, result: Reported, write: Writer, rows: str) -> str:
        """The figure in all rows, above a table."""
        return f"{capitalised(result.target.name)}: {write(result.population.mean or 0.0)} in {rows}."

    def opening(self, result: Reported, write: Writer, rows: str) -> str:
        """The same as a sentence of a report."""
        return self.headline(result, write, rows)

    def finding(self, result: Reported, subgroup: Subgroup) -> str:
        """Such as: the slope of price on area is 3.10, against 1.20 in the other rows."""
        write = self.writer(result, [subgroup])
        figure = f"the {result.target.name} is {write(subgroup.mean)}"
        return f"{figure}, against {write(subgroup.outside or 0.0)} {other_rows(result)}"

    def glossary(self) -> dict[str, str]:
        return {self.heading: self.meaning, "outside": "The same figure in all the other rows."}

    def chart(self, target: TargetInfo, subgroup: Subgroup, write: Writer) -> Curves | Dots:
        """For a subgroup that has a `fit`."""
        assert subgroup.fit
        if self.draw:
            return self.draw(target, subgroup.fit, write)
        places = Sides((subgroup.mean,), (subgroup.outside or 0.0,))
        title = f"The {self.heading}, inside and outside"
        return Dots(title, self.axis(target, [subgroup]), [self.heading], places, written(places, write))


@dataclass(frozen=True)
class RateWording(Wording):
    """A small rate is per 1,000 or 100,000. The overall rate decides which, so a result has one base."""

    def writer(self, result: Reported, shown: Sequence[Subgroup]) -> Writer:
        overall = result.population.mean or 0.0
        if not 0 < overall < 0.01:
            return super().writer(result, shown)
        return figures.rates(overall, [each.mean for each in shown])

    def amounts(self, target: TargetInfo, baseline: float, others: Sequence[float]) -> Writer:
        return figures.rates(baseline, others)

    def interval(self, write: Writer, low: float, high: float) -> str:
        return " to ".join(write(end).partition(" ")[0] for end in (low, high))


@dataclass(frozen=True)
class DistanceWording(Wording):
    """The words for several averages at once. `largest` says which of them differs most, and how."""

    heading: str = "distance"
    meaning: str = "The distance from the figures in all rows."
    largest: Callable[[TargetInfo, Sides], str] | None = None
    verb: str = "differs"

    has_overall = False

    def axis(self, target: TargetInfo, shown: Sequence[Subgroup]) -> str:
        return f"Distance from the overall {target.name}"

    def headline(self, result: Reported, write: Writer, rows: str) -> str:
        return f"{capitalised(result.target.name)} in {rows}."

    def finding(self, result: Reported, subgroup: Subgroup) -> str:
        target = result.target
        if not (subgroup.fit and self.largest):
            distance = self.writer(result, [subgroup])(subgroup.mean)
            return f"the distance from the overall {target.name} is {distance}"
        most = self.largest(target, subgroup.fit)
        return f"the {target.name} {self.verb}; above all, {most} {other_rows(result)}"

    def glossary(self) -> dict[str, str]:
        return {self.heading: self.meaning, "z": "The root of the chi-square statistic."}


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def other_rows(result: Reported) -> str:
    within = result.options.get("within")
    return f"in the other rows with {within}" if within else "in the other rows"


def written(places: Sides, write: Writer) -> list[list[str]]:
    return [list(map(write, side)) for side in (places.inside, places.outside)]


def counted_text(target: TargetInfo) -> str:
    """A model's first column, and the value of it that counts."""
    name = target.columns[0]
    return name if target.value in (None, True) else f"{name} = {value_text(target.value)}"
