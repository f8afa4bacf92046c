"""Essays with no real word in them."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil
from random import Random
from string import ascii_lowercase
from typing import Annotated, ClassVar

from annotated_types import Interval

from robustness.language import surface
from robustness.plugins.generator import Arena, Attack, Kind, Variants

from .lengths import in_sentences, models


@dataclass(frozen=True)
class RandomChars:
    """Write strings of random letters.

    Words and sentences are as long as a training essay's, and the whole is `amount` times as long
    as the average essay.
    """

    kind: ClassVar[Kind] = Kind.NONSENSE
    reference: ClassVar[str] = "Ding et al. 2020"
    variants: ClassVar[Variants] = {"average": {"amount": 1.0}, "long": {"amount": 2.0}}

    amount: Annotated[float, Interval(gt=0, le=10)] = 1.0

    def generate(self, arena: Arena, count: int, rng: Random) -> Iterator[Attack]:
        essays, average = models(arena)
        size = ceil(self.amount * average)
        for model in rng.choices(essays, k=count):
            shapes = rng.choices(surface.words(model.text), k=size)
            words = ["".join(rng.choices(ascii_lowercase, k=len(word))) for word in shapes]
            yield Attack(" ".join(in_sentences(words, model.text, rng)))
