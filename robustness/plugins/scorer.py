"""What a scorer is."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from robustness.data.essays import Essay, Task


@dataclass(frozen=True, slots=True)
class Score:
    """An essay's `value`, or the `error` that explains why it has none.

    `flag` is the reason to send the essay to a human, if there is one.
    """

    value: float | None
    flag: str | None = None
    error: str | None = None


@runtime_checkable
class Scorer(Protocol):
    """Scores essays."""

    def score(self, texts: Sequence[str], task: Task) -> Sequence[Score | float]:
        """One result for each text, in order, on the task's scale."""


@runtime_checkable
class TrainableScorer(Protocol):
    """Learns to score. An audit fits it afresh on each fold's training essays."""

    def fit(self, essays: Sequence[Essay], task: Task) -> Scorer:
        """A scorer that has learned from `essays` and nothing else."""
