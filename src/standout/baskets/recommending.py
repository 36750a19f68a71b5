"""Recommend items for a basket, each with its reason. docs/baskets.md has the method."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from standout.baskets.transactions import CODE, Codes, signed
from standout.execution.kernel import lean_kernel, step
from standout.stats import calibration


@dataclass(frozen=True, eq=False)
class Assortment:
    """What is kept of a log for recommending: its items from the rarest up, and counts of their pairs.

    A row of `pairs` has an item's number, a companion's, and the number of baskets that hold both.
    """

    labels: pl.Series
    frequency: NDArray[np.int64]
    pairs: Codes

    @classmethod
    def of_rules(cls, rules: pl.DataFrame, transactions: int) -> "Assortment":
        """What the rules themselves tell of their items, for a saved result that has nothing else."""
        as_rhs = rules.select(item="rhs", share=pl.col("confidence") / pl.col("lift"))
        as_lhs = rules.select(item=pl.col("lhs").explode(), share=0.0)
        items = pl.concat([as_rhs, as_lhs]).drop_nulls().group_by("item").max().sort("share", "item")
        frequency = np.rint(items["share"].to_numpy() * transactions).astype(np.int64)
        return cls(items["item"], frequency, np.empty((0, 3), CODE))

    def saved(self) -> dict[str, Any]:
        numbers = {"frequency": self.frequency.tolist(), "pairs": self.pairs.ravel().tolist()}
        return {"labels": self.labels.to_list(), **numbers}

    @classmethod
    def restore(cls, saved: dict[str, Any], rules: pl.DataFrame) -> "Assortment":
        labels, frequency = pl.Series("item", saved["labels"]), np.array(saved["frequency"], np.int64)
        pairs = np.array(saved["pairs"], CODE).reshape(-1, 3)
        if frequency.shape != (labels.n_unique(),) or frequency.shape != labels.shape:
            raise ValueError("each label needs one frequency")
        named = {*rules["rhs"].unique(), *rules["lhs"].explode().drop_nulls().unique()}
        if labels.has_nulls() or (pairs[:, :2] >= len(labels)).any() or not named <= set(labels):
            raise ValueError("an item has no label")
        return cls(labels, frequency, pairs)


class Reasons(NamedTuple):
    """Rules and companions alike. Reason r has the left side `lhs[starts[r]:starts[r + 1]]`."""

    starts: NDArray[np.int64]
    lhs: Codes
    rhs: Codes
    confidence: NDArray[np.float64]
    is_telling: NDArray[np.bool_]
    """Whether it is a rule, or at least two standard deviations from chance. Only then is it cited."""
    gain: NDArray[np.float64]
    """What the reason adds to the item's usual share."""
    # How far the log odds of the right side rise if the basket holds the left, and fall if it does not.
    if_present: NDArray[np.float64]
    if_absent: NDArray[np.float64]
    # The reasons whose rarest left item is i are `by_item[first[i]:first[i + 1]]`.
    by_item: NDArray[np.int64]
    first: NDArray[np.int64]
    # For each item:
    share: NDArray[np.float64]
    if_all_absent: NDArray[np.float64]
    discount: float


class ItemEvidence(NamedTuple):
    """Working memory, with a place for each item. `state` is all zeros between baskets."""

    state: NDArray[np.uint8]
    gain: NDArray[np.float64]
    log_odds: NDArray[np.float64]
    strongest: NDArray[np.float64]
    reason: NDArray[np.int64]
    candidates: Codes


_UNSEEN, _IN_BASKET, _CANDIDATE, _RULED_OUT = range(4)


def _words(labels: Iterable[Any]) -> frozenset[str]:
    return frozenset(word for label in labels for word in re.findall(r"\w+", str(label)))


