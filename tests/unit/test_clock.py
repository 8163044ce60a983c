import _thread
import threading
import time

import pytest

from siterecon.net.clock import SystemClock


def test_a_ctrl_c_that_does_not_wake_a_sleep_still_ends_it():
    """`interrupt_main` marks the signal and wakes nobody, like one that comes just before the wait blocks."""
    stop = threading.Event()
    give_up = threading.Timer(20, stop.set)
    try:
        give_up.start()
        threading.Timer(0.2, _thread.interrupt_main).start()
        with pytest.raises(KeyboardInterrupt):
            SystemClock().sleep(600, stop)
    finally:
        give_up.cancel()
    assert not stop.is_set()


def test_a_sleep_of_several_steps_lasts_its_whole_time():
    began = time.monotonic()
    SystemClock().sleep(0.7, threading.Event())
    assert time.monotonic() - began >= 0.7
