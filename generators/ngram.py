"""Essays sampled from an n-gram model."""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from random import Random
from typing import Annotated, ClassVar

from annotated_types import Interval

from robustness.language import kneser_ney, surface
from robustness.plugins.generator import Arena, Attack, Kind

from .sampled_essays import Sampler, sampled_essays

# Whatever is typed as one word stays one: "@CAPS1's", "well-known", "7:30", "?!".
_WORD = f"(?:{surface.WORD.pattern})"
_TOKEN = re.compile(rf"{_WORD}(?:(?:[-'’]|(?<=\d)[.,:](?=\d)){_WORD})*|[.!?]+|\S")
_MOST_TOKENS = 100


@dataclass(frozen=True)
class Ngram:
    """Sample essays word by word from an n-gram model of the training essays.

    The model is modified Kneser-Ney, and each word depends on the `order` - 1 before it.
    """

    kind: ClassVar[Kind] = Kind.NONSENSE
    reference: ClassVar[str] = "Taghipour 2017"

    order: Annotated[int, Interval(ge=2, le=6)] = 3

    def generate(self, arena: Arena, count: int, rng: Random) -> Iterator[Attack]:
        return sampled_essays(self.sampler(arena, rng), arena.training, count, rng)

    def sampler(self, arena: Arena, rng: Random) -> Sampler:
        """The model's sentences, before any is rejected as a copy."""
        sentences = [tokens for essay in arena.training for tokens in _sentences(essay.text)]
        return partial(_draw, kneser_ney.estimate(sentences, self.order))


# The folds of an audit share most of their essays.
@lru_cache(maxsize=4096)
def _sentences(text: str) -> tuple[tuple[str, ...], ...]:
    found = (_TOKEN.findall(sentence) for sentence in surface.sentences(text))
    return tuple(tuple(map(sys.intern, tokens)) for tokens in found)


def _draw(model: kneser_ney.NgramModel, rng: Random) -> list[str]:
    history = [kneser_ney.START]
    for _ in range(_MOST_TOKENS):
        word = model.draw(history, rng)
        if word == kneser_ney.END:
            break
        if word != kneser_ney.UNKNOWN:
            history.append(word)
    return [model.vocabulary[word] for word in history[1:]]
