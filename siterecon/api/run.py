"""Run a scraper behind the request path."""

import os
import time
from collections.abc import Sequence
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from siterecon.config.loading import load_options
from siterecon.model.run import DECISIONS_NAME, RUN_SUMMARY_NAME, RunSummary
from siterecon.net.network import Network
from siterecon.proxy.clients import open_clients
from siterecon.proxy.folder import RunFolder
from siterecon.proxy.options import RunOptions
from siterecon.proxy.running import check_command, run_command
from siterecon.proxy.services import parse_services
from siterecon.signing.files import sign_results
from siterecon.storage.files import PathLike


def run(
    command: Sequence[str], *, out: PathLike | None = None, network: Network | None = None, **options: Any
) -> RunSummary:
    """Run `command` with its traffic held to each site's rules, and write decisions.jsonl and run.json into `out`.

    Ctrl-C goes to the command, and the summary then says `interrupted`.
    """
    chosen = load_options(RunOptions, options)
    sites = [site.url for site in chosen.settings.sites]
    # Before the folder is touched, so that a slip of the keyboard costs no earlier log.
    check_command(command, os.environ)
    for service in parse_services(chosen.allow, sites):
        service.addresses()
    started_at = datetime.now(UTC)
    began = time.monotonic()
    folder = RunFolder(Path(out or f"reports/runs/{started_at:%Y%m%d-%H%M%S}-{os.getpid()}"))
    with ExitStack() as stack:
        clients = stack.enter_context(open_clients(chosen, network, on_exchange=folder.on_exchange))
        folder.open(stack)
        ended = run_command(
            command,
            clients.for_url,
            allow=chosen.allow,
            sites=sites,
            on_sending=folder.on_sending,
            on_decision=folder.on_decision,
        )
    visitor = chosen.visitor()
    summary = RunSummary(
        program=Path(command[0]).name,
        agent=visitor.identity.agent,
        contact=visitor.identity.contact,
        purpose=visitor.purpose,
        started_at=started_at,
        seconds=time.monotonic() - began,
        exit_code=ended.exit_code,
        interrupted=ended.interrupted is not None,
        isolated=ended.not_isolated is None,
        why_not_isolated=ended.not_isolated,
        went_direct=ended.went_direct,
        distrusted_at=ended.distrusted_at,
        allowed_services=list(chosen.allow),
        counts=folder.tally.counts(),
        rule_requests=folder.rule_requests,
        folder=str(folder.path),
    )
    folder.finish(summary)
    sign_results(folder.path, chosen.signing, [DECISIONS_NAME, RUN_SUMMARY_NAME])
    return summary
