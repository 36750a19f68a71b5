"""A change in sentences, and as a table."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from standout import figures
from standout.change.records import Explanation, Segment
from standout.patterns.text import printable, spoken
from standout.present.listing import Listing

# A segment's mix or rate is spoken of if it is this share of the two together.
_WORTH_SAYING = 0.25
_LONG, _SUFFIXES = 1e8, "kMBT"


@dataclass(frozen=True)
class ChangeWording:
    """How one result's figures are written."""

    result: Explanation

    @cached_property
    def name(self) -> str:
        metric = self.result.metric
        having = f"{metric.name} = {spoken(metric.value)}" if metric.value is not None else metric.name
        if metric.conditions and metric.value is True:
            having = metric.name
        elif metric.conditions:
            having = f"anything but {metric.name}"
        if metric.per:
            return f"{having} per {metric.per}"
        if metric.measure == "count":
            return "the number of rows"
        if metric.value is not None:
            return f"the {'share' if metric.is_share else 'number'} of rows with {having}"
        is_said = str(metric.name).casefold().startswith(metric.measure)
        return str(metric.name) if is_said else f"{metric.measure} {metric.name}"

    @property
    def title(self) -> str:
        return capital(self.name.removeprefix("the "))

    @cached_property
    def _power(self) -> int:
        """That of ten in the largest part."""
        result = self.result
        largest = max(
            map(abs, [result.change, result.everywhere, *(each.impact for each in result.segments)])
        )
        largest = largest if largest > 1e-9 * abs(result.before) else abs(result.before)
        return math.floor(math.log10(largest * self._scale)) if largest else 0

    @cached_property
    def _decimals(self) -> int | None:
        """Enough for three digits of the largest part, or None for numbers that need an exponent."""
        metric, power = self.result.metric, self._power
        if not -8 < power < 15:
            return None
        if metric.is_share:
            return max(1 - power, 1)
        return 0 if metric.measure != "mean" and metric.counts_events else max(2 - power, 0)

    @property
    def _scale(self) -> int:
        return 100 if self.result.metric.is_share else 1

    def number(self, number: float, sign: str = "") -> str:
        number *= self._scale
        if self._decimals is None:
            return f"{number:{sign}z.2e}"
        return f"{number:{sign}z,.{self._decimals}f}"

    def level(self, number: float | None) -> str:
        if number is None:
            return "-"
        return (
            figures.percent(number, min(self._decimals or 1, 2))
            if self._scale > 1
            else self._visible(number, "")
        )

    def part(self, number: float, sign: str = "+") -> str:
        """A difference, which for a share is in points."""
        return self._visible(number, sign) + " points" * (self._scale > 1)

    def compact(self, number: float, sign: str = "") -> str:
        """For a table, where long totals are in thousands, millions and so on."""
        result = self.result
        steps = min((self._power - 2) // 3, len(_SUFFIXES))
        is_long = max(abs(result.before), abs(result.after)) >= _LONG and self._decimals is not None
        if not (is_long and steps > 0):
            return self.number(number, sign) if sign else self.level(number)
        return f"{number / 1000**steps:{sign}z,.0f}{_SUFFIXES[steps - 1]}"

    def _visible(self, number: float, sign: str) -> str:
        """With two digits of its own where the common decimals would show nothing."""
        text, scaled = self.number(number, sign), number * self._scale
        is_lost = not text.strip("+-0.") and abs(number) > 1e-9 * max(
            abs(self.result.before), abs(self.result.after)
        )
        return f"{scaled:{sign}.2g}" if is_lost else text


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def headline(result: Explanation) -> str:
    words, (earlier, later) = ChangeWording(result), result.sides
    within = f" where {' and '.join(each.phrase for each in result.scope)}" if result.scope else ""
    name = (words.name if result.metric.per else capital(words.name)) + within
    old, new = words.level(result.before), words.level(result.after)
    relative = (
        f" ({_percent(abs(result.change) / result.before)})"
        if result.before > 0 <= result.after and not result.metric.is_share
        else ""
    )
    size = words.part(abs(result.change), "") + relative
    if result.options.get("by") is None:
        gap = f"{size} {'above' if result.change > 0 else 'below'}" if result.change else "the same as"
        return printable(f"{name} is {new}, which is {gap} {earlier.label} ({old}).")
    if not result.change:
        return printable(f"{name} is {new} for both {earlier.label} and {later.label}.")
    at = "for" if earlier.days is None else "in"
    return printable(
        f"{name} {_moved(result.change)} {size}, from {old} {at} {earlier.label} to {new} {at} {later.label}."
    )


def summary(result: Explanation) -> list[str]:
    words, sentences = ChangeWording(result), [headline(result)]
    if result.is_within_chance and result.change:
        assert result.p_value is not None
        sentences.append(f"That is within chance ({figures.p_equals(result.p_value)}).")
    sentences += result.caveats
    if result.segments:
        count = len(result.segments)
        impacts = [each.impact for each in result.segments]
        cancel = abs(sum(impacts)) < 0.5 * sum(map(abs, impacts))
        where = "one segment" if count == 1 else f"{count} segments{' that largely cancel out' * cancel}"
        everywhere, inside = words.part(result.everywhere), words.part(sum(impacts))
        whole = "that" if len(sentences) == 1 else "the change"
        sentences.append(f"Of {whole}, {everywhere} is everywhere, and {inside} is in {where}.")
    elif not result.is_searched:
        return sentences
    elif result.is_within_chance or not result.change:
        sentences.append("No segment stands out.")
    else:
        by_ratio = result.trend == "ratio" and result.before * result.after > 0
        how = (
            f"an equal ratio ({_percent(result.change / result.before, '+')})"
            if by_ratio
            else "an equal shift"
        )
        sentences.append(f"As far as the data show, everything moved alike, by {how}: no segment stands out.")
    return sentences


def sentence(result: Explanation, segment: Segment) -> str:
    """Such as: +3.9 is where channel is direct: it grew from 12% to 21% of the rows."""
    words = ChangeWording(result)
    where = " and ".join(each.phrase for each in result.own_conditions(segment))
    where += ", outside the segments above" * segment.overlaps
    reasons = (_reasons_of_mean if result.metric.measure == "mean" else _reasons_of_total)(
        result, segment, words
    )
    return printable(f"{words.part(segment.impact)} is where {where}: {reasons}.")


def _reasons_of_mean(result: Explanation, segment: Segment, words: ChangeWording) -> str:
    metric, rest = result.metric, result.rest
    noun = "rate" if metric.is_share else "ratio" if metric.per else "mean"
    is_by_rows = math.isclose(
        segment.share_after, segment.size_after / max(result.size_after, 1), abs_tol=1e-9
    )
    whole = f"all {metric.per}" if metric.per else "the rows" if is_by_rows else "the weight"
    old, new = _distinct(figures.percent, segment.share_before, segment.share_after)
    own, others = (segment.after, rest.after) if segment.before is None else (segment.before, rest.before)
    if own is None or others is None:
        return f"it has none of {whole}"
    both = f"{words.level(own)} against {words.level(others)}"
    level = f"a {'higher' if own > others else 'lower'} {noun} than the rest ({both})"
    if segment.before is None or segment.after is None:
        return (
            f"it is new, with {new} of {whole} and {level}"
            if segment.before is None
            else f"it is gone, and had {old} of {whole} and {level}"
        )
    grew = "grew" if segment.share_after > segment.share_before else "shrank"
    mix = f"it {grew} from {old} to {new} of {whole}, and has {level}"
    rate = (
        f"its {noun} {_went(words.level, segment.before, segment.after)}, "
        f"while the rest's {_went(words.level, others, rest.after or 0.0)}"
    )
    return _joined(segment, words, mix, rate)


def _reasons_of_total(result: Explanation, segment: Segment, words: ChangeWording) -> str:
    rest, old, new = result.rest, segment.before or 0.0, segment.after or 0.0
    if not segment.size_before or not segment.size_after:
        return (
            f"it is new, with {words.level(new)}"
            if segment.size_after
            else f"it is gone, and had {words.level(old)}"
        )
    others = _growth(rest.before or 0.0, rest.after or 0.0)
    moved = f"it {_went(words.level, old, new)}{f' ({own})' if (own := _growth(old, new)) else ''}, " + (
        f"against {others} in the rest"
        if others
        else f"while the rest {_went(words.level, rest.before or 0.0, rest.after or 0.0)}"
    )
    if result.metric.measure == "count" or abs(segment.mix) < 1e-9 * abs(segment.rate):
        return moved
    means = old / segment.size_before, new / segment.size_after
    mix = f"its rows {_went('{:,.0f}'.format, segment.size_before, segment.size_after)}"
    rate = f"its mean per row {_went(figures.amounts(means[0], means[1:]), *means)}"
    return f"{moved}; {_joined(segment, words, mix, rate)}"


def _joined(segment: Segment, words: ChangeWording, mix: str, rate: str) -> str:
    """The mix or the rate if one of them is nearly all, or else both with their sizes."""
    (larger, first), (smaller, second) = sorted(
        [(segment.mix, mix), (segment.rate, rate)], key=lambda pair: -abs(pair[0])
    )
    is_minor = abs(smaller) <= _WORTH_SAYING * (abs(larger) + abs(smaller))
    if is_minor and not (segment.is_by_size and second is mix):
        return first
    return f"{first}, which makes {words.part(larger)}; also {second}, which makes {words.part(smaller)}"


def _moved(change: float) -> str:
    return "rose" if change > 0 else "fell"


def _went(write: Callable[[float], str], old: float, new: float) -> str:
    return (
        f"stayed at {write(old)}"
        if write(old) == write(new)
        else f"{_moved(new - old)} from {write(old)} to {write(new)}"
    )


def _growth(old: float, new: float) -> str:
    return _percent(new / old - 1, "+") if old > 0 <= new else ""


def _percent(share: float, sign: str = "") -> str:
    return f"{share:{sign}z,.{0 if abs(share) >= 0.0995 else 1}%}"


def _distinct(write: Callable[[float, int], str], old: float, new: float) -> tuple[str, str]:
    decimals = next((each for each in range(4) if write(old, each) != write(new, each)), 0)
    return write(old, decimals), write(new, decimals)


def description_parts(result: Explanation, segment: Segment) -> list[str]:
    first, *others = [each.text for each in result.own_conditions(segment)] or ["all rows"]
    return [first, *(f"and {each}" for each in others)]


def listing(result: Explanation) -> Listing:
    """The segments, and last what moved everywhere, with the figures of the rows outside them."""
    words, segments = ChangeWording(result), result.segments
    shown = [*segments, result.rest] if segments else []
    columns = {
        "rows before": [f"{each.size_before:,}" for each in shown],
        "rows after": [f"{each.size_after:,}" for each in shown],
        "before": ["-" if each.before is None else words.compact(each.before) for each in shown],
        "after": ["-" if each.after is None else words.compact(each.after) for each in shown],
        "impact": [
            words.compact(each.impact if each.conditions else result.everywhere, "+") for each in shown
        ],
        "mix": [words.compact(each.mix, "+") if each.conditions else "" for each in shown],
        "rate": [words.compact(each.rate, "+") if each.conditions else "" for each in shown],
        "p": ["" if each.p_value is None else figures.p_value(each.p_value) for each in shown],
    }
    if result.metric.measure == "count":
        columns = {name: columns[name] for name in ("before", "after", "impact", "p")}
    elif columns["rows before"] == columns["rows after"] and not any(
        abs(each.mix) > 1e-9 * abs(each.rate) for each in segments
    ):
        columns = {"rows": columns["rows after"]} | {
            name: columns[name] for name in ("before", "after", "impact", "p")
        }
    return Listing(
        [" ".join(summary(result))],
        [*map(str, range(1, len(segments) + 1)), ""][: len(shown)],
        [*(description_parts(result, each) for each in segments), ["everywhere", "(as in the rest)"]][
            : len(shown)
        ],
        {name: cells for name, cells in columns.items() if any(cells)},
        [printable(note) for note in result.notes if note not in result.caveats],
        "segment",
    )
