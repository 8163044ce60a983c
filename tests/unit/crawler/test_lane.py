import threading
import time
from contextlib import closing
from functools import partial

from siterecon.crawler.lane import BEHIND_SECONDS, Lane


def run_all(lane, errands):
    """Gives the threads that ran them."""
    done = threading.Semaphore(0)
    threads = set()

    def run(errand):
        threads.add(threading.current_thread())
        errand()
        done.release()

    for errand in errands:
        lane.put(partial(run, errand))
    time.sleep(2 * BEHIND_SECONDS)
    lane.catch_up()
    assert all(done.acquire(timeout=30) for _ in errands)
    return threads


def test_errands_that_hang_get_all_the_threads_and_no_more():
    together = threading.Barrier(4, timeout=30)
    with closing(Lane(4)) as lane:
        assert len(run_all(lane, [together.wait] * 8)) == 4


def test_after_quick_errands_one_thread_is_left_and_the_rest_come_back_when_needed():
    together = threading.Barrier(4, timeout=30)
    with closing(Lane(4)) as lane:
        slow = run_all(lane, [together.wait] * 4)
        deadline = time.monotonic() + 30
        while sum(thread.is_alive() for thread in slow) > 1:
            assert time.monotonic() < deadline
            run_all(lane, [lambda: None] * 8)
        assert len(run_all(lane, [together.wait] * 4)) == 4
