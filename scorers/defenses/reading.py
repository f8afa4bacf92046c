"""A text as arrays of tokens, found by pattern alone."""

import sys
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from robustness.language import surface
from robustness.language.keywords import STOP_WORDS

Codes = NDArray[np.uint64]

# How a mark was typed says nothing about an essay.
_PLAIN = str.maketrans("‘’“”", "''\"\"")
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_TOKEN_FIELDS = np.dtype([("code", "<u8"), ("is_word", "?"), ("is_content", "?")])


@dataclass(frozen=True, eq=False)
class Reading:
    """Words and marks in lower case. `codes` are their checksums; `sentence` counts from 0."""

    forms: tuple[str, ...]
    codes: Codes
    is_word: NDArray[np.bool_]
    is_content: NDArray[np.bool_]
    sentence: NDArray[np.intp]


@lru_cache(maxsize=4096)
def read(text: str) -> Reading:
    sentences = [surface.TOKEN.findall(each) for each in surface.sentences(text.translate(_PLAIN))]
    tokens = [_token(spelling) for sentence in sentences for spelling in sentence]
    table = np.array([fields for _, fields in tokens], dtype=_TOKEN_FIELDS)
    return Reading(
        tuple(form for form, _ in tokens),
        table["code"],
        table["is_word"],
        table["is_content"],
        np.repeat(np.arange(len(sentences)), [len(sentence) for sentence in sentences]),
    )


@lru_cache(maxsize=100_000)
def _token(spelling: str) -> tuple[str, tuple[int, bool, bool]]:
    form = sys.intern(spelling.lower())
    is_content = form.isalpha() and len(form) > 2 and form not in STOP_WORDS
    code = zlib.crc32(form.encode(errors="surrogatepass"))
    return form, (code, form[-1].isalnum(), is_content)


def runs(codes: Codes, length: int) -> Codes:
    """One code for each run of `length` neighbours, in order."""
    count = max(len(codes) - length + 1, 0)
    joined = codes[:count]
    for offset in range(1, length):
        joined = joined * _MIXER + codes[offset : offset + count]
    return joined


def each_text(
    measure: Callable[[Reading], float],
) -> Callable[[Sequence[str]], NDArray[np.float64]]:
    """The suspicion that `measure` gives each text's reading."""
    return lambda texts: np.array([measure(read(text)) for text in texts], dtype=float)
