"""The report on subgroups."""

from standout.present import embedding, notebook
from standout.present.charts.kinds import plot
from standout.present.listing import listing
from standout.present.result import Result


def render(result: Result) -> str:
    chart = embedding.svg(plot(result, "overview", None, None))
    return f'<!doctype html><meta charset="utf-8">{chart}{notebook.render(listing(result), ())}'
