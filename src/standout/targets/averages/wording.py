"""The words for shares and means. They are apart from the search, so a loaded result needs no numba."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from standout import figures
from standout.patterns.subgroup import Subgroup, TargetInfo
from standout.patterns.text import spoken
from standout.table.names import counted
from standout.targets.wording import Reported, Wording, Writer


class AverageWording(Wording):
    def has_lift(self, result: Reported, subgroup: Subgroup) -> bool:
        if not figures.has_lift(subgroup.mean, subgroup.reference):
            return False
        if self.is_share or subgroup.part_of_total is not None or result.design.wild:
            return True
        # A group holds more than the whole total only if values of both signs cancel out, as a model's
        # errors do. The overall figure is then next to 0, and a ratio to it is arbitrary.
        return round(subgroup.lift * subgroup.size) <= result.population.size

    def glossary(self) -> dict[str, str]:
        return {self.heading: self.meaning}

    def against(self, result: Reported, subgroup: Subgroup, write: Writer) -> str:
        """Such as: 3.1 times the 10% overall."""
        within = result.options.get("within")
        overall = f"{write(subgroup.baseline)} {f'among all rows with {within}' if within else 'overall'}"
        overall += " without the wild values" * bool(result.design.wild)
        if subgroup.expected is not None:
            return f"against {write(subgroup.expected)} predicted by the known drivers and {overall}"
        if self.has_lift(result, subgroup) and 1.45 < subgroup.lift < 1e6:
            return f"{subgroup.lift:,.{1 if subgroup.lift < 10 else 0}f} times the {overall}"
        return f"against {overall}"


@dataclass(frozen=True)
class ShareWording(AverageWording):
    heading: str = "share"
    meaning: str = "The share of those rows that have the target's value."

    is_share = True

    def writer(self, result: Reported, shown: Sequence[Subgroup]) -> Writer:
        return partial(figures.percent, decimals=1)

    def interval(self, write: Writer, low: float, high: float) -> str:
        # An end next to 0 or 100% gets more decimals, and the other must then have as many.
        decimals = max(len(write(end).partition(".")[2]) - 1 for end in (low, high))
        return f"{100 * low:.{decimals}f}-{100 * high:.{decimals}f}%"

    def subject(self, target: TargetInfo) -> str:
        return target.having(target.value)

    def total(self, target: TargetInfo) -> str:
        return f"all with {self.subject(target)}"

    def axis(self, target: TargetInfo, shown: Sequence[Subgroup]) -> str:
        return f"Share of {outcome_text(target, shown)}"

    def headline(self, result: Reported, write: Writer, rows: str) -> str:
        if result.population.mean is None:
            return f"Each class of {result.target.name} against the rest, in {rows}."
        return f"Share of {self.subject(result.target)}: {write(result.population.mean)} of {rows}."

    def opening(self, result: Reported, write: Writer, rows: str) -> str:
        if result.population.mean is None:
            return f"Each class of {result.target.name} is compared with the rest, in {rows}."
        return f"Of {rows}, {write(result.population.mean)} have {self.subject(result.target)}."

    def finding(self, result: Reported, subgroup: Subgroup) -> str:
        target, pair = result.target, (subgroup.mean, subgroup.baseline)
        decimals = next((n for n in range(4) if len({figures.percent(each, n) for each in pair}) > 1), 0)
        write = partial(figures.percent, decimals=decimals)
        value = next(each for each in (subgroup.value, target.value, True) if each is not None)
        comparison = self.against(result, subgroup, write)
        return f"{write(subgroup.mean)} have {target.having(value, spoken)}, {comparison}"


def outcome_text(target: TargetInfo, shown: Sequence[Subgroup]) -> str:
    """What the shares of these subgroups count, such as `fault = yes`."""
    value, *others = {each.value for each in shown}
    value = target.value if value is None else value
    if others or value is None:
        return f"the subgroup's class of {target.name}"
    return target.having(value)


@dataclass(frozen=True)
class MeanWording(AverageWording):
    heading: str = "mean"
    meaning: str = "The average of the target in those rows."

    has_spread = True

    def writer(self, result: Reported, shown: Sequence[Subgroup]) -> Writer:
        baseline = wild.mean if (wild := result.design.wild) else result.population.mean
        return figures.amounts(baseline or 0.0, [subgroup.mean for subgroup in shown])

    def subject(self, target: TargetInfo) -> str:
        return target.name

    def axis(self, target: TargetInfo, shown: Sequence[Subgroup]) -> str:
        return f"Mean of {target.name}"

    def headline(self, result: Reported, write: Writer, rows: str) -> str:
        mean = write(result.population.mean or 0.0)
        return f"Mean of {result.target.name}: {mean} in {rows}{_without_wild(result, write)}."

    def opening(self, result: Reported, write: Writer, rows: str) -> str:
        write = _with_unit(result, write)
        mean = f"{write(result.population.mean or 0.0)}{_without_wild(result, write)}"
        return f"Over {rows}, the average {result.target.name} is {mean}."

    def finding(self, result: Reported, subgroup: Subgroup) -> str:
        write = _with_unit(result, figures.amounts(subgroup.baseline, [subgroup.mean]))
        comparison = self.against(result, subgroup, write)
        return f"the average {result.target.name} is {write(subgroup.mean)}, {comparison}"


def _with_unit(result: Reported, write: Writer) -> Writer:
    """With the currency or percent sign that the target's cells had, if any."""
    unit = result.reading.notation(result.target.name).unit or ""
    if unit in ("$", "£", "¥"):
        return lambda amount: f"{unit}{write(amount)}".replace(f"{unit}-", f"-{unit}")
    return lambda amount: write(amount) + (unit if unit in ("", "%") else f" {unit}")


def _without_wild(result: Reported, write: Writer) -> str:
    wild = result.design.wild
    return f", and {write(wild.mean)} without {counted(wild.rows, 'wild value')}" if wild else ""


PLAIN_WORDINGS = {"share": ShareWording(), "classes": ShareWording(), "mean": MeanWording()}
