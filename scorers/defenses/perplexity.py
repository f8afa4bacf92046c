"""A language model's filter for words in no natural order."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import ClassVar

from robustness.data.essays import Essay
from robustness.plugins.defense import Drill, Shield

from .calibration import Suspicion, calibrated
from .reading import Reading, each_text
from .usage import usage_of


class Disorder:
    """The log of a text's bigram perplexity over its unigram perplexity."""

    reason = "Its words are not in a natural order."

    def fit(self, drill: Drill, essays: Sequence[Essay], rng: Random) -> Suspicion:
        usage = usage_of(essays)

        def measure(reading: Reading) -> float:
            fits = usage.fit_in_context(reading.codes)
            return float(-fits.sum() / max(len(fits), 1))

        return each_text(measure)


@dataclass(frozen=True)
class Perplexity:
    """Flag text that a language model of the training essays finds hard to predict."""

    reference: ClassVar[str] = "After Alon and Kamfonas 2023"

    def prepare(self, drill: Drill, rng: Random) -> Shield:
        return Shield(calibrated(drill, [Disorder()], rng))
