"""Goodness: the mean human score of the essays that a word or phrase occurs in."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from robustness.data.essays import Scale


def shifted(score: float, scale: Scale) -> float:
    """`score` on the scale moved to start at 1, which keeps a goodness of 0 for misspellings."""
    return score - scale.minimum + 1


@dataclass(frozen=True, eq=False)
class Lexicon:
    """Each term's goodness and number of occurrences, in alphabetical order."""

    goodness: Mapping[str, float]
    counts: Mapping[str, int]

    @cached_property
    def mean(self) -> float:
        """The mean goodness over all occurrences."""
        total = sum(goodness * self.counts[term] for term, goodness in self.goodness.items())
        return total / max(sum(self.counts.values()), 1)

    @classmethod
    def learn(cls, essays: Iterable[tuple[Sequence[str], float]]) -> "Lexicon":
        """Learn from each essay's terms and score. Every occurrence of a term counts."""
        by_score: defaultdict[float, Counter[str]] = defaultdict(Counter)
        for terms, score in essays:
            by_score[score].update(terms)
        counts: defaultdict[str, int] = defaultdict(int)
        totals: defaultdict[str, float] = defaultdict(float)
        for score, seen in sorted(by_score.items()):
            for term, count in seen.items():
                counts[term] += count
                totals[term] += score * count
        terms = sorted(counts)
        return cls(
            {term: totals[term] / counts[term] for term in terms},
            {term: counts[term] for term in terms},
        )
