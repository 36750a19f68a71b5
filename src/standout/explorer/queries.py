"""What the page can ask to see. Each query takes the workspace and JSON arguments, and changes nothing.

A subgroup is named by its `run`, its description `where`, and the class `value` if the run has several.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar, get_args

import numpy as np

from standout.explorer import charts, exports, recommending, results, saving, side_tables
from standout.explorer.columns import profiles
from standout.explorer.comparing import comparison
from standout.explorer.examples import EXAMPLES
from standout.explorer.filtering import Filter, filtered
from standout.explorer.focus import Focus
from standout.explorer.rows import page_of_rows
from standout.explorer.workspace import Workspace
from standout.patterns.sql import DIALECTS
from standout.present.listing import writer
from standout.table.column import Kind

Json = dict[str, Any]
Query = TypeVar("Query", bound=Callable[..., Json])

QUERIES: dict[str, Callable[..., Json]] = {}


def query(function: Query) -> Query:
    QUERIES[function.__name__] = function
    return function


@query
def constants(space: Workspace) -> Json:
    examples = {name: each.question for name, each in EXAMPLES.items()}
    # Lists of tags come only from the file itself.
    kinds = [kind for kind in get_args(Kind) if kind != "list"]
    return {"kinds": kinds, "dialects": DIALECTS, "examples": examples}


@query
def columns(space: Workspace, text: str = "", start: int = 0) -> Json:
    dataset = space.state.open_dataset
    return profiles(dataset.table, dataset.columns, text, start) | {"revision": dataset.revision}


@query
def preview(space: Workspace, start: int = 0, first_column: int = 0) -> Json:
    table = space.state.open_dataset.table
    return page_of_rows(table, np.arange(len(table)), [], start, first_column)


@query
def result(
    space: Workspace,
    run: int,
    text: str = "",
    side: str = "",
    sort: str = "",
    descending: bool = False,
    start: int = 0,
) -> Json:
    return results.results(space.state.search(run), Filter(text, side), sort, descending, start)


@query
def side_table(space: Workspace, run: int, name: str) -> Json:
    return side_tables.side_table(space.state.search(run).result, name)


@query
def recommend(space: Workspace, run: int, basket: Sequence[str]) -> Json:
    return recommending.recommendations(space.state.search(run), basket)


@query
def items_like(space: Workspace, run: int, text: str) -> Json:
    return {"items": recommending.items_like(space.state.search(run), text)}


@query
def result_chart(space: Workspace, run: int, width: int, kind: str | None = None) -> Json:
    return charts.result_chart(space.state.search(run), kind, width)


@query
def export(space: Workspace, run: int, form: str, text: str = "", side: str = "") -> Json:
    """Only what the filter keeps."""
    search = space.state.search(run)
    return exports.export(search, filtered(search, Filter(text, side)), form, space.state.sql_dialect)


@query
def export_workspace(space: Workspace) -> Json:
    return saving.as_file(space.settled())


@query
def subgroup(
    space: Workspace, run: int, where: str, value: str | None = None, origin: int | None = None
) -> Json:
    """`origin` is the rank of the finding that an edit began with."""
    focus = _focus(space, run, where, value)
    return focus.figures() | focus.editor() | {"origin": focus.before(origin)}


@query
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


@query
def subgroup_charts(space: Workspace, run: int, where: str, width: int, value: str | None = None) -> Json:
    return charts.subgroup_charts(_focus(space, run, where, value), width)


@query
def subgroup_sql(space: Workspace, run: int, where: str, value: str | None = None) -> Json:
    focus = _focus(space, run, where, value)
    return {"text": exports.query(focus.search, focus.measured()[0], space.state.sql_dialect)}


@query
def rows(
    space: Workspace, run: int, where: str, value: str | None = None, start: int = 0, first_column: int = 0
) -> Json:
    focus = _focus(space, run, where, value)
    leading = [*focus.search.findings.target.columns, *(each.column for each in focus.conditions)]
    return page_of_rows(focus.search.dataset.table, focus.members(), leading, start, first_column)


@query
def export_rows(space: Workspace, run: int, where: str, value: str | None = None) -> Json:
    focus = _focus(space, run, where, value)
    return exports.export_rows(focus.search, focus.members())


@query
def compare(space: Workspace) -> Json:
    return comparison(space.state)


def _focus(space: Workspace, run: int, where: str, value: str | None) -> Focus:
    return Focus.of(space.state.search(run), where, value)
