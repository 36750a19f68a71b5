"""Questions that a file invites, so that one click gives a first answer. They go by names and types alone."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from standout.errors import InputError
from standout.explorer import targets
from standout.explorer.dataset import OpenData
from standout.table.column import Column
from standout.table.screening import skip_reason

_MOST = 4
_COLUMNS_AT_EACH_END = 40
_OUTCOMES = {
    *("target", "label", "class", "outcome", "y", "response", "result", "status", "churn", "churned"),
    *("default", "fraud", "fault", "failed", "failure", "defect", "survived", "died", "death", "converted"),
    *("attrition", "left", "exited", "cancelled", "canceled", "returned", "late", "clicked", "approved"),
    *("spam", "denied", "deny", "admitted", "callback", "readmitted", "purchased"),
}
_TOTALS = {"revenue", "sales", "profit", "amount", "total", "quantity", "units"}
_AMOUNTS = _TOTALS | {
    *("cost", "price", "income", "salary", "wage", "wages"),
    *("earnings", "spend", "charges", "claims", "delay", "score", "rating", "loss"),
}
_NO_OUTCOMES = {
    *(
        "sex",
        "gender",
        "male",
        "female",
        "married",
        "marital",
        "treatment",
        "treat",
        "arm",
        "group",
        "variant",
    ),
    *("id", "year", "month", "day", "date"),
}
_BASKETS = {"basket", "transaction", "order", "invoice", "invoiceno", "receipt", "cart", "session", "member"}
_ITEMS = {"item", "items", "product", "sku", "article", "description", "stockcode"}


class Suggestion(NamedTuple):
    question: str
    miner: str
    values: dict[str, Any]


def suggestions(dataset: OpenData) -> list[Suggestion]:
    if not dataset.is_table:
        return [Suggestion("Which items go together?", "rules", {})]
    names = dataset.columns
    ends = dict.fromkeys([*names[:_COLUMNS_AT_EACH_END], *names[-_COLUMNS_AT_EACH_END:]])
    return list(islice(_for_table([dataset.table.column(name) for name in ends]), _MOST))


def _for_table(columns: Sequence[Column]) -> Iterator[Suggestion]:
    basket, item = (
        next((each for each in columns if _is_called(each, words)), None) for words in (_BASKETS, _ITEMS)
    )
    least_promise = 1, 4  # A second target is offered only if its name speaks for it.
    if basket and item and basket is not item and _repeats(basket):
        values = {"transaction": basket.name, "item": item.name}
        yield Suggestion(f"Which values of {item.name} go together in one {basket.name}?", "rules", values)
        columns = [each for each in columns if each not in (basket, item)]
        least_promise = 4, 4  # In a log, the first and last columns are rarely outcomes.
    promise = {each: _promise(each, columns) for each in columns}
    ranked = sorted(columns, key=lambda each: -promise[each])
    promising = [each for each, least in zip(ranked, least_promise, strict=False) if promise[each] >= least]
    for column in promising:
        try:
            usual = targets.measures(column, targets.PLAIN, len(column.levels) != 2)[1]
        except InputError:
            continue
        if usual is not None:
            question = f"Where is {column.name} = {usual} most common?"
        else:
            question = (
                f"What sets each {column.name} apart?" if column.coded else f"Where is {column.name} highest?"
            )
        yield Suggestion(question, "subgroups", {**targets.plain(column.name), targets.VALUE: usual})
    days = (each for each in columns if each.kind in ("date", "datetime") and not skip_reason(each))
    day = next(days, None)
    if day and promising and (promising[0].kind == "number" or len(promising[0].levels) == 2):
        name, measure = promising[0].name, "total" if _is_called(promising[0], _TOTALS) else "mean"
        values = {**targets.plain(name), "by": day.name, "measure": measure}
        yield Suggestion(f"Why has {name} changed lately?", "change", values)


def _promise(column: Column, columns: Sequence[Column]) -> int:
    """How much it looks like an outcome. Tables often end or start with theirs."""
    if column.kind not in ("boolean", "category", "ordered", "number") or skip_reason(column):
        return 0
    distinct = len(column.levels) if column.coded else len(np.unique(column.values[:10_000]))
    if column.coded and distinct > 8:
        return 0
    words = _words(column)
    last = words[-1] if words else ""
    is_coordinate = words == ["y"] and any(_words(each) == ["x"] for each in columns)
    named = 0 if is_coordinate else 5 * (last in _OUTCOMES) + 4 * (last in _AMOUNTS)
    # A name of several words, such as marital_status, more often describes than measures.
    named -= 2 * (named > 0 and len(words) > 1) + 4 * _is_called(column, _NO_OUTCOMES)
    placed = 2 * (column is columns[-1]) + 2 * (column is columns[0] and distinct == 2)
    return named + placed + (distinct == 2 or not column.coded)


def _words(column: Column) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", column.name)]


def _is_called(column: Column, words: set[str]) -> bool:
    return not words.isdisjoint(_words(column))


def _repeats(column: Column) -> bool:
    return len(np.unique(column.values[:10_000])) < 0.8 * min(len(column.values), 10_000)
