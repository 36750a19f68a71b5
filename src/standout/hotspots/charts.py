"""The charts of clusters: by size and score, and their profiles."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import altair as alt

from standout import figures
from standout.errors import InputError, unknown
from standout.hotspots import text as hotspot_text
from standout.hotspots.profile import Trait
from standout.hotspots.scoring import Cluster
from standout.hotspots.text import HotResult
from standout.patterns.subgroup import Subgroup
from standout.patterns.text import printable
from standout.present.charts import kinds, style
from standout.present.charts.ladder import Ladder, span
from standout.present.charts.plane import Dot, Extent, Plane
from standout.present.charts.scene import Entry, Scene
from standout.present.charts.style import Chart

_DOTS = 99
_TRAITS = 16
_WIDTH_A_CLUSTER = 68
_MARKED = 0.2
_FULL_COLOUR = 1.5  # In standard deviations.


def plot(result: HotResult, kind: str, subgroup: int | Subgroup | None, width: int | None) -> Chart:
    if not isinstance(kind, str) or kind not in (*kinds.KINDS, *_KINDS):
        raise unknown("chart", kind, available(result, subgroup))
    if kind in kinds.KINDS:
        return kinds.plot(result, kind, subgroup, width)
    if subgroup is not None:
        raise InputError(f"The chart {kind!r} shows the clusters, so it takes no subgroup.")
    entries = [Entry("", each) for each in hotspot_text.as_subgroups(result)]
    return _KINDS[kind](result, Scene(result, entries, 0, style.checked_width(width)))


def available(result: HotResult, subgroup: int | Subgroup | None) -> list[str]:
    return [*kinds.available(result, subgroup), *(_KINDS if subgroup is None else ())]


def _clusters(result: HotResult, scene: Scene) -> Chart:
    shown, baseline = result.scores[:_DOTS], result.population.mean or 0.0
    table = hotspot_text.listings(result)[1]
    sign = -1 if result.options.get("direction") == "low" else 1
    hot = style.LOW if sign < 0 else style.HIGH
    dots, numbers = [], _numbers(result.scores)
    for each, number, name, traits in zip(shown, numbers, table.labels, table.descriptions, strict=False):
        hint = f"Cluster {name}: {scene.write(each.score)} in {figures.rows(each.size)}; {' '.join(traits)}"
        colour = hot if sign * (each.score - baseline) > 0 else style.MUTED
        key = [traits[0].removesuffix(",") if number == name else name]
        dots.append(Dot(each.size, each.score, number, key, colour, hint))
    bars = style.marks(
        {"x": each.size, "y": each.interval[0], "end": each.interval[1], "colour": dot.colour}
        for each, dot in zip(shown, dots, strict=True)
    )
    sizes, ends = (
        [each.size for each in shown],
        [end for each in shown for end in (each.score, *each.interval)],
    )
    plane = Plane(
        scene.width,
        Extent("Rows", min(sizes) / 1.3, max(sizes) * 1.3, ",~f", is_log=True),
        Extent(scene.measure, *span([baseline, *ends], scene.is_share), scene.number_format),
    )
    return scene.finish(
        plane.chart(dots, *plane.guides(baseline, bars)),
        "Clusters by size and score",
        f"The dashed line is all rows: {scene.write(baseline)}. Bars are 95% intervals.",
        "The key has each one's most marked trait (and its overall figure)."
        * (numbers == table.labels and scene.width >= style.NARROW),
        _left_out(result, len(shown)),
    )


def _profiles(result: HotResult, scene: Scene) -> Chart:
    shown = result.scores[: min(scene.width // _WIDTH_A_CLUSTER, 30)]
    labels = [printable(str(each.label)) for each in shown]
    strengths = {
        each: max(hotspot_text.strength(each, at) for at in range(len(shown))) for each in result.traits
    }
    ranked = sorted(strengths, key=strengths.__getitem__, reverse=True)[:_TRAITS]
    traits = [each for at, each in enumerate(ranked) if at < 5 or strengths[each] >= _MARKED]
    scores = [scene.write(each.score) for each in shown]
    lines = [
        _Line(scene.measure, scene.write(result.population.mean or 0.0), scores, [0.0] * len(shown)),
        *(_line(each, result, len(shown)) for each in traits),
    ]
    ladder = Ladder(
        scene.width, [[each.name] for each in lines], {"overall": [each.overall for each in lines]}
    )

    def fit(texts: Sequence[str]) -> bool:
        return max(map(style.text_width, texts)) <= ladder.step(len(shown)) + 2

    # Where figures have no room, arrows still tell high from low without colour.
    cells = [
        [
            {"gap": gap, "hint": f"Cluster {label}, {line.name}: {text or 'none'}"}
            | {"cell": text if fit(line.texts) else "↑" * (gap > _MARKED) + "↓" * (gap < -_MARKED)}
            for label, text, gap in zip(labels, line.texts, line.gaps, strict=True)
        ]
        for line in lines
    ]
    squares, texts = ladder.matrix(labels if fit(labels) else _numbers(result.scores)[: len(shown)], cells)
    shade = alt.Fill("gap:Q", legend=None).scale(
        domain=[-_FULL_COLOUR, 0, _FULL_COLOUR],
        range=["#62b0de", "#f8f9fa", "#ee9552"],
        clamp=True,
        interpolate="rgb",
    )
    return scene.finish(
        ladder.chart(squares.mark_rect(stroke="white").encode(fill=shade), *texts),
        "What sets each cluster apart",
        "A column for each cluster, hottest first. Orange is above the overall figure, and blue below.",
        _left_out(result, len(shown)),
        f"The {len(traits)} most marked of {len(strengths):,} traits." * (len(traits) < len(strengths)),
    )


class _Line(NamedTuple):
    name: str
    overall: str
    texts: list[str]
    gaps: list[float]


def _line(trait: Trait, result: HotResult, clusters: int) -> _Line:
    insides = trait.inside[:clusters]
    write = hotspot_text.trait_writer(
        trait, result.kinds[trait.column], [x for x in insides if x is not None]
    )
    return _Line(
        hotspot_text.trait_name(trait),
        write(trait.overall),
        ["" if each is None else write(each) for each in insides],
        [math.copysign(hotspot_text.strength(trait, at), trait.difference(at)) for at in range(clusters)],
    )


def _numbers(shown: Sequence[Cluster]) -> list[str]:
    """The clusters' own labels if they fit in a dot, or else their ranks."""
    labels = [str(each.label) for each in shown]
    return (
        labels
        if all(isinstance(each.label, int) or len(each.label) < 3 for each in shown)
        else [str(rank) for rank in range(1, len(shown) + 1)]
    )


def _left_out(result: HotResult, shown: int) -> str:
    return f"The hottest {shown} of {len(result.scores):,} clusters." if shown < len(result.scores) else ""


_KINDS = {"clusters": _clusters, "profiles": _profiles}
