"""What the page can ask for. Each action takes the workspace and JSON arguments, and answers with JSON.

A subgroup is named by its `run`, its description `where`, and the class `value` if the run has several.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar, get_args

import numpy as np

from standout.errors import InputError
from standout.explorer import charts, exports, results, targets
from standout.explorer.columns import profiles
from standout.explorer.comparing import comparison
from standout.explorer.focus import Focus
from standout.explorer.miners import MINERS, find_miner
from standout.explorer.rows import page_of_rows
from standout.explorer.targets import ChosenTarget
from standout.explorer.workspace import Pin, Workspace
from standout.patterns.sql import DIALECTS
from standout.patterns.text import describe
from standout.present.listing import writer
from standout.table.column import Kind

Json = dict[str, Any]
Action = TypeVar("Action", bound=Callable[..., Json])

ACTIONS: dict[str, Callable[..., Json]] = {}
MOST_PINS = 12


def action(function: Action) -> Action:
    ACTIONS[function.__name__] = function
    return function


@action
def overview(space: Workspace) -> Json:
    return {
        "dataset": space.dataset and space.dataset.summary(),
        "kinds": get_args(Kind),
        "dialects": DIALECTS,
        "targets": {name: kind._asdict() for name, kind in targets.kinds().items()},
        **runs(space),
    }


@action
def runs(space: Workspace) -> Json:
    searches = list(space.searches.values())
    return {"runs": [each.summary() for each in searches], "pins": [pin._asdict() for pin in space.pins]}


@action
def read_again(space: Workspace, reading: Json) -> Json:
    space.dataset = space.open_dataset.read_again(reading)
    return {"dataset": space.dataset.summary()}


@action
def columns(space: Workspace, text: str = "", start: int = 0) -> Json:
    return profiles(space.open_dataset.table, text, start)


@action
def preview(space: Workspace, start: int = 0, first_column: int = 0) -> Json:
    table = space.open_dataset.table
    return page_of_rows(table, np.arange(len(table)), [], start, first_column)


@action
def measures(space: Workspace, column: str, kind: str = targets.PLAIN, in_turn: bool = True) -> Json:
    return targets.measures(space.open_dataset.table.column(column), kind, in_turn)


@action
def form(space: Workspace, miner: str) -> Json:
    return {"fields": find_miner(miner).form()}


@action
def start(space: Workspace, miner: str, options: Json, target: Json | None = None) -> Json:
    dataset, chosen = space.open_dataset, find_miner(miner)
    aim = None if chosen.takes_baskets else ChosenTarget.chosen(dataset.table, **target or {})
    return {"run": space.start(dataset, chosen, aim, options).number}


@action
def search_inside(space: Workspace, run: int, where: str, value: str | None = None) -> Json:
    """With the run's own data, target and options."""
    focus, miner = _focus(space, run, where, value), MINERS["subgroups"]
    search = focus.search
    assert search.target
    target = replace(search.target, value=focus.value)
    options = {name: given for name, given in search.options.items() if name in miner.offered}
    within = describe(focus.conditions) if focus.conditions else None
    return {"run": space.start(search.dataset, miner, target, options | {"within": within}).number}


@action
def cancel(space: Workspace, run: int) -> Json:
    space.search(run).cancel()
    return runs(space)


@action
def discard(space: Workspace, run: int) -> Json:
    space.discard(run)
    return runs(space)


@action
def result(
    space: Workspace, run: int, text: str = "", sort: str = "#", descending: bool = False, start: int = 0
) -> Json:
    return results.results(space.search(run), text, sort, descending, start)


@action
def clusters(space: Workspace, run: int) -> Json:
    return results.clusters(space.search(run))


@action
def result_chart(space: Workspace, run: int, width: int, kind: str | None = None) -> Json:
    return charts.result_chart(space.search(run), kind, width)


@action
def export(space: Workspace, run: int, form: str, dialect: str | None = None) -> Json:
    return exports.export(space.search(run), form, dialect)


@action
def subgroup(space: Workspace, run: int, where: str, value: str | None = None) -> Json:
    focus = _focus(space, run, where, value)
    return focus.figures() | focus.editor()


@action
def zoom(
    space: Workspace,
    run: int,
    where: str,
    value: str | None = None,
    text: str = "",
    start: int = 0,
    by_contrast: bool = True,
    expanded: Sequence[str] = (),
) -> Json:
    focus = _focus(space, run, where, value)
    write = writer(focus.search.findings, focus.search.findings.subgroups)
    return space.lens(focus.search).zoom(focus.own, focus.value, write, text, start, by_contrast, expanded)


@action
def subgroup_charts(space: Workspace, run: int, where: str, width: int, value: str | None = None) -> Json:
    return charts.subgroup_charts(_focus(space, run, where, value), width)


@action
def subgroup_sql(
    space: Workspace, run: int, where: str, value: str | None = None, dialect: str | None = None
) -> Json:
    return {"text": exports.query(_focus(space, run, where, value).measured()[0], dialect)}


@action
def rows(
    space: Workspace, run: int, where: str, value: str | None = None, start: int = 0, first_column: int = 0
) -> Json:
    focus = _focus(space, run, where, value)
    assert focus.search.target
    leading = [*focus.search.target.columns, *(each.column for each in focus.conditions)]
    return page_of_rows(focus.search.dataset.table, focus.members(), leading, start, first_column)


@action
def export_rows(space: Workspace, run: int, where: str, value: str | None = None) -> Json:
    focus = _focus(space, run, where, value)
    return exports.export_rows(focus.search, focus.members())


@action
def pin(space: Workspace, run: int, where: str, value: str | None = None) -> Json:
    figures = _focus(space, run, where, value).figures()
    if (new := Pin(run, figures["where"], figures["value"])) not in space.pins:
        if len(space.pins) >= MOST_PINS:
            raise InputError(f"Up to {MOST_PINS} subgroups can be pinned. Unpin one first.")
        space.pins.append(new)
    return runs(space)


@action
def unpin(space: Workspace, run: int, where: str, value: str | None = None) -> Json:
    space.pins = [each for each in space.pins if each != (run, where, value)]
    return runs(space)


@action
def compare(space: Workspace) -> Json:
    return comparison([_focus(space, *each) for each in space.pins])


def _focus(space: Workspace, run: int, where: str, value: str | None) -> Focus:
    return Focus.of(space.search(run), where, value)
