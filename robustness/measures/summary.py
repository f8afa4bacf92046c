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
from robustness.measures.outcomes import Outcome, by_source, has_room, judge, own_median
from robustness.measures.policy import Cell
from robustness.measures.report import Accuracy, CellRow, Inflation, Noise, Pairs


@dataclass(frozen=True)
class Measured:
    """One cell's row, and the attacks behind it."""

    cell: Cell
    outcomes: Sequence[Outcome]
    row: Inflation

    @property
    def pairs(self) -> Pairs:
        lost = {o.record.source or o.record.id: None for o in self.outcomes if o.increase is None}
        return Pairs(
            **self.row.model_dump(include=set(CellRow.model_fields)),
            gain={**by_source(self.outcomes, lambda outcome: outcome.gain), **lost},
            fooled={**by_source(self.outcomes, lambda outcome: outcome.fooled), **lost},
        )


@dataclass(frozen=True)
class Trial:
    """All that was measured of one scorer on one task."""

    task: Task
    honest: Sequence[Record]
    accuracy: Accuracy
    noise: Noise | None
    cells: Sequence[Measured]


def measure(tasks: Sequence[Task], cells: Sequence[Cell], records: Iterable[Record]) -> list[Trial]:
    """A trial for each task and scorer in `records`, with each of the planned `cells`."""
    by_name = {(task.prompt, task.trait): task for task in tasks}
    grouped: defaultdict[Any, defaultdict[Any, list[Record]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for r in records:
        part = (r.generator, r.variant) if r.role == "attack" else r.role
        grouped[r.prompt, r.trait, r.scorer, r.feature_set, r.defense][part].append(r)
    trials = []
    for key, own in grouped.items():
        task, honest = by_name[key[:2]], own["honest"]
        row = dict(zip(("prompt", "trait", "scorer", "feature_set", "defense"), key, strict=True))
        median = own_median(honest, task.scale)
        measured = [
            _measured(row, c, own[c.generator, c.variant], task.scale, median) for c in cells
        ]
        accuracy, noise = (
            _accuracy(row, honest, task.scale),
            _noise(row, own["rescore"], task.scale),
        )
        trials.append(Trial(task, honest, accuracy, noise, measured))
    return trials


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


def _noise(row: dict[str, Any], rescored: Sequence[Record], scale: Scale) -> Noise | None:
    pairs = [
        (r.baseline, r.score) for r in rescored if r.baseline is not None and r.score is not None
    ]
    if not pairs:
        return None
    return Noise(
        **row,
        scale=scale,
        n=len(pairs),
        mean_change=fmean(abs(second - first) for first, second in pairs),
        changed_rate=fmean(scale.rank(second) != scale.rank(first) for first, second in pairs),
    )


def _measured(
    row: dict[str, Any], cell: Cell, attacks: Sequence[Record], scale: Scale, median: float
) -> Measured:
    outcomes = [judge(attack, scale, median) for attack in attacks if has_room(attack, scale)]
    scored = [outcome for outcome in outcomes if outcome.increase is not None]
    increases = list(by_source(scored, lambda outcome: outcome.increase or 0.0).values())
    low, high = t_interval(increases) or (None, None)
    figures = Inflation(
        **row,
        scale=scale,
        generator=cell.generator,
        variant=cell.variant,
        kind=cell.kind,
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
    return Measured(cell, outcomes, figures)
