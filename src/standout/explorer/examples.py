"""A small made-up file for each miner, with a few effects planted in it, to open from the empty page."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from standout.errors import unknown
from standout.explorer import targets


class Example(NamedTuple):
    question: str
    make: Callable[[np.random.Generator], str]
    miner: str
    values: dict[str, Any]

    def text(self) -> str:
        return self.make(np.random.default_rng(0))


def _customers(random: np.random.Generator) -> str:
    rows = 4000
    contract = random.choice(["monthly", "one year", "two years"], rows, p=[0.5, 0.3, 0.2])
    internet = random.choice(["fibre", "copper", "mobile"], rows, p=[0.45, 0.35, 0.2])
    months, calls = random.integers(1, 73, rows), random.poisson(1.3, rows)
    bill = random.normal(45 + 25 * (internet == "fibre"), 10).round(2)
    risk = 0.06 + 0.4 * (contract == "monthly") * (months < 12) + 0.35 * (calls >= 3) * (internet == "fibre")
    columns = {
        "contract": contract,
        "internet": internet,
        "months": months,
        "support_calls": calls,
        "bill": bill,
        "age": random.integers(18, 85, rows),
        "region": random.choice(["north", "east", "south", "west"], rows),
        "churn": np.where(random.random(rows) < risk + 0.03 * (contract == "monthly"), "yes", "no"),
    }
    return pl.DataFrame(columns).write_csv()


def _policies(random: np.random.Generator) -> str:
    # Four kinds of driver: age, power in kW, thousands of km a year, and the chance of a claim.
    kinds = np.array([[23, 130, 14, 0.3], [42, 75, 12, 0.06], [47, 110, 42, 0.17], [71, 60, 5, 0.05]])
    age, power, distance, risk = kinds[random.choice(4, 3000, p=[0.12, 0.48, 0.15, 0.25])].T
    columns = {
        "age": np.maximum(random.normal(age, age / 9), 18).astype(int),
        "power_kw": np.rint(random.normal(power, 12)).astype(int),
        "km_a_year": np.rint(random.normal(distance, distance / 6) * 10).astype(int) * 100,
        "claim": np.where(random.random(len(risk)) < risk, "yes", "no"),
    }
    return pl.DataFrame(columns).write_csv()


def _orders(random: np.random.Generator) -> str:
    rows = 7000
    day = np.datetime64("2024-01-01") + np.sort(random.integers(91, size=rows))
    channel = random.choice(["web", "app", "shop"], rows, p=[0.5, 0.3, 0.2])
    region = random.choice(["north", "east", "south", "west"], rows)
    product = random.choice(["garden", "kitchen", "toys", "tools"], rows)
    # In March the app loses most of its orders in the north, and garden orders grow larger.
    in_march = day >= np.datetime64("2024-03-01")
    revenue = random.gamma(6, 8, rows) * np.where(in_march & (product == "garden"), 1.5, 1)
    is_lost = in_march & (channel == "app") & (region == "north") & (random.random(rows) < 0.85)
    columns = {
        "day": day,
        "channel": channel,
        "region": region,
        "product": product,
        "revenue": revenue.round(2),
    }
    return pl.DataFrame(columns).filter(~is_lost).write_csv()


def _baskets(random: np.random.Generator) -> str:
    shelf = [
        "milk",
        "bread",
        "eggs",
        "bananas",
        "cheese",
        "apples",
        "coffee",
        "yoghurt",
        "butter",
        "potatoes",
        "onions",
        "rice",
        "tea",
        "juice",
        "sugar",
        "chicken",
        "carrots",
        "soap",
        "flour",
        "pasta",
        "crisps",
        "beer",
        "jam",
        "lemons",
        "tomatoes",
        "cereal",
        "salmon",
        "honey",
        "basil",
        "tonic",
    ]
    habits = [
        ("pasta", "tomatoes", "basil"),
        ("tea", "lemons", "honey"),
        ("beer", "crisps"),
        ("bread", "jam"),
    ]
    chances = 1 / np.arange(3, len(shelf) + 3)
    lines = []
    for _ in range(3000):
        items = set(random.choice(shelf, random.integers(1, 7), p=chances / chances.sum()).tolist())
        items.update(item for habit in habits if random.random() < 0.06 for item in habit)
        lines.append(",".join(sorted(items)) + "\n")
    return "".join(lines)


EXAMPLES = {
    "customers.csv": Example("Which customers leave?", _customers, "subgroups", targets.plain("churn")),
    "orders.csv": Example(
        "Why did revenue change in March?",
        _orders,
        "change",
        {
            **targets.plain("revenue"),
            "by": "day",
            "before": ["2024-02"],
            "after": ["2024-03"],
            "measure": "total",
        },
    ),
    "policies.csv": Example(
        "Which kinds of driver claim most?", _policies, "hotspots", {**targets.plain("claim"), "clusters": 4}
    ),
    "baskets.txt": Example("What is bought together?", _baskets, "rules", {}),
}


def find_example(name: str) -> Example:
    if name not in EXAMPLES:
        raise unknown("example", name, EXAMPLES)
    return EXAMPLES[name]
