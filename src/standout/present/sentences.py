"""One plain sentence for each subgroup."""

from datetime import date, time

from standout import figures
from standout.patterns.conditions import Condition, Differs, Equals, Missing, OneOf, Range
from standout.patterns.subgroup import Subgroup
from standout.patterns.text import printable, value_text
from standout.present import model_text
from standout.present.result import Result
from standout.table.column import Value


def sentence(subgroup: Subgroup, result: Result) -> str:
    """Such as: Where age is under 30 (312 rows, 6%), 31% have fault = yes, 3.1 times the 10% overall."""
    target, mean, baseline = result.target, subgroup.mean, subgroup.baseline
    phrases = [phrase(condition) for condition in subgroup.conditions]
    where = f"Where {' and '.join(phrases)}" if phrases else "In all rows"
    size = f"{figures.rows(subgroup.size)}, {figures.percent(subgroup.size / max(result.population.size, 1))}"
    if target.model:
        return printable(f"{where} ({size}), {model_text.finding(subgroup, result)}.")
    if target.kind == "mean":
        write = figures.amounts(baseline, [mean])
        inside, overall = write(mean), write(baseline)
        finding = f"the average {target.name} is {inside}"
    else:
        decimals = next((n for n in range(4) if figures.percent(mean, n) != figures.percent(baseline, n)), 0)
        inside, overall = figures.percent(mean, decimals), figures.percent(baseline, decimals)
        value = target.value if subgroup.value is None else subgroup.value
        finding = f"{inside} have {target.name} = {_word(True if value is None else value)}"
    within = result.options.get("within")
    scope = f"among all rows with {within}" if within else "overall"
    if figures.has_lift(mean, baseline) and 1.45 < subgroup.lift < 1e6:
        comparison = f"{subgroup.lift:,.{1 if subgroup.lift < 10 else 0}f} times the {overall} {scope}"
    else:
        comparison = f"against {overall} {scope}"
    if subgroup.expected is not None:
        expected = (
            write(subgroup.expected)
            if target.kind == "mean"
            else figures.percent(subgroup.expected, decimals)
        )
        comparison = f"against {expected} predicted by the known drivers and {overall} {scope}"
    return printable(f"{where} ({size}), {finding}, {comparison}.")


def phrase(condition: Condition) -> str:
    match condition:
        case Equals():
            state = _word(condition.value)
        case Differs():
            state = f"not {_word(condition.value)}"
        case OneOf():
            *others, last = [_word(value) for value in condition.values] or ["nothing"]
            state = f"{', '.join(others)} or {last}" if others else last
        case Missing():
            state = "missing"
        case Range():
            state = _range(condition)
    return f"{condition.column} is {state}"


def _range(span: Range) -> str:
    timed = isinstance(span.high if span.low is None else span.low, date | time)
    under, over = ("before", "after") if timed else ("below", "above") if span.order else ("under", "over")
    less, more = ("earlier", "later") if timed else ("lower", "higher") if span.order else ("less", "more")
    if span.low is None:
        if span.high is None:
            return "not missing"
        return f"{_word(span.high)} or {less}" if span.includes_high else f"{under} {_word(span.high)}"
    low = _word(span.low)
    if span.high is None:
        return f"{low} or {more}" if span.includes_low else f"{over} {low}"
    start = low if span.includes_low else f"{over} {low}"
    return f"from {start} to {'' if span.includes_high else under + ' '}{_word(span.high)}"


def _word(value: Value) -> str:
    text = value_text(value)
    if isinstance(value, date):
        return text.replace("T", " ")
    if isinstance(value, int) and abs(value) >= 10_000:  # Years take no separator.
        return f"{value:,}"
    # Quotes show where a level of several words ends, as in: status is not "no account".
    return f'"{text}"' if not text or " " in text else text
