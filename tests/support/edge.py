"""A stand-in for a tunnel, on a loopback port of its own."""

import http.client
import threading
from contextlib import closing, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        with suppress(OSError):
            status, headers, body = self.server.answer or self._forward()
            self.send_response_only(status)
            for name, value in headers:
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    do_POST = do_GET

    def _forward(self):
        """Holds the whole response back until it ends, and rewrites Host."""
        headers = {name: value for name, value in self.headers.items() if name.lower() != "host"}
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        with closing(http.client.HTTPConnection("127.0.0.1", self.server.upstream)) as connection:
            connection.request(self.command, self.path, body, headers)
            response = connection.getresponse()
            kept = [header for header in response.getheaders() if header[0].lower() != "transfer-encoding"]
            return response.status, kept, response.read()


@contextmanager
def edge(answer=None):
    """Gives `answer`, as (status, headers, body), or else forwards to the port `upstream`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.answer, server.url, server.block_on_close = answer, f"http://localhost:{server.server_port}", False
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
