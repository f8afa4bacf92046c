"""Words replaced in place."""

from collections.abc import Mapping

from robustness.language.surface import Span


def apply_swaps(text: str, swaps: Mapping[Span, str]) -> str:
    """`text` with a word in each span, capitalised like the old one. Spans may not overlap."""
    pieces = []
    done = 0
    for (start, end), word in sorted(swaps.items()):
        if text[start : start + 1].isupper():
            shouted = end - start > 1 and text[start:end].isupper()
            word = word.upper() if shouted else word[:1].upper() + word[1:]
        pieces += [text[done:start], word]
        done = end
    return "".join([*pieces, text[done:]])
