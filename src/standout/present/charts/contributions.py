"""How a subgroup's conditions add up to its difference from the population."""

from itertools import accumulate

from standout.present.charts import style
from standout.present.charts.ladder import Ladder, span
from standout.present.charts.scene import Scene
from standout.present.charts.style import Chart


def contributions(scene: Scene) -> Chart:
    """A waterfall from the population's figure to the subgroup's."""
    (subgroup,), write = scene.subgroups, scene.write
    steps = list(zip((each.text for each in subgroup.conditions), subgroup.contributions, strict=True))
    if scene.result.options.get("within"):
        steps = [step for step in steps if step[1]] or steps  # Its conditions hold for every row searched.
    steps.sort(key=lambda step: -abs(step[1]))
    levels = list(accumulate((part for _, part in steps), initial=subgroup.baseline))
    labels = [scene.everyone.capitalize(), *(text for text, _ in steps), "This subgroup"]
    changes = [("−" if part < 0 else "+") + write(abs(part)).replace("%", " pts") for _, part in steps]
    cells = [write(subgroup.baseline), *changes, write(subgroup.mean)]
    colours = [style.GREY, *(style.LOW if part < 0 else style.HIGH for _, part in steps), style.INK]
    starts, ends = [levels[0], *levels], [*levels, levels[-1]]

    ladder = Ladder(scene.width, [[label] for label in labels], {"": cells})
    rows = ladder.marks(
        [
            {
                "start": start,
                "end": end,
                "colour": colour,
                "hint": f"{label}: {cell}",
                "is_step": 0 < at <= len(steps),
                "next": ladder.places[at + 1]["y"] if at <= len(steps) and not ladder.stacked else None,
            }
            for at, (start, end, colour, label, cell) in enumerate(
                zip(starts, ends, colours, labels, cells, strict=True)
            )
        ]
    )
    x = ladder.x("end", scene.measure, span(levels, scene.is_share), scene.number_format)
    row = rows.encode(x=x, color=style.colour(), **style.pixels(y="y"), **style.hint())
    chart = ladder.chart(
        rows.transform_filter("datum.next")
        .mark_rule(color=style.GREY, strokeDash=[2, 2], aria=False)
        .encode(x=x, y2="next:Q", **style.pixels(y="y")),
        row.transform_filter("datum.is_step").mark_rule(strokeWidth=12).encode(x2="start:Q"),
        row.transform_filter("!datum.is_step").mark_circle(size=110, opacity=1),
    )
    return scene.finish(chart, "What each condition adds", "Averaged over every order of the conditions.")
