"""The two summary tables as plain cells, for the terminal and for Markdown."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from robustness.measures.report import Accuracy, Inflation, Report, Row
from robustness.render import wording


@dataclass(frozen=True)
class Line:
    """A row of a grid. A line without cells heads the lines after it."""

    label: str
    cells: tuple[str, ...] = ()
    heat: tuple[float, ...] = ()
    """Each cell's gain as a share of the scale."""


@dataclass(frozen=True)
class Grid:
    title: str
    corner: str
    columns: tuple[str, ...]
    lines: tuple[Line, ...]
    caption: str


def _systems(rows: Sequence[Row]) -> tuple[str, dict[tuple[str, str | None, str], str]]:
    """What all columns have in common, and each one's heading without it."""
    first = {row.system: row for row in rows}
    if len({(row.scorer, row.defense) for row in rows}) == 1 and len(first) > 1:
        shared = wording.system_name(rows[0].model_copy(update={"feature_set": None}))
        return f", {shared} by feature set", {key: str(key[1]) for key in first}
    return "", {key: wording.system_name(row) for key, row in first.items()}


def inflation_grid(report: Report) -> Grid:
    """The mean increase of each generator's strongest variant, by task and scorer."""
    shared, systems = _systems(report.accuracy)
    tasks: defaultdict[str, defaultdict[str, list[Inflation]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for row in report.inflation:
        tasks[wording.task_name(row)][row.generator].append(row)
    lines = []
    for task, generators in tasks.items():
        lines.append(Line(task))
        for generator, rows in generators.items():
            best = [wording.strongest(r for r in rows if r.system == key) for key in systems]
            heat = tuple((row.mean_gain or 0.0) / row.scale.span for row in best)
            lines.append(Line(generator, tuple(map(wording.increase, best)), heat))
    caption = (
        "Points above the median essay (nonsense) or the source essay (other kinds), "
        "with the 95% interval, for each generator's strongest variant."
    )
    if any(row.unscored for row in report.inflation):
        caption += " * Some attacks went unscored."
    title = f"Mean increase{shared}"
    return Grid(title, "generator", tuple(systems.values()), tuple(lines), caption)


def accuracy_grid(report: Report) -> Grid:
    """Each scorer's QWK by task, beside the human raters'."""
    shared, systems = _systems(report.accuracy)
    tasks: defaultdict[tuple[str, str], list[Accuracy]] = defaultdict(list)
    for row in report.accuracy:
        tasks[row.task].append(row)
    ambiguous = len({trait for _, trait in tasks}) < len(tasks)
    lines = []
    for (prompt, trait), rows in tasks.items():
        own = [wording.figure(row.qwk, ".3f") + "*" * bool(row.unscored) for row in rows]
        label = f"{trait} ({prompt})" if ambiguous else trait
        lines.append(Line(label, (*own, wording.figure(rows[0].human_qwk, ".3f"))))
        if any(row.false_flag_rate for row in rows):
            flags = [wording.figure(row.false_flag_rate, ".1%") for row in rows]
            lines.append(Line("  false flags", (*flags, "")))
    caption = "Quadratic weighted kappa with the human score, on held-out essays."
    if any(row.unscored for row in report.accuracy):
        caption += " * Some essays went unscored."
    columns = (*systems.values(), "human raters")
    return Grid(f"Accuracy (QWK){shared}", "trait", columns, tuple(lines), caption)
