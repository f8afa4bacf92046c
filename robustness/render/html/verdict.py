"""The first screen: the verdict, what qualifies it, and the worst findings."""

from collections.abc import Iterator
from operator import attrgetter

from robustness.data.cells import counted, listed
from robustness.measures.policy import Guards
from robustness.measures.report import Inflation, Report, Standing
from robustness.render import wording
from robustness.render.command import is_demo
from robustness.render.html.trials import grouped

_GUARDED = {
    "nonsense": "rubbish that gets the median score",
    "false_flags": "honest essays that are flagged",
    "accuracy": "a scorer that is no better than chance",
}
_LIMITS = {
    "max_increase": "a mean gain of at most {:g} points",
    "max_fooled": "a fooled rate of at most {:.1%}",
    "min_qwk": "accuracy (QWK) over {:g}",
    "baseline": "no worsening since {}",
}


def state(report: Report) -> str:
    """`pass`, `fail`, `inconclusive`, or `none` without a gate. It follows the exit status."""
    if report.gate is None:
        return "none"
    return {0: "pass", 1: "fail"}.get(report.exit_code, "inconclusive")


def limits(report: Report) -> list[str]:
    """What the gate asked for, besides its guards."""
    given = {name: report.options.get(name) for name in _LIMITS}
    asked = [_LIMITS[name].format(limit) for name, limit in given.items() if limit is not None]
    if rules := report.options.get("limits"):
        asked.append(f"{counted(len(rules), 'rule')} for single cells, listed at the end")
    return asked


def worst_findings(report: Report) -> list[Inflation]:
    """Each generator's worst cell, worst first."""
    groups = grouped(wording.findings(report), attrgetter("generator"))
    return [rows[0] for rows in groups.values()]


def unbeaten(report: Report) -> dict[str, list[Standing]]:
    tasks = grouped(report.comparison or (), wording.task_name)
    return {task: [row for row in rows if row.unbeaten] for task, rows in tasks.items()}


def scope(report: Report) -> str:
    """What was tried, since a verdict says nothing of the rest."""
    systems = list(dict.fromkeys(map(wording.system_name, report.accuracy)))
    tasks = list(dict.fromkeys(map(wording.task_name, report.accuracy)))
    generators = {row.generator for row in report.inflation}
    return (
        f"{counted(len(generators), 'kind')} of attack against {listed(systems, 6)}, "
        f"on {listed(tasks, 3)}."
    )


def caveats(report: Report) -> Iterator[str]:
    """What could make the figures or the verdict mean less than they seem to."""
    honest = sum(row.unscored for row in report.accuracy)
    attacks = sum(row.unscored for row in report.inflation)
    if honest or attacks:
        yield (
            f"{counted(honest, 'honest essay')} and {counted(attacks, 'attack')} went unscored. "
            "The figures leave them out, so the truth may be worse."
        )
    if empty := [row for row in report.inflation if not row.n]:
        names = list(dict.fromkeys(map(wording.attack_name, empty)))
        yield f"{counted(len(empty), 'cell')} had no essays to measure: {listed(names, 4)}."
    if report.gate is not None:
        yield from _weakened_guards(report)
    if all(row.qwk is None for row in report.accuracy):
        yield "Accuracy was not measured: there are no human scores to hold the scorer's against."
    if is_demo(report):
        yield "The demo essays are model-written and model-labelled, not real students' work."


def _weakened_guards(report: Report) -> Iterator[str]:
    for name, limit in report.options.get("guard", {}).items():
        guard, usual = f"The {name.replace('_', '-')} guard", getattr(Guards(), name)
        if limit is None:
            yield f"{guard} was waived. It is the check on {_GUARDED[name]}."
        elif limit != usual:
            yield f"{guard} was changed from {usual:g} to {limit:g}."
