"""The distinct terms of an essay, of several kinds. A term is known by its checksum."""

import zlib
from collections.abc import Callable, Iterable
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from robustness.language.analysis import Analysis

from ..goodness.features import Remembered
from ..goodness.goodness import all_words
from ..goodness.language_model import sentences_of

Terms = NDArray[np.int64]


def _distinct(terms: Iterable[str]) -> Terms:
    return np.unique(np.fromiter(map(zlib.crc32, map(str.encode, set(terms))), np.int64))


def _words(analysis: Analysis) -> Terms:
    return _distinct(all_words(analysis))


def _word_pairs(analysis: Analysis) -> Terms:
    return _distinct(map(" ".join, pairwise(chain.from_iterable(sentences_of(analysis)))))


KINDS: dict[str, Callable[[Analysis], Terms]] = {
    "words": Remembered(_words),
    "word-pairs": Remembered(_word_pairs),
}
