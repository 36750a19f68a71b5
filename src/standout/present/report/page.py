"""A report as plain data, and its HTML.

Charts go in as SVG, so the file needs no script to be read, mailed or printed. Every list and text has a
limit, which keeps the file under 2 MB whatever the data.
"""

import base64
import hashlib
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from importlib import metadata, resources
from itertools import islice
from typing import NamedTuple

import jinja2
from markupsafe import Markup

from standout.patterns.text import printable
from standout.present import embedding
from standout.present.charts.style import Chart, clipped
from standout.present.listing import Listing

SENTENCES = 10
TABLE_ROWS = 200
CARDS = 20
CARD_WIDTH = 400
_NOTES = 60
_LONGEST_CODE = 8_000
_BYTES_FOR_CHARTS = 1_250_000  # The limits on text keep the rest under 700,000.
_BYTES_FOR_A_CHART = 130_000
_WIDE, _NARROW = 836, 360


class Finding(NamedTuple):
    text: str
    direction: str = "high"


@dataclass(frozen=True)
class Card:
    """`facts` are figures by name."""

    label: str
    title: str
    direction: str
    facts: Mapping[str, str]
    charts: Sequence[Chart]
    remarks: Sequence[str]
    sql: str


class Section(NamedTuple):
    """A heading, a few lines and a picture."""

    heading: str
    lines: Sequence[str]
    draw: Callable[[int], Chart]


@dataclass(frozen=True, kw_only=True)
class Page:
    """`count` things were found. Figures draw themselves at a given width, and cards are made on demand.

    The page opens with the `lead`, three sentences for someone who knows no statistics, and the first figure.
    """

    kicker: str
    title: str
    lead: Sequence[str]
    count: int
    findings: Sequence[Finding]
    caveat: str = ""
    figures: Sequence[Callable[[int], Chart]]
    after_findings: Section | None = None
    table: Listing
    glossary: Mapping[str, str]
    cards: Iterable[Card] = ()
    appendix: Mapping[str, Callable[[int], Chart]] = field(default_factory=dict)
    method: Sequence[str]
    code: str


def render(page: Page, data_name: str) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"clipped": clipped, "svg": _svg, "thousands": "{:,}".format}
    environment.globals |= {"longest_code": _LONGEST_CODE}
    if not embedding.can_draw():
        cards_alone = (replace(card, charts=()) for card in page.cards)
        method = [embedding.NO_RENDERER, *page.method]
        page = replace(page, figures=(), appendix={}, cards=cards_alone, method=method)
    figures = [_figure(draw) for draw in page.figures]
    appendix = {heading: _figure(draw) for heading, draw in page.appendix.items()}
    draw = page.after_findings.draw if page.after_findings and embedding.can_draw() else None
    picture = _figure(draw) if draw else ""
    used = sum(len(each.encode()) for each in (*figures, *appendix.values(), picture))
    cards = []
    for card in islice(page.cards, CARDS):
        text = Markup(environment.get_template("card.html").render(card=card))
        if (used := used + len(text.encode())) > _BYTES_FOR_CHARTS:
            break
        cards.append(text)
    script = _asset("report.js")
    return environment.get_template("report.html").render(
        page=page,
        data_name=printable(data_name),
        today=date.today(),
        rows=list(zip(page.table.labels, page.table.descriptions, *page.table.columns.values(), strict=True)),
        figures=figures,
        picture=picture,
        appendix=appendix,
        cards=cards,
        notes=page.table.notes[:_NOTES],
        style=Markup(_asset("report.css")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        version=metadata.version("standout"),
    )


def _asset(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text(encoding="utf-8")


def _figure(draw: Callable[[int], Chart]) -> Markup:
    """A chart at two widths, of which the style sheet shows the one that fits."""
    both = Markup('<figure class="wide">{}</figure>\n<figure class="narrow">{}</figure>')
    return both.format(_svg(draw(_WIDE)), _svg(draw(_NARROW)))


def _svg(chart: Chart) -> Markup:
    text = embedding.svg(chart)
    # Marks repeat long names for screen readers, which have the table too.
    return Markup(
        re.sub(r' aria-label="[^"<>]*"(?=[^<>]*>)', "", text)
        if len(text.encode()) > _BYTES_FOR_A_CHART
        else text
    )
