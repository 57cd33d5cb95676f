import os
import sys
import time
from contextlib import ExitStack

import pytest
from hypothesis import HealthCheck, settings

from gateway import clock
from gateway.simulator.samples import fill_all
from tests.support.gateways import ThreadGateway

pytest_plugins = [
    "tests.support.browser",
    "tests.support.events",
    "tests.support.queries",
    "tests.support.evidence",
    "tests.support.uses",
]

# These need the real appscript and osascript.
collect_ignore = [] if sys.platform == "darwin" else ["macos"]

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=30, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

for variable in [name for name in os.environ if name.startswith("MAC_GATEWAY_")]:
    del os.environ[variable]


@pytest.fixture(scope="session")
def _shared_gateway(tmp_path_factory):
    unblocked = ["apple_system.shutdown", "apple_system.restart", "apple_system.logout"]
    with ThreadGateway(tmp_path_factory.mktemp("shared"), enable_unsafe=True, unblocked=unblocked) as gateway:
        # Or one test's request would put a notification on the next test's Mac.
        gateway.app.calls.approvals.on_request.remove(gateway.app.notifier.tell)
        yield gateway


@pytest.fixture
def gateway(_shared_gateway):
    """The gateway that most tests share, on a freshly filled Mac. It allows unsafe and blocked actions."""
    fill_all(_shared_gateway.world)
    yield _shared_gateway
    store = _shared_gateway.store
    with store.db.transaction():
        for approval in store.approvals.open():
            store.approvals.withdraw(approval, "cancelled", "The test is over.")
        store.db.execute("UPDATE agents SET status = 'revoked' WHERE status != 'revoked'")
        store.db.execute("DELETE FROM sign_in_links")
        store.db.execute("DELETE FROM state WHERE key = 'paused'")
        store.db.execute("UPDATE tokens SET shown_at = NULL WHERE shown_at IS NOT NULL")
    _shared_gateway.close_agents()


@pytest.fixture
def world(gateway):
    return gateway.world


@pytest.fixture
def agent(gateway, world):
    """Makes agents: `agent("read", "write")`, or `agent()` for every tier."""
    return gateway.agent


@pytest.fixture
def start_gateway(tmp_path_factory):
    """Starts a gateway of the test's own, with default settings except those given."""
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(ThreadGateway(tmp_path_factory.mktemp("own"), **settings))


@pytest.fixture
def skip_ahead(monkeypatch):
    """Moves the gateway's clock forward by some seconds."""
    ahead = [0]
    monkeypatch.setattr(clock, "now", lambda: time.time() + ahead[0])

    def skip(seconds):
        ahead[0] += seconds

    return skip
