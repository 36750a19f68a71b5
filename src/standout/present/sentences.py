"""One plain sentence for each subgroup."""

from standout import figures
from standout.patterns.subgroup import Subgroup
from standout.patterns.text import printable, spoken
from standout.present import model_text
from standout.present.result import Result


def sentence(subgroup: Subgroup, result: Result) -> str:
    """Such as: Where age is under 30 (312 rows, 6%), 31% have fault = yes, 3.1 times the 10% overall."""
    target, mean, baseline = result.target, subgroup.mean, subgroup.baseline
    phrases = [condition.phrase for condition in subgroup.conditions]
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
        finding = f"{inside} have {target.name} = {spoken(True if value is None else value)}"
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
