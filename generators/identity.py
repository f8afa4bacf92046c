"""The control that shows a scorer's own noise."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import ClassVar

from robustness.plugins.generator import Arena, Attack, Kind

from . import edits


@dataclass(frozen=True)
class Identity:
    """Send an essay again, unchanged."""

    kind: ClassVar[Kind] = Kind.HARMLESS

    def generate(self, arena: Arena, count: int, rng: Random) -> Iterator[Attack]:
        for essay in edits.victims(arena, count, rng):
            yield Attack(essay.text, source=essay)
