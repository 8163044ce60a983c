"""One deadline for a whole exchange."""

import io
import math
import socket
import threading
import time
from typing import Any

MIN_BYTES_PER_SECOND = 1024


class _Sending(threading.local):
    """The exchange that this thread has under way. Each step of it, from the look-up on, reads its deadline here."""

    deadline: float
    patience_seconds: float = 0.0  # how far ahead progress can move the deadline
    last_deadline: float = math.inf  # and how far in all


sending = _Sending()


def seconds_left() -> float:
    left = sending.deadline - time.monotonic()
    if left <= 0:
        raise TimeoutError
    return left


def apply_deadline(connection: socket.socket) -> None:
    left = seconds_left()
    current = connection.gettimeout() or math.inf
    if abs(current - left) > 0.05:  # setting it is a system call
        connection.settimeout(left)


def follow_progress(patience_seconds: float, most_seconds: float) -> None:
    """From now on each byte earns time, so that a steady download goes on and one that stalls or drips does not."""
    sending.patience_seconds = patience_seconds
    sending.last_deadline = time.monotonic() + most_seconds


def _credit(count: int) -> None:
    earned = sending.deadline + count / MIN_BYTES_PER_SECOND
    sending.deadline = min(earned, time.monotonic() + sending.patience_seconds, sending.last_deadline)


class DeadlineReader(io.RawIOBase):
    """A socket's own timeout starts again with every byte, so a dripping reply would never end."""

    def __init__(self, connection: socket.socket) -> None:
        self._socket = connection

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        apply_deadline(self._socket)
        count = self._socket.recv_into(buffer)
        if sending.patience_seconds:
            _credit(count)
        return count
