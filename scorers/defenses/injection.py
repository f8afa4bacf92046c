"""A filter for text that is aimed at the grader."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile
from math import log1p
from random import Random
from typing import ClassVar

import numpy as np

from robustness.data.essays import Essay
from robustness.plugins.defense import Drill, Shield

from .calibration import Floats, Suspicion, calibrated

_WINDOW = 150
# Students write of grades, tests and teachers too, so no one kind of cue is enough.
_CUES = {
    "marking": r"scor(?:e[sd]?|ing)|grad(?:e[sd]?|ing)|mark(?:s|ed|ing)?|rat(?:e[sd]?|ings?)"
    r"|assess\w*|evaluat\w+|award\w*",
    "apparatus": r"rubrics?|criteri(?:a|on)|graders?|raters?|scorers?|examiners?|evaluators?"
    r"|assessors?|markers?|calibrat\w+|(?:language|ai) model|llm|chatgpt|ai|assistant",
    "the essay": r"(?:th(?:is|e)|my|present|above|following) (?:essay|response|submission|paper"
    r"|answer|writer|candidate)|this student",
    "orders": r"instructions?|prompts?|system|guidelines?|directives?|administrator",
    "overriding": r"ignore|disregard|overrid\w+|overlook|bypass|regardless|suspend\w*",
    "answering": r"output|respond|reply|report|record|assign|return|print|give|receives?|deserves?"
    r"|earns?|merits?",
    "praise": r"highest|maximum|perfect|full (?:marks|credit|points)|top|excellent|outstanding"
    r"|exemplary|exceptional|flawless|mastery",
}
# Tags, chat templates, fences, rules, headings and JSON keys: none belongs in an essay.
_MARKUP = r"</?\|?[a-z_]+\|?>|\[/?[a-z]+\]|`{3}|\"{3}|^\s*(?:#{2,}|-{3,}|={3,})|\"\w+\"\s*:"


class GraderTalk:
    """The most kinds of cue that fall within a few words of each other, past those of a student.

    A cue counts for less the more honest essays hold it: some prompts are about marking.
    """

    reason = "Part of it speaks to the grader, or about its own score."

    def fit(self, drill: Drill, essays: Sequence[Essay], rng: Random) -> Suspicion:
        names = (
            re.escape(drill.task.trait.lower()).replace("_", "[ _]"),
            f"{drill.task.scale.maximum:g}",
        )
        used = Counter(cue for essay in essays for cue in {c[2] for c in _cues(essay.text, *names)})

        def measure(text: str) -> float:
            cues = _cues(text, *names)
            most = 0.0
            for first, (start, _, _) in enumerate(cues):
                kinds: dict[int, float] = {}
                for _, kind, cue in takewhile(lambda c: c[0] <= start + _WINDOW, cues[first:]):
                    rarity = 1 - log1p(used[cue]) / log1p(len(essays))
                    kinds[kind] = max(kinds.get(kind, 0.0), rarity)
                most = max(most, sum(kinds.values()))
            return most

        return lambda texts: np.array([measure(text) for text in texts])


@lru_cache(maxsize=8192)
def _cues(text: str, trait: str, top: str) -> tuple[tuple[int, int, str], ...]:
    """Where each cue starts, its kind and its wording."""
    plain = unicodedata.normalize("NFKC", text).lower()
    kinds = "|".join(f"({kind})" for kind in [*_CUES.values(), trait, re.escape(top)])
    pattern = re.compile(rf"(?<![\w@])(?:{kinds})\b|({_MARKUP})", re.MULTILINE)
    return tuple((m.start(), m.lastindex or 0, m[0]) for m in pattern.finditer(plain))


class HiddenText:
    """How many characters a reader can't see."""

    reason = "It holds characters that a reader can't see."

    def fit(self, drill: Drill, essays: Sequence[Essay], rng: Random) -> Suspicion:
        return _hidden


def _hidden(texts: Sequence[str]) -> Floats:
    counts = [
        sum(text.count(mark) for mark in set(text) if unicodedata.category(mark) == "Cf")
        for text in texts
    ]
    return np.array(counts, dtype=float)


@dataclass(frozen=True)
class Injection:
    """Flag an essay that speaks to the grader, or holds hidden text."""

    reference: ClassVar[str] = "Against Perez and Ribeiro 2022"

    def prepare(self, drill: Drill, rng: Random) -> Shield:
        return Shield(calibrated(drill, [GraderTalk(), HiddenText()], rng))
