"""Run a scraper behind the request path."""

import os
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from siterecon.config.loading import load_options
from siterecon.model.run import DECISIONS_NAME, RUN_SUMMARY_NAME, SENDING_NAME, RunSummary
from siterecon.net.network import Network
from siterecon.proxy.clients import open_clients
from siterecon.proxy.log import DecisionLog, SendingLog
from siterecon.proxy.options import RunOptions
from siterecon.proxy.running import check_command, run_command
from siterecon.proxy.services import parse_services
from siterecon.proxy.tally import Tally
from siterecon.signing.files import sign_results
from siterecon.storage.files import PathLike, make_folder, pretty_json, write_file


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
    tally = Tally()
    with open_clients(chosen, network) as clients:
        folder = make_folder(out or Path("reports", "runs", f"{started_at:%Y%m%d-%H%M%S}-{os.getpid()}"))
        (folder / RUN_SUMMARY_NAME).unlink(missing_ok=True)
        with (folder / DECISIONS_NAME).open("wb") as decisions, (folder / SENDING_NAME).open("wb") as sending:
            log = DecisionLog(decisions)
            ended = run_command(
                command,
                clients.for_url,
                allow=chosen.allow,
                sites=sites,
                on_sending=SendingLog(sending).write,
                on_decision=lambda decision: tally.add(log.write(decision)),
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
        counts=tally.counts(),
        folder=str(folder),
    )
    write_file(folder / RUN_SUMMARY_NAME, pretty_json(summary))
    (folder / SENDING_NAME).unlink(missing_ok=True)
    sign_results(folder, chosen.signing, [DECISIONS_NAME, RUN_SUMMARY_NAME])
    return summary
