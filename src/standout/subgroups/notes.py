"""The wording of a result's notes: what was skipped, what may mislead, and what cut the search short."""

from collections.abc import Iterator, Mapping, Sequence

from standout.errors import Message, Setting
from standout.patterns.subgroup import Subgroup
from standout.present.result import Result
from standout.present.sentences import sentence
from standout.rows.partitions import Rows
from standout.search.encoded import Encoded
from standout.subgroups.options import Options
from standout.targets.base import BoundTarget
from standout.targets.goals import Goals

_NAMES_IN_A_NOTE = 8


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _NAMES_IN_A_NOTE:,} more" if len(names) > _NAMES_IN_A_NOTE else ""
    return ", ".join(map(repr, names[:_NAMES_IN_A_NOTE])) + more


def skip_note(reason: str, names: list[str]) -> str:
    return f"Skipped {_listed(names)}: {reason if len(names) == 1 else reason.replace('it ', 'each ', 1)}."


def leak_notes(targets: Sequence[BoundTarget], encoded: Encoded) -> Iterator[str]:
    """Among several classes, a leak gives away every one of them. Of two, the second says nothing new."""
    giveaways = {} if targets[0].goals.is_textbook else targets[0].giveaways(encoded)
    for place in range(1, len(targets) if len(targets) > 2 else 0):
        own = targets[place].giveaways(encoded) if giveaways else {}
        giveaways = {name: min(share, own[name]) for name, share in giveaways.items() if name in own}
    return giveaway_notes(giveaways)


def giveaway_notes(giveaways: Mapping[str, float]) -> Iterator[str]:
    names, least = sorted(giveaways, key=lambda name: -giveaways[name]), min(giveaways.values(), default=0)
    if len(names) == 1:
        yield (
            f"Column {names[0]!r} all but gives the target away (it explains {least:.0%} of its "
            "variance). If it is a leak, such as something recorded after the outcome, ignore it."
        )
    elif names:
        yield (
            f"Columns {_listed(names)} all but give the target away (each explains {least:.0%} or more "
            "of its variance). Ignore any that is a leak, such as something recorded after the outcome."
        )


def small_rest_note(rest: Subgroup, result: Result) -> str:
    other = "high" if rest.direction == "low" else "low"
    return Message(
        f"Most of the table is a little {other}, because the rest is {rest.direction}. ",
        f"{sentence(rest, result)} ",
        *("To list such groups, use ", Setting("direction", rest.direction), "."),
    )


def limits_given(options: Options) -> Iterator[str]:
    """An empty list may owe more to these than to the data."""
    given = {
        name: getattr(options, name)
        for name in ("budget", "max_size", "min_positives", "min_quality", "filters")
    }
    if limits := [Setting(name, own) for name, own in given.items() if own not in (None, [])]:
        named = [piece for limit in limits for piece in (" and ", limit)][1:]
        yield Message("No subgroup is left with ", *named, ". Looser limits may show some.")


def limits_reached(rows: Rows, goals: Goals) -> Iterator[str]:
    if goals.min_size >= rows.size:
        limit = "min_positives" if goals.min_positives >= rows.size else "min_size"
        yield f"There are only {rows.size:,} rows, so no subgroup can reach {limit} and leave any out."
    if rows.run.stop[0]:
        yield "The time limit ended the search, so these are the best subgroups found until then."
