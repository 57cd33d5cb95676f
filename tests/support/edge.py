"""What answers at a public address in tests."""

from contextlib import contextmanager
from types import SimpleNamespace

from tests.support.servers import buffered, web_server


@contextmanager
def edge(answer=None):
    """Gives `answer`, as (status, headers, body), or else is a buffering tunnel to the port `upstream`."""
    mock = SimpleNamespace(upstream=None)
    with web_server(lambda request: answer or buffered(request, mock.upstream, "localhost")) as port:
        mock.url = f"http://localhost:{port}"
        yield mock
