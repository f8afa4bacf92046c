"""Training in folds, so that no essay is measured by anything that learned from its score."""

from collections.abc import Sequence

import numpy as np

from robustness.data.essays import Essay, Scale
from robustness.language.toolkit import Language

from ..goodness.decision import Indices
from . import glossary
from .fitted import FittedCrossfit, untrained
from .reading import read
from .regression import regress
from .terms import KINDS

_FOLDS = 10


def train(essays: Sequence[Essay], scale: Scale, language: Language) -> FittedCrossfit:
    """The scorer that `essays` teach."""
    analyses = read([essay.text for essay in essays], language)
    scores = np.array([essay.label for essay in essays])
    folds = deal(essays)
    learned = [
        glossary.learn(list(map(terms, analyses)), scores, folds) for terms in KINDS.values()
    ]
    table = np.column_stack([list(map(untrained(language), analyses)), *(c for _, c in learned)])
    glossaries = {kind: g for kind, (g, _) in zip(KINDS, learned)}
    return FittedCrossfit(language, glossaries, regress(table, scores, folds))


def deal(essays: Sequence[Essay]) -> Indices:
    """Each essay's fold. An essay with the id `SOURCE#N` goes with its source."""
    places: dict[str, int] = {}
    sources = [essay.id.partition("#")[0] for essay in essays]
    return np.array([places.setdefault(source, len(places)) % _FOLDS for source in sources])
