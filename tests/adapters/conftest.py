import textwrap
import time
from pathlib import Path

import psutil
import pytest


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).resolve().parents[2] / "examples"


@pytest.fixture
def script(tmp_path):
    def write(source, name="mine.py"):
        path = tmp_path / name
        path.write_text(textwrap.dedent(source))
        return path

    return write


@pytest.fixture
def eventually():
    """Wait for another process to get somewhere. The limit only keeps a failure from hanging."""

    def wait(condition):
        for _ in range(3000):
            if found := condition():
                return found
            time.sleep(0.02)
        pytest.fail("it never happened")

    return wait


@pytest.fixture
def ended():
    def check(pid):
        try:
            return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return check
