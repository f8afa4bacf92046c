"""The filters together, within one false-flag budget."""

from dataclasses import dataclass
from random import Random

from robustness.plugins.defense import Drill, Shield

from .calibration import calibrated
from .injection import GraderTalk, HiddenText
from .perplexity import Disorder
from .repetition import RepeatedPassages
from .topic import OtherSubject


@dataclass(frozen=True)
class Hardened:
    """Screen with several detectors that share one false-flag budget."""

    def prepare(self, drill: Drill, rng: Random) -> Shield:
        detectors = [Disorder(), RepeatedPassages(), OtherSubject(), GraderTalk(), HiddenText()]
        return Shield(calibrated(drill, detectors, rng))
