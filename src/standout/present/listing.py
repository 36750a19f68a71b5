"""A result as headed columns of text, for the terminal and the notebook alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from standout import figures
from standout.patterns.subgroup import Subgroup
from standout.patterns.text import EVERYTHING, condition_text, printable, value_text
from standout.present import model_text
from standout.present.result import Result


@dataclass(frozen=True)
class Listing:
    """Each row has a label, the parts of its description, and a cell in each of `columns`."""

    heading: list[str]
    labels: list[str]
    descriptions: list[list[str]]
    columns: dict[str, list[str]]
    notes: list[str]
    noun: str = "subgroup"


def listing(result: Result) -> Listing:
    shown = list(result.subgroups)
    labels = [str(rank) for rank in range(1, len(shown) + 1)]
    heading = []
    if not shown:
        heading.append("Nothing stands out.")
        if result.closest_miss:
            heading[-1] += " The closest miss is not significant, and may well be chance:"
            shown, labels = [result.closest_miss], ["-"]
    heading.insert(0, _headline(result, shown))
    descriptions = list(map(description_parts, shown))
    notes = [printable(note) for note in result.notes]
    return Listing(
        [printable(line) for line in heading], labels, descriptions, figure_columns(result, shown), notes
    )


def description_parts(subgroup: Subgroup) -> list[str]:
    """The description, in the pieces that should each stay on one line."""
    first, *others = [condition_text(each) for each in subgroup.conditions] or [EVERYTHING]
    return [first, *(f"and {text}" for text in others)]


def writer(result: Result, shown: Sequence[Subgroup]) -> Callable[[float], str]:
    if result.target.model:
        return model_text.writer(result, shown)
    if result.target.kind == "mean":
        return figures.amounts(result.population.mean or 0.0, [subgroup.mean for subgroup in shown])
    return partial(figures.percent, decimals=1)


def statistic_name(result: Result) -> str:
    target = result.target
    return model_text.heading(target) if target.model else "mean" if target.kind == "mean" else "share"


def _headline(result: Result, shown: Sequence[Subgroup]) -> str:
    target, population = result.target, result.population
    rows = figures.rows(population.size)
    if within := result.options.get("within"):
        rows += f" with {within}"
    search = "Exact search." if result.exact else "Search not exhaustive."
    if drivers := result.options.get("adjust_for"):
        search = f"Adjusted for {', '.join(drivers)}. {search}"
    if target.model:
        return f"{model_text.overall(result, rows)} {search}"
    if target.kind == "classes" or population.mean is None:
        return f"Each class of {target.name} against the rest, in {rows}. {search}"
    overall = writer(result, shown)(population.mean)
    if target.kind == "mean":
        return f"Mean of {target.name}: {overall} in {rows}. {search}"
    value = "" if target.value is None else f" = {value_text(target.value)}"
    return f"Share of {target.name}{value}: {overall} of {rows}. {search}"


def figure_columns(result: Result, shown: Sequence[Subgroup]) -> dict[str, list[str]]:
    write = writer(result, shown)
    quality = result.options.get("quality", "auto")
    quality = "z" if quality == "auto" else quality
    is_mean, by_class = result.target.kind in ("mean", "model"), result.target.kind == "classes"
    is_model = result.target.kind == "model"

    def interval(low: float, high: float) -> str:
        return f"{write(low)} to {write(high)}" if is_mean else f"{write(low)[:-1]}-{write(high)}"

    cells: dict[str, Callable[[Subgroup], str]] = {
        "class": lambda s: printable(value_text(s.value)) if by_class and s.value is not None else "",
        "rows": lambda s: f"{s.size:,}",
        statistic_name(result): lambda s: write(s.mean),
        "outside": lambda s: "" if s.outside is None else write(s.outside),
        "expected": lambda s: "" if s.expected is None else write(s.expected),
        "overall": lambda s: write(s.baseline) if by_class or s.baseline != result.population.mean else "",
        "lift": lambda s: _lift(s.lift) if figures.has_lift(s.mean, s.baseline) and not is_model else "",
        "interval": lambda s: interval(*s.interval) if s.interval else "",
        quality if quality in ("z", "chi2", "wracc") else "quality": lambda s: figures.short(s.quality),
        "p": lambda s: "" if s.p_value is None else figures.p_value(s.p_value),
    }
    columns = {name: [cell(subgroup) for subgroup in shown] for name, cell in cells.items()}
    return {name: column for name, column in columns.items() if any(column)}


def _lift(lift: float) -> str:
    return f"{lift:.2f}" if lift < 10 else figures.short(lift)
