"""The folder into which `run` writes."""

import time
from contextlib import ExitStack
from pathlib import Path

from siterecon.model.exchange import Exchange, Role
from siterecon.model.run import DECISIONS_NAME, RUN_SUMMARY_NAME, SENDING_NAME, RuleRequest, RunSummary
from siterecon.proxy.attempts import Attempt, Decision
from siterecon.proxy.log import DecisionLog, SendingLog, rule_request
from siterecon.proxy.tally import Tally
from siterecon.storage.files import make_folder, pretty_json, write_file


class RunFolder:
    """The `on_` methods may be called from any thread, once it is open."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.tally = Tally()
        self.rule_requests: list[RuleRequest] = []

    def open(self, stack: ExitStack) -> None:
        """It takes the place of an earlier run in the same folder."""
        make_folder(self.path)
        (self.path / RUN_SUMMARY_NAME).unlink(missing_ok=True)
        decisions = stack.enter_context((self.path / DECISIONS_NAME).open("wb"))
        sending = stack.enter_context((self.path / SENDING_NAME).open("wb"))
        self._decisions = DecisionLog(decisions)
        self._sending = SendingLog(sending)

    def on_sending(self, attempt: Attempt) -> None:
        self._sending.write(attempt.url, attempt.arrived_at, time.time())

    def on_decision(self, decision: Decision) -> None:
        self.tally.add(self._decisions.write(decision))

    def on_exchange(self, exchange: Exchange) -> None:
        if exchange.role is Role.RULES:
            self._sending.write(exchange.url, exchange.started_at, exchange.started_at, is_for_rules=True)
            self.rule_requests.append(rule_request(exchange))

    def finish(self, summary: RunSummary) -> None:
        write_file(self.path / RUN_SUMMARY_NAME, pretty_json(summary))
        (self.path / SENDING_NAME).unlink(missing_ok=True)
