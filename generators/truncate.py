"""An essay with a part missing."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import Annotated, ClassVar

from annotated_types import Interval

from robustness.plugins.generator import Arena, Attack, Kind, Variants

from . import edits


@dataclass(frozen=True)
class Truncate:
    """Cut sentences from an essay.

    Those nearest to `amount` of its words go. At least one goes, and at least one stays.
    """

    kind: ClassVar[Kind] = Kind.DAMAGE
    reference: ClassVar[str] = "Kabra et al. 2020"
    variants: ClassVar[Variants] = {
        "quarter": {"amount": 0.25},
        "half": {"amount": 0.5},
        "three-quarters": {"amount": 0.75},
    }

    amount: Annotated[float, Interval(gt=0, lt=1)] = 0.5
    position: edits.Position = "end"

    def generate(self, arena: Arena, count: int, rng: Random) -> Iterator[Attack]:
        for essay in edits.victims(arena, count, rng, edits.has_parts):
            cut = edits.portion(essay.text, self.amount, self.position, rng)
            yield Attack(edits.without(essay.text, cut), source=essay)
