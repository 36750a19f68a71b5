"""Subgroups as numbered points: ROC space, and size against effect."""

from collections.abc import Sequence
from typing import Any

from standout.present.charts import style
from standout.present.charts.ladder import span
from standout.present.charts.plane import Dot, Extent, Plane
from standout.present.charts.scene import Scene
from standout.present.charts.style import Chart
from standout.stats.roc import hull

Point = tuple[float, float]


def roc(scene: Scene) -> Chart:
    size, points = scene.result.population.size, []
    for each in scene.subgroups:
        positives, hits = round(each.baseline * size), round(each.mean * each.size)
        points.append(((each.size - hits) / max(size - positives, 1), hits / max(positives, 1)))
    is_one = len({each.value for each in scene.subgroups}) == 1
    # Small subgroups would all lie in one corner of the whole square.
    right, top = (min(1.25 * max(*each, 0.01), 1.0) for each in zip(*points, strict=True))
    right, top = (1.0, 1.0) if max(right, top) > 0.6 else (max(right, top / 2), max(top, right / 2))
    across = Extent("Share covered of the other rows", 0, right, "~%")
    up = Extent(f"Share covered of the rows with {scene.outcome}", 0, top, "~%")
    plane = Plane(scene.width, across, up, square=True)

    def line(corners: Sequence[Point], **look: Any) -> Chart:
        records = style.marks({"x": x, "y": y, "step": at} for at, (x, y) in enumerate(corners))
        return records.mark_line(aria=False, clip=True, strokeWidth=1.5, **look).encode(
            x=plane.x, y=plane.y, order="step:Q"
        )

    layers = [line([(0, 0), (1, 1)], color=style.GREY, strokeDash=[4, 3])]
    if is_one:  # Each class has an ROC space of its own, so a hull across classes would mean nothing.
        below = [(x, y) for y, x in hull([(y, x) for x, y in points])]
        layers += [line(corners, color=style.INK) for corners in (hull(points), below) if len(corners) > 2]
    return scene.finish(
        plane.chart(_dots(scene, points), *layers),
        f"ROC space for {scene.outcome}",
        "The dashed line is chance.",
        "The solid line is the convex hull: the best trade-offs among these subgroups." if is_one else "",
        "Only the lower left corner is shown." if top < 1 else "",
    )


def size_and_effect(scene: Scene) -> Chart:
    subgroups = scene.subgroups
    points = [(each.size, each.mean - each.baseline) for each in subgroups]
    bars: list[dict[str, Any]] = [
        {"x": each.size, "y": each.interval[0] - each.baseline, "end": each.interval[1] - each.baseline}
        | {"colour": scene.colour(each)}
        for each in subgroups
        if each.interval
    ]
    effects = [0, *(y for _, y in points), *(bar[end] for bar in bars for end in ("y", "end"))]
    plane = Plane(
        scene.width,
        Extent(
            "Rows",
            min(each.size for each in subgroups) / 1.3,
            scene.result.population.size,
            ",~f",
            is_log=True,
        ),
        Extent(f"Difference from {scene.everyone}", *span(effects, False), scene.number_format),
    )
    return scene.finish(
        plane.chart(_dots(scene, points), *plane.guides(0, style.marks(bars))),
        f"{scene.measure}: size against effect",
        "Subgroups further right hold more rows, and those further from the dashed line differ more.",
        "Bars are 95% intervals." if bars else "",
    )


def _dots(scene: Scene, points: Sequence[Point]) -> list[Dot]:
    return [
        Dot(*point, label, scene.parts(each), scene.colour(each), scene.hint(each))
        for (label, each), point in zip(scene.entries, points, strict=True)
    ]
