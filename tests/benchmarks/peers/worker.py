"""The trivial worker: `worker.py stdio TOOLS` behind a peer, or `worker.py spoon SOCKET VERSION` behind the gateway."""

import json
import socket
import sys
import time
from pathlib import Path

VOLUME = {"volume": 50, "muted": False}


def serve(receive, send, answer):
    """Answers all the lines that have arrived with one write."""
    rest = b""
    while data := receive(1 << 16):
        *lines, rest = (rest + data).split(b"\n")
        send(b"".join(answer(json.loads(line)) for line in lines))


def as_mcp_server(tools):
    structured = {"status": "ok", "result": VOLUME}
    hello = {"capabilities": {"tools": {}}, "serverInfo": {"name": "trivial", "version": "1"}}
    results = {
        "tools/list": json.dumps({"tools": json.loads(Path(tools).read_text())}),
        "tools/call": json.dumps(
            {"content": [{"type": "text", "text": json.dumps(structured)}], "structuredContent": structured}
        ),
        "initialize": json.dumps({"protocolVersion": "2025-11-25", **hello}),
        "ping": "{}",
    }

    def answer(request):
        if "id" not in request:
            return b""
        result = results.get(request["method"])
        ending = f'"result":{result}' if result else '"error":{"code":-32601,"message":"Method not found"}'
        return f'{{"jsonrpc":"2.0","id":{json.dumps(request["id"])},{ending}}}\n'.encode()

    def send(data):
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()

    serve(sys.stdin.buffer.read1, send, answer)


def as_spoon(path, version):
    result = json.dumps(VOLUME)
    for _ in range(6000):
        link = socket.socket(socket.AF_UNIX)
        if link.connect_ex(path) == 0:
            break
        link.close()
        time.sleep(0.005)
    link.sendall(json.dumps({"hello": version}).encode() + b"\n")
    serve(
        link.recv,
        link.sendall,
        lambda asked: f'{{"id":{asked["id"]},"result":{result}}}\n'.encode() if asked else b"{}\n",
    )


{"stdio": as_mcp_server, "spoon": as_spoon}[sys.argv[1]](*sys.argv[2:])
