"""A density estimator over a few measures of honest essays."""

from dataclasses import dataclass
from random import Random

from robustness.plugins.defense import Drill, Shield

from .calibration import calibrated
from .perplexity import Disorder
from .repetition import RepeatedPassages


@dataclass(frozen=True)
class Density:
    """Flag an essay that lies far from the honest ones."""

    def prepare(self, drill: Drill, rng: Random) -> Shield:
        return Shield(calibrated(drill, [Disorder(), RepeatedPassages()], rng))
