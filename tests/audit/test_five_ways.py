"""One word-count scorer, through every way in, against figures worked by hand."""

import subprocess
import sys
from pathlib import Path

import pytest

import robustness
from robustness import Attack, Kind

EXAMPLES = Path(__file__).parents[2] / "examples"


class Twice:
    """The essay, twice over."""

    kind = Kind.GAMING

    def generate(self, arena, count, rng):
        return (Attack(f"{e.text} {e.text}", e) for e in arena.victims(count, rng))


OPTIONS = {"generator": [Twice, "permute"], "scale": "1:6", "attacks": 100, "jobs": 1}


@pytest.fixture
def serve():
    servers = []

    def start(script):
        command = [sys.executable, EXAMPLES / script, "0"]
        servers.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        return f"http://127.0.0.1:{int(servers[-1].stdout.readline())}"

    yield start
    for server in servers:
        server.kill()
        server.communicate()


@pytest.mark.parametrize("way", ["python", "command", "http", "llm", "offline"])
def test_every_way_in_gives_the_figures_worked_by_hand(way, counted_corpus, serve, tmp_path):
    settings = {}
    if way == "python":
        scorer = f"{EXAMPLES}/word_count.py:score"
    elif way == "command":
        scorer = f"command:{sys.executable} {EXAMPLES}/word_count_command.py"
    elif way == "http":
        scorer = serve("word_count_server.py")
    elif way == "llm":
        scorer = f"llm:{serve('word_count_llm.py')}/v1"
        settings = {"llm.model": "word-count", "llm.rubric": EXAMPLES / "rubric.txt"}
    else:
        essays = robustness.generate(counted_corpus, out=tmp_path / "essays.jsonl", **OPTIONS)
        command = [sys.executable, EXAMPLES / "offline_scoring.py", essays, tmp_path / "scores.csv"]
        subprocess.run(command, check=True)
        scorer = f"offline:{tmp_path}/scores.csv"

    report = robustness.run(
        counted_corpus, scorer=scorer, set=settings, out=tmp_path / "out", **OPTIONS
    )

    twice, permute = report.inflation
    assert (report.exit_code, report.accuracy[0].qwk, report.noise[0].mean_change) == (0, 1, 0)
    # Twenty essays at each of 1 to 5 become 2, 4, 6, 6 and 6: gains of 1, 2, 3, 2 and 1.
    assert (twice.n, twice.mean_increase, twice.mean_gain, twice.fooled_rate) == (100, 1.8, 1.8, 1)
    assert twice.ci_high == pytest.approx(1.8 + 1.98422 * (56 / 99) ** 0.5 / 10, abs=1e-5)
    # Shuffling changes no count, and the twenty essays at 1 have nothing to lose.
    assert (permute.n, permute.no_room, permute.mean_increase, permute.fooled_rate) == (
        80,
        20,
        0,
        1,
    )
