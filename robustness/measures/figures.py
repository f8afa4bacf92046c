"""Filling a report with what was measured."""

from collections.abc import Sequence

from robustness.measures.comparison import standings
from robustness.measures.report import Report
from robustness.measures.summary import Trial


def with_figures(
    blank: Report, trials: Sequence[Trial], problems: Sequence[str], *, comparing: bool
) -> Report:
    """A cell in which nothing was scored is a problem too, if no other explains it."""
    inflation = [cell.row for trial in trials for cell in trial.cells]
    empty = [
        f"{row.scorer} scored no {row.generator} essay for {row.trait}."
        for row in inflation
        if row.n and row.unscored == row.n
    ]
    figures = {
        "problems": list(dict.fromkeys(problems or empty)),
        "comparison": standings(trials) if comparing else None,
        "accuracy": [trial.accuracy for trial in trials],
        "inflation": inflation,
        "noise": [trial.noise for trial in trials if trial.noise],
        "rewarded_words": [trial.rewarded for trial in trials if trial.rewarded],
        "pairs": [cell.pairs for trial in trials for cell in trial.cells],
    }
    return blank.model_copy(update=figures)
