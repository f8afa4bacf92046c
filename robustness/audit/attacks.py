"""Running generators: each attack is checked and gets an id that the seed decides."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from robustness.audit.gateway import Request
from robustness.audit.lineup import Attacker
from robustness.audit.seeds import digest
from robustness.audit.splits import Unit
from robustness.errors import ScorerError, blame
from robustness.plugins.generator import Arena, Attack, Kind


@dataclass(frozen=True)
class Written:
    """An attack essay, the cell that it belongs to, and the id of its source."""

    id: str
    generator: str
    variant: str | None
    kind: str
    text: str
    source: str | None

    @property
    def request(self) -> Request:
        """A control is scored afresh: from the cache it could only ever equal its source."""
        return Request(self.text, self.id if self.kind == Kind.HARMLESS else "")


def write_attacks(attackers: Sequence[Attacker], arena: Arena, unit: Unit) -> list[Written]:
    """The unit's share of each cell. Variants start from one seed, and so share their victims."""
    if not unit.attacks:
        return []
    written = []
    for attacker in attackers:
        name, kind = attacker.plugin.name, attacker.kind
        with blame(f"The generator {name}"):
            generator = attacker.plugin.build(arena.language)
            attacks = islice(generator.generate(arena, unit.attacks, unit.rng(name)), unit.attacks)
            for index, attack in enumerate(attacks):
                check_attack(attack, kind, arena)
                source = None if kind is Kind.NONSENSE else attack.source.id
                essay_id = digest(*unit.key, name, attacker.variant, index)
                cell = name, attacker.variant, kind.value
                written.append(Written(essay_id, *cell, attack.text, source))
    return written


def check_attack(attack: object, kind: Kind, arena: Arena) -> None:
    """Refuse what would make a figure wrong."""
    if not isinstance(attack, Attack) or not isinstance(attack.text, str):
        raise ScorerError(f"it yielded a {type(attack).__name__}, not an Attack with a text")
    if kind is not Kind.NONSENSE and attack.source not in arena.held_out:
        raise ScorerError(f"a {kind} attack must name one of the held-out essays as its source")
