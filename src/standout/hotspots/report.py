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
from standout.table.names import counted

GLOSSARY = {
    "p": "How often chance alone would give a rule this strong, with all the rules tried accounted for.",
    "cluster": "The cluster of similar rows that the rule describes.",
    **hotspot_text.FIT,
}


def page(result: HotResult, code: str) -> Page:
    plain, rules = subgroups.page(result, code), result.subgroups
    first = cast(HotResult, result[:TABLE_ROWS])
    table = hotspot_text.grouped(first, hotspot_text.listings(first)[0], has_titles=False)[0]
    is_real, subject = list(map(is_significant, rules)), result.wording.subject(result.target)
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
        for card, rule, real in zip(
            plain.cards, rules or filter(None, [result.closest_miss]), is_real or [False], strict=False
        )
    )
    return replace(
        plain,
        kicker="Hot spot report",
        title=plain.title if any(is_real) else f"Nothing stands out for {printable(subject)}",
        lead=[plain.lead[0], *_verdict(result)],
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


def _verdict(result: HotResult) -> list[str]:
    clusters = f"The rows fall into {len(result.scores):,} clusters of similar rows"
    count, real = len(result.subgroups), sum(map(is_significant, result.subgroups))
    if not real:
        return [f"{clusters}, and none differs by more than chance explains."]
    label, (best, *_) = next(iter(hotspot_text.by_cluster(result).items()))
    passed = f"{real:,} of the {counted(count, 'rule')} for them pass{'es' * (real == 1)}"
    rule = printable(result.subgroups[best].description)
    return [
        f"{clusters}, and {passed} a test against chance at {ALPHA:.0%}.",
        f"{hotspot_text.title(result, label)} comes first. Its best rule is {rule}.",
    ]
