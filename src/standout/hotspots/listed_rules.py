"""Decide which rules are tried and listed, for each way of describing the clusters."""

from collections.abc import Sequence

from standout.execution.run import Run
from standout.hotspots.choosing import chosen_rules
from standout.hotspots.describing import Describer
from standout.hotspots.options import HotspotOptions
from standout.hotspots.rule_sets import CandidateRule, RuleSet
from standout.hotspots.scoring import ClusterRule, RuleScorer
from standout.patterns.text import value_text

_LEAVES = 32
_LEAVES_A_CLUSTER = 3


def leaves_for(labels: Sequence[int | str]) -> int:
    return max(_LEAVES, _LEAVES_A_CLUSTER * len(labels))


def listed_rules(
    describer: Describer, scorer: RuleScorer, options: HotspotOptions, run: Run, notes: list[str]
) -> tuple[list[ClusterRule], int]:
    """The rules to list, and how many count as tried. That number never depends on the target.

    So a cold cluster's own rule counts, though it is not searched for unless it is to be listed.
    """
    way, codes, others = options.describe, list(range(len(scorer.labels))), RuleSet.of([])
    if way == "tree" or (way == "auto" and options.parts):
        tree = describer.tree(leaves_for(scorer.labels), options.complexity)
        others = describer.paths(tree, only_faithful=way == "auto")
        others = describer.distinct(RuleSet.joined(others, *describer.cores()) if way == "auto" else others)
    if way == "tree":
        codes = [code for code in codes if code not in others.codes]
    n_tried = len(codes) + len(others.codes)
    mains = main_rules(
        describer, codes if way == "search" else [*filter(codes.__contains__, scorer.hot)], run
    )

    run.report("Scoring")
    if way == "auto":
        chosen = chosen_rules(scorer.heat, mains, others, scorer.conditions, options.parts)
    else:
        chosen = [*mains, *map(others.candidate, range(len(others.codes)))]
    if way == "tree" and mains:
        labels = ", ".join(value_text(scorer.labels[each.code]) for each in mains)
        clusters = f"cluster{'s' * (len(mains) > 1)} {labels}"
        notes.append(f"The tree has no node for {clusters}, so the search gave a rule.")
    return scorer.rules(chosen, n_tried), n_tried


def main_rules(describer: Describer, codes: Sequence[int], run: Run) -> list[CandidateRule]:
    """The best match for each of these clusters that any rule tells from the other rows."""
    mains: list[CandidateRule] = []
    for done, code in enumerate(codes):
        run.report("Describing the clusters", done / len(codes))
        mains += describer.search(code)
    return mains
