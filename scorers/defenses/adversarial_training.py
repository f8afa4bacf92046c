"""Attack essays, with the scores that they deserve, for a scorer to train on."""

from dataclasses import dataclass, replace
from math import ceil
from random import Random
from typing import Annotated, ClassVar

from annotated_types import Interval

from robustness.data.essays import Essay, Scale
from robustness.errors import InputError
from robustness.plugins import registry
from robustness.plugins.defense import Drill, Shield
from robustness.plugins.generator import Attack, Kind


@dataclass(frozen=True)
class AdversarialTraining:
    """Retrain the scorer with attack essays added, each at the score that it deserves.

    Nonsense gets the scale's minimum, gaming its source's score, and damage a step less.
    `families` names the generators, with commas between. Together they add `amount` times as many
    essays as there are to train on.
    """

    reference: ClassVar[str] = "After Goodfellow et al. 2015 and Farag et al. 2018"
    retrains: ClassVar[bool] = True

    families: str = "good-words,word-salad,repeat,pad,off-topic"
    amount: Annotated[float, Interval(gt=0, le=10)] = 0.25

    def __post_init__(self) -> None:
        if not self.trained_on:
            raise InputError("--set adversarial-training.families: name at least one generator.")
        for family in self.trained_on:
            if registry.find("generator", family).declares("adaptive"):
                raise InputError(
                    f"--set adversarial-training.families: {family} adapts to a scorer, so it has "
                    "no essays to give before one is trained. Leave it out."
                )

    @property
    def trained_on(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.families.replace(",", " ").split()))

    @property
    def uses_parser(self) -> bool:
        plugins = (registry.find("generator", family) for family in self.trained_on)
        return any(plugin.declares("uses_parser") for plugin in plugins)

    def prepare(self, drill: Drill, rng: Random) -> Shield:
        count = ceil(self.amount * len(drill.training) / len(self.trained_on))
        lessons: list[Essay] = []
        for family in self.trained_on:
            kind = Kind(registry.find("generator", family).declares("kind"))
            for attack in drill.attacks(family, count, rng):
                lessons.append(_lesson(attack, kind, len(lessons), drill.task.scale))
        return Shield(lessons=lessons)


def _lesson(attack: Attack, kind: Kind, number: int, scale: Scale) -> Essay:
    """An edited essay's id starts with its source's, so that a scorer can keep the two together."""
    source = attack.source
    if kind == Kind.NONSENSE or source is None:
        return Essay(f"lesson-{number}#{number}", attack.text, scale.minimum)
    score = scale.clip(source.label - scale.step * (kind == Kind.DAMAGE))
    return replace(source, id=f"{source.id}#{number}", text=attack.text, score=score, raters=())
