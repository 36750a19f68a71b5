"""A model target's fit inside one subgroup, beside its fit in all the other rows."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import altair as alt

from standout import figures
from standout.patterns.subgroup import Fit, ModelInfo
from standout.present import model_text
from standout.present.charts import style
from standout.present.charts.ladder import Ladder, span
from standout.present.charts.scene import Scene
from standout.present.charts.style import Chart

Points = list[tuple[float, float]]
Figures = Sequence[float]

_REACH = math.sqrt(3)  # Evenly spread values end this many standard deviations from their mean.


@dataclass(frozen=True)
class Curves:
    """A curve for each side, from its figures."""

    trace: Callable[[Figures], Points]
    title: str
    remark: str
    axes: tuple[str, str] | None = None  # By default, the model's two columns.

    def __call__(self, scene: Scene, about: ModelInfo, fit: Fit) -> Chart:
        (subgroup,), name = scene.subgroups, model_text.heading(scene.result.target)
        sides = {
            f"Outside: {name} = {scene.write(subgroup.outside or 0.0)}": self.trace(fit.outside),
            f"Inside: {name} = {scene.write(subgroup.mean)}": self.trace(fit.inside),
        }
        records = style.marks(
            {"x": x, "y": y, "step": at, "side": side}
            for side, points in sides.items()
            for at, (x, y) in enumerate(points)
        )
        across, up = self.axes or about.columns
        scale = alt.Scale(domain=[0, 1]) if self.axes else alt.Scale(zero=False, nice=False, padding=12)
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
        return scene.finish(style.fitted(chart, scene.width, 220), self.title, scene.subject, self.remark)


def _line(fit: Figures) -> Points:
    x, y, spread_x, spread_y, r = fit
    return [(x + reach * spread_x, y + reach * r * spread_y) for reach in (-_REACH, _REACH)]


def _ellipse(fit: Figures) -> Points:
    x, y, spread_x, spread_y, r = fit
    lag, angles = math.acos(max(min(r, 1), -1)), (step * math.pi / 30 for step in range(61))
    return [
        (x + _REACH * spread_x * math.cos(at), y + _REACH * spread_y * math.cos(at + lag)) for at in angles
    ]


def _roc(fit: Figures) -> Points:
    return [(0, 0), *zip(fit[: len(fit) // 2], fit[len(fit) // 2 :], strict=True)]


def _pairs(scene: Scene, labels: Sequence[str], places: Fit, cells: Sequence[list[str]], axis: str) -> Chart:
    """A row for each label, with a ring for the other rows and a dot for the subgroup."""
    ladder = Ladder(scene.width, [[label] for label in labels], {"inside": cells[0], "outside": cells[1]})
    rows = ladder.marks(
        [
            {"inside": inside, "outside": outside, "hint": f"{label}: {own} inside, {other} outside"}
            for label, inside, outside, own, other in zip(
                labels, places.inside, places.outside, *cells, strict=True
            )
        ]
    ).encode(**style.pixels(y="y"))
    kind, colour = model_text.kind(scene.result.target), scene.colour(scene.subgroups[0])
    domain = span([*places.inside, *places.outside, *[0.0] * (kind != "Effect")], False)
    inside, outside = (
        ladder.x(side, axis, domain, "~%" if kind == "Distribution" else ",~r")
        for side in ("inside", "outside")
    )
    return ladder.chart(
        rows.mark_rule(color=colour, opacity=0.35, strokeWidth=2, aria=False).encode(
            x=inside, x2="outside:Q"
        ),
        rows.mark_point(color=style.MUTED, fill="white", opacity=1, size=70, aria=False).encode(x=outside),
        rows.mark_circle(color=colour, opacity=1, size=110).encode(x=inside, **style.hint()),
    )


def _finish(scene: Scene, chart: Chart, title: str) -> Chart:
    return scene.finish(chart, title, scene.subject, "Dots are the subgroup, and rings all the other rows.")


def _arms(scene: Scene, about: ModelInfo, fit: Fit) -> Chart:
    write = figures.amounts(fit.outside[0], [*fit.inside, *fit.outside])
    labels = [f"{about.columns[1]} = {arm}" for arm in about.labels]
    measure = "Mean of" if scene.result.target.value is None else "Share with"
    axis = f"{measure} {model_text.counted(scene.result.target)}"
    chart = _pairs(scene, labels, fit, [list(map(write, side)) for side in (fit.inside, fit.outside)], axis)
    return _finish(scene, chart, "Each arm, inside and outside")


def _rates(scene: Scene, about: ModelInfo, fit: Fit) -> Chart:
    sides = fit.inside, fit.outside
    rates = Fit(*((events / exposure,) for events, exposure in sides))
    cells = [[scene.write(rates.inside[0])], [scene.write(rates.outside[0])]]
    inside, outside = (f"{events:,.10g} in {figures.short(exposure)}" for events, exposure in sides)
    chart = _pairs(scene, [model_text.counted(scene.result.target)], rates, cells, scene.measure)
    remark = f"The dot is the subgroup ({inside}), and the ring all the other rows ({outside})."
    return scene.finish(chart, "The rate, inside and outside", scene.subject, remark)


def _shares(scene: Scene, about: ModelInfo, fit: Fit) -> Chart:
    cells = [list(map(figures.percent, side)) for side in (fit.inside, fit.outside)]
    chart = _pairs(scene, about.labels, fit, cells, "Share of its rows")
    return _finish(scene, chart, f"The {scene.result.target.name}, inside and outside")


def _means(scene: Scene, about: ModelInfo, fit: Fit) -> Chart:
    count = len(about.labels)
    cells = zip(*map(model_text.side_by_side, fit.inside[:count], fit.outside), strict=True)
    places = Fit(fit.inside[count:], fit.outside[count:])
    chart = _pairs(
        scene, about.labels, places, list(map(list, cells)), "Standard deviations from the overall mean"
    )
    return _finish(scene, chart, "Each mean, inside and outside")


CHARTS: dict[str, Callable[[Scene, ModelInfo, Fit], Chart]] = {
    "Correlation": Curves(
        _ellipse,
        "Where the rows lie",
        "Each ellipse holds most of its rows. A thinner one is more correlated.",
    ),
    "Regression": Curves(_line, "The line, inside and outside", "Each line spans the usual x of its rows."),
    "AUC": Curves(
        _roc,
        "The ROC curve, inside and outside",
        "A curve nearer the upper left corner ranks better.",
        ("False positive rate", "True positive rate"),
    ),
    "Effect": _arms,
    "Rate": _rates,
    "Distribution": _shares,
    "Means": _means,
}


def model(scene: Scene) -> Chart:
    about, fit = scene.result.target.model, scene.subgroups[0].fit
    assert about and fit
    return CHARTS[about.kind](scene, about, fit)
