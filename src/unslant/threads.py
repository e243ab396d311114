"""Work that shares the cores."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from threadpoolctl import threadpool_info, threadpool_limits

Result = TypeVar("Result")


def side_by_side(jobs: Sequence[Callable[[], Result]]) -> list[Result]:
    """Their results, in order. The first job stays on this thread, and alone shows its progress.

    A measure is many small products with Python in between. Two at a time, on half of the cores
    each, finish sooner than one after the other on all.
    """
    cores = min((library["num_threads"] for library in threadpool_info()), default=1)
    with threadpool_limits(max(1, cores // 2)), ThreadPoolExecutor(1) as pool:
        waiting = [pool.submit(job) for job in jobs[1:]]
        try:
            done = {0: jobs[0]()}
            # The other thread starts at the front, so this one takes what is left from the back.
            for place in reversed(range(1, len(jobs))):
                if waiting[place - 1].cancel():
                    done[place] = jobs[place]()
            return [done[n] if n in done else waiting[n - 1].result() for n in range(len(jobs))]
        finally:
            pool.shutdown(cancel_futures=True)
