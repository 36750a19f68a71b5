"""The charts of clusters: by size and score, and their profiles."""

from collections.abc import Sequence
from typing import NamedTuple

import altair as alt

from standout import figures
from standout.errors import InputError, unknown
from standout.hotspots import text as hotspot_text
from standout.hotspots.naming import signed_strengths, strength, trait_name, trait_writer
from standout.hotspots.profile import Trait
from standout.hotspots.text import HotResult, Profiled
from standout.patterns.subgroup import Subgroup
from standout.patterns.text import printable
from standout.present.charts import kinds, style
from standout.present.charts.ladder import Ladder, span
from standout.present.charts.plane import Dot, Extent, Plane
from standout.present.charts.scene import Entry, Scene
from standout.present.charts.style import Chart

_CHANCE = "Nothing stands out: the differences in the target may well be chance."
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
    shown, baseline = result.scores[:_DOTS], result.baseline
    table = hotspot_text.listings(result)[1]
    hot, hot_labels = (
        style.LOW if result.options.get("direction") == "low" else style.HIGH,
        hotspot_text.hot_labels(result),
    )
    dots, numbers = [], _numbers(list(result.names))
    for each, number, name, traits in zip(shown, numbers, table.labels, table.descriptions, strict=False):
        hint = f"Cluster {name}: {scene.write(each.score)} in {figures.rows(each.size)}; {' '.join(traits)}"
        colour = hot if each.label in hot_labels else style.MUTED
        dots.append(Dot(each.size, each.score, number, [result.names[each.label]], colour, hint))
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
        plane.chart(dots, *plane.guides(baseline, bars), shape="square"),
        "Clusters by size and score",
        f"The dashed line is all rows: {scene.write(baseline)}. Bars are 95% intervals.",
        "" if result.stands_out else _CHANCE,
        _left_out("hottest", len(shown), len(result.scores)),
    )


def _profiles(result: HotResult, scene: Scene) -> Chart:
    scores = [scene.write(each.score) for each in result.scores]
    first = ProfileLine(scene.measure, scene.write(result.baseline), scores, [0.0] * len(scores))
    return profiles(result, first, "hottest", scene.width, "" if result.stands_out else _CHANCE)


def profiles(result: Profiled, first: "ProfileLine", leading: str, width: int, warning: str) -> Chart:
    """The clusters' traits, below a `first` line of their own figures. `leading` says which come first."""
    every = list(result.names)
    shown = every[: min(width // _WIDTH_A_CLUSTER, 30)]
    labels = [printable(str(each)) for each in shown]
    strengths = {each: max(strength(each, at) for at in range(len(shown))) for each in result.traits}
    ranked = sorted(strengths, key=strengths.__getitem__, reverse=True)[:_TRAITS]
    traits = [each for at, each in enumerate(ranked) if at < 5 or strengths[each] >= _MARKED]
    lines = [
        first._replace(texts=first.texts[: len(shown)], gaps=first.gaps[: len(shown)]),
        *(_line(each, result, len(shown)) for each in traits),
    ]
    ladder = Ladder(width, [[each.name] for each in lines], {"overall": [each.overall for each in lines]})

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
    squares, texts = ladder.matrix(labels if fit(labels) else _numbers(every)[: len(shown)], cells)
    shade = alt.Fill("gap:Q", legend=None).scale(
        domain=[-_FULL_COLOUR, 0, _FULL_COLOUR],
        range=["#62b0de", "#f8f9fa", "#ee9552"],
        clamp=True,
        interpolate="rgb",
    )
    remarks = [
        warning,
        f"A column for each cluster, {leading} first. Orange is above the overall figure, and blue below.",
        _left_out(leading, len(shown), len(every)),
        f"The {len(traits)} most marked of {len(strengths):,} traits." * (len(traits) < len(strengths)),
    ]
    chart = ladder.chart(squares.mark_rect(stroke="white").encode(fill=shade), *texts)
    return style.finish(chart, "What sets each cluster apart", [" ".join(filter(None, remarks))], width)


class ProfileLine(NamedTuple):
    name: str
    overall: str
    texts: list[str]
    gaps: list[float]


def _line(trait: Trait, result: Profiled, clusters: int) -> ProfileLine:
    insides = trait.inside[:clusters]
    write = trait_writer(trait, result.kinds[trait.column], [x for x in insides if x is not None])
    return ProfileLine(
        trait_name(trait),
        write(trait.overall),
        ["" if each is None else write(each) for each in insides],
        signed_strengths(trait)[:clusters].tolist(),
    )


def _numbers(labels: Sequence[int | str]) -> list[str]:
    """The clusters' own labels if they fit in a dot, or else their ranks."""
    do_fit = all(isinstance(label, int) or len(label) < 3 for label in labels)
    return list(map(str, labels if do_fit else range(1, len(labels) + 1)))


def _left_out(leading: str, shown: int, total: int) -> str:
    return f"The {leading} {shown} of {total:,} clusters." if shown < total else ""


_KINDS = {"clusters": _clusters, "profiles": _profiles}
