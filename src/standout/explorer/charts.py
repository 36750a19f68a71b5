"""The results' own charts, as specifications for the page to draw."""

from typing import Any

from standout.explorer.focus import Focus
from standout.explorer.search import Search


def result_chart(search: Search, kind: str | None, width: int) -> dict[str, Any]:
    """One chart of the whole result, and the kinds to choose from."""
    kinds = search.result.plot_kinds()
    kind = kind if kind in kinds else kinds[0]
    return {"kinds": kinds, "kind": kind, "charts": [_spec(search.result.plot(kind, width=width))]}


def subgroup_charts(focus: Focus, width: int) -> dict[str, Any]:
    found, subgroup = focus.search.findings, focus.measured()[0]
    return {"charts": [_spec(found.plot(kind, subgroup, width=width)) for kind in found.plot_kinds(subgroup)]}


def _spec(chart: Any) -> Any:
    return chart.to_dict(validate=False)
