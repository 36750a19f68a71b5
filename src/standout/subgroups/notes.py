"""The wording of a result's notes: what was skipped, what may mislead, and what cut the search short."""

from collections.abc import Iterator, Sequence

from standout.patterns.conditions import Condition
from standout.patterns.text import describe
from standout.rows.partitions import Rows
from standout.subgroups.options import Options
from standout.targets.averages.units import Units
from standout.targets.goals import Goals
from standout.targets.models.base import Model

_NAMES_IN_A_NOTE = 8
_FEW_UNITS = 20


def skip_note(reason: str, names: list[str]) -> str:
    listed = ", ".join(map(repr, names[:_NAMES_IN_A_NOTE]))
    more = f" and {len(names) - _NAMES_IN_A_NOTE:,} more" if len(names) > _NAMES_IN_A_NOTE else ""
    return f"Skipped {listed}{more}: {reason if len(names) == 1 else reason.replace('it ', 'each ', 1)}."


def mean_remarks(rows: Rows, goals: Goals, units: Units | None, giveaways: dict[str, float]) -> Iterator[str]:
    for name, share in giveaways.items():
        yield (
            f"Column {name!r} all but gives the target away (it explains {share:.0%} of its variance). "
            "If it is a leak, such as something recorded after the outcome, ignore it."
        )
    if goals.is_textbook and goals.quality.name == "chi2" and goals.direction == "high":
        yield "chi2 has no sign, so it ranks low subgroups too. For high ones only, use quality='z'."
    if goals.is_textbook and goals.quality.name == "lift" and goals.direction == "both":
        yield "A low lift has a small size too. To rank both sides of the mean, use quality='gain'."
    if units and goals.alpha is not None and units.count < _FEW_UNITS:
        yield (
            f"groups={units.column!r} has only {units.count} units, and a test needs some dozens. "
            "If it is a known driver and not a repeated unit, put it in adjust_for."
        )
    yield from _limits_reached(rows, goals)


def model_remarks(
    rows: Rows, goals: Goals, model: Model, kind: str, undefined: Sequence[Condition]
) -> Iterator[str]:
    if undefined:
        examples = "; ".join(describe([each]) for each in undefined[:3])
        yield f"Skipped groups such as {examples}: the {model.title} needs {model.needs}."
    if kind == "AUC" and goals.direction == "high":
        yield "This looks for where the score ranks better. For where it ranks badly, use direction='low'."
    yield from model.notes
    yield from _limits_reached(rows, goals)


def limits_given(options: Options) -> Iterator[str]:
    """An empty list may owe more to these than to the data."""
    given = {name: getattr(options, name) for name in ("max_size", "min_positives", "min_quality", "filters")}
    if limits := [f"{name}={own!r}" for name, own in given.items() if own not in (None, [])]:
        yield f"No subgroup is left with {' and '.join(limits)}. Looser limits may show some."


def _limits_reached(rows: Rows, goals: Goals) -> Iterator[str]:
    if goals.min_size >= rows.size:
        limit = "min_positives" if goals.min_positives >= rows.size else "min_size"
        yield f"There are only {rows.size:,} rows, so no subgroup can reach {limit} and leave any out."
    if rows.run.stop[0]:
        yield "The time limit ended the search, so these are the best subgroups found until then."
