"""Small web servers on loopback: a client's callback, and a stand-in for a tunnel."""

import threading
from contextlib import contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def web_server(answer):
    """`answer(request)` gives a status, headers and a body. Yields the port."""

    class Handler(BaseHTTPRequestHandler):
        def serve(self):
            status, headers, body = answer(self)
            self.send_response_only(status)
            for name, value in [*headers, ("Content-Length", len(body))]:
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST = do_DELETE = serve

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


def buffered(request, port, host=None):
    """Passes a request on, and gives nothing back until the whole response has arrived."""
    headers = {name.lower(): value for name, value in request.headers.items()} | ({"host": host} if host else {})
    connection = HTTPConnection("127.0.0.1", port, timeout=60)
    body = request.rfile.read(int(headers.get("content-length", 0)))
    connection.request(request.command, request.path, body, headers)
    with connection.getresponse() as response:
        framing = ("content-length", "transfer-encoding", "connection")
        kept = [(name, value) for name, value in response.getheaders() if name.lower() not in framing]
        return response.status, kept, response.read()
