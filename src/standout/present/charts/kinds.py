"""The charts of subgroups, by name. A new kind is a function of a `Scene`, and a line in `KINDS`."""

from collections.abc import Callable
from numbers import Integral
from typing import NamedTuple

from standout.errors import InputError, unknown, whole_number
from standout.patterns.subgroup import Subgroup
from standout.present import figures
from standout.present.charts import style
from standout.present.charts.contributions import contributions
from standout.present.charts.overview import overview
from standout.present.charts.scene import Entry, Scene
from standout.present.charts.style import Chart
from standout.present.result import Result


class Kind(NamedTuple):
    """`most` subgroups fit in it. `lacks` names what it needs and the scene does not have, if anything."""

    draw: Callable[[Scene], Chart]
    most: int
    lacks: Callable[[Scene], str] = lambda scene: ""


def _lacks_contributions(scene: Scene) -> str:
    return "" if scene.subgroups[0].contributions else "a subgroup whose contributions were measured"


KINDS = {
    "overview": Kind(overview, 30),
    "contributions": Kind(contributions, 1, _lacks_contributions),
}


def plot(result: Result, kind: str, subgroup: int | Subgroup | None, width: int | None) -> Chart:
    if not isinstance(kind, str) or kind not in KINDS:
        raise unknown("chart", kind, KINDS)
    width = style.WIDTH if width is None else whole_number("width", width, 280, 4000)
    scene = _scene(result, KINDS[kind], subgroup, width)
    if not scene.entries:
        remark = f"No subgroup was found in {figures.rows(result.population.size)}."
        return scene.finish(style.fitted(style.marks([]).mark_text(), width, 1), "Nothing stands out", remark)
    if lacking := KINDS[kind].lacks(scene):
        raise InputError(
            f"The chart {kind!r} needs {lacking}. Choose from {', '.join(available(result, subgroup))}."
        )
    return KINDS[kind].draw(scene)


def available(result: Result, subgroup: int | Subgroup | None = None) -> list[str]:
    scenes = {name: _scene(result, kind, subgroup, style.WIDTH) for name, kind in KINDS.items()}
    return [name for name, scene in scenes.items() if scene.entries and not KINDS[name].lacks(scene)] or [
        "overview"
    ]


def _scene(result: Result, kind: Kind, subgroup: int | Subgroup | None, width: int) -> Scene:
    listed = result.subgroups
    if isinstance(subgroup, Subgroup):
        label = str(listed.index(subgroup) + 1) if subgroup in listed else ""
        return Scene(result, [Entry(label, subgroup)], 0, width)
    if subgroup is not None:
        if not isinstance(subgroup, Integral) or not -len(listed) <= subgroup < len(listed):
            places = f" or its position, from 0 to {len(listed) - 1}" if listed else ""
            raise InputError(f"subgroup must be a Subgroup{places}, not {subgroup!r}.")
        return Scene(result, [Entry(str(subgroup % len(listed) + 1), listed[subgroup])], 0, width)
    if not listed and result.closest_miss:
        return Scene(result, [Entry("", result.closest_miss)], 0, width)
    entries = [Entry(str(rank), each) for rank, each in enumerate(listed[: kind.most], 1)]
    return Scene(result, entries, len(listed) - len(entries) if kind.most > 1 else 0, width)
