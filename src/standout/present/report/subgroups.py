"""The report on subgroups."""

from collections.abc import Iterator
from functools import partial

from standout import figures
from standout.patterns.subgroup import Subgroup
from standout.patterns.text import printable, value_text
from standout.present.charts import kinds
from standout.present.coverage import coverage
from standout.present.drivers import driver_heading, driver_line
from standout.present.listing import listing, writer
from standout.present.report.page import CARD_WIDTH, SENTENCES, TABLE_ROWS, Card, Finding, Page, Section
from standout.present.result import Result
from standout.present.sentences import sentence
from standout.targets.wording import capitalised

_CARD_CHARTS = ("distribution", "model", "contributions")
GLOSSARY = {
    "class": "The class that this subgroup is about.",
    "rows": "How many rows meet the description.",
    "share": "The share of those rows that have the target's value.",
    "mean": "The average of the target in those rows.",
    "overall": "The same figure in all rows searched.",
    "lift": "How many times the overall figure it is: 2 means twice as high.",
    "interval": "The range in which the true figure probably lies (95%).",
    "of total": "Its part of all the cases, or of the target's sum.",
    "adds": "Its rows that no line above holds, and their figure. These are what p is about.",
    "so far": "What the list holds down to this line: so much of the total, in so many of the rows.",
    "z": "The difference from the other rows, in standard errors.",
    "chi2": "The chi-square statistic of the difference from the other rows.",
    "wracc": "The difference from the overall figure, times the share of rows.",
    "quality": "The measure by which the subgroups were ranked.",
    "p": "How often chance alone would give a finding this strong, with the search accounted for.",
}


def page(result: Result, code: str) -> Page:
    subgroups = result.subgroups
    draw = partial(kinds.plot, result, is_framed=True)
    return Page(
        kicker="Subgroup report",
        title=printable(_title(result)),
        lead=[printable(line) for line in (_overall(result), *_verdict(result))],
        count=len(subgroups),
        caveat=_caveat(result),
        findings=[Finding(sentence(each, result), each.direction) for each in subgroups[:SENTENCES]],
        figures=[partial(draw, "overview", None)] if subgroups else [],
        after_findings=Section(
            driver_heading(result),
            [driver_line(result, each) + "." for each in result.drivers],
            partial(draw, "drivers", None),
        )
        if result.drivers
        else None,
        table=listing(result[:TABLE_ROWS]),
        glossary=GLOSSARY | result.wording.glossary(),
        cards=_cards(result),
        appendix={"Do they share rows?": partial(draw, "overlap", None)}
        if "overlap" in kinds.available(result)
        else {},
        method=[
            "The search tried every combination of its candidate conditions."
            if result.exact
            else "The search was not exhaustive, so a better subgroup may exist.",
            "Run this on the same data:",
        ],
        code=code,
    )


def _title(result: Result) -> str:
    return (
        f"What stands out for {result.wording.subject(result.target)}"
        if result.subgroups or result.drivers
        else f"Nothing stands out for {result.wording.subject(result.target)}"
    )


def _overall(result: Result) -> str:
    population, within = result.population, result.options.get("within")
    rows = figures.rows(population.size) + (f" with {within}" if within else "")
    return result.wording.opening(result, writer(result, result.subgroups), rows)


def _verdict(result: Result) -> Iterator[str]:
    count, alpha = len(result.subgroups), result.options.get("alpha")
    groups = "one group" if count == 1 else f"{count:,} groups"
    drivers = result.options.get("adjust_for")
    beyond = f", beyond what is predicted by {', '.join(drivers)}" if drivers else ""
    if not count:
        test = "differs by more than chance explains" if alpha else "meets its limits"
        yield f"The search found no group that {test}{beyond}."
        if result.closest_miss:
            yield "The closest miss is shown below. It is not a finding."
        return
    yield sentence(result.subgroups[0], result)
    found = f"In all, {groups} stand{'s' * (count == 1)} out{beyond}"
    covered = coverage(result, result.subgroups)
    if not _is_tested(result):
        yield f"{found}. Nothing was tested, so what is listed may be mere chance."
    elif covered and covered[-1].part is not None:
        rows, part = map(figures.percent, (covered[-1].rows, covered[-1].part))
        hold = "it holds" if count == 1 else "together they hold"
        yield f"{found}, and {hold} {part} of {result.wording.total(result.target)}, in {rows} of the rows."
    else:
        yield f"{found}{',' * bool(beyond)} by more than chance explains."


def _is_tested(result: Result) -> bool:
    return bool(result.options.get("alpha")) and all(each.p_value is not None for each in result.subgroups)


def _caveat(result: Result) -> str:
    cause = "A difference does not show its cause."
    if not _is_tested(result):
        return cause
    which = "this" if len(result.subgroups) == 1 else "any of these"
    return f"The risk that {which} is mere chance is at most {result.options['alpha'] * 100:g}%. {cause}"


def _cards(result: Result) -> Iterator[Card]:
    listed = [(str(rank), each) for rank, each in enumerate(result.subgroups, 1)]
    for label, subgroup in listed or [("", miss) for miss in [result.closest_miss] if miss]:
        available = kinds.available(result, subgroup)
        yield Card(
            label=label,
            title=subgroup.description,
            direction=subgroup.direction,
            facts=_facts(result, subgroup),
            charts=[
                kinds.plot(result, kind, subgroup, CARD_WIDTH, is_framed=True)
                for kind in [kind for kind in _CARD_CHARTS if kind in available] or ["overview"]
            ],
            remarks=[
                f"Nearly the same rows ({figures.percent(each.overlap)} in common): {each.description}"
                for each in subgroup.alternatives[:3]
            ],
            sql=result.rows_sql(subgroup),
        )


def _facts(result: Result, subgroup: Subgroup) -> dict[str, str]:
    write = writer(result, result.subgroups[:TABLE_ROWS] or [subgroup])
    is_class = result.target.kind == "classes" and subgroup.value is not None
    facts = {
        "Class": is_class and printable(value_text(subgroup.value)),  # type: ignore[arg-type]
        "Rows": f"{subgroup.size:,} ({figures.percent(subgroup.size / max(result.population.size, 1))})",
        capitalised(result.wording.heading): write(subgroup.mean),
        "95% interval": subgroup.interval and " to ".join(map(write, subgroup.interval)),
        "Predicted by known drivers": subgroup.expected is not None and write(subgroup.expected),
        "Outside": subgroup.outside is not None and write(subgroup.outside),
        "Overall": result.wording.has_overall and write(subgroup.baseline),
        "p-value": subgroup.p_value is not None and figures.p_value(subgroup.p_value),
    }
    return {name: figure for name, figure in facts.items() if isinstance(figure, str)}
