import numpy as np
import pandas as pd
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