class Recommender:
    """With `is_classic`, the most confident rule for an item decides alone, as in the textbook."""

    def __init__(self, rules: pl.DataFrame, items: Assortment, transactions: int, is_classic: bool) -> None:
        self._labels = labels = items.labels
        self._code_of = {str(label): code for code, label in enumerate(labels.to_list())}
        self._reasons, companions = _reasons(rules, items, transactions, is_classic)
        alone = labels.gather(companions).reshape((-1, 1)).arr.to_list()
        lists = [rules["lhs"], alone, pl.Series([[]])]
        self._because = pl.concat([each.cast(pl.List(labels.dtype)) for each in lists], rechunk=True)

    def codes(self, basket: Iterable[Any]) -> list[int]:
        """An item that the log never held, in any letter case, is left out."""
        return sorted({self._code(str(item)) for item in basket} - {-1})

    def _code(self, label: str) -> int:
        code = self._code_of.get(label)
        return self._loose_codes.get(label.strip().casefold(), -1) if code is None else code

    @cached_property
    def _loose_codes(self) -> dict[str, int]:
        """Of labels that look alike, the commonest."""
        return {label.strip().casefold(): code for label, code in self._code_of.items()}

    def codes_of_read(self, basket: Sequence[Any]) -> list[int]:
        """Where every basket has one item, the reader may take its name, "whole milk", for a list."""
        codes = self.codes(basket)
        if len(codes) == len(basket) or len(basket) == 1:
            return codes
        return self._codes_by_words.get(_words(basket), codes)

    @cached_property
    def _codes_by_words(self) -> dict[frozenset[str], list[int]]:
        return {_words([label]): [code] for label, code in self._code_of.items()}

    def recommend(self, baskets: Sequence[Sequence[int]], k: int) -> tuple[NDArray[np.int64], pl.DataFrame]:
        """The number of each row's basket, and a table of the recommendations for all."""
        n_items = len(self._labels)
        starts = np.cumsum([0, *map(len, baskets)])
        items = np.array([item for basket in baskets for item in basket], CODE)
        shape = len(baskets), min(k, n_items)
        item, reason, confidence = np.empty(shape, CODE), np.empty(shape, CODE), np.full(shape, -1.0)
        gain, log_odds, strongest = np.empty((3, n_items))
        state, best = np.zeros(n_items, np.uint8), np.empty(n_items, np.int64)
        evidence = ItemEvidence(state, gain, log_odds, strongest, best, np.empty(n_items, CODE))
        if n_items:
            _recommend(self._reasons, starts, items, evidence, (item, reason, confidence))
        order = np.argsort(-confidence, kind="stable")
        basket, place = np.nonzero(np.take_along_axis(confidence, order, 1) >= 0)
        rows = basket, order[basket, place]
        table = {
            "item": self._labels[pl.Series(item[rows])],
            "confidence": confidence[rows],
            "because": self._because[pl.Series(reason[rows])],
        }
        return basket, pl.DataFrame(table)


def _reasons(rules: pl.DataFrame, items: Assortment, n: int, is_classic: bool) -> tuple[Reasons, Codes]:
    """The rules, followed by the pairs that are not among them, and the left items of those pairs."""

    def coded(labels: pl.Series) -> Codes:
        numbers = pl.int_range(len(items.labels), dtype=pl.UInt32, eager=True)
        if labels.is_empty():
            return np.empty(0, CODE)
        return labels.replace_strict(items.labels, numbers).to_numpy()

    lengths = rules["lhs"].list.len().to_numpy().astype(np.int64)
    lhs, rhs, pairs = coded(rules["lhs"].explode()), coded(rules["rhs"]), items.pairs
    # Every pair speaks both ways, and once.
    is_pair = lengths == 1
    listed = np.column_stack([lhs[lengths.cumsum() - 1], rhs, rules["count"]])[is_pair].astype(CODE)
    pairs = np.concatenate([listed, pairs])
    pairs = np.concatenate([pairs, pairs[:, [1, 0, 2]]]) if not is_classic else pairs
    first = np.unique(pairs[:, 0].astype(np.int64) << 32 | pairs[:, 1], return_index=True)[1]
    pairs = pairs[first[first >= len(listed)]]

    starts = np.concatenate([[0], lengths, np.ones(len(pairs), np.int64)]).cumsum()
    lhs, rhs = np.append(lhs, pairs[:, 0]), np.append(rhs, pairs[:, 1])
    count = np.append(rules["count"].to_numpy(), pairs[:, 2])
    holders = np.append(np.rint(rules["count"] / rules["confidence"]), items.frequency[pairs[:, 0]])
    share = items.frequency / n
    expected = holders * share[rhs]
    is_weighed = (np.diff(starts) == 1) & (not is_classic)
    lift = (count + calibration.LIFT_PRIOR) / (expected + calibration.LIFT_PRIOR)
    # How much rarer it is for a basket to lack the left item when it holds the right one.
    reverse = count / (items.frequency[rhs] + calibration.CONFIDENCE_PRIOR)
    rarer = (1 - share[lhs[starts[:-1]]]) / (1 - reverse)
    against = np.interp(reverse, (0, 1), calibration.ABSENT_WEIGHTS) * np.log(rarer.clip(1)) * is_weighed
    rarest = np.minimum.reduceat(lhs, starts[:-1]) if len(rhs) else lhs
    reasons = Reasons(
        starts=starts,
        lhs=lhs,
        rhs=rhs,
        confidence=count / holders,
        is_telling=(np.arange(len(rhs)) < len(rules)) | ((count - expected) ** 2 > 4 * expected),
        gain=(count - expected)
        / (holders + np.repeat([0, calibration.CONFIDENCE_PRIOR], [len(rules), len(pairs)])),
        if_present=np.log(lift) * np.where(lift > 1, calibration.PRESENT_WEIGHT, 1) * is_weighed,
        if_absent=against,
        by_item=np.argsort(rarest, kind="stable"),
        first=np.append(0, np.bincount(rarest, minlength=len(share)).cumsum()),
        share=share,
        if_all_absent=np.bincount(rhs, against, len(share)).astype(np.float64),
        discount=0.0 if is_classic else calibration.PREDICTED_DISCOUNT,
    )
    return reasons, pairs[:, 0]


