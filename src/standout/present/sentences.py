"""One plain sentence for each subgroup."""

from standout import figures
from standout.patterns.subgroup import Subgroup
from standout.patterns.text import printable
from standout.present.result import Result


def sentence(subgroup: Subgroup, result: Result) -> str:
    """Such as: Where age is under 30 (312 rows, 6%), 31% have fault = yes, 3.1 times the 10% overall."""
    phrases = [condition.phrase for condition in subgroup.conditions]
    where = f"Where {' and '.join(phrases)}" if phrases else "In all rows"
    size = f"{figures.rows(subgroup.size)}, {figures.percent(subgroup.size / max(result.population.size, 1))}"
    return printable(f"{where} ({size}), {result.wording.finding(result, subgroup)}.")
