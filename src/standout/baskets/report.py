"""The report on itemsets or rules."""

from functools import partial

from standout.baskets import text as basket_text
from standout.baskets.charts import plot
from standout.baskets.text import BasketResult
from standout.present.report.page import SENTENCES, TABLE_ROWS, Finding, Page
from standout.table.names import counted

GLOSSARY = {
    "count": "How many baskets hold all the items.",
    "support": "The same, as a share of all baskets.",
    "confidence": "Of the baskets with the items before the arrow, the share that hold the one after it.",
    "lift": "How many times more often this happens than if the items were unrelated.",
    "precision": "The predicted share of such findings that are real, and not chance.",
}


def page(result: BasketResult, code: str) -> Page:
    table, count, options = result.to_polars(), len(result), result.options
    found = counted(count, result.noun) if count else f"no {result.noun}s"
    lead = [
        f"In {result.transactions:,} baskets the search found {found} with {basket_text.threshold(result)}."
    ]
    if count and "pi" in options:
        lead.append(
            "Precision is the model's estimate that a finding is real, and not chance. The surest come first."
        )
    elif count:
        lead.append("Nothing was tested: common items can meet often by chance, and then have a lift near 1.")
    return Page(
        kicker="Basket report",
        title="Items that go together" if count else "No items were found to go together",
        lead=lead,
        count=count,
        findings=[Finding(basket_text.sentence(row)) for row in table.head(SENTENCES).to_dicts()],
        figures=[partial(plot, result, "overview")] if count else [],
        table=basket_text.listing(result, TABLE_ROWS),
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
