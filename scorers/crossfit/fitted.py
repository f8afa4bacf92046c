"""A trained `crossfit` scorer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from robustness.data.essays import Task
from robustness.keeping.state import Parts, State
from robustness.language.toolkit import Language

from . import features, saved
from .glossary import Glossary
from .reading import Reading, read
from .regression import Regression
from .terms import KINDS


@dataclass(frozen=True, eq=False)
class FittedCrossfit:
    """A glossary for each kind of term, and the regression over all features."""

    language: Language
    glossaries: Mapping[str, Glossary]
    regression: Regression

    def score(self, texts: Sequence[str], task: Task) -> list[float]:
        return [
            task.scale.round(self.estimate(reading)) if reading.has_words else task.scale.minimum
            for reading in read(texts, self.language)
        ]

    def estimate(self, reading: Reading) -> float:
        """The score before it is rounded to the scale."""
        measures = {kind: self.glossaries[kind].measure(reading.terms[kind]) for kind in KINDS}
        return self.regression.predict(np.array(features.row(reading, measures)))

    def state(self) -> Parts:
        return saved.parts_of(self.glossaries, self.regression)

    @classmethod
    def restore(cls, state: State) -> "FittedCrossfit":
        glossaries = {kind: saved.restore_glossary(state, kind) for kind in KINDS}
        return cls(state.language, glossaries, saved.restore_regression(state))
