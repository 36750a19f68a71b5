"""The words that shares and means have in common."""

from standout import figures
from standout.patterns.subgroup import Subgroup
from standout.targets.wording import Reported, Wording, Writer


class AverageWording(Wording):
    has_lift = True

    def glossary(self) -> dict[str, str]:
        return {self.heading: self.meaning}

    def against(self, result: Reported, subgroup: Subgroup, write: Writer) -> str:
        """Such as: 3.1 times the 10% overall."""
        within = result.options.get("within")
        overall = f"{write(subgroup.baseline)} {f'among all rows with {within}' if within else 'overall'}"
        overall += " without the wild values" * bool(result.design.wild)
        if subgroup.expected is not None:
            return f"against {write(subgroup.expected)} predicted by the known drivers and {overall}"
        if figures.has_lift(subgroup.mean, subgroup.baseline) and 1.45 < subgroup.lift < 1e6:
            return f"{subgroup.lift:,.{1 if subgroup.lift < 10 else 0}f} times the {overall}"
        return f"against {overall}"
