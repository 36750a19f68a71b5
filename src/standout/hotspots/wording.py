"""Decide which rules are tried and listed, for each way of describing the clusters."""

from collections.abc import Sequence
from dataclasses import dataclass

from standout.execution.run import Run
from standout.hotspots.choosing import hot_parts
from standout.hotspots.describing import Candidate, Describer
from standout.hotspots.scoring import ClusterRule, Scorer
from standout.patterns.text import value_text

WAYS = ("auto", "tree", "search")
_LEAVES = 32
_LEAVES_A_CLUSTER = 3


def leaves_for(labels: Sequence[int | str]) -> int:
    return max(_LEAVES, _LEAVES_A_CLUSTER * len(labels))


@dataclass(frozen=True)
class Wording:
    """`way` is one of `WAYS`, and `complexity` prunes the tree."""

    way: str
    complexity: float
    parts: int

    def rules(
        self, describer: Describer, scorer: Scorer, run: Run, notes: list[str]
    ) -> tuple[list[ClusterRule], int]:
        """The rules to list, and how many were tried. Which are tried never depends on the target."""
        codes = list(range(len(scorer.labels)))
        others: list[Candidate] = []
        if self.way == "tree" or (self.way == "auto" and self.parts):
            others += describer.paths(describer.tree(leaves_for(scorer.labels), self.complexity))
        if self.way == "auto" and self.parts:
            others = [*filter(describer.is_faithful, others), *describer.cores()]
        elif self.way == "tree":
            others = describer.distinct(others)
            codes = [code for code in codes if all(each.code != code for each in others)]
        mains: list[Candidate] = []
        for code in codes:
            run.report("Describing the clusters", code / len(scorer.labels))
            mains += describer.search(code)
        tried = [*mains, *others] if self.way == "tree" else describer.distinct([*mains, *others])

        run.report("Scoring")
        chosen = [each for each in mains if self.way == "search" or each.code in scorer.hot]
        if self.way == "tree":
            if chosen:
                notes.append(f"The tree has no node for {_named(scorer, chosen)}, so the search gave a rule.")
            chosen += others
        elif self.way == "auto":
            chosen += hot_parts(scorer.heat, tried, scorer.members, self.parts)
        return scorer.rules(chosen, len(tried)), len(tried)


def _named(scorer: Scorer, rules: Sequence[Candidate]) -> str:
    labels = ", ".join(value_text(scorer.labels[each.code]) for each in rules)
    return f"cluster{'s' * (len(rules) > 1)} {labels}"
