"""A result as headed columns of text, for the terminal and the notebook alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from standout import figures
from standout.patterns.subgroup import Subgroup
from standout.patterns.text import EVERYTHING, printable, value_text
from standout.present.coverage import coverage, tells_of_total
from standout.present.result import Result
from standout.present.sentences import own_conditions

NOTHING = "Nothing stands out."

_MOSTLY_NEW = 2 / 3  # If every line adds this share of its rows, its own figures say what it adds.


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
        heading.append("No group stands out, but some columns matter." if result.drivers else NOTHING)
        if result.closest_miss:
            heading[-1] += " The closest miss is not significant, and may well be chance:"
            shown, labels = [result.closest_miss], ["-"]
    heading.insert(0, _headline(result, shown))
    heading += _summary(result, shown)
    descriptions = [description_parts(each, result) for each in shown]
    notes = [printable(note) for note in result.notes]
    return Listing(
        [printable(line) for line in heading], labels, descriptions, figure_columns(result, shown), notes
    )


def description_parts(subgroup: Subgroup, result: Result) -> list[str]:
    """The description, in the pieces that should each stay on one line."""
    first, *others = [each.text for each in own_conditions(subgroup, result)] or [EVERYTHING]
    return [first, *(f"and {text}" for text in others)]


def writer(result: Result, shown: Sequence[Subgroup]) -> Callable[[float], str]:
    return result.wording.writer(result, shown)


def _headline(result: Result, shown: Sequence[Subgroup]) -> str:
    rows = figures.rows(result.population.size)
    if within := result.options.get("within"):
        rows += f" with {within}"
    search = "Exact search." if result.exact else "Search not exhaustive."
    if drivers := result.options.get("adjust_for"):
        search = f"Adjusted for {', '.join(drivers)}. {search}"
    return f"{result.wording.headline(result, writer(result, shown), rows)} {search}"


def _summary(result: Result, shown: Sequence[Subgroup]) -> list[str]:
    covered = coverage(result, shown)
    if len(covered) < 2 or covered[-1].part is None:
        return []
    total, (rows, part) = result.wording.total(result.target), covered[-1]
    return [
        f"These groups hold {figures.percent(part or 0)} of {total}, in {figures.percent(rows)} of the rows."
    ]


def figure_columns(result: Result, shown: Sequence[Subgroup]) -> dict[str, list[str]]:
    write = writer(result, shown)
    quality = result.options.get("quality", "auto")
    has_total = tells_of_total(shown)
    is_named = quality != "auto"
    quality = quality if is_named else "z"
    design = result.design
    misleads = design.dependence or design.wild or design.weights_are == "sampling"  # z allows for none.
    so_far = {id(each): covered.text for each, covered in zip(shown, coverage(result, shown), strict=False)}
    overlaps = any(each.added_size and each.added_size < _MOSTLY_NEW * each.size for each in shown)
    wording, by_class = result.wording, result.target.kind == "classes"
    # Where the overall figure is too close to 0 for one line's lift, it is so for all.
    has_lifts = all(wording.has_lift(result, each) for each in shown if each.mean > each.reference > 0)
    cells: dict[str, Callable[[Subgroup], str]] = {
        "class": lambda s: printable(value_text(s.value)) if by_class and s.value is not None else "",
        "rows": lambda s: f"{s.size:,}",
        wording.heading: lambda s: write(s.mean),
        "outside": lambda s: "" if s.outside is None else write(s.outside),
        "expected": lambda s: "" if s.expected is None else write(s.expected),
        "overall": lambda s: write(s.baseline) if by_class or s.baseline != result.population.mean else "",
        "lift": lambda s: _lift(s.lift) if has_lifts and wording.has_lift(result, s) else "",
        "interval": lambda s: wording.interval(write, *s.interval) if s.interval else "",
        "of total": lambda s: figures.percent(round(s.part_of_total or 0, 9)) if has_total else "",
        "adds": lambda s: (
            f"{s.added_size:,} at {write(s.added_mean)}" if overlaps and s.added_mean is not None else ""
        ),
        "so far": lambda s: so_far.get(id(s), ""),
        # In the default list p is about a line's added rows or its search, and a plain z would disagree.
        quality if quality in ("z", "chi2", "wracc") else "quality": lambda s: (
            ""
            if s.p_value is not None and not is_named and (s.added_size or misleads or not result.subgroups)
            else figures.short(s.quality)
        ),
        "p": lambda s: "" if s.p_value is None else figures.p_value(s.p_value),
    }
    columns = {name: [cell(subgroup) for subgroup in shown] for name, cell in cells.items()}
    return {name: column for name, column in columns.items() if any(column)}


def _lift(lift: float) -> str:
    return f"{lift:.2f}" if lift < 10 else figures.short(lift)
