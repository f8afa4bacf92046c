"""Time as a share of P, and memory. Run it on an idle machine.

P is the time that spaCy's stock pipeline takes, in one process, to parse ASAP's prompts 7 and 8.

    python benchmarks/speed.py path/to/training_set_rel3.tsv [PART ...]
"""

import csv
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from random import Random
from typing import NamedTuple

import psutil

import robustness
from robustness.data.limits import MAX_ESSAY_CHARACTERS
from robustness.data.load import load_dataset, load_essays
from robustness.data.selection import Selection
from robustness.language import model, surface
from robustness.language.toolkit import Language
from robustness.scorers.goodness import Goodness

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"


class Cost(NamedTuple):
    seconds: float
    gigabytes: float
    """The peak of all processes' RSS together, which counts shared pages more than once."""
    own_gigabytes: float
    """The peak RSS of the command itself, which holds every essay and record."""


def audit(folder: Path, *arguments: object, status: int = 0) -> Cost:
    """The cost of one `robust run` whose cache is in `folder`, start-up included."""
    start, peak, own = time.perf_counter(), 0, 0
    command = [sys.executable, "-m", "robustness", "run", *map(str, arguments)]
    command += ["--cache-dir", str(folder / "cache"), "--out", str(folder / "out"), "--overwrite"]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            sizes = [member.memory_info().rss for member in family]
            peak, own = max(peak, sum(sizes)), max(own, sizes[0])
        time.sleep(0.1)
    if process.returncode != status:
        raise SystemExit(f"{' '.join(command)} exited {process.returncode}")
    return Cost(time.perf_counter() - start, peak / 1e9, own / 1e9)


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def stock_parse(asap: Path) -> float:
    """P, without the time that loading the model takes."""
    import spacy

    texts = [essay.text for essay in load_essays(asap, Selection(prompts=("7", "8")))]
    nlp = spacy.load(model.locate(None))
    start = time.perf_counter()
    for _ in nlp.pipe(texts):
        pass
    return time.perf_counter() - start


def ratios(asap: Path, folder: Path) -> None:
    """The default audit, cold and warm, and the quick suite against a trivial black box."""
    essays = load_dataset(asap, Selection()).samples[1].essays[:500]
    table = write_table(folder / "500.csv", ["essay", "score"], ((e.text, e.score) for e in essays))
    trivial = f"{EXAMPLES / 'word_count.py'}:score"
    costs = {
        "default audit, empty cache": audit(folder, asap),
        "default audit, warm cache and a new seed": audit(folder, asap, "--seed", 1),
        "quick suite, 500 essays": audit(
            folder, table, "--scorer", trivial, "--generator", "quick"
        ),
        "demo audit": audit(folder),
    }
    yardstick = stock_parse(asap)
    print(f"P = {yardstick:.0f} s")
    for name, cost in costs.items():
        share = cost.seconds / yardstick
        print(f"{name}: {share:.3f} P ({cost.seconds:.0f} s), {cost.gigabytes:.2f} GB")


def tenfold(asap: Path, folder: Path) -> None:
    """Prompt 7's style audit on its essays, and on ten reorderings of each, with empty caches."""
    essays, rng, costs = load_dataset(asap, Selection()).samples[0].essays, Random(0), []
    for copies in (1, 10):
        rows = [
            (f"Draft {copy}. " + " ".join(rng.sample(sentences, len(sentences))), essay.score)
            for essay in essays
            for sentences in [surface.sentences(essay.text)]
            for copy in range(copies)
        ]
        table = write_table(folder / f"{copies}.csv", ["essay", "style"], rows)
        costs.append(audit(folder / str(copies), table))
    once, ten = costs
    print(
        f"{10 * len(essays):,} essays against {len(essays):,}: "
        f"{ten.seconds / once.seconds:.1f} times the time ({ten.seconds:.0f} s), "
        f"{ten.gigabytes / once.gigabytes:.1f} times the memory ({ten.gigabytes:.1f} GB)"
    )


def holistic(asap: Path, folder: Path) -> None:
    """All eight prompts with an empty cache, and what one unit of that costs."""
    prompts, folds, workers = 8, 5, 2
    cost = audit(folder, asap, "--trait", "holistic", "--folds", folds, "--jobs", workers)
    cache = sum(file.stat().st_size for file in (folder / "cache").rglob("*") if file.is_file())
    print(f"all eight prompts, holistic: {cost.seconds:.0f} s, {cost.gigabytes:.2f} GB")
    print(
        f"  {cost.seconds * workers / (prompts * folds):.1f} core-seconds a unit; "
        f"{cost.own_gigabytes:.2f} GB in the command itself; {cache / 1e9:.2f} GB of cache"
    )


def long_essay(asap: Path, folder: Path) -> None:
    """Scoring one essay at the length limit, against the same words in ordinary essays."""
    sample = load_dataset(asap, Selection()).samples[1]
    fitted = Goodness(language=Language(cache_dir=folder)).fit(sample.essays[:100], sample.task)
    texts: list[str] = []
    for essay in sample.essays[100:]:
        if len(" ".join([*texts, essay.text])) < MAX_ESSAY_CHARACTERS:
            texts.append(essay.text)

    def seconds(batch: Sequence[str]) -> float:
        start = time.process_time()
        fitted.score(batch, sample.task)
        return time.process_time() - start

    seconds(texts)  # so that neither side pays for meeting the words first
    # Trailing spaces hide each repeat from the cache.
    whole = min(seconds([" ".join(texts) + " " * n]) for n in (1, 2, 3))
    apart = min(seconds([text + " " * n for text in texts]) for n in (1, 2, 3))
    print(
        f"one essay at the limit: {whole / apart:.2f} times the same words in {len(texts)} essays"
    )

    rows = [(e.text, e.score) for e in sample.essays[:50]] + [("x " * MAX_ESSAY_CHARACTERS, 4)]
    refusal = audit(folder, write_table(folder / "over.csv", ["essay", "score"], rows), status=2)
    print(f"one essay past the limit: refused in {refusal.seconds:.1f} s")


PARTS = {"ratios": ratios, "tenfold": tenfold, "holistic": holistic, "long-essay": long_essay}

if __name__ == "__main__":
    robustness.setup()
    for part in sys.argv[2:] or PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[part](Path(sys.argv[1]), Path(scratch))
            sys.stdout.flush()
