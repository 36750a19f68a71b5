"""The words and numbers of a model target."""

from collections.abc import Callable, Sequence

from standout import figures
from standout.patterns.subgroup import Subgroup, TargetInfo
from standout.patterns.text import value_text
from standout.present.result import Result

# The heading of each kind's statistic, and what it means.
STATISTICS = {
    "Correlation": ("r", "Pearson's correlation in those rows, from -1 to 1."),
    "Regression": ("slope", "How much y rises in those rows when x rises by 1."),
    "Effect": ("effect", "The mean outcome of the treated, less that of the others, in those rows."),
    "Rate": ("rate", "The events in those rows, divided by their exposure."),
    "AUC": (
        "AUC",
        "The chance that a positive outranks a negative in those rows. 0.5 is no better than chance.",
    ),
    "Distribution": (
        "Hellinger",
        "The distance from the distribution in all rows: 0 if equal, 1 if disjoint.",
    ),
    "Means": ("distance", "The distance from the means in all rows, in standard deviations (Mahalanobis)."),
}


def kind(target: TargetInfo) -> str:
    return target.model.kind if target.model else ""


def heading(target: TargetInfo) -> str:
    return STATISTICS.get(kind(target), ("statistic",))[0]


def glossary(target: TargetInfo) -> dict[str, str]:
    terms = dict(STATISTICS.values()) | {"outside": "The same figure in all the other rows."}
    return terms | ({"z": "The root of the chi-square statistic."} if is_distance(target) else {})


def counted(target: TargetInfo) -> str:
    """The model's first column, and the value of it that counts."""
    name = target.model.columns[0] if target.model else target.name
    return name if target.value in (None, True) else f"{name} = {value_text(target.value)}"


def side_by_side(one: float, other: float) -> tuple[str, str]:
    """Two numbers with the digits that the larger needs, and enough to tell them apart."""
    write = figures.amounts(max(one, other, key=abs), [one, other])
    return write(one), write(other)


def is_distance(target: TargetInfo) -> bool:
    return kind(target) in ("Distribution", "Means")


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def measure(target: TargetInfo) -> str:
    """The statistic's name, for an axis."""
    if is_distance(target):
        return f"Distance from the overall {target.name}"
    return capitalised(target.name)


def writer(result: Result, shown: Sequence[Subgroup]) -> Callable[[float], str]:
    if kind(result.target) in ("Correlation", "AUC", "Distribution"):
        return lambda number: f"{number:z.3f}"
    numbers = [number for each in shown for number in (each.mean, each.outside) if number is not None]
    # An effect or a slope may be next to 0 overall, which is no reason for more digits.
    numbers.append(result.population.mean or 0.0)
    largest = max(numbers, key=abs)
    return figures.amounts(largest, [min(numbers), max(numbers)])


def overall(result: Result, rows: str) -> str:
    if is_distance(result.target):
        return f"{capitalised(result.target.name)} in {rows}."
    figure = writer(result, result.subgroups)(result.population.mean or 0.0)
    return f"{measure(result.target)}: {figure} in {rows}."


def finding(subgroup: Subgroup, result: Result) -> str:
    """Such as: the slope of price on area is 3.10, against 1.20 in the other rows."""
    target, write, fit = result.target, writer(result, [subgroup]), subgroup.fit
    within = result.options.get("within")
    others = f"in the other rows with {within}" if within else "in the other rows"
    if subgroup.outside is not None:
        return f"the {target.name} is {write(subgroup.mean)}, against {write(subgroup.outside)} {others}"
    if not (fit and target.model):
        return f"the distance from the overall {target.name} is {write(subgroup.mean)}"
    labels = target.model.labels
    gaps = [one - other for one, other in zip(fit.inside, fit.outside, strict=True)][-len(labels) :]
    if kind(target) == "Means":
        at = max(range(len(labels)), key=lambda at: abs(gaps[at]))
        inside, outside = side_by_side(fit.inside[at], fit.outside[at])
        most = f"the average {labels[at]} is {inside}, against {outside}"
        return f"the {target.name} differ; above all, {most} {others}"
    at = gaps.index(max(gaps))
    most = f"{figures.percent(fit.inside[at])} are {labels[at]}, against {figures.percent(fit.outside[at])}"
    return f"the {target.name} differs; above all, {most} {others}"
