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
        try:
            errand()
        finally:
            done.release()

    for errand in errands:
        lane.put(partial(run, errand))
    for _ in errands:
        while not done.acquire(timeout=BEHIND_SECONDS):
            lane.catch_up()
    return threads


def test_errands_that_hang_get_all_the_threads_and_no_more():
    together = threading.Barrier(4, timeout=30)

    def hang():
        together.wait()
        time.sleep(5 * BEHIND_SECONDS)

    with closing(Lane(4)) as lane:
        assert len(run_all(lane, [hang] * 8)) == 4
    assert not together.broken


def test_after_quick_errands_one_thread_is_left_and_the_rest_come_back_when_needed():
    together = threading.Barrier(4, timeout=30)
    with closing(Lane(4)) as lane:
        slow = run_all(lane, [together.wait] * 4)
        deadline = time.monotonic() + 30
        while sum(thread.is_alive() for thread in slow) > 1:
            assert time.monotonic() < deadline
            run_all(lane, [lambda: None] * 8)
        assert len(run_all(lane, [together.wait] * 4)) == 4
    assert not together.broken
