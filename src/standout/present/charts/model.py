"""A model target's fit inside one subgroup, beside its fit in all the other rows."""

import altair as alt

from standout.present.charts import style
from standout.present.charts.ladder import Ladder, span
from standout.present.charts.scene import Scene
from standout.present.charts.style import Chart
from standout.targets.wording import Curves, Dots


def model(scene: Scene) -> Chart:
    result = scene.result
    drawing = result.wording.chart(result.target, scene.subgroups[0], scene.write)
    chart = _curves(scene, drawing) if isinstance(drawing, Curves) else _dots(scene, drawing)
    return scene.finish(chart, drawing.title, scene.subject, drawing.remark)


def _curves(scene: Scene, curves: Curves) -> Chart:
    subgroup, name = scene.subgroups[0], scene.result.wording.heading
    sides = {
        f"Outside: {name} = {scene.write(subgroup.outside or 0.0)}": curves.outside,
        f"Inside: {name} = {scene.write(subgroup.mean)}": curves.inside,
    }
    records = style.marks(
        {"x": x, "y": y, "step": at, "side": side}
        for side, points in sides.items()
        for at, (x, y) in enumerate(points)
    )
    across, up = curves.axes
    scale = (
        alt.Scale(domain=list(curves.domain))
        if curves.domain
        else alt.Scale(zero=False, nice=False, padding=12)
    )
    legend = alt.Legend(title=None, direction="vertical", labelLimit=0, symbolType="stroke", offset=8)
    colours = alt.Scale(domain=list(sides)[::-1], range=[scene.colour(subgroup), style.GREY])
    chart = records.mark_line().encode(
        x=alt.X("x:Q", scale=scale, axis=style.axis(across, scene.width - 70)),
        y=alt.Y("y:Q", scale=scale, axis=style.axis(up, 220, tickCount=4)),
        order="step:Q",
        color=alt.Color("side:N", legend=legend, scale=colours),
        strokeWidth=alt.StrokeWidth("side:N", legend=None).scale(domain=list(sides), range=[2, 3.5]),
        **style.hint("side"),
    )
    return style.fitted(chart, scene.width, 220)


def _dots(scene: Scene, dots: Dots) -> Chart:
    places, (own_texts, other_texts) = dots.places, map(list, dots.texts)
    ladder = Ladder(
        scene.width, [[label] for label in dots.labels], {"inside": own_texts, "outside": other_texts}
    )
    rows = ladder.marks(
        [
            {"inside": inside, "outside": outside, "hint": f"{label}: {own} inside, {other} outside"}
            for label, inside, outside, own, other in zip(
                dots.labels, places.inside, places.outside, own_texts, other_texts, strict=True
            )
        ]
    ).encode(**style.pixels(y="y"))
    colour = scene.colour(scene.subgroups[0])
    domain = span([*places.inside, *places.outside, *[0.0] * dots.from_zero], False)
    inside, outside = (
        ladder.x(side, dots.axis, domain, dots.number_format) for side in ("inside", "outside")
    )
    return ladder.chart(
        rows.mark_rule(color=colour, opacity=0.35, strokeWidth=2, aria=False).encode(
            x=inside, x2=alt.X2("outside:Q")
        ),
        rows.mark_point(color=style.MUTED, fill="white", opacity=1, size=70, aria=False).encode(x=outside),
        rows.mark_circle(color=colour, opacity=1, size=110).encode(x=inside, **style.hint()),
    )
