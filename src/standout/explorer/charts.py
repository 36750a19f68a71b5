"""The results' own charts, as specifications for the page to draw."""

from dataclasses import replace
from typing import Any

from standout.explorer.focus import Focus
from standout.explorer.search import Search
from standout.subgroups.aggregating import spread_in

_OF_ONE = ("distribution", "model", "contributions")


def result_chart(search: Search, kind: str | None, width: int) -> dict[str, Any]:
    """One chart of the whole result, and the kinds to choose from."""
    kinds = [name for name in search.result.plot_kinds() if name not in _OF_ONE]
    if "waterfall" in kinds:
        kinds.remove("overview")  # It is the same chart.
    kind = kind if kind in kinds else kinds[0]
    return {"kinds": kinds, "kind": kind, "charts": [_spec(search.result.plot(kind, width=width))]}


def subgroup_charts(focus: Focus, width: int) -> dict[str, Any]:
    if not focus.own:
        return {"charts": []}
    found, scope, subgroup = focus.search.findings, focus.search.scope, focus.measured()[0]
    if found.wording.has_spread and not found.aggregates.spread(subgroup.conditions):
        # A result keeps the target's spread for its own first subgroups only.
        found = replace(found, aggregates=spread_in(scope, subgroup))
    kinds = [kind for kind in found.plot_kinds(subgroup) if kind in _OF_ONE]
    return {"charts": [_spec(found.plot(kind, subgroup, width=width)) for kind in kinds]}


def _spec(chart: Any) -> Any:
    return chart.to_dict(validate=False)
