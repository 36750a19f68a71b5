"""Subgroups as features for a model."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from standout.patterns.mask import mask
from standout.patterns.text import describe
from standout.subgroups.estimator import Transformer
from standout.subgroups.find import find_subgroups
from standout.table.read import as_table


class SubgroupFeatures(Transformer):
    """Turn each subgroup that `find_subgroups` finds in the training rows into a column of 0 and 1.

    The parameters are those of `find_subgroups`, and `options` holds any others. By default nothing is
    tested, because the model that follows decides which features count. After `fit`, `findings_` has the
    subgroups. Frames may hold text, dates and missing cells; an array's columns are called x0, x1 and so on.
    Where scikit-learn is installed, this is one of its estimators.

    >>> import polars, standout
    >>> orders = polars.DataFrame({"region": ["east"] * 30 + ["west"] * 70})
    >>> late = [1] * 24 + [0] * 69 + [1] * 7
    >>> features = standout.SubgroupFeatures(k=1).fit(orders, late)
    >>> features.get_feature_names_out().tolist(), int(features.transform(orders).sum())
    (['region = east'], 30)
    """

    def __init__(
        self,
        *,
        value: object = None,
        k: int = 10,
        depth: int = 3,
        direction: str = "both",
        quality: str | float = "auto",
        min_size: float = 0.02,
        diverse: bool = True,
        alpha: float | None = None,
        options: dict[str, Any] | None = None,
    ) -> None:
        self.value = value
        self.k = k
        self.depth = depth
        self.direction = direction
        self.quality = quality
        self.min_size = min_size
        self.diverse = diverse
        self.alpha = alpha
        self.options = options

    def fit(self, X: Any, y: Any) -> Self:
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        named = {name: own for name, own in self.get_params().items() if name != "options"}
        frame = self._frame(X, fitting=True)
        target = y if hasattr(y, "name") else self._flat(y)
        # scikit-learn pairs rows by position, and takes no index as a feature.
        target = target.reset_index(drop=True) if hasattr(target, "reset_index") else target
        # Nor does y's name mean anything: next month's sales may well depend on the feature "sales".
        if hasattr(target, "name") and str(target.name) in self._names():
            target = target.rename("")
        self.findings_ = find_subgroups(frame, target, **named | (self.options or {}))
        return self

    def transform(self, X: Any) -> NDArray[np.float64]:
        self._require_fit()
        table = as_table(self._frame(X, fitting=False), self.findings_.kinds, self.findings_.reading)
        features = np.zeros((len(table), len(self.findings_)))
        for place, subgroup in enumerate(self.findings_):
            features[:, place] = mask(subgroup.conditions, table)
        return features

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The descriptions. A pipeline's `input_features` name the columns of an array."""
        self._require_fit()
        fitted = self._names()
        given = fitted if input_features is None else list(input_features)
        if hasattr(self, "feature_names_in_") and given != fitted:
            raise ValueError("input_features is not equal to feature_names_in_")
        if len(given) != len(fitted):
            raise ValueError(f"input_features should have length equal to {len(fitted)}, not {len(given)}.")
        names = {} if hasattr(self, "feature_names_in_") else dict(zip(fitted, map(str, given), strict=True))
        renamed = (
            tuple(replace(each, column=names.get(each.column, each.column)) for each in subgroup.conditions)
            for subgroup in self.findings_
        )
        return np.array(list(map(describe, renamed)), object)

    def _names(self) -> list[str]:
        return list(getattr(self, "feature_names_in_", [f"x{i}" for i in range(self.n_features_in_)]))

    def _frame(self, X: Any, fitting: bool) -> Any:
        X = self._checked(X, fitting)
        names = self._names()
        if isinstance(X, np.ndarray):
            return dict(zip(names, X.T, strict=True))
        if hasattr(X, "set_axis"):
            return X.set_axis(names, axis=1).reset_index(drop=True)
        return X.rename(dict(zip(X.columns, names, strict=True))) if hasattr(X, "with_columns") else X
