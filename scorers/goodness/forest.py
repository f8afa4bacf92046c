"""A random forest for a rare class, without the cost of checking each small tree's input."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import DecisionTreeRegressor

from .decision import Floats


class BalancedForest(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Breiman's forest for two classes, each tree on a bootstrap that draws both equally often.

    Most essays get one of two scores; unbalanced, the forest would seldom predict another.
    scikit-learn's own forest spends four fifths of its time on checks at this size. On 0 and 1, a
    regression tree splits as a Gini tree does, and its leaves hold the share of ones.
    """

    def __init__(self, trees: int = 50, random_state: int = 0) -> None:
        self.trees = trees
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        table = np.asfortranarray(X, dtype=np.float32)
        self.classes_, labels, sizes = np.unique(y, return_inverse=True, return_counts=True)
        rng = np.random.RandomState(self.random_state)
        draws = rng.multinomial(len(labels), 1 / (len(sizes) * sizes[labels]), size=self.trees)
        self.estimators_ = [
            DecisionTreeRegressor(max_features="sqrt", random_state=rng).fit(
                table, labels.astype(float), sample_weight=weights, check_input=False
            )
            for weights in draws.astype(float)
        ]
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        share = np.mean([tree.predict(X) for tree in self.estimators_], axis=0)
        return np.column_stack([1 - share, share])
