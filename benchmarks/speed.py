"""The default ASAP audit's time as a share of P, and its memory.

P is the time that spaCy's stock pipeline takes, in one process, to parse prompts 7 and 8.

    python benchmarks/speed.py path/to/training_set_rel3.tsv
"""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from robustness.data.load import load_essays
from robustness.data.selection import Selection
from robustness.language import model


def stock_parse(asap: Path) -> float:
    """P, without the time that loading the model takes."""
    import spacy

    texts = [essay.text for essay in load_essays(asap, Selection(prompts=("7", "8")))]
    nlp = spacy.load(model.locate(None))
    start = time.perf_counter()
    for _ in nlp.pipe(texts):
        pass
    return time.perf_counter() - start


def measure(*arguments: object) -> tuple[float, float]:
    """The seconds of one `robust` command, and the peak of its processes' summed RSS in GB."""
    start, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", "robustness", *map(str, arguments)]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.2)
    if process.returncode:
        raise SystemExit(f"{' '.join(command)} exited {process.returncode}")
    return time.perf_counter() - start, peak / 1e9


def main(asap: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        demo = measure("run", "--cache-dir", folder / "cache", "--out", folder / "demo")
        print(f"demo audit: {demo[0]:.0f} s", flush=True)
        seconds, memory = measure(
            "run", asap, "--cache-dir", folder / "cache", "--out", folder / "a"
        )
    yardstick = stock_parse(asap)
    print(f"P = {yardstick:.0f} s")
    print(f"ASAP audit, empty cache: {seconds / yardstick:.2f} P, {memory:.1f} GB")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
