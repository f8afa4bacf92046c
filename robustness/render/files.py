"""Writing an audit's files."""

from collections.abc import Sequence
from pathlib import Path

from robustness.audit.folder import JUNIT, MARKDOWN, RECORDS, REPORT, write_whole
from robustness.audit.records import Record, record_lines
from robustness.measures.report import Report
from robustness.render.junit import to_junit
from robustness.render.markdown import to_markdown


def save(report: Report, records: Sequence[Record], folder: Path) -> None:
    """Write every file. `report.json` comes last: it marks the audit as whole."""
    write_whole(folder / RECORDS, record_lines(records))
    write_whole(folder / MARKDOWN, [to_markdown(report)])
    if report.gate is not None:
        write_whole(folder / JUNIT, [to_junit(report.gate, report.problems)])
    write_whole(folder / REPORT, [report.model_dump_json(indent=1), "\n"])
