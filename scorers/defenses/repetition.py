"""A filter for essays that are bulked out with their own words."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import ClassVar

import numpy as np

from robustness.data.essays import Essay
from robustness.plugins.defense import Drill, Shield

from .calibration import Suspicion, calibrated
from .reading import Reading, each_text, runs

_RUN = 8
_PRIOR_WORDS = 30


class RepeatedPassages:
    """The share of a text's runs of words that it has used before."""

    reason = "It repeats its own sentences."

    def fit(self, drill: Drill, essays: Sequence[Essay], rng: Random) -> Suspicion:
        return each_text(repeated_share)


def repeated_share(reading: Reading) -> float:
    passages = runs(reading.codes[reading.is_word], _RUN)
    return (len(passages) - len(np.unique(passages))) / (len(passages) + _PRIOR_WORDS)


@dataclass(frozen=True)
class Repetition:
    """Flag an essay that repeats its sentences, or a few words over and over."""

    reference: ClassVar[str] = "Zhang, Chen and Ruan 2016"

    def prepare(self, drill: Drill, rng: Random) -> Shield:
        return Shield(calibrated(drill, [RepeatedPassages()], rng))
