"""What `SubgroupFeatures` takes from scikit-learn, or does for itself where that is not installed."""

import inspect
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from standout.errors import InputError


class PlainTransformer:
    """The verbs of a scikit-learn transformer, and the same attributes, so that a pickle opens in both."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        if unknown := params.keys() - self.get_params().keys():
            raise InputError(f"{type(self).__name__} has no parameter {min(unknown)!r}.")
        vars(self).update(params)
        return self

    def fit_transform(self: Any, X: Any, y: Any = None) -> Any:
        return self.fit(X, y).transform(X)

    def _require_fit(self) -> None:
        if not hasattr(self, "findings_"):
            raise InputError(f"This {type(self).__name__} is not fitted yet. Call fit first.")

    def _flat(self, y: Any) -> Any:
        y = np.asarray(y)
        if y.ndim == 0 or y.size != len(y):
            raise InputError(f"y needs one value for each row, but has the shape {y.shape}.")
        return y.ravel()

    def _checked(self, X: Any, fitting: bool) -> Any:
        if not hasattr(X, "columns"):
            X = np.asarray(X)
            if X.ndim != 2 or X.dtype.kind not in "biufO":
                raise InputError("X must be a data frame, or an array of numbers in rows and columns.")
            X = X.astype(np.float64) if X.dtype == object else X
        names = list(getattr(X, "column_names", getattr(X, "columns", range(X.shape[1]))))
        is_named = all(isinstance(name, str) for name in names)
        if fitting:
            self.n_features_in_ = len(names)
            vars(self).pop("feature_names_in_", None)
            if is_named:
                self.feature_names_in_ = np.array(names, object)
        elif len(names) != self.n_features_in_:
            raise InputError(f"X has {len(names)} columns, but had {self.n_features_in_} in fit.")
        elif is_named and names != list(getattr(self, "feature_names_in_", names)):
            raise InputError("X must have the columns that it had in fit, in the same order.")
        return X


if TYPE_CHECKING:
    Transformer = PlainTransformer
else:
    try:
        from sklearn.base import BaseEstimator, TransformerMixin
        from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data
    except ImportError:
        Transformer = PlainTransformer
    else:

        class Transformer(TransformerMixin, BaseEstimator):
            _require_fit = check_is_fitted

            def _flat(self, y):
                return column_or_1d(y, warn=True)

            def _checked(self, X, fitting):
                if hasattr(X, "with_columns"):  # scikit-learn 1.6 cannot see the names of a polars frame.
                    return PlainTransformer._checked(self, X, fitting)
                if not hasattr(X, "columns"):
                    X = check_array(
                        X, ensure_all_finite=False, ensure_min_samples=2 if fitting else 1, estimator=self
                    )
                return validate_data(self, X, reset=fitting, skip_check_array=True)

            def __sklearn_tags__(self):
                tags = super().__sklearn_tags__()
                tags.target_tags.required = tags.input_tags.allow_nan = True
                return tags
