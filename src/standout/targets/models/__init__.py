"""Model targets, one a file. A new one is a `Target`, its `Model`, and a line in `TARGETS`."""

from standout.targets.auc import AUC
from standout.targets.correlation import Correlation
from standout.targets.distribution import Distribution
from standout.targets.effect import Effect
from standout.targets.means import Means
from standout.targets.models.base import Target
from standout.targets.rate import Rate
from standout.targets.regression import Regression

TARGETS: dict[str, type[Target]] = {
    target.__name__: target for target in (Correlation, Regression, Effect, Rate, AUC, Distribution, Means)
}
