import threading
from functools import partial

import pytest

from unslant.threads import side_by_side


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
