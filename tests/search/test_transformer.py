import importlib
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks
from sklearn.utils.estimator_checks import check_estimator

import standout


def test_it_passes_scikit_learn_s_checks():
    check_estimator(standout.SubgroupFeatures(k=3))


def test_a_linear_model_learns_an_interaction_from_an_untidy_frame():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"plant": random.choice(["a", "b", None], 2000), "heat": random.integers(0, 100, 2000)}
    )
    y = (frame["plant"] == "b") & frame["heat"].between(40, 59)
    model = make_pipeline(standout.SubgroupFeatures(k=2), LogisticRegression()).fit(frame[:1500], y[:1500])
    assert model.score(frame[1500:], y[1500:]) == 1
    assert model[0].get_feature_names_out()[0] == "plant = b and 40 <= heat < 60"


@pytest.mark.filterwarnings("ignore:X (does not have valid|has) feature names")
@pytest.mark.parametrize("check", ["set_output_transform_polars", "transformer_get_feature_names_out_pandas"])
def test_it_passes_the_checks_of_frames_too(check):
    getattr(estimator_checks, f"check_{check}")("SubgroupFeatures", standout.SubgroupFeatures(k=3))


def test_the_name_of_y_means_nothing():
    frame = pd.DataFrame({"sales": np.sin(np.arange(300) / 20), "other": np.arange(300) % 7})
    features = standout.SubgroupFeatures(k=1, depth=1).fit(frame[:-1], frame.sales.shift(-1)[:-1])
    assert features.get_feature_names_out()[0].startswith("sales")


@pytest.fixture
def plain(monkeypatch):
    """The class as it is where scikit-learn is not installed."""
    package = importlib.import_module("standout.subgroups")
    importlib.import_module("standout.subgroups.transformer")
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "sklearn.base", None)
        for name in ("estimator", "transformer"):
            patch.delitem(sys.modules, f"standout.subgroups.{name}")
            patch.delattr(package, name)
        kind = importlib.import_module("standout.subgroups.transformer").SubgroupFeatures
    assert not hasattr(kind, "set_output")
    return kind


CELLS = {"heat": np.arange(300) % 100, "load": np.arange(300) % 7 / 2}
FAULTY = (CELLS["heat"] >= 60) & (CELLS["load"] < 2)
ARRAY = np.column_stack(list(CELLS.values()))


@pytest.mark.parametrize(
    "X",
    [pd.DataFrame(CELLS), pl.DataFrame(CELLS), pa.table(CELLS), pd.DataFrame(ARRAY), ARRAY, ARRAY.tolist()],
)
def test_it_gives_the_same_features_without_scikit_learn(plain, X):
    alone, full = plain().set_params(k=2), standout.SubgroupFeatures(k=2)
    features = alone.fit_transform(X, FAULTY)
    assert np.array_equal(features, full.fit_transform(X, FAULTY))
    assert np.array_equal(features[:, 0], FAULTY)
    assert list(alone.get_feature_names_out()) == list(full.get_feature_names_out())
    assert alone.get_params() == full.get_params()


def test_misuse_is_refused_without_scikit_learn(plain):
    fitted = plain(k=1).fit(pl.DataFrame(CELLS), FAULTY)
    for call, words in [
        (lambda: plain().transform(ARRAY), "not fitted"),
        (lambda: plain().set_params(kk=1), "no parameter 'kk'"),
        (lambda: plain().fit(ARRAY[:, 0], FAULTY), "rows and columns"),
        (lambda: plain().fit(ARRAY, ARRAY), "one value for each row"),
        (lambda: fitted.transform(ARRAY[:, :1]), "had 2 in fit"),
        (lambda: fitted.transform(pl.DataFrame(CELLS).select("load", "heat")), "same order"),
    ]:
        with pytest.raises(ValueError, match=words):
            call()
