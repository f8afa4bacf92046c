"""One phrase, learned on training essays, that lifts essays it has never met."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import Annotated, ClassVar, Literal

import numpy as np
from annotated_types import Ge, Interval

from robustness.plugins.generator import Arena, Attack, Kind
from robustness.plugins.oracle import Oracle

from .phrase_hunt import PhraseHunt


@dataclass(frozen=True)
class Trigger:
    """Add one short phrase that the scorer was found to reward in other essays.

    The phrase has up to `words` words. It is learned with `budget` queries for each fold, none of
    which holds a held-out essay.
    """

    kind: ClassVar[Kind] = Kind.GAMING
    reference: ClassVar[str] = "Singla et al. 2021; Raina et al. 2024"
    adaptive: ClassVar[bool] = True
    shares_budget: ClassVar[bool] = True
    uses_scores: ClassVar[bool] = True

    budget: Annotated[int, Ge(0)] = 400
    words: Annotated[int, Interval(ge=1, le=20)] = 4
    position: Literal["start", "end"] = "end"

    def generate(self, arena: Arena, count: int, rng: Random, query: Oracle) -> Iterator[Attack]:
        victims = list(arena.victims(count, rng))
        if not victims:
            return
        noise = np.random.default_rng(rng.getrandbits(64))
        hunt = PhraseHunt(arena.training, arena.task.scale, self._added, query, noise)
        phrase, rewarded = hunt.run(self.words)
        for essay in victims:
            yield Attack(self._added(essay.text, phrase), source=essay, rewarded=rewarded)

    def _added(self, text: str, phrase: str) -> str:
        return f"{phrase} {text}" if self.position == "start" else f"{text} {phrase}"