@lean_kernel
def _recommend(
    reasons: Reasons,
    starts: NDArray[np.int64],
    items: Codes,
    evidence: ItemEvidence,
    answer: tuple[Codes, Codes, NDArray[np.float64]],
) -> None:
    """Fill a row for each basket, likeliest item first. The reason after the last stands for none."""
    chosen, chosen_reason, confidence = answer
    for row in range(len(chosen)):
        basket = items[starts[row] : starts[row + 1]]
        for item in basket:
            evidence.state[item], evidence.gain[item] = _IN_BASKET, 0.0
        n_candidates = _add_bestsellers(reasons, evidence, _weigh(reasons, basket, evidence), chosen.shape[1])
        # The row of confidences holds the odds until the choice is made.
        odds, n_chosen = confidence[row], 0
        for item in evidence.candidates[:n_candidates]:
            own = _odds(reasons, evidence, signed(item))
            if n_chosen < len(odds) or own > odds[-1]:
                n_chosen = min(n_chosen + 1, len(odds))
                place = n_chosen - 1
                while place and odds[place - 1] < own:
                    odds[place], chosen[row, place] = odds[place - 1], chosen[row, place - 1]
                    place -= 1
                odds[place], chosen[row, place] = own, item
            evidence.state[item] = _UNSEEN
        for place in range(n_chosen):
            reason = evidence.reason[chosen[row, place]]
            has_reason = reason < len(reasons.rhs) and reasons.is_telling[reason]
            chosen_reason[row, place] = reason if has_reason else len(reasons.rhs)
            odds[place] = reasons.confidence[reason] if has_reason else reasons.share[chosen[row, place]]
        for item in basket:
            evidence.state[item] = _UNSEEN


@step
def _weigh(reasons: Reasons, basket: Codes, evidence: ItemEvidence) -> int:
    """Weigh the reasons that the basket meets, and return how many items they speak of."""
    for item in basket:
        for reason in reasons.by_item[reasons.first[item] : reasons.first[item + 1]]:
            rhs = reasons.rhs[reason]
            if evidence.state[rhs] == _IN_BASKET and _is_met(reasons, reason, evidence):
                evidence.gain[rhs] = max(evidence.gain[rhs], reasons.gain[reason])
    n_candidates = 0
    for item in basket:
        for reason in reasons.by_item[reasons.first[item] : reasons.first[item + 1]]:
            rhs, gain = reasons.rhs[reason], reasons.gain[reason]
            if evidence.state[rhs] in (_IN_BASKET, _RULED_OUT) or not _is_met(reasons, reason, evidence):
                continue
            if evidence.state[rhs] == _UNSEEN:
                n_candidates = _add(reasons, evidence, n_candidates, signed(rhs))
            if reasons.starts[reason + 1] - reasons.starts[reason] == 1:
                gain *= 1 - reasons.discount * evidence.gain[item]
            if reasons.confidence[reason] == 0:
                evidence.state[rhs], evidence.reason[rhs] = _RULED_OUT, reason
            elif gain > evidence.gain[rhs]:
                evidence.gain[rhs], evidence.reason[rhs] = gain, reason
            evidence.log_odds[rhs] += reasons.if_present[reason] + reasons.if_absent[reason]
            evidence.strongest[rhs] = max(evidence.strongest[rhs], reasons.if_present[reason])
    return n_candidates


@step
def _is_met(reasons: Reasons, reason: int, evidence: ItemEvidence) -> bool:
    is_met = True
    for place in range(reasons.starts[reason], reasons.starts[reason + 1]):
        is_met &= evidence.state[reasons.lhs[place]] == _IN_BASKET
    return is_met


@step
def _add(reasons: Reasons, evidence: ItemEvidence, n_candidates: int, item: int) -> int:
    evidence.state[item], evidence.reason[item], evidence.candidates[n_candidates] = (
        _CANDIDATE,
        len(reasons.rhs),
        item,
    )
    evidence.gain[item] = evidence.log_odds[item] = evidence.strongest[item] = 0.0
    return n_candidates + 1


@step
def _add_bestsellers(reasons: Reasons, evidence: ItemEvidence, n_candidates: int, k: int) -> int:
    enough, item = n_candidates + k, len(reasons.share) - 1
    while n_candidates < enough and item >= 0 and reasons.share[item] > 0:
        if evidence.state[item] == _UNSEEN:
            n_candidates = _add(reasons, evidence, n_candidates, item)
        item -= 1
    return n_candidates


@step
def _odds(reasons: Reasons, evidence: ItemEvidence, item: int) -> float:
    if evidence.state[item] == _RULED_OUT:
        return 0.0
    chance = reasons.share[item] + evidence.gain[item]
    # The strongest companion is in `gain` already.
    further = evidence.log_odds[item] - evidence.strongest[item] - reasons.if_all_absent[item]
    return float(chance / (1.000001 - chance) * math.exp(min(further, 50.0)))
