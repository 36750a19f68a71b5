"""Each subgroup's share or mean, with its interval and size, against the population's line."""

import math

import altair as alt

from standout.present.charts import style
from standout.present.charts.ladder import Ladder, span
from standout.present.charts.scene import Scene
from standout.present.charts.style import Chart


def overview(scene: Scene) -> Chart:
    subgroups, write = scene.subgroups, scene.write
    columns = {
        scene.result.wording.heading: [write(each.mean) for each in subgroups],
        "rows": [f"{each.size:,}" for each in subgroups],
    }
    ladder = Ladder(
        scene.width,
        [scene.parts(each) for each in subgroups],
        columns,
        [each.label for each in scene.entries],
    )
    is_adjusted = any(each.expected is not None for each in subgroups)
    largest = max(each.size for each in subgroups)
    numbers = [
        {"mean": each.mean, "baseline": each.baseline, "expected": each.expected}
        | dict(zip(("low", "high"), each.interval or (None, None), strict=True))
        for each in subgroups
    ]
    rows = ladder.marks(
        [
            {
                **own,
                "area": 30 + 190 * each.size / largest,
                "colour": scene.colour(each),
                "hint": scene.hint(each),
            }
            for each, own in zip(subgroups, numbers, strict=True)
        ]
    )
    known = [
        number for own in numbers for number in own.values() if number is not None and math.isfinite(number)
    ]
    domain, is_ratio = span(known, scene.is_share), scene.result.wording.is_ratio
    if is_ratio:
        domain = max(min(*known, 1), 1e-3) / 1.1, min(max(*known, 1), 1e3) * 1.1

    def x(field: str) -> alt.X:
        return ladder.x(field, scene.measure, domain, scene.number_format, is_ratio)

    row = rows.encode(color=style.colour(), **style.pixels(y="y"))
    layers = [
        rows.mark_rule(color=style.INK, strokeDash=[4, 3], aria=False).encode(
            x=x("baseline"), y2=alt.Y2("bottom:Q"), **style.pixels(y="top")
        ),
        row.mark_rule(opacity=0.35, aria=False).encode(
            x=x("expected" if is_adjusted else "baseline"), x2=alt.X2("mean:Q")
        ),
    ]
    remarks = ["Larger dots hold more rows."] if len(subgroups) > 1 else []
    if any(each.interval for each in subgroups):
        bar = row.mark_rule(strokeWidth=5, strokeCap="round", opacity=0.45, aria=False)
        layers.append(bar.encode(x=x("low"), x2=alt.X2("high:Q")))
        remarks.append("Bars are 95% intervals.")
    if is_ratio:
        layers.append(style.marks([{"none": 1}]).mark_rule(color=style.GREY, aria=False).encode(x=x("none")))
        remarks.append("The grey line at 1 is no effect.")
    if is_adjusted:
        diamond = rows.mark_point(
            shape="diamond", size=70, color=style.INK, fill="white", opacity=1, aria=False
        )
        layers.append(diamond.encode(x=x("expected"), **style.pixels(y="y")))
        remarks.append("Diamonds are what the known drivers predict.")
    dot = row.mark_circle(opacity=1, stroke="white", strokeWidth=1)
    layers.append(dot.encode(x=x("mean"), **style.pixels(size="area"), **style.hint()))
    baselines = {each.baseline for each in subgroups}
    if len(baselines) == 1:
        line = f"The dashed line is {scene.everyone}: {write(baselines.pop())}."
    else:
        line = f"The dashed line is {scene.everyone}, for the subgroup's class."
    title = f"{scene.measure}, by subgroup"
    return scene.finish(ladder.chart(*layers), title, line, *remarks)
