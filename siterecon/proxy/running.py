"""A command whose only way out is the proxy."""

import logging
import os
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from siterecon.formats.urls import host_of, ip_address_of
from siterecon.model.errors import InputError
from siterecon.model.messages import msg
from siterecon.proxy.attempts import Attempt, Decision, Hooks, Screen
from siterecon.proxy.command import Address, Ended, Sandbox, Stream, open_sandbox
from siterecon.proxy.environment import chromium_mounts, content_of, usual_authorities, with_proxy, write_trust
from siterecon.proxy.handling import ClientFor
from siterecon.proxy.listening import Listener
from siterecon.proxy.server import Proxy
from siterecon.proxy.services import Service, parse_services
from siterecon.storage.files import PathLike

_PROXY_ADDRESS = ("127.0.0.1", 0)
_EVEN_LOOPBACK = "<-loopback>"  # tells Chromium to use the proxy there too. To other clients it is no host's name

log = logging.getLogger(__name__)


def run_command(
    command: Sequence[str],
    client_for: ClientFor,
    *,
    allow: Iterable[str] = (),
    sites: Sequence[str] = (),
    screen: Screen = lambda attempt: None,
    on_sending: Callable[[Attempt], None] = lambda attempt: None,
    on_decision: Callable[[Decision], None] = lambda decision: None,
    stop: threading.Event | None = None,
    stdout: Stream = None,
    cwd: PathLike | None = None,
    env: Mapping[str, str] | None = None,
) -> Ended:
    """`sites` are the URLs that the user named. Setting `stop` ends the command."""
    inherited = os.environ if env is None else env
    check_command(command, inherited, cwd)
    services = parse_services(allow, sites)
    by_address = {(address, service.port): service for service in services for address in service.addresses()}
    proxy = Proxy(client_for, Hooks(screen=screen, on_sending=on_sending, on_decision=on_decision), services)

    def should_stop() -> bool:
        if stop and stop.is_set():
            return True
        return proxy.failure is not None

    with tempfile.TemporaryDirectory(prefix="siterecon-") as name:
        folder = Path(name)
        certificate = proxy.authority.certificate_pem
        others = usual_authorities(inherited) if services else b""
        trust = write_trust(folder, certificate + others)
        mounts = _hosts_mounts(folder, by_address) + chromium_mounts(folder, certificate, inherited)
        with open_sandbox([*by_address, _PROXY_ADDRESS], mounts, stdout) as sandbox:
            if sandbox.not_isolated:
                log.warning(not_isolated_text(sandbox.not_isolated))
            own, *of_services = _listeners(sandbox, by_address)
            environment = with_proxy(inherited, own.url, _exceptions(sandbox, sites)) | trust
            with proxy.serving(own, *of_services):
                ended = sandbox.run(command, environment, cwd, should_stop)
    return replace(ended, distrusted_at=proxy.distrusted_at)


def check_command(command: Sequence[str], environment: Mapping[str, str], cwd: PathLike | None = None) -> None:
    if not command or isinstance(command, str):
        raise InputError(msg("Give the command and its arguments, as in: siterecon run -- python scraper.py"))
    program = command[0]
    as_file = Path(cwd or ".", program).absolute()
    sought = str(as_file) if "/" in program else program
    if shutil.which(sought, path=environment.get("PATH")):
        return
    if as_file.is_file():
        raise InputError(
            msg("{program} is a file, not a command. Put its interpreter first, such as python.", program=program)
        )
    raise InputError(msg("The command {program!r} was not found. Check its spelling and PATH.", program=program))


def not_isolated_text(why: str) -> str:
    return msg("Not isolated: {why}. A client that ignores the proxy variables reaches sites unchecked.", why=why)


def _listeners(sandbox: Sandbox, services: Mapping[Address, Service]) -> list[Listener]:
    """The proxy's own comes first."""
    own = sandbox.listeners[_PROXY_ADDRESS]
    if sandbox.not_isolated:
        return [Listener(own, family_of=os.getpid())]
    bound = []
    for address, service in services.items():
        if address in sandbox.listeners:
            bound.append(Listener(sandbox.listeners[address], service))
    for service in services.values():
        if not any(listener.service == service for listener in bound):
            raise InputError(
                msg(
                    "{host}:{port} cannot be opened, or another --allow has taken that port. Check --allow.",
                    host=service.host,
                    port=service.port,
                )
            )
    return [Listener(own), *bound]


def _hosts_mounts(folder: Path, services: Mapping[Address, Service]) -> list[tuple[str, str]]:
    """The namespace has no DNS, so the services' names go into its /etc/hosts."""
    entries = ""
    for (address, _), service in services.items():
        if not ip_address_of(service.host):
            entries += f"{address} {service.host}\n"
    if not entries:
        return []
    hosts = folder / "hosts"
    hosts.write_bytes(entries.encode() + content_of("/etc/hosts"))
    return [(str(hosts), "/etc/hosts")]


def _exceptions(sandbox: Sandbox, sites: Iterable[str]) -> str:
    """In a namespace, localhost holds only what the command starts itself, such as Selenium's driver."""
    has_site_there = any(host_of(site).endswith("localhost") for site in sites)
    if sandbox.not_isolated or has_site_there:
        return _EVEN_LOOPBACK
    return f"{_EVEN_LOOPBACK},localhost"
