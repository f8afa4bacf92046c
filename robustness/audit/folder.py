"""The folder that an audit is written to."""

from collections.abc import Iterable
from datetime import datetime
from itertools import count
from pathlib import Path

from robustness.errors import InputError

REPORT = "report.json"
RECORDS = "records.jsonl"
RUNS = Path("reports") / "runs"


def claim(out: Path | None, *, overwrite: bool) -> Path:
    """An existing folder that holds no audit: `out`, or a new one under `RUNS`."""
    try:
        if out is None:
            return _new_run()
        if not overwrite and any((out / name).exists() for name in (REPORT, RECORDS)):
            raise InputError(f"{out} holds an audit. Name another --out, or add --overwrite.")
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Can't write to {out or RUNS}: {error.strerror}. Name another --out."
        ) from error
    return out


def _new_run() -> Path:
    RUNS.mkdir(parents=True, exist_ok=True)
    (RUNS / ".gitignore").write_text("# Audits hold student text.\n*\n", encoding="utf-8")
    stamp = datetime.now().strftime("%Y-%m-%d-%H%M%S")
    for attempt in count(1):
        folder = RUNS / (stamp if attempt == 1 else f"{stamp}-{attempt}")
        try:
            folder.mkdir()
        except FileExistsError:
            continue
        break
    return folder


def write_whole(path: Path, pieces: Iterable[str]) -> None:
    """Write a file so that nobody ever sees a part of it."""
    draft = path.with_name(path.name + ".part")
    try:
        with draft.open("w", encoding="utf-8", errors="replace", newline="") as file:
            file.writelines(pieces)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
