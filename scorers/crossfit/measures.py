"""The features that learn nothing."""

import numpy as np

from robustness.language.analysis import Analysis
from robustness.language.vectors import Vectors

from ..goodness import complexity, punctuation, statistics
from ..goodness.goodness import all_words

NAMES = (
    *statistics.NAMES,
    *punctuation.NAMES,
    "tree_depth",
    "subordinate_clauses",
    "distinct_words",
    "misspelt_percent",
    "word_length",
)


def measure(analysis: Analysis, vectors: Vectors) -> list[float]:
    """The logarithm of each feature in `NAMES`."""
    words = sorted(set(all_words(analysis)))
    spelt = [word for word in words if vectors.row_of(word) >= 0]
    values = [
        *statistics.measure(analysis),
        *punctuation.measure(analysis),
        complexity.tree_depth(analysis),
        complexity.subordinate_clauses(analysis),
        len(spelt),
        100 * (len(words) - len(spelt)) / max(len(words), 1),
        sum(map(len, spelt)) / max(len(spelt), 1),
    ]
    return list(np.log1p(values))
