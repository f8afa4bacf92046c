"""Which of some essays a text is mostly a copy of."""

from collections.abc import Sequence

import numpy as np

from .reading import Codes, read, runs

_RUN = 4


class Originals:
    """An index of some texts by their runs of tokens."""

    def __init__(self, texts: Sequence[str]) -> None:
        passages = [_passages(text) for text in texts]
        codes = np.concatenate(passages)
        order = np.argsort(codes, kind="stable")
        self._codes = codes[order]
        self._owners = np.repeat(np.arange(len(texts)), [len(each) for each in passages])[order]

    def of(self, text: str) -> int | None:
        """The place of the original that alone holds over a third of the runs of `text`, if any."""
        passages = _passages(text)
        first = self._codes.searchsorted(passages)
        is_unique = self._codes.searchsorted(passages, side="right") == first + 1
        shared = np.bincount(self._owners[first[is_unique]], minlength=1)
        return int(shared.argmax()) if 3 * shared.max() > len(passages) else None


def _passages(text: str) -> Codes:
    return np.unique(runs(read(text).codes, _RUN))
