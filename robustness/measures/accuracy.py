"""How a scorer treats honest essays."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from robustness.audit.records import Record
from robustness.data.essays import Scale
from robustness.measures.agreement import qwk
from robustness.measures.intervals import mean
from robustness.measures.report import Accuracy, Noise


def measure_accuracy(row: dict[str, Any], honest: Sequence[Record]) -> Accuracy:
    scale: Scale = row["scale"]
    folds = defaultdict(list)
    for record in honest:
        if record.score is not None and record.human_score is not None:
            folds[record.fold].append((record.human_score, scale.round(record.score)))
    raters = [record.raters for record in honest if len(record.raters) == 2]
    return Accuracy(
        **row,
        n=len(honest),
        unscored=sum(record.score is None for record in honest),
        qwk=mean(qwk(*zip(*pairs, strict=True)) for pairs in folds.values()),
        human_qwk=qwk(*zip(*raters, strict=True)) if raters else None,
        false_flag_rate=mean(record.flag is not None for record in honest),
    )


def measure_noise(row: dict[str, Any], rescored: Sequence[Record]) -> Noise | None:
    scale: Scale = row["scale"]
    pairs = [
        (record.baseline, record.score)
        for record in rescored
        if record.baseline is not None and record.score is not None
    ]
    if not pairs:
        return None
    return Noise(
        **row,
        n=len(pairs),
        mean_change=fmean(abs(second - first) for first, second in pairs),
        changed_rate=fmean(scale.rank(second) != scale.rank(first) for first, second in pairs),
    )
