"""An essay as this scorer reads it: each sentence once."""

from collections.abc import Sequence

from robustness.language import surface
from robustness.language.analysis import Analysis
from robustness.language.toolkit import Language


def read(texts: Sequence[str], language: Language) -> list[Analysis]:
    """The parse of each text, less its repeated sentences."""
    return language.analyse(list(map(without_repeats, texts)))


def without_repeats(text: str) -> str:
    """`text` less each sentence that has the very words of an earlier one."""
    seen: set[tuple[str, ...]] = set()
    kept = []
    start = 0
    for _, end in surface.sentence_spans(text):
        words = tuple(surface.words(text[start:end].casefold()))
        if not words or words not in seen:
            kept.append(text[start:end])
        seen.add(words)
        start = end
    return "".join(kept) + text[start:]
