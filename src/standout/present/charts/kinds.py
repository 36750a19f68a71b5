"""The charts of subgroups, by name. A new kind is a function of a `Scene`, and a line in `KINDS`."""

from collections.abc import Callable
from dataclasses import replace
from numbers import Integral
from typing import NamedTuple

from standout import figures
from standout.errors import InputError, unknown
from standout.patterns.aggregates import FEWEST_ROWS, MOST_SUBGROUPS
from standout.patterns.subgroup import Subgroup
from standout.present.charts import style
from standout.present.charts.contributions import contributions
from standout.present.charts.distribution import distribution
from standout.present.charts.drivers import drivers
from standout.present.charts.grid import grid
from standout.present.charts.model import model
from standout.present.charts.overlap import measured, overlap
from standout.present.charts.overview import overview
from standout.present.charts.scatter import roc, size_and_effect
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


def _lacks_share(scene: Scene) -> str:
    return "" if scene.is_share else "a target that is a share"


def _lacks_spread(scene: Scene) -> str:
    if not (scene.is_share or scene.result.wording.has_spread):
        return "a target that is a share or a mean"
    if scene.is_share or any(map(scene.spread, scene.subgroups)):
        return ""
    return f"one of a search's first {MOST_SUBGROUPS} subgroups, with at least {FEWEST_ROWS} rows"


def _lacks_fit(scene: Scene) -> str:
    if scene.subgroups[0].fit:
        return ""
    return f"a model target, and one of a search's first {MOST_SUBGROUPS} subgroups"


def _lacks_ratio(scene: Scene) -> str:
    return "" if scene.result.wording.is_ratio else "hazard ratios, from Effect(..., time=)"


def _lacks_pair(scene: Scene) -> str:
    return "" if len(measured(scene)) > 1 else f"two of a search's first {MOST_SUBGROUPS} subgroups"


KINDS = {
    "overview": Kind(overview, 30),
    "forest": Kind(overview, 30, _lacks_ratio),
    "grid": Kind(grid, 11, _lacks_spread),
    "roc": Kind(roc, 500, _lacks_share),
    "size": Kind(size_and_effect, 500),
    "overlap": Kind(overlap, MOST_SUBGROUPS, _lacks_pair),
    "distribution": Kind(distribution, 1, _lacks_spread),
    "model": Kind(model, 1, _lacks_fit),
    "contributions": Kind(contributions, 1, _lacks_contributions),
}


def plot(
    result: Result, kind: str, subgroup: int | Subgroup | None, width: int | None, is_framed: bool = False
) -> Chart:
    if not isinstance(kind, str) or kind not in (*KINDS, "drivers"):
        raise unknown("chart", kind, [*KINDS, "drivers"])
    width = style.checked_width(width)
    if kind == "drivers":
        return drivers(result, width)
    scene = replace(_scene(result, KINDS[kind], subgroup, width), is_framed=is_framed)
    if not scene.entries:
        remark = f"No subgroup was found in {figures.rows(result.population.size)}."
        return style.blank("Nothing stands out", remark, width)
    if lacking := KINDS[kind].lacks(scene):
        raise InputError(
            f"The chart {kind!r} needs {lacking}. Choose from {', '.join(available(result, subgroup))}."
        )
    return KINDS[kind].draw(scene)


def available(result: Result, subgroup: int | Subgroup | None = None) -> list[str]:
    scenes = {name: _scene(result, kind, subgroup, style.WIDTH) for name, kind in KINDS.items()}
    names = [name for name, scene in scenes.items() if scene.entries and not KINDS[name].lacks(scene)]
    return (names or ["overview"]) + ["drivers"] * (subgroup is None and bool(result.drivers))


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
