"""A ridge regression whose output has the spread of the human scores."""

from dataclasses import dataclass

import numpy as np

from ..goodness.decision import Floats, Indices

_PENALTY = 200.0


@dataclass(frozen=True, eq=False)
class Regression:
    """A weighted sum of features, each held between its `lowest` and `highest` in training."""

    lowest: Floats
    highest: Floats
    centre: Floats
    weights: Floats
    intercept: float

    def predict(self, row: Floats) -> float:
        """The unrounded score of one essay's features."""
        return float(np.clip(row, self.lowest, self.highest) @ self.weights) + self.intercept

    def parts(self, row: Floats) -> Floats:
        """The points that each feature adds to the score of an essay at the `centre`."""
        return (np.clip(row, self.lowest, self.highest) - self.centre) * self.weights


def regress(table: Floats, scores: Floats, folds: Indices) -> Regression:
    """Least squares crowds scores around the mean, so the fit is stretched to the human spread.

    The stretch is that of out-of-fold predictions, which spread as those of new essays will.
    """
    centre = table.mean(axis=0)
    spread = np.where(np.ptp(table, axis=0) > 1e-9, table.std(axis=0), np.inf)
    standard, above = (table - centre) / spread, scores - scores.mean()
    unseen = np.zeros(len(scores))
    for fold in np.unique(folds):
        out = folds == fold
        unseen[out] = standard[out] @ _ridge(standard[~out], above[~out])
    stretch = scores.std() / unseen.std() if unseen.std() > 1e-9 else 1.0
    weights = stretch * _ridge(standard, above) / spread
    intercept = float(scores.mean() - centre @ weights)
    return Regression(table.min(axis=0), table.max(axis=0), centre, weights, intercept)


def _ridge(table: Floats, above: Floats) -> Floats:
    penalty = _PENALTY * np.eye(table.shape[1])
    return np.linalg.solve(table.T @ table + penalty, table.T @ above).astype(np.float64)
