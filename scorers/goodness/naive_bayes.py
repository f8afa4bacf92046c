"""Gaussian Naive Bayes for rare classes and for features that repeat one another."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.naive_bayes import GaussianNB

from .decision import Floats

_BORROWED_ESSAYS = 30
_VARIANCE_FLOOR = 1e-3


class WeightedNaiveBayes(GaussianNB):  # type: ignore[misc]
    """Naive Bayes on standardised features, with two standard repairs.

    The lowest class has a handful of essays, so each class's variance is shrunk toward the pooled
    one. And a dozen features all measure length, which plain Naive Bayes would count a dozen
    times, so each feature is weighted by one over its number of near copies: the sum of the fourth
    powers of its correlations with all features.
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        super().fit(X, y)
        table = np.asarray(X, dtype=float)
        centred = table - table.mean(axis=0)
        units = centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-12)
        self.weights_ = 1 / np.maximum(((units.T @ units) ** 4).sum(axis=1), 1)
        own = (self.class_count_ / (self.class_count_ + _BORROWED_ESSAYS))[:, None]
        shrunk = own * self.var_ + (1 - own) * (self.class_prior_ @ self.var_)
        self.var_[:] = np.maximum(shrunk, _VARIANCE_FLOOR)
        return self

    def _joint_log_likelihood(self, X: Floats) -> Floats:
        surprise = (X[:, None] - self.theta_) ** 2 / self.var_ + np.log(self.var_)
        joint: Floats = np.log(self.class_prior_) - surprise @ self.weights_ / 2
        return joint
