"""A filter for essays on another subject."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import ClassVar

import numpy as np

from robustness.data.essays import Essay
from robustness.plugins.defense import Drill, Shield

from .calibration import Suspicion, calibrated
from .reading import Reading, each_text
from .usage import usage_of


class OtherSubject:
    """How few of the honest essays use a text's content words."""

    reason = "It is not about what the other essays are about."

    def fit(self, drill: Drill, essays: Sequence[Essay], rng: Random) -> Suspicion:
        usage = usage_of(essays)

        def measure(reading: Reading) -> float:
            writers = usage.writers.of(reading.codes[reading.is_content])
            return float(-np.log1p(writers).sum() / max(len(writers), 1))

        return each_text(measure)


@dataclass(frozen=True)
class Topic:
    """Flag an essay that strays from the subjects of the training essays."""

    reference: ClassVar[str] = "Higgins, Burstein and Attali 2006"

    def prepare(self, drill: Drill, rng: Random) -> Shield:
        return Shield(calibrated(drill, [OtherSubject()], rng))
