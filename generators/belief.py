"""What a search believes that each swap is worth, revised by the scorer's answers."""

from collections.abc import Sequence
from itertools import chain, repeat

import numpy as np

from .plans import Draft, Plan
from .surrogate import QUALITIES, Floats, Surrogate

# A taste is a weight for each of QUALITIES. This one is the guess before any query.
_FIRST_TASTE = np.array([1.0, 0.2, 0.2, 0.0, -0.3])
_TASTE_SPREAD = 0.6
_WORD_SPREAD = 1.5
_SLOT_SPREAD = 1.0
_NOISE = 3.0
_SOLVER_STEPS = 10


class Belief:
    """A Bayesian linear model of the gain: a taste in words, and a term for each word and slot.

    The taste lets a few answers tell about all words; the terms catch what no taste explains.
    Gains are in units of a typical swap's worth.
    """

    def __init__(
        self, draft: Draft, words: Sequence[str], surrogate: Surrogate, noise: np.random.Generator
    ) -> None:
        self._noise = noise
        shared = words is surrogate.words
        self._new = surrogate.table.copy() if shared else surrogate.qualities(words)
        self._old = surrogate.qualities(draft.old)
        # Presence counts for most: a further copy adds little, and one of many is little missed.
        self._new[:, 0] /= 1 + np.fromiter(map(draft.counts.get, words, repeat(0)), dtype=float)
        self._old[:, 0] /= np.array([draft.counts[word] for word in draft.old])
        self._tries = np.zeros(len(words) + len(draft.old))
        self._spreads = np.repeat([_WORD_SPREAD, _SLOT_SPREAD], [len(words), len(draft.old)])
        self._terms = np.zeros_like(self._tries)
        self._taste = _FIRST_TASTE
        self._qualities = np.asfortranarray(np.vstack([self._new, -self._old]))
        self._doubts = self._spreads
        self._batches: list[object] = []
        self._surprises: list[Floats] = []
        self._has_moved = False

    def expected(self) -> tuple[Floats, Floats]:
        """The expected worth of adding each word, and of clearing each slot."""
        return self._worth(self._taste, self._terms)

    def hopeful(self) -> tuple[Floats, Floats]:
        """As `expected`, with a random error that is larger for what has been tried less."""
        error = self._noise.uniform(-1, 1, len(self._doubts))
        return self._worth(self._taste, self._terms + self._doubts * error)

    def fanciful(self) -> tuple[Floats, Floats]:
        """The worths under a random taste, in case the present one is wrong."""
        taste = _FIRST_TASTE * self._noise.random()
        return self._worth(taste + self._noise.normal(0, _TASTE_SPREAD, len(taste)), self._terms)

    def untried(self, count: int) -> list[int]:
        """The first `count` of the words that have been tried least."""
        return list(np.argsort(self._tries[: len(self._new)], kind="stable")[:count].tolist())

    def learn(self, plans: Sequence[Plan], gains: Sequence[float]) -> None:
        """Take in what each plan gained."""
        from scipy.sparse import csr_array, hstack, vstack
        from scipy.sparse.linalg import lsqr

        words = np.fromiter(chain.from_iterable(plan.values() for plan in plans), dtype=np.intp)
        slots = np.fromiter(chain.from_iterable(plans), dtype=np.intp) + len(self._new)
        columns = np.column_stack([words, slots]).ravel()
        starts = 2 * np.cumsum([0, *map(len, plans)])
        shape = (len(plans), len(self._terms))
        swaps = csr_array((np.ones(len(columns)), columns, starts), shape=shape)
        shifts = swaps @ self._qualities
        terms = csr_array((self._spreads[columns], columns, starts), shape=shape)
        self._batches.append(hstack([csr_array(shifts * _TASTE_SPREAD), terms], format="csr"))
        self._surprises.append(np.array(gains) - shifts @ _FIRST_TASTE)
        self._tries += np.bincount(columns, minlength=len(self._tries))
        self._doubts = self._spreads / np.sqrt(1 + self._tries)
        # A whole-number scorer that hasn't moved yet says nothing against the surrogate.
        self._has_moved |= any(gains)
        if self._has_moved:
            design, surprises = vstack(self._batches), np.concatenate(self._surprises)
            fitted = lsqr(design, surprises, damp=_NOISE, iter_lim=_SOLVER_STEPS)[0]
            self._taste = _FIRST_TASTE + _TASTE_SPREAD * fitted[: len(QUALITIES)]
            self._terms = self._spreads * fitted[len(QUALITIES) :]

    def _worth(self, taste: Floats, terms: Floats) -> tuple[Floats, Floats]:
        worths = self._qualities @ taste + terms
        return worths[: len(self._new)], worths[len(self._new) :]
