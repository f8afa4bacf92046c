"""A trained `crossfit` scorer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from robustness.data.essays import Task
from robustness.language.toolkit import Language

from ..goodness.features import Remembered
from . import measures
from .glossary import Glossary
from .reading import read
from .regression import Regression
from .terms import KINDS


@cache
def untrained(language: Language) -> Remembered[list[float]]:
    return Remembered(partial(measures.measure, vectors=language.vectors))


@dataclass(frozen=True, eq=False)
class FittedCrossfit:
    """A glossary for each kind of term, and the regression over all features."""

    language: Language
    glossaries: Mapping[str, Glossary]
    regression: Regression

    def score(self, texts: Sequence[str], task: Task) -> list[float]:
        scores = []
        for analysis in read(texts, self.language):
            row = [*untrained(self.language)(analysis)]
            row += [self.glossaries[kind].measure(terms(analysis)) for kind, terms in KINDS.items()]
            value = float(self.regression.predict(np.array([row]))[0])
            scores.append(task.scale.round(value) if analysis.is_word.any() else task.scale.minimum)
        return scores
