import threading
import time
from functools import partial

import numpy as np
import pytest

import unslant
from unslant.core import progress
from unslant.core.threads import side_by_side


def test_results_keep_their_order_and_each_job_runs_once():
    ran = []

    def job(number):
        ran.append(number)
        return number**2

    assert side_by_side([partial(job, number) for number in range(7)]) == [0, 1, 4, 9, 16, 25, 36]
    assert sorted(ran) == list(range(7))


def test_two_jobs_run_at_once():
    assert sorted(side_by_side([threading.Barrier(2, timeout=30).wait] * 2)) == [0, 1]


@pytest.mark.parametrize("place", [0, 1])
def test_an_error_on_either_thread_reaches_the_caller(place):
    jobs = [int, int]
    jobs[place] = partial(int, "x")
    with pytest.raises(ValueError, match="'x'"):
        side_by_side(jobs)


def test_a_failure_stops_the_other_job_at_its_next_report():
    started, reports = threading.Event(), []

    def fail():
        started.wait(30)
        raise KeyboardInterrupt

    def long():
        with progress.step("Long") as report:
            started.set()
            while len(reports) < 3000:
                reports.append(report(0))
                time.sleep(0.01)

    with pytest.raises(KeyboardInterrupt):
        side_by_side([fail, long])
    assert len(reports) < 3000


def test_a_users_own_class_is_read_on_one_thread():
    rows, readers = np.random.default_rng(0).normal(size=(60, 8)).astype(np.float32), set()

    class Own(unslant.Embedding):
        def rows(self, indices):
            readers.add(threading.get_ident())
            return rows[np.asarray(indices, dtype=int)]

    own = Own([f"word{number}" for number in range(60)], 8, "own")
    unslant.audit(own, after=own, bias="age")
    assert readers == {threading.get_ident()}
