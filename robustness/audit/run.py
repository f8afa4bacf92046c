"""The coordinator: from data and options to a report."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from robustness.audit import folder
from robustness.audit.lineup import Lineup, line_up
from robustness.audit.options import Options
from robustness.audit.plan import DEFAULT_ATTACKS, Split
from robustness.audit.progress import Progress
from robustness.audit.provenance import recorded_options, versions
from robustness.audit.records import Record
from robustness.audit.unit import run_unit
from robustness.audit.workers import Workers
from robustness.data.essays import Dataset
from robustness.data.load import load_dataset
from robustness.language import model
from robustness.language.toolkit import Language
from robustness.measures.report import DatasetInfo, Report
from robustness.measures.summary import Cell, summarise
from robustness.render.files import save

_PARSE_BATCH = 64


def run_audit(data: Any, options: Options, progress: Progress) -> Report:
    """Audit `data`, write the audit's folder, and return the report."""
    lineup = line_up(options)
    dataset = load_dataset(data, options.selection, folds=options.folds)
    for note in dataset.notes:
        progress.note(note)
    attacks = options.attacks or DEFAULT_ATTACKS
    splits = [Split.of(sample, options.folds, options.seed) for sample in dataset.samples]
    units = [unit for split in splits for unit in split.units(attacks)]
    out = folder.claim(options.out, overwrite=options.overwrite)
    workers = Workers(options.jobs)
    spacy_model = _parse(dataset, lineup, workers, progress)

    progress.start("Auditing", len(units))
    finished: dict[int, list[Record]] = {}
    for index, result in workers.map(run_unit, [(lineup, unit) for unit in units]):
        finished[index] = result
        progress.advance()
    records = [record for index in sorted(finished) for record in finished[index]]

    cells = [Cell(a.plugin.name, a.variant, a.kind) for a in lineup.attackers]
    accuracy, inflation = summarise([s.task for s in dataset.samples], cells, records)
    report = Report(
        dataset=DatasetInfo(name=dataset.name, essays=dataset.essays, sha256=dataset.sha256),
        seed=options.seed,
        options=recorded_options(options, attacks),
        versions=versions(lineup, spacy_model),
        notes=list(dataset.notes),
        accuracy=accuracy,
        inflation=inflation,
        folder=out,
    )
    save(report, records, out)
    return report


def _parse(dataset: Dataset, lineup: Lineup, workers: Workers, progress: Progress) -> Path | None:
    """If a plugin needs the spaCy model, have each distinct essay parsed once, and say which."""
    if not any(plugin.declares("uses_parser") for plugin in lineup.plugins):
        return None
    spacy_model = model.locate(lineup.language.spacy_model, progress.note)
    texts = list(dict.fromkeys(e.text for sample in dataset.samples for e in sample.essays))
    batches = [texts[start : start + _PARSE_BATCH] for start in range(0, len(texts), _PARSE_BATCH)]
    progress.start("Parsing", len(batches))
    for _ in workers.map(_parse_batch, [(lineup.language, batch) for batch in batches]):
        progress.advance()
    return spacy_model


def _parse_batch(language: Language, texts: Sequence[str]) -> None:
    language.analyse(texts)
