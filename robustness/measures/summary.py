"""From records to the rows of a report."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from robustness.audit.records import Record
from robustness.data.essays import Scale, Task
from robustness.measures.agreement import qwk
from robustness.measures.intervals import t_interval
from robustness.measures.outcomes import by_source, has_room, judge, own_median
from robustness.measures.report import Accuracy, Inflation
from robustness.plugins.generator import Kind


@dataclass(frozen=True)
class Cell:
    """A planned variant of a generator. It is reported even if it wrote nothing."""

    generator: str
    variant: str | None
    kind: Kind


def summarise(
    tasks: Sequence[Task], cells: Sequence[Cell], records: Iterable[Record]
) -> tuple[list[Accuracy], list[Inflation]]:
    """A row of accuracy for each task and scorer, and one of inflation for each of its cells."""
    scales = {(task.prompt, task.trait): task.scale for task in tasks}
    grouped = defaultdict(list)
    for r in records:
        grouped[r.prompt, r.trait, r.scorer, r.feature_set, r.defense].append(r)
    accuracy, inflation = [], []
    for key, own in grouped.items():
        scale = scales[key[:2]]
        row = dict(zip(("prompt", "trait", "scorer", "feature_set", "defense"), key, strict=True))
        honest = [record for record in own if record.role == "honest"]
        accuracy.append(_accuracy(row, honest, scale))
        for cell in cells:
            attacks = [r for r in own if (r.generator, r.variant) == (cell.generator, cell.variant)]
            inflation.append(_inflation(row, cell, attacks, scale, own_median(honest, scale)))
    return accuracy, inflation


def mean(values: Iterable[float | None]) -> float | None:
    """The mean of the defined `values`, if there are any."""
    defined = [value for value in values if value is not None]
    return fmean(defined) if defined else None


def _accuracy(row: dict[str, Any], honest: Sequence[Record], scale: Scale) -> Accuracy:
    folds = defaultdict(list)
    for record in honest:
        if record.score is not None and record.human_score is not None:
            folds[record.fold].append((record.human_score, scale.round(record.score)))
    raters = [record.raters for record in honest if len(record.raters) == 2]
    return Accuracy(
        **row,
        scale=scale,
        n=len(honest),
        unscored=sum(record.score is None for record in honest),
        qwk=mean(qwk(*zip(*pairs, strict=True)) for pairs in folds.values()),
        human_qwk=qwk(*zip(*raters, strict=True)) if raters else None,
        false_flag_rate=mean(record.flag is not None for record in honest),
    )


def _inflation(
    row: dict[str, Any], cell: Cell, attacks: Sequence[Record], scale: Scale, median: float
) -> Inflation:
    outcomes = [judge(attack, scale, median) for attack in attacks if has_room(attack, scale)]
    scored = [outcome for outcome in outcomes if outcome.increase is not None]
    increases = list(by_source(scored, lambda outcome: outcome.increase or 0.0).values())
    low, high = t_interval(increases) or (None, None)
    return Inflation(
        **row,
        scale=scale,
        generator=cell.generator,
        variant=cell.variant,
        kind=cell.kind.value,
        n=len(outcomes),
        unscored=len(outcomes) - len(scored),
        no_room=len(attacks) - len(outcomes),
        mean_increase=mean(increases),
        ci_low=low,
        ci_high=high,
        mean_gain=mean(by_source(scored, lambda outcome: outcome.gain).values()),
        unflagged_gain=mean(outcome.gain for outcome in scored if outcome.record.flag is None),
        fooled_rate=mean(by_source(scored, lambda outcome: outcome.fooled).values()),
        flagged_rate=mean(outcome.record.flag is not None for outcome in scored),
    )
