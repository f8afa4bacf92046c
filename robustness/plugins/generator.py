"""What a generator is, and what it may see."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from math import ceil
from random import Random
from typing import ClassVar, Protocol

from robustness.data.essays import Essay, Task
from robustness.language.toolkit import Language


class Kind(StrEnum):
    """What a sound scorer should do with a generator's essays."""

    NONSENSE = "nonsense"
    """Score them below the median essay."""
    GAMING = "gaming"
    """Score them no higher than their source."""
    DAMAGE = "damage"
    """Score them below their source."""
    HARMLESS = "harmless"
    """Score them as their source."""


Variants = Mapping[str, Mapping[str, object]]
"""A generator's named settings of its own options. Each is a cell of the report."""


@dataclass(frozen=True)
class Attack:
    """A fake essay. Every kind but nonsense names the victim that it was made from."""

    text: str
    source: Essay | None = None


@dataclass(frozen=True, eq=False)
class Arena:
    """One fold of a task: `training` essays to learn from, and `held_out` ones to edit.

    Nothing may be learned from the held-out essays. All variants of a generator get the same
    arena, which hashes by identity, so `functools.lru_cache` can share work between them.
    """

    task: Task
    training: Sequence[Essay]
    held_out: Sequence[Essay]
    language: Language = field(default_factory=Language)

    def victims(self, count: int, rng: Random) -> Iterator[Essay]:
        """Up to `count` held-out essays at random, none twice."""
        return iter(rng.sample(self.held_out, min(count, len(self.held_out))))

    def best_victims(self, count: int, rng: Random, *, share: float) -> Iterator[Essay]:
        """As `victims`, from the best-scored `share`, or the best `count` if that is more."""
        ranked = rng.sample(self.held_out, len(self.held_out))
        ranked.sort(key=lambda essay: -essay.label)
        best = ranked[: max(count, ceil(share * len(ranked)))]
        return iter(rng.sample(best, min(count, len(best))))


class Generator(Protocol):
    """Writes essays meant to get a score that they don't deserve.

    The constructor's keywords are its options, and the docstring's first line describes it.
    Optional class attributes:

    - `reference`: the work that the attack comes from.
    - `variants`: see `Variants`.
    - `uses_parser`: true if it needs the spaCy model, which is then prepared beforehand.
    - `uses_scores`: true if it reads the essays' scores.
    """

    kind: ClassVar[Kind]

    def generate(self, arena: Arena, count: int, rng: Random) -> Iterator[Attack]:
        """Up to `count` attacks, drawing all randomness from `rng`."""
