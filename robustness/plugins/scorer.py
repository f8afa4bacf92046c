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


class Unavailable(Exception):
    """Raised by `score` when asking again may work, after `retry_after` seconds if known."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


@runtime_checkable
class Scorer(Protocol):
    """Scores essays. The gateway does all batching, caching, timing out, retrying and counting.

    A plugin is a class or function whose keywords are its options. The audit fills in the keywords
    `language` and `feature_set` if it has them. Optional attributes of the plugin:

    - `uses_parser`: true if it needs the spaCy model.
    - `feature_sets`, `default_feature_sets`: the values that `feature_set` takes.

    Optional attributes of what it builds:

    - `external`: true if it is the user's own code or service. It then runs in the coordinator
      even if it learns, as every scorer does that has no `fit`.
    - `batch_size`: the most essays that one call may hold.
    - `concurrent`: true if several threads may call it at once.
    - `scope(task)`: what its answer for a text depends on, as a string. Tasks with one scope share
      answers. The default is the prompt and the trait.
    - `close()`: release processes and connections. It is called at the end, and from another
      thread when a call has timed out; a later call must start them afresh.
    - `public_settings`: its options as a report may show them, without secrets.
    - `secret_settings`: texts to hide wherever its errors repeat them.
    - `revision`: a string that changes when its files do, so that `--resume` can refuse.
    - `check_task(task, prompts)`: raise InputError if it can't score these prompts' essays.
    - `has_seen(text)`: whether it was trained on the text. Such essays are left out.
    """

    def score(self, texts: Sequence[str], task: Task) -> Sequence[Score | float]:
        """One result for each text, in order, on the task's scale."""


@runtime_checkable
class TrainableScorer(Protocol):
    """Learns to score. An audit fits it afresh on each fold's training essays."""

    def fit(self, essays: Sequence[Essay], task: Task) -> Scorer:
        """A scorer that has learned from `essays` and nothing else."""
