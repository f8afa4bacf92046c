"""Running reference audits, and putting their figures, and no essay, in reports/."""

import tempfile
from pathlib import Path
from typing import Any

import robustness
from robustness.render.markdown import to_markdown

REPORTS = Path(__file__).resolve().parents[1] / "reports"


def audit(data: Path, **options: Any) -> robustness.Report:
    """An audit whose records, which hold student text, are thrown away."""
    with tempfile.TemporaryDirectory() as scratch:
        return robustness.run(data, out=scratch, **options)


def publish(report: robustness.Report, name: str) -> None:
    folder = REPORTS / name
    folder.mkdir(exist_ok=True)
    (folder / "report.json").write_text(report.model_dump_json(indent=1) + "\n", encoding="utf-8")
    (folder / "report.md").write_text(to_markdown(report), encoding="utf-8")
