"""Runs a command in a network namespace of its own, by way of `launcher.py`."""

import math
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle
from pathlib import Path
from typing import IO, Any

from msgspec import Struct

from siterecon.model.errors import InputError, SiteReconError
from siterecon.model.messages import msg
from siterecon.proxy.environment import with_proxy
from siterecon.storage.files import PathLike

Address = tuple[str, int]
Stream = int | IO[Any] | None

_NEW_MOUNTS = 0x00020000
_NEW_USERS = 0x10000000
_NEW_NETWORK = 0x40000000
# Root needs no user namespace, but in one it loses the power to step back into the machine's network.
_NAMESPACES_TO_TRY = (_NEW_USERS | _NEW_NETWORK | _NEW_MOUNTS, _NEW_NETWORK | _NEW_MOUNTS)
_TICK_SECONDS = 0.05
_SIGNALS_BEFORE_ENDING = 3
_NOWHERE = "http://127.0.0.1:0"


class Ended(Struct, frozen=True, kw_only=True):
    exit_code: int  # 128 and the signal's number, if one ended it
    was_stopped: bool = False  # by the caller
    interrupted: int | None = None  # the first signal that was passed on
    not_isolated: str | None = None  # why it had no namespace
    went_direct: bool = False  # it tried to connect without the proxy. Chromium does so by itself
    distrusted_at: str | None = None  # a host for which it turned down the proxy's certificate


class Sandbox:
    """A launcher that is ready for its command. `listeners` are the sockets that it could bind on its side."""

    def __init__(self, channel: Connection, listeners: dict[Address, socket.socket], not_isolated: str | None) -> None:
        self._channel = channel
        self.listeners = listeners
        self.not_isolated = not_isolated

    def run(
        self,
        command: Sequence[str],
        env: Mapping[str, str],
        cwd: PathLike | None,
        should_stop: Callable[[], bool],
    ) -> Ended:
        """Returns when nothing of the command is left running."""
        folder = cwd and os.fspath(cwd)
        is_isolated = self.not_isolated is None
        was_stopped = False
        passed_on = 0
        with _collected_signals() as signals:
            self._channel.send((list(command), dict(env), folder, is_isolated))
            while not self._channel.poll(_TICK_SECONDS):
                must_end = should_stop() or len(signals) >= _SIGNALS_BEFORE_ENDING
                with suppress(ConnectionError):  # the command has just ended
                    if must_end and not was_stopped:
                        self._channel.send(None)
                        was_stopped = True
                    elif passed_on < len(signals):
                        self._channel.send(signals[passed_on])
                        passed_on += 1
        try:
            exit_code, went_direct = _receive(self._channel)
        except OSError as error:
            raise InputError(
                msg("{program} could not be started: {why}. Check the command.", program=command[0], why=error.strerror)
            ) from None
        if exit_code is None:
            exit_code = 128 + signal.SIGKILL
        return Ended(
            exit_code=exit_code,
            was_stopped=was_stopped,
            interrupted=next(iter(signals), None),
            not_isolated=self.not_isolated,
            went_direct=went_direct,
        )


@contextmanager
def open_sandbox(
    addresses: Sequence[Address] = (),
    mounts: Sequence[tuple[str, str]] = (),
    stdout: Stream = None,
    stderr: Stream = None,
) -> Iterator[Sandbox]:
    """Without a namespace, `mounts` are left out, and so are the addresses with a fixed port."""
    why_not = msg("only Linux has network namespaces")
    for namespaces in _NAMESPACES_TO_TRY if sys.platform == "linux" else ():
        with ExitStack() as stack:
            channel, pid = stack.enter_context(_launcher(stdout, stderr))
            try:
                channel.send((namespaces, addresses, mounts))
                _receive(channel)
                if namespaces & _NEW_USERS:
                    _map_ids(pid)
                channel.send(None)
                listeners = _receive_listeners(channel, stack)
            except OSError as error:
                why_not = msg("this system gives no network namespace ({why})", why=error.strerror)
                continue
            yield Sandbox(channel, listeners, None)
            return
    with ExitStack() as stack:
        channel, _ = stack.enter_context(_launcher(stdout, stderr))
        channel.send((0, [(address, port) for address, port in addresses if not port], []))
        yield Sandbox(channel, _receive_listeners(channel, stack), why_not)


def run_offline(
    command: Sequence[str],
    *,
    cwd: PathLike | None = None,
    env: Mapping[str, str] | None = None,
    stdout: Stream = None,
    stderr: Stream = None,
    timeout_seconds: float = math.inf,
) -> Ended:
    """With no network. Where there is no namespace, only proxy variables that lead nowhere hold it back."""
    deadline = time.monotonic() + timeout_seconds
    environment = with_proxy(os.environ if env is None else env, _NOWHERE)
    with open_sandbox(stdout=stdout, stderr=stderr) as sandbox:
        return sandbox.run(command, environment, cwd, lambda: time.monotonic() > deadline)


@contextmanager
def _launcher(stdout: Stream, stderr: Stream) -> Iterator[tuple[Connection, int]]:
    if sys.platform == "win32":
        raise InputError(msg("siterecon cannot run a command on Windows. Use it in WSL."))
    ours, theirs = Pipe()
    with theirs:
        os.set_inheritable(theirs.fileno(), True)
        script = Path(__file__).with_name("launcher.py")
        arguments = [sys.executable, "-P", str(script), str(theirs.fileno())]
        # Inherited files stay open, for a command such as `scraper <(sort urls)`.
        process = subprocess.Popen(arguments, stdout=stdout, stderr=stderr, close_fds=False)
    try:
        yield ours, process.pid
    finally:
        ours.close()
        process.wait()


def _receive(channel: Connection) -> Any:
    try:
        answer = channel.recv()
    except (EOFError, ConnectionError):
        raise SiteReconError(msg("The process that watches the command was killed. Run it again.")) from None
    if isinstance(answer, OSError):
        raise answer
    return answer


def _receive_listeners(channel: Connection, stack: ExitStack) -> dict[Address, socket.socket]:
    listeners = {}
    for address in _receive(channel):
        listener = socket.socket(fileno=recv_handle(channel))
        listeners[address] = stack.enter_context(listener)
    return listeners


def _map_ids(pid: int) -> None:
    """Each id stays itself, so that the command has the same access to files. Only root may map more than its own."""
    process = Path("/proc", str(pid))
    if os.geteuid() != 0:
        (process / "setgroups").write_text("deny")
    for name, own_id in (("uid_map", os.geteuid()), ("gid_map", os.getegid())):
        ranges = [[str(own_id), "", "1"]]
        if os.geteuid() == 0:
            own_map = Path("/proc/self", name).read_text()
            ranges = [line.split() for line in own_map.splitlines()]
        (process / name).write_text("".join(f"{first} {first} {count}\n" for first, _, count in ranges))


@contextmanager
def _collected_signals() -> Iterator[list[int]]:
    """The signals that ask this process to end, as they come. Only the main thread gets any."""
    signals: list[int] = []
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                if number == signal.SIGINT or signal.getsignal(number) != signal.SIG_IGN:
                    earlier = signal.signal(number, lambda received, frame: signals.append(received))
                    stack.callback(signal.signal, number, earlier)
        yield signals
