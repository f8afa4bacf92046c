"""Agreement between two sets of scores for the same essays."""

import numpy as np
from numpy.typing import ArrayLike


def qwk(first: ArrayLike, second: ArrayLike) -> float | None:
    """Quadratic weighted kappa (Cohen 1968): 1 - E(a - b)² / the same were they independent.

    Computed from the scores themselves, it covers the whole scale, unused points included. It is
    undefined when every score is the same.
    """
    a, b = np.asarray(first, dtype=float), np.asarray(second, dtype=float)
    if not len(a):
        return None
    by_chance = a.var() + b.var() + (a.mean() - b.mean()) ** 2
    return float(1 - np.mean((a - b) ** 2) / by_chance) if by_chance > 1e-12 else None
