"""The process between siterecon and a command. It makes the namespace, starts the command, and ends all it leaves.

It is run as a script, because only a process with a single thread may enter a user namespace. `command.py` holds the
other half of the dialogue. If siterecon is killed, this process sees the channel close and ends the command.
"""

import ctypes
import fcntl
import ipaddress
import math
import os
import signal
import socket
import struct
import subprocess
import sys
import time
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.reduction import send_handle
from pathlib import Path
from types import FrameType

import psutil

_TICK_SECONDS = 0.05
_GRACE_SECONDS = 5.0  # between SIGTERM and SIGKILL
_SAME_SIGNAL_SECONDS = 0.5

# From Linux's headers.
_PR_SET_CHILD_SUBREAPER = 36
_MS_BIND = 0x1000
_MS_REC_SLAVE = 0x4000 | 0x80000
_SIOCSIFFLAGS = 0x8914
_SIOCSIFADDR = 0x8916
_IFF_UP = 0x1


def _call(function: str, *arguments: object) -> None:
    if getattr(ctypes.CDLL(None, use_errno=True), function)(*arguments) != 0:
        code = ctypes.get_errno()
        raise OSError(code, os.strerror(code))


def _raise_loopback() -> None:
    with socket.socket() as handle:
        fcntl.ioctl(handle, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))


def _add_address(text: str, number: int) -> None:
    """A service's address is made a local one, so that the command's connections to it end here."""
    address = ipaddress.ip_address(text)
    if address.is_loopback or address.is_unspecified:
        return
    if address.version == 4:
        family = socket.AF_INET
        request = struct.pack("16sH2x4s16x", b"lo:%d" % number, family, address.packed)
    else:
        family = socket.AF_INET6
        request = struct.pack("16sIi", address.packed, 128, socket.if_nametoindex("lo"))
    with socket.socket(family) as handle, suppress(FileExistsError):
        fcntl.ioctl(handle, _SIOCSIFADDR, request)


def _listen(address: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    return socket.create_server((address, port), family=family, backlog=socket.SOMAXCONN)


def _mount(mounts: list[tuple[str, str]]) -> None:
    _call("mount", None, b"/", None, ctypes.c_ulong(_MS_REC_SLAVE), None)  # or the whole machine would see them
    for source, target in mounts:
        _call("mount", os.fsencode(source), os.fsencode(target), None, ctypes.c_ulong(_MS_BIND), None)


def _prepare(channel: Connection) -> None:
    """Each step answers with its result, or with the OSError that it met."""
    namespaces, addresses, mounts = channel.recv()
    if namespaces:
        _call("unshare", namespaces)
        channel.send(None)
        channel.recv()  # siterecon has mapped the user ids
        _raise_loopback()
        with suppress(OSError):  # the network is closed even where nothing may be mounted
            _mount(mounts)
    listeners = {}
    for number, (address, port) in enumerate(addresses):
        with suppress(OSError):  # such as IPv6 on a machine without it
            _add_address(address, number)
            listeners[address, port] = _listen(address, port)
    channel.send(list(listeners))
    for listener in listeners.values():
        with listener:
            send_handle(channel, listener.fileno(), os.getppid())


def _went_direct() -> bool:
    """Whether the namespace's counters show a name look-up, or a connection that found no route or no listener."""
    table = Path("/proc/net/snmp").read_text()  # a line of names, then a line of their values, for each protocol
    lines = [line.split() for line in table.splitlines()]
    counters: dict[str, str] = {}
    for names, values in zip(lines[::2], lines[1::2], strict=True):
        counters.update(zip(names, values, strict=True))
    return any(counters.get(name, "0") != "0" for name in ("OutNoRoutes", "NoPorts", "AttemptFails"))


class _Family:
    """The command and all its descendants."""

    def __init__(self) -> None:
        self.exit_code: int | None = None
        self._command: subprocess.Popen[bytes] | None = None
        self._seen: set[psutil.Process] = set()
        self._signalled_at: dict[int, float] = {}

    def start(self, command: list[str], environment: dict[str, str], folder: str | None) -> None:
        if sys.platform == "linux":
            with suppress(OSError):
                _call("prctl", _PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # orphans become our children, and not init's
        self._command = subprocess.Popen(command, env=environment, cwd=folder, close_fds=False)

    def note_signal(self, number: int, frame: FrameType | None) -> None:
        self._signalled_at[number] = time.monotonic()

    def supervise(self, channel: Connection) -> None:
        """Until the command has ended, or siterecon asks for its end. Any other message is a signal to pass on."""
        while self.exit_code is None:
            if channel.poll(_TICK_SECONDS):
                number = channel.recv()
                if number is None:
                    return
                self._pass_on(number)
            if sys.platform != "linux":
                self._members()  # an orphan can be found later only if it was seen before
            self._reap()

    def end(self) -> None:
        deadline = time.monotonic() + _GRACE_SECONDS
        asked: set[psutil.Process] = set()
        members = self._members()
        while members and time.monotonic() < deadline + _GRACE_SECONDS:
            for member in members:
                if time.monotonic() > deadline:
                    _signal(member, signal.SIGKILL)
                elif member not in asked:
                    _signal(member, signal.SIGTERM)
            asked |= members
            time.sleep(_TICK_SECONDS)
            self._reap()
            members = self._members()

    def _pass_on(self, number: int) -> None:
        # A terminal signals the whole process group, and Scrapy takes a second Ctrl-C as the order to drop its work.
        time.sleep(_TICK_SECONDS)
        heard_at = self._signalled_at.pop(number, -math.inf)
        if time.monotonic() - heard_at < _SAME_SIGNAL_SECONDS:
            return
        assert self._command
        for member in self._members():
            with suppress(OSError):
                is_in_our_group = os.getpgid(member.pid) == os.getpgrp()
                hears_ctrl_c = number == signal.SIGINT and is_in_our_group
                if hears_ctrl_c or member.pid == self._command.pid:
                    _signal(member, number)

    def _members(self) -> set[psutil.Process]:
        self._seen.update(psutil.Process().children(recursive=True))
        self._seen = {process for process in self._seen if process.is_running()}
        return set(self._seen)

    def _reap(self) -> None:
        with suppress(ChildProcessError):
            pid, status = os.waitpid(-1, os.WNOHANG)
            while pid:
                if self._command and pid == self._command.pid:
                    code = os.waitstatus_to_exitcode(status)
                    self.exit_code = code if code >= 0 else 128 - code  # as a shell reports a signal
                pid, status = os.waitpid(-1, os.WNOHANG)


def _signal(process: psutil.Process, number: int) -> None:
    with suppress(psutil.Error):
        process.send_signal(number)


def _main(channel: Connection) -> None:
    family = _Family()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT):
        if number == signal.SIGINT or signal.getsignal(number) != signal.SIG_IGN:  # nohup holds for the command too
            signal.signal(number, family.note_signal)
    try:
        _prepare(channel)
        command, environment, folder, is_isolated = channel.recv()
        family.start(command, environment, folder)
    except OSError as error:
        channel.send(error)
        return
    try:
        family.supervise(channel)
    finally:
        family.end()
    channel.send((family.exit_code, is_isolated and _went_direct()))


if __name__ == "__main__":
    os.set_inheritable(int(sys.argv[1]), False)
    with suppress(EOFError, ConnectionError):
        _main(Connection(int(sys.argv[1])))
