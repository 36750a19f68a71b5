"""The report on hot spots: that on subgroups, with the clusters that the rules describe."""

from dataclasses import replace
from functools import partial
from typing import cast

from standout import figures
from standout.hotspots import text as hotspot_text
from standout.hotspots.charts import plot
from standout.hotspots.heat import ALPHA
from standout.hotspots.scoring import is_significant
from standout.hotspots.text import HotResult
from standout.patterns.text import printable
from standout.present.report import subgroups
from standout.present.report.page import TABLE_ROWS, Page

GLOSSARY = {
    "p": "How often chance alone would give a rule this strong, with all the rules tried accounted for.",
    "cluster": "The cluster of similar rows that the rule describes.",
    "precision": "The share of the rule's rows that are in that cluster.",
    "recall": "The share of that cluster's rows that meet the rule.",
}


def page(result: HotResult, code: str) -> Page:
    plain, rules = subgroups.page(result, code), result.subgroups
    table = hotspot_text.listings(cast(HotResult, result[:TABLE_ROWS]))[0]
    is_real = list(map(is_significant, rules))
    findings = [
        finding if real else finding._replace(text=f"{finding.text} This may be chance.", direction="unsure")
        for finding, real in zip(plain.findings, is_real, strict=False)
    ]
    cards = (
        replace(
            card,
            direction=card.direction if real else "unsure",
            remarks=[
                f"Of these rows, {figures.percent(rule.precision)} are in cluster "
                f"{printable(str(rule.cluster))}, and they make up {figures.percent(rule.recall)} of it."
            ],
        )
        for card, rule, real in zip(plain.cards, rules, is_real, strict=False)
    )
    return replace(
        plain,
        kicker="Hot spot report",
        lead=[plain.lead[0], f"The rows fall into {len(result.scores):,} clusters.", _verdict(is_real)],
        findings=findings,
        table=replace(table, notes=plain.table.notes),
        glossary={**plain.glossary, **GLOSSARY},
        cards=cards,
        figures=[
            *plain.figures,
            partial(plot, result, "clusters", None),
            partial(plot, result, "profiles", None),
        ],
        method=[f"In all, {result.rules_tried:,} rules were tried.", "Run this on the same data:"],
    )


def _verdict(is_real: list[bool]) -> str:
    count, real = len(is_real), sum(is_real)
    if not count:
        return "No rule describes a hot one."
    rules = "One rule describes" if count == 1 else f"{count:,} rules describe"
    which = "All" if real == count else f"{real:,}" if real else "None"
    passed = f"{which} of them pass{'es' * (real < 2)}" if count > 1 else "It passes" if real else "It fails"
    return (
        f"{rules} them. {passed} a test against chance at {ALPHA:.0%}. A difference does not show its cause."
    )
