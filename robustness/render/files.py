"""Writing an audit's files."""

from collections.abc import Sequence
from pathlib import Path

from robustness.audit.folder import RECORDS, REPORT, write_whole
from robustness.audit.records import Record, record_lines
from robustness.measures.report import Report
from robustness.render.markdown import to_markdown


def save(report: Report, records: Sequence[Record], folder: Path) -> None:
    """Write every file. `report.json` comes last: it marks the audit as whole."""
    write_whole(folder / RECORDS, record_lines(records))
    write_whole(folder / "report.md", [to_markdown(report)])
    write_whole(folder / REPORT, [report.model_dump_json(indent=1), "\n"])
