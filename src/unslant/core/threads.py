"""Work that shares the cores."""

import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import nullcontext
from threading import Event
from typing import TypeVar

from threadpoolctl import threadpool_info, threadpool_limits

from unslant.core import progress

Result = TypeVar("Result")


def side_by_side(jobs: Sequence[Callable[[], Result]]) -> list[Result]:
    """Run jobs on two threads and return their results in order. Only this thread shows progress.

    A measure is many small products with Python in between. Two at a time, on half of the cores
    each, finish sooner than one after the other on all.
    """
    finished = Event()

    def stop_if_finished(share: float) -> None:
        if finished.is_set():
            raise CancelledError

    def in_background(job: Callable[[], Result]) -> Result:
        """After an error or Ctrl-C, it ends at its next report of progress."""
        with progress.listening(lambda description: nullcontext(stop_if_finished)):
            return job()

    cores = min((library["num_threads"] for library in threadpool_info()), default=1)
    with (
        warnings.catch_warnings(),  # Jobs that set filters may restore each other's.
        threadpool_limits(max(1, cores // 2)),
        ThreadPoolExecutor(1) as pool,
    ):
        waiting = [pool.submit(in_background, job) for job in jobs[1:]]
        try:
            done = {0: jobs[0]()}
            # The other thread starts at the front, so this one takes what is left from the back.
            for place in reversed(range(1, len(jobs))):
                if waiting[place - 1].cancel():
                    done[place] = jobs[place]()
            return [done[n] if n in done else waiting[n - 1].result() for n in range(len(jobs))]
        finally:
            finished.set()
            pool.shutdown(cancel_futures=True)
