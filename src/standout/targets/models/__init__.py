"""Model targets, one a file. A new one is a `Target`, its `Model`, and a line in `TARGETS`."""

from standout.targets.models.auc import AUC
from standout.targets.models.base import Target
from standout.targets.models.correlation import Correlation
from standout.targets.models.distribution import Distribution
from standout.targets.models.effect import Effect
from standout.targets.models.means import Means
from standout.targets.models.rate import Rate
from standout.targets.models.regression import Regression

TARGETS: dict[str, type[Target]] = {
    target.__name__: target for target in (Correlation, Regression, Effect, Rate, AUC, Distribution, Means)
}
