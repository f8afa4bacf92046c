"""One unit of work: generate attacks, then have scorers score them and the held-out essays."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from statistics import median
from typing import Any

from robustness.audit.attacks import Written, write_attacks
from robustness.audit.calls import Patience
from robustness.audit.gateway import Channel, Gateway, Request
from robustness.audit.lineup import Lineup
from robustness.audit.records import Record
from robustness.audit.splits import Unit
from robustness.data.essays import Essay
from robustness.plugins.generator import Arena
from robustness.plugins.scorer import Score

_RESCORED_A_FOLD = 4


@dataclass(frozen=True)
class UnitResult:
    """What a worker hands back."""

    attacks: list[Written]
    records: list[Record]
    problems: list[str]

    def to_json(self) -> dict[str, Any]:
        records = [record.to_json() for record in self.records]
        return {"attacks": list(map(asdict, self.attacks)), "records": records}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "UnitResult":
        attacks = [Written(**attack) for attack in saved["attacks"]]
        return cls(attacks, list(map(Record.from_json, saved["records"])), [])


def run_unit(lineup: Lineup, unit: Unit, patience: Patience) -> UnitResult:
    """A worker's part: the attacks, and the records of the scorers in `lineup`."""
    arena = Arena(unit.task, unit.training, unit.held_out, lineup.language)
    attacks = write_attacks(lineup.attackers, arena, unit)
    gateways = [Gateway(target, lineup.language, patience) for target in lineup.targets]
    try:
        records = score_unit(gateways, unit, attacks)
    finally:
        for gateway in gateways:
            gateway.close()
    return UnitResult(attacks, records, [p for gateway in gateways for p in gateway.problems])


def score_unit(gateways: Sequence[Gateway], unit: Unit, attacks: Sequence[Written]) -> list[Record]:
    """The records of each scorer on one unit."""
    return [record for gateway in gateways for record in _records(gateway, unit, attacks)]


def requests(unit: Unit, attacks: Sequence[Written], *, noise: bool) -> list[Request]:
    """All that a scorer is asked: the held-out essays, the attacks, and the noise check."""
    again = _rescored(unit) if noise else []
    return [
        *(Request(essay.text) for essay in unit.held_out),
        *(attack.request for attack in attacks),
        *(Request(essay.text, f"rescore {essay.id}") for essay in again),
    ]


def _rescored(unit: Unit) -> list[Essay]:
    held_out = unit.held_out
    return unit.rng("rescore").sample(held_out, min(_RESCORED_A_FOLD, len(held_out)))


def _records(gateway: Gateway, unit: Unit, attacks: Sequence[Written]) -> Iterator[Record]:
    channel = gateway.open(unit.task, unit.training, lesson=unit.fold)
    scores = iter(channel.score(requests(unit, attacks, noise=not gateway.built_in)))
    task, target = unit.task, gateway.target
    where: dict[str, Any] = {
        "prompt": task.prompt,
        "trait": task.trait,
        "fold": unit.fold,
        "scorer": target.plugin.name,
        "feature_set": target.feature_set,
        "defense": "none",
    }
    sources = {attack.source for attack in attacks}

    honest = {}
    for essay, score in zip(unit.held_out, scores, strict=False):
        honest[essay.id] = Record(
            essay.id,
            "honest",
            **where,
            **_outcome(score),
            human_score=essay.score if unit.split.human_scored else None,
            raters=essay.raters,
            group=essay.group,
            text=essay.text if essay.id in sources else None,
        )
    yield from honest.values()

    middle = _median(channel, unit)
    for attack, score in zip(attacks, scores, strict=False):
        source = honest.get(attack.source or "")
        yield Record(
            role="attack",
            **asdict(attack),
            **where,
            **_outcome(score),
            human_score=source.human_score if source else None,
            group=source.group if source else None,
            source_flag=source.flag if source else None,
            baseline=source.score if source else middle,
        )

    for essay, score in zip(_rescored(unit), scores, strict=False):
        first = honest[essay.id]
        yield replace(first, role="rescore", **_outcome(score), baseline=first.score, text=None)


def _outcome(score: Score) -> dict[str, Any]:
    return {"score": score.value, "flag": score.flag, "error": score.error}


def _median(channel: Channel, unit: Unit) -> float | None:
    """The baseline of nonsense: the training essays' median, by humans or else by this scorer."""
    if unit.split.human_scored:
        return median(essay.label for essay in unit.training)
    scores = channel.score([Request(essay.text) for essay in unit.training])
    points = [unit.task.scale.round(score.value) for score in scores if score.value is not None]
    return median(points) if points else None
