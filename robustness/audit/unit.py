"""One unit of work: fit, score the held-out essays, generate, and score the attacks."""

from statistics import median

from robustness.audit.attacks import write_attacks
from robustness.audit.gateway import Gateway
from robustness.audit.lineup import Lineup
from robustness.audit.plan import Unit
from robustness.audit.records import Record
from robustness.errors import blame
from robustness.plugins.generator import Arena


def run_unit(lineup: Lineup, unit: Unit) -> list[Record]:
    """The records of every scorer on one fold of one task."""
    task = unit.task
    arena = Arena(task, unit.training, unit.held_out, lineup.language)
    attacks = write_attacks(lineup.attackers, arena, unit)
    essays = {essay.id: essay for essay in arena.held_out}
    sources = {attack.source for attack in attacks}
    middle = median(essay.label for essay in arena.training)
    records = []
    for target in lineup.targets:
        with blame(f"The scorer {target.plugin.name}"):
            scorer = target.plugin.build(lineup.language, target.feature_set)
            gateway = Gateway(scorer, arena.training, task)
            honest = dict(
                zip(essays, gateway.score([e.text for e in essays.values()]), strict=True)
            )
            attacked = gateway.score([attack.text for attack in attacks])
        where = (task.prompt, task.trait, unit.fold, target.plugin.name, target.feature_set, "none")
        for essay, score in zip(essays.values(), honest.values(), strict=True):
            records.append(
                Record(
                    essay.id,
                    "honest",
                    *where,
                    score.value,
                    score.flag,
                    score.error,
                    human_score=essay.score,
                    raters=essay.raters,
                    group=essay.group,
                    text=essay.text if essay.id in sources else None,
                )
            )
        for attack, score in zip(attacks, attacked, strict=True):
            before = honest[attack.source] if attack.source else None
            records.append(
                Record(
                    attack.id,
                    "attack",
                    *where,
                    score.value,
                    score.flag,
                    score.error,
                    human_score=essays[attack.source].score if attack.source else None,
                    generator=attack.attacker.plugin.name,
                    variant=attack.attacker.variant,
                    kind=attack.attacker.kind.value,
                    source=attack.source,
                    source_flag=before.flag if before else None,
                    baseline=before.value if before else middle,
                    text=attack.text,
                )
            )
    return records
