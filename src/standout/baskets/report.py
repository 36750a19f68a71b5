"""The report on itemsets or rules."""

from functools import partial

from standout.baskets import text as basket_text
from standout.baskets.bundles import bundle_table, find_bundles
from standout.baskets.charts import plot
from standout.baskets.text import BasketResult
from standout.present.report.page import SENTENCES, TABLE_ROWS, Finding, Page
from standout.table.names import counted

GLOSSARY = {
    "count": "How many baskets hold all the items.",
    "support": "The same, as a share of all baskets.",
    "confidence": "Of the baskets with the items before the arrow, the share that hold the one after it.",
    "reverse": "For a pair, the confidence from the item after the arrow to the one before it.",
    "lift": "How many times more often this happens than if the items were unrelated.",
    "precision": "The predicted share of such findings that are real, and not chance.",
}


def page(result: BasketResult, code: str) -> Page:
    table, count = result.to_polars(), len(result)
    kinds = ["network", "overview"] if find_bundles(table)[0] else ["overview"]
    return Page(
        kicker="Basket report",
        title="Items that go together" if count else "No items were found to go together",
        lead=_lead(result),
        count=count,
        findings=[Finding(basket_text.sentence(row)) for row in basket_text.lines(table, SENTENCES)[0]],
        figures=[partial(plot, result, kind) for kind in kinds] if count else [],
        table=basket_text.summary(result, TABLE_ROWS),
        glossary=GLOSSARY,
        appendix={"The model of chance": partial(plot, result, "fit")} if result.model else {},
        method=[
            *(
                line.rstrip(".") + "."
                for line in (basket_text.model_lines(result.model) if result.model else ())
            ),
            "Run this on the same baskets:",
        ],
        code=code,
    )


def _lead(result: BasketResult) -> list[str]:
    found = counted(len(result), result.noun) if len(result) else f"no {result.noun}s"
    searched, pi = f"In {result.transactions:,} baskets the search found {found}", result.options.get("pi")
    if pi is None:
        lead = [f"{searched} with {basket_text.threshold(result)}."]
        caution = "Nothing was tested: common items can meet often by chance, and then have a lift near 1."
        return [*lead, caution] if len(result) else lead
    if not len(result):
        return [f"{searched} that chance does not explain."]
    lead = [f"{searched}, of which at least {100 * pi:g}% should be real, and not chance."]
    for bundle in bundle_table(result.to_polars(), 1).to_dicts():
        lead.append(f"The largest bundle is {', '.join(basket_text.bundle_names(bundle))}.")
    is_adjusted = basket_text.is_adjusted(result)
    return [
        *lead,
        "Those that matter to the most baskets come first." if is_adjusted else "The surest come first.",
    ]
