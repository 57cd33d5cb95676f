import pytest

from tests.support.gateways import ThreadGateway


@pytest.fixture(scope="session")
def _console_gateway(tmp_path_factory):
    with ThreadGateway(tmp_path_factory.mktemp("console"), enable_unsafe=True) as gateway:
        yield gateway


@pytest.fixture
def own(_console_gateway):
    """A gateway apart from the shared one, where a passkey or a subscription would change other tests."""
    yield _console_gateway
    store = _console_gateway.store
    with store.db.transaction():
        for agent in store.agents.all():
            if agent.status != "revoked":
                store.agents.set_status(agent, "revoked")
        for table in ("passkeys", "console_sessions", "sign_in_links", "push_subscriptions", "audit", "tallies"):
            store.db.execute(f"DELETE FROM {table}")
        store.db.execute("DELETE FROM state WHERE key = 'paused'")
        store.db.execute("UPDATE tokens SET shown_at = NULL")
    _console_gateway.close_agents()
