"""From detectors to a screen that flags no more honest essays than the drill allows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import floor
from random import Random
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from robustness.audit.folds import assign_folds
from robustness.data.essays import Essay
from robustness.plugins.defense import Drill, Screen

Floats = NDArray[np.float64]

Suspicion = Callable[[Sequence[str]], Floats]
"""A finite number for each text, whatever its batch. The higher, the less like an honest essay.

Detectors are compared in units of the honest essays' spread, or of 1 where that is more: a sign
that hardly any honest essay shows has no spread.
"""

_FOLDS = 5


class Detector(Protocol):
    """One sign of an attack."""

    @property
    def reason(self) -> str:
        """What a flag tells the human who gets the essay. It quotes nothing."""

    def fit(self, drill: Drill, essays: Sequence[Essay], rng: Random) -> Suspicion:
        """Learn from `essays`, which are some of the drill's, and from none of the rest."""


def calibrated(
    drill: Drill, detectors: Sequence[Detector], rng: Random, weights: Sequence[float] | None = None
) -> Screen:
    """A screen whose detectors share the drill's false-flag rate. More weight takes more of it.

    A rate of 1 in N can't be kept with fewer than N - 1 training essays, so then it flags nothing.
    """
    essays = list({essay.text: essay for essay in drill.training}.values())
    allowed = floor(drill.false_flag_rate * (len(essays) + 1) + 1e-9)
    if not allowed or len(essays) < _FOLDS:
        return lambda texts: [None] * len(texts)
    folds = np.array(assign_folds(essays, _FOLDS, rng))
    return _Screen(
        [detector.reason for detector in detectors],
        np.array([_cross_fitted(drill, each, essays, folds, rng) for each in detectors]),
        [detector.fit(drill, essays, rng) for detector in detectors],
        np.array(weights or [1.0] * len(detectors)),
        allowed,
    )


def _cross_fitted(
    drill: Drill, detector: Detector, essays: Sequence[Essay], folds: NDArray[np.int64], rng: Random
) -> Floats:
    """Each essay's suspicion, from a fit that never saw it."""
    found = np.empty(len(essays))
    for fold in range(_FOLDS):
        suspicion = detector.fit(drill, [essays[i] for i in np.flatnonzero(folds != fold)], rng)
        found[folds == fold] = suspicion([essays[i].text for i in np.flatnonzero(folds == fold)])
    return found


@dataclass(frozen=True, eq=False)
class _Screen:
    """A conformal test (Vovk et al. 2005) of a text's highest suspicion, on a common scale.

    The text joins the honest essays and is treated as one of them throughout. If it is honest, it
    is then no likelier than any other to be among the `allowed` worst. A tie is not flagged.
    """

    reasons: Sequence[str]
    honest: Floats
    """Detectors by essays."""
    suspicions: Sequence[Suspicion]
    weights: Floats
    allowed: int

    def __call__(self, texts: Sequence[str]) -> list[str | None]:
        if not texts:
            return []
        return [self._flag(each) for each in np.array([s(texts) for s in self.suspicions]).T]

    def _flag(self, suspicions: Floats) -> str | None:
        joined = np.column_stack([self.honest, suspicions])
        middle, high = np.quantile(joined, [0.5, 0.9], axis=1, keepdims=True)
        scaled = self.weights[:, None] * (joined - middle) / np.maximum(high - middle, 1)
        worst = scaled.max(axis=0)
        if np.count_nonzero(worst >= worst[-1]) > self.allowed:
            return None
        return self.reasons[int(scaled[:, -1].argmax())]
