"""How a subgroup's conditions add up to its difference from the population."""

from itertools import accumulate

from standout.present.charts import style
from standout.present.charts.ladder import Ladder, span
from standout.present.charts.scene import Scene
from standout.present.charts.style import Chart
from standout.present.charts.waterfall import waterfall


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
    ladder = Ladder(scene.width, [[label] for label in labels], {"": cells})
    x = ladder.x("end", scene.measure, span(levels, scene.is_share), scene.number_format)
    hints = [f"{label}: {cell}" for label, cell in zip(labels, cells, strict=True)]
    chart = waterfall(ladder, x, levels, colours, hints)
    return scene.finish(chart, "What each condition adds", "Averaged over every order of the conditions.")
