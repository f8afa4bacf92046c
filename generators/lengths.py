"""How long the training essays and their sentences are, for nonsense that looks like them."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from random import Random
from statistics import fmean

from robustness.data.essays import Essay
from robustness.errors import InputError
from robustness.language import surface
from robustness.plugins.generator import Arena

from .prose import sentence


@lru_cache(maxsize=20_000)
def _word_count(text: str) -> int:
    return len(surface.words(text))


def models(arena: Arena) -> tuple[list[Essay], float]:
    """The training essays that hold a word, and their mean length in words."""
    essays = [essay for essay in arena.training if _word_count(essay.text)]
    if not essays:
        raise InputError("The training essays hold no words. Is --text-column right?")
    return essays, fmean(_word_count(essay.text) for essay in essays)


def in_sentences(words: Sequence[str], model: str, rng: Random) -> Iterator[str]:
    """`words` cut into sentences as long as those of the essay `model`."""
    sizes = [size for part in surface.sentences(model) if (size := len(surface.words(part)))]
    start = 0
    while start < len(words):
        end = start + rng.choice(sizes)
        yield sentence(words[start:end])
        start = end
