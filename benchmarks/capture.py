"""How much of what boosting finds the first five lines of a list capture, on rows that neither has seen."""

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.tree import DecisionTreeRegressor

import standout

BUDGETS = (0.05, 0.1, 0.2)
LINES = 5
SPLITS = 3


def splits(frame: pd.DataFrame, target: np.ndarray):
    """Two thirds to learn from, and the other third, several times."""
    for seed in range(SPLITS):
        learn, test = np.split(np.random.default_rng(seed).permutation(len(frame)), [2 * len(frame) // 3])
        yield frame.iloc[learn], target[learn], frame.iloc[test], target[test]


def excess(scores: np.ndarray, target: np.ndarray) -> np.ndarray:
    """For each budget, the target's excess over its mean in the best-scored rows. Ties share a budget."""
    _, level, sizes = np.unique(-scores, return_inverse=True, return_counts=True)
    gains = np.bincount(level, target - target.mean())
    return np.interp(
        np.array(BUDGETS) * len(target), np.append(0, sizes.cumsum()), np.append(0, gains.cumsum())
    )


def list_scores(found, test: pd.DataFrame) -> np.ndarray:
    """Each row's highest mean among the first lines that hold it."""
    scores = np.full(len(test), -np.inf)
    for line in found[:LINES]:
        scores = np.where(line.mask(test), np.maximum(scores, line.mean), scores)
    return scores


def ours(frame: pd.DataFrame, target: np.ndarray) -> np.ndarray:
    return sum(
        excess(list_scores(standout.find_subgroups(learn, known, k=LINES), test), truth)
        for learn, known, test, truth in splits(frame, target)
    )


def peers(frame: pd.DataFrame, target: np.ndarray) -> dict[str, np.ndarray]:
    models = {
        "boosting": HistGradientBoostingRegressor(
            max_iter=150,
            max_depth=5,
            learning_rate=0.05,
            min_samples_leaf=30,
            early_stopping=True,
            random_state=0,
        ),
        "tree": DecisionTreeRegressor(max_depth=3, min_samples_leaf=30, random_state=0),
    }
    numbers = pd.get_dummies(frame).astype(float)
    return {
        name: sum(
            excess(model.fit(learn.to_numpy(), known).predict(test.to_numpy()), truth)
            for learn, known, test, truth in splits(numbers, target)
        )
        for name, model in models.items()
    }
