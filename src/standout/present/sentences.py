"""One plain sentence for each subgroup."""

from standout import figures
from standout.patterns.conditions import Condition
from standout.patterns.subgroup import Subgroup
from standout.patterns.text import printable
from standout.present.result import Result


def sentence(subgroup: Subgroup, result: Result) -> str:
    """Such as: Where age is under 30 (312 rows, 6%), 31% have fault = yes, 3.1 times the 10% overall."""
    phrases = [condition.phrase for condition in own_conditions(subgroup, result)]
    where = f"Where {' and '.join(phrases)}" if phrases else "In all rows"
    size = f"{figures.rows(subgroup.size)}, {figures.percent(subgroup.size / max(result.population.size, 1))}"
    return printable(f"{where} ({size}), {result.wording.finding(result, subgroup)}.")


def own_conditions(subgroup: Subgroup, result: Result) -> list[Condition]:
    """Without those that the whole search ran `within`, which a result says once."""
    within = f" and {result.options.get('within')} and " if result.options.get("within") else ""
    return [each for each in subgroup.conditions if f" and {each.text} and " not in within]
