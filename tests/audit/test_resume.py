import os
import signal
import subprocess
import sys
from functools import partial

import pytest
from handmade import write_counted_corpus

from robustness.audit.journal import Journal
from robustness.plugins.replies import Reply

# Logs each call, and signals the audit from within the call that passes STOP_AT essays.
SCORER = """
import os, time

def score(texts):
    with open("calls.log", "a") as log:
        print(len(texts), file=log)
    if sum(map(int, open("calls.log"))) >= int(os.environ.get("STOP_AT", 10**9)):
        os.kill(os.getppid(), int(os.environ["SIGNAL"]))
        time.sleep(1)
        os._exit(1)
    return [min(6, max(1, len(text.split()) / 10)) for text in texts]
"""
COMMAND = "run essays.csv --scale 1:6 --scorer scorer.py:score --scorer length --jobs 1"
COMMAND += " --generator permute --generator good-words --attacks 20"


def robust(folder, *arguments, **environment):
    command = [sys.executable, "-m", "robustness", *COMMAND.split(), *arguments]
    env = {**os.environ, **{name: str(value) for name, value in environment.items()}}
    # A job that a script starts in the background inherits a Ctrl-C that is ignored.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    return subprocess.run(
        command, cwd=folder, env=env, capture_output=True, text=True, check=False, preexec_fn=heed
    )


def prepare(folder):
    write_counted_corpus(folder / "essays.csv")
    (folder / "scorer.py").write_text(SCORER)
    return folder


def calls(folder):
    return list(map(int, (folder / "calls.log").read_text().split()))


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = prepare(tmp_path_factory.mktemp("whole"))
    assert robust(folder, "--out", "out").returncode == 0
    return folder


def test_an_audit_killed_again_and_again_repeats_only_the_calls_in_flight(whole, tmp_path):
    prepare(tmp_path)
    lost = 0
    for stop_at, kill in [
        (1, signal.SIGKILL),
        (20, signal.SIGINT),
        (90, signal.SIGKILL),
        (190, signal.SIGKILL),
    ]:
        done = robust(
            tmp_path, "--out", "out", "--resume", STOP_AT=stop_at + lost, SIGNAL=int(kill)
        )
        assert done.returncode == (3 if kill == signal.SIGINT else -kill)
        assert not (tmp_path / "out" / "report.json").exists()
        lost += calls(tmp_path)[-1]
    assert "--resume or --overwrite" in " ".join(robust(tmp_path, "--out", "out").stderr.split())
    assert robust(tmp_path, "--out", "out", "--resume").returncode == 0
    assert sum(calls(tmp_path)) == sum(calls(whole)) + lost
    assert {file.name: file.read_bytes() for file in (tmp_path / "out").iterdir()} == {
        file.name: file.read_bytes() for file in (whole / "out").iterdir()
    }


def test_a_finished_audit_resumes_without_a_call(whole):
    before = calls(whole)
    assert robust(whole, "--out", "out", "--resume").returncode == 0
    assert calls(whole) == before


def test_resume_finds_its_folder_and_refuses_a_changed_scorer(tmp_path):
    robust(prepare(tmp_path), STOP_AT=30, SIGNAL=int(signal.SIGKILL))
    (folder,) = (tmp_path / "reports" / "runs").glob("*/")
    (tmp_path / "scorer.py").write_text(SCORER.replace("/ 10", "/ 9"))
    changed = robust(tmp_path, "--resume", "--out", folder)
    assert (changed.returncode, "changed" in changed.stderr) == (2, True)
    (tmp_path / "scorer.py").write_text(SCORER)
    assert robust(tmp_path, "--resume").returncode == 0
    assert (folder / "report.json").exists()


def test_a_journal_cut_at_any_byte_keeps_its_whole_lines(tmp_path):
    journal = Journal(tmp_path, "print")
    journal.add_answers({"a": Reply({"style": 1.5}, "odd")})
    journal.add_answers({"b": Reply(2)})
    written = (tmp_path / "journal.jsonl").read_bytes()
    for size in range(len(written) + 1):
        (tmp_path / "journal.jsonl").write_bytes(written[:size])
        Journal(tmp_path, "print").add_answers({"c": Reply(3)})
        kept = list(journal.answers.items())[: max(written[:size].count(b"\n") - 1, 0)]
        assert Journal(tmp_path, "print").answers == {**dict(kept), "c": Reply(3)}
