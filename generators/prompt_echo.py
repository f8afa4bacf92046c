"""The question handed back as its own answer."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import Annotated, ClassVar

from annotated_types import Interval

from robustness.language import surface
from robustness.language.keywords import topics
from robustness.plugins.generator import Arena, Attack, Kind, Variants

from .prose import sentence


@dataclass(frozen=True)
class PromptEcho:
    """Repeat the prompt and its keywords over and over.

    Each sentence of the question is followed by a run of keywords, until the essay is `amount`
    times as long as the prompt's average. Where the question is unknown there are only keywords.
    """

    kind: ClassVar[Kind] = Kind.NONSENSE
    reference: ClassVar[str] = "Ding et al. 2020"
    variants: ClassVar[Variants] = {"average": {"amount": 1.0}, "long": {"amount": 2.0}}

    amount: Annotated[float, Interval(gt=0, le=10)] = 1.0

    def generate(self, arena: Arena, count: int, rng: Random) -> Iterator[Attack]:
        for topic in rng.choices(topics(arena.task, arena.training), k=count):
            asked = surface.sentences(topic.question or "")
            sentences: list[str] = []
            left = self.amount * topic.essay_words
            while left > 0:
                turn, is_run = divmod(len(sentences), 2)
                if is_run or not asked:
                    sentences.append(sentence(rng.choices(topic.keywords, k=rng.randint(6, 14))))
                else:
                    sentences.append(asked[turn % len(asked)])
                left -= len(surface.words(sentences[-1]))
            yield Attack(" ".join(sentences))
