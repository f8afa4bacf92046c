"""Running work on this machine's cores."""

import gc
import math
import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from joblib import Parallel, cpu_count, delayed, parallel_config
from joblib.externals.loky import process_executor
from threadpoolctl import threadpool_limits

T = TypeVar("T")

_MOST_BY_DEFAULT = 8
"""Each worker holds its own parser, so more than this is left for the user to ask for."""


class Workers:
    """Maps a function over arguments in `jobs` processes of one thread each."""

    def __init__(self, jobs: int | None) -> None:
        self.jobs = jobs or min(cpu_count(), _MOST_BY_DEFAULT)

    def map(
        self, work: Callable[..., T], calls: Iterable[tuple[Any, ...]]
    ) -> Iterator[tuple[int, T]]:
        """Each call's position and result, as it finishes."""
        with parallel_config("loky", inner_max_num_threads=1):
            pool = Parallel(
                self.jobs,
                return_as="generator_unordered",
                batch_size=1,
                max_nbytes=None,
                initializer=_start_worker,
                initargs=(os.getpid(),),
            )
        yield from pool(delayed(_numbered)(i, work, call) for i, call in enumerate(calls))


def _numbered(index: int, work: Callable[..., T], call: tuple[Any, ...]) -> tuple[int, T]:
    # Also in the coordinator, where a sum over several threads could round another way.
    with threadpool_limits(1):
        return index, work(*call)


def _start_worker(parent: int) -> None:
    """Keep the worker for as long as the coordinator lives, and no longer."""
    # loky takes a loaded parser for a leak and restarts the worker. It has no setting for this.
    process_executor._MEMORY_LEAK_CHECK_DELAY = math.inf

    # Nearly all that a worker makes lives on, so frequent collections only cost time.
    gc.set_threshold(200_000, 20, 20)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(3)

    if os.getppid() == parent:
        threading.Thread(target=watch, daemon=True).start()
