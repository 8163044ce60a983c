import os
import runpy
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from siterecon.net.clock import SimulatedClock
from siterecon.net.network import Network
from siterecon.report.language import set_language
from tests.support.site import LoopbackSite

NOON = 1_800_014_400.0  # 2027-01-15 12:00 UTC

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")

# The guard is a sitecustomize module, so that it also holds in every Python process that a test starts.
_CHECKOUT = Path(__file__).parents[1]  # so that a subprocess runs this code, whichever copy is installed
_GUARD = Path(__file__).parent / "support" / "loopback_only"
runpy.run_path(str(_GUARD / "sitecustomize.py"))

# A shell's background job ignores Ctrl-C, and would pass that on to the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def _own_environment(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name.startswith("GITHUB_"):
            monkeypatch.delenv(name)
    for kind in ("CACHE_HOME", "STATE_HOME", "DATA_HOME", "RUNTIME_DIR"):  # so that tests share no pace
        monkeypatch.setenv(f"XDG_{kind}", str(tmp_path / "xdg" / kind.lower()))
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(map(str, [_GUARD, _CHECKOUT])))
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("LANGUAGE", "en")
    set_language(None)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def clock():
    return SimulatedClock(NOON)


@pytest.fixture
def network(clock):
    """Real HTTP on a simulated clock: pass it to the API, and nothing really waits."""
    return Network(clock)


@pytest.fixture
def new_site(request):
    """Starts servers. They stamp requests by the simulated clock if the test uses `network`, else by the real one."""
    timing = {"now": request.getfixturevalue("clock").now} if "network" in request.fixturenames else {}

    def start(host="127.0.0.1", tls=None):
        site = LoopbackSite(host, tls=tls, **timing)
        request.addfinalizer(site.close)
        return site

    return start


@pytest.fixture
def site(new_site):
    return new_site()


@pytest.fixture
def cli():
    """Runs the command in the test's own folder."""

    def run(*arguments, timeout=90, **how):
        command = [sys.executable, "-m", "siterecon", *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, text=True, timeout=timeout, **how)
        assert "Traceback" not in result.stderr, result.stderr
        return result

    return run
