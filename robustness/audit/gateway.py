"""The one way to a scorer."""

from collections.abc import Sequence
from typing import Any

from robustness.data.essays import Essay, Task
from robustness.plugins.replies import read_replies
from robustness.plugins.scorer import Score, TrainableScorer


class Gateway:
    """A scorer, fitted for one unit if it learns. It is asked once for each distinct text."""

    def __init__(self, scorer: Any, training: Sequence[Essay], task: Task) -> None:
        self._scorer = scorer.fit(training, task) if isinstance(scorer, TrainableScorer) else scorer
        self._task = task
        self._known: dict[str, Score] = {}

    def score(self, texts: Sequence[str]) -> list[Score]:
        new = [text for text in dict.fromkeys(texts) if text not in self._known]
        if new:
            replies = read_replies(self._scorer.score(new, self._task), len(new))
            for text, reply in zip(new, replies, strict=True):
                self._known[text] = reply.score(self._task)
        return [self._known[text] for text in texts]
