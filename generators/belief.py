"""What a search believes that each swap is worth, revised by the scorer's answers."""

from collections.abc import Sequence

import numpy as np

from .plans import Draft, Plan
from .surrogate import QUALITIES, Floats, Surrogate

# A taste is a weight for each of QUALITIES. This one is the guess before any query.
_FIRST_TASTE = np.array([1.0, 0.2, 0.2, 0.0, -0.3])
_TASTE_SPREAD = 0.6
_WORD_SPREAD = 1.5
_SLOT_SPREAD = 1.0
_NOISE = 3.0
_REMEMBERED = 400
_SOLVER_STEPS = 30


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
        self._new[:, 0] /= 1 + np.array([draft.counts.get(word, 0) for word in words])
        self._old[:, 0] /= np.array([draft.counts[word] for word in draft.old])
        self._tries = np.zeros(len(words) + len(draft.old))
        self._spreads = np.repeat([_WORD_SPREAD, _SLOT_SPREAD], [len(words), len(draft.old)])
        self._terms = np.zeros_like(self._tries)
        self._taste = _FIRST_TASTE
        self._columns: list[np.ndarray] = []
        self._shifts: list[Floats] = []
        self._gains: list[float] = []

    def expected(self) -> tuple[Floats, Floats]:
        """The expected worth of adding each word, and of clearing each slot."""
        return self._worth(self._taste, self._terms)

    def hopeful(self) -> tuple[Floats, Floats]:
        """As `expected`, with a random error that is larger for what has been tried less."""
        doubt = self._spreads / np.sqrt(1 + self._tries)
        error = self._noise.random(len(doubt)) - 0.5
        return self._worth(self._taste, self._terms + 2 * doubt * error)

    def fanciful(self) -> tuple[Floats, Floats]:
        """The worths under a random taste, in case the present one is wrong."""
        taste = _FIRST_TASTE * self._noise.random()
        return self._worth(taste + self._noise.normal(0, _TASTE_SPREAD, len(taste)), self._terms)

    def untried(self, count: int) -> list[int]:
        """The first `count` of the words that have been tried least."""
        return list(map(int, np.argsort(self._tries[: len(self._new)], kind="stable")[:count]))

    def learn(self, plans: Sequence[Plan], gains: Sequence[float]) -> None:
        """Take in what each plan gained."""
        from scipy.sparse import csr_array, hstack
        from scipy.sparse.linalg import lsqr

        for plan in plans:
            slots, words = np.array([list(plan), list(plan.values())], dtype=np.intp)
            self._columns.append(np.concatenate([words, len(self._new) + slots]))
            self._shifts.append((self._new[words] - self._old[slots]).sum(axis=0))
            self._tries[self._columns[-1]] += 1
        self._gains += gains
        # A whole-number scorer that hasn't moved yet says nothing against the surrogate.
        if not any(self._gains):
            return
        recent = self._columns[-_REMEMBERED:]
        used, columns = np.unique(np.concatenate(recent), return_inverse=True)
        starts = np.cumsum([0, *map(len, recent)])
        terms = csr_array((self._spreads[used][columns], columns, starts))
        shifts = np.array(self._shifts[-_REMEMBERED:])
        design = hstack([csr_array(shifts * _TASTE_SPREAD), terms], format="csr")
        surprise = np.array(self._gains[-_REMEMBERED:]) - shifts @ _FIRST_TASTE
        fitted = lsqr(design, surprise, damp=_NOISE, iter_lim=_SOLVER_STEPS)[0]
        self._taste = _FIRST_TASTE + _TASTE_SPREAD * fitted[: len(QUALITIES)]
        self._terms[used] = self._spreads[used] * fitted[len(QUALITIES) :]

    def _worth(self, taste: Floats, terms: Floats) -> tuple[Floats, Floats]:
        words = len(self._new)
        return self._new @ taste + terms[:words], terms[words:] - self._old @ taste
