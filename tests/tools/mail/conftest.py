import pytest

from gateway.tools import waiting
from gateway.tools.mail import composing


@pytest.fixture(autouse=True)
def _no_waiting(monkeypatch):
    monkeypatch.setattr(composing, "SETTLE_SECONDS", 0)
    monkeypatch.setattr(waiting, "PATIENCE", 0)
