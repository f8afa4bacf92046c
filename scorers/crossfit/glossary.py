"""What each term says about an essay's score."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..goodness.decision import Floats, Indices
from .terms import Terms

_PRIOR_ESSAYS = 5


@dataclass(frozen=True, eq=False)
class Glossary:
    """The training essays' `terms` in order, and the goodness of each above the mean score."""

    terms: Terms
    goodness: Floats

    def measure(self, terms: Terms) -> float:
        """The mean goodness of an essay's terms. One that training never saw is average."""
        _, known, _ = np.intersect1d(self.terms, terms, assume_unique=True, return_indices=True)
        return float(self.goodness[known].sum() / max(len(terms), 1))


def learn(essays: Sequence[Terms], scores: Floats, folds: Indices) -> tuple[Glossary, Floats]:
    """The glossary of all `essays`, and each one's goodness by a glossary of the other folds."""
    terms, column = np.unique(np.concatenate(essays), return_inverse=True)
    sizes = np.array([len(essay) for essay in essays])
    row = np.repeat(np.arange(len(essays)), sizes)

    def goodness(taught: np.ndarray) -> Floats:
        above = (scores - scores[taught].sum() / max(taught.sum(), 1)) * taught
        totals = np.bincount(column, above[row], len(terms))
        return totals / (np.bincount(column, taught[row], len(terms)) + _PRIOR_ESSAYS)

    measured = np.zeros(len(essays))
    for fold in np.unique(folds):
        sums = np.bincount(row, goodness(folds != fold)[column], len(essays))
        measured[folds == fold] = (sums / np.maximum(sizes, 1))[folds == fold]
    return Glossary(terms, goodness(folds >= 0)), measured
