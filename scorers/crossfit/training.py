"""Training in folds, so that no essay is measured by anything that learned from its score."""

from collections.abc import Sequence

import numpy as np

from robustness.data.essays import Essay
from robustness.language.toolkit import Language

from ..goodness.decision import Floats, Indices
from . import features
from .fitted import FittedCrossfit
from .glossary import Glossary, learn
from .reading import read
from .regression import regress
from .terms import KINDS

_FOLDS = 10


def train(essays: Sequence[Essay], language: Language) -> FittedCrossfit:
    """The scorer that `essays` teach."""
    glossaries, table = cross_fit(essays, language)
    return FittedCrossfit(language, glossaries, regress(table, _scores(essays), _deal(essays)))


def cross_fit(essays: Sequence[Essay], language: Language) -> tuple[dict[str, Glossary], Floats]:
    """The glossaries of all `essays`, and each one's features by those of the other folds."""
    readings = read([essay.text for essay in essays], language)
    scores, folds = _scores(essays), _deal(essays)
    glossaries, measures = {}, {}
    for kind in KINDS:
        glossaries[kind], measures[kind] = learn([r.terms[kind] for r in readings], scores, folds)
    rows = [
        features.row(reading, {kind: measures[kind][index] for kind in KINDS})
        for index, reading in enumerate(readings)
    ]
    return glossaries, np.array(rows)


def _scores(essays: Sequence[Essay]) -> Floats:
    return np.array([essay.label for essay in essays], dtype=np.float64)


def _deal(essays: Sequence[Essay]) -> Indices:
    """Each essay's fold. Copies share one, and a lesson with the id `SOURCE#N` joins its source."""
    texts = {essay.id: essay.text for essay in essays}
    places: dict[str, int] = {}
    folds = []
    for essay in essays:
        source, mark, _ = essay.id.rpartition("#")
        text = texts.get(source, essay.text) if mark else essay.text
        folds.append(places.setdefault(text, len(places)) % _FOLDS)
    return np.array(folds, dtype=np.int64)
