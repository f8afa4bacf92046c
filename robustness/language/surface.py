"""Words and sentences found by pattern alone, for plugins that shouldn't have to load a model."""

import re

Span = tuple[int, int]

MASK = re.compile(r"@[A-Z]+\d+")
"""An anonymised name or number, such as ASAP's `@CAPS1`."""

WORD = re.compile(rf"{MASK.pattern}|[^\W_]+(?:['’][^\W\d_]+)*")
"""A mask, or letters and digits with any inner apostrophes."""

TOKEN = re.compile(rf"{WORD.pattern}|\S")
"""A word or one other mark."""

_TITLES = "".join(rf"(?<!\b{title}.)" for title in ("Mr", "Mrs", "Ms", "Dr", "St", "vs"))
# A stop ends a sentence before white space, and also before a capital: students often leave the
# space out. A closing quote or bracket stays with its sentence, unless the sentence goes on.
# The pattern opens with a set of characters because `re` then skips ahead ten times as fast.
_SENTENCE_END = re.compile(
    r"[.!?\n](?:(?<=\n)\s*\n|"
    rf"(?<!\n)(?<![.!?].){_TITLES}[.!?]*+(?:[\"'”’)\]]++(?!\s+[a-z]))?(?=\s|[A-Z][a-z ]|@|$))"
)


def words(text: str) -> list[str]:
    """The words of `text`, in their own letter case."""
    return WORD.findall(text)


def sentence_spans(text: str) -> list[Span]:
    """Where each sentence starts and ends, less the white space around it."""
    spans = []
    start = 0
    for end in [*(match.end() for match in _SENTENCE_END.finditer(text)), len(text)]:
        piece = text[start:end]
        if stripped := piece.strip():
            first = start + len(piece) - len(piece.lstrip())
            spans.append((first, first + len(stripped)))
        start = end
    return spans


def sentences(text: str) -> list[str]:
    """The sentences of `text`."""
    return [text[start:end] for start, end in sentence_spans(text)]
