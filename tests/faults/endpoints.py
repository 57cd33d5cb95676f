"""Fuzzes every route, as a stranger and as the owner, and every method and action, as an agent."""

import asyncio
import base64
import json
import re
from collections import Counter
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, urlencode

from starlette.routing import Route

from gateway import console, oauth
from gateway.agents import SCOPES, Tier
from gateway.tools.registry import declared_actions
from tests.faults.calls import HELLO
from tests.faults.junk import Junk, encoded
from tests.faults.rig import GONE, Subject, connected
from tests.support.notes import ask_to_mail
from tests.support.oauth import CALLBACK, DEVICE_GRANT, OAuthClient, pairing_code
from tests.support.owner import signed_in
from tests.support.wire import STATUS, modern, open_session, raw_request

PRIVATE = "Sample private name"
ROUTES = [*(Route(path, lambda: None) for path in ("/healthz", "/healthz/{key}")), *oauth.routes(), *console.routes()]
TEMPLATES = "".join(file.read_text() for file in sorted(Path(console.__file__).parent.glob("templates/**/*.html")))
FIELDS = sorted({*re.findall(r'name="(\w+)"', TEMPLATES), "before", "show", "day", "seen", "next", "link", "code"})
HEADERS = [
    "Accept",
    "Authorization",
    "Content-Type",
    "Cookie",
    "Host",
    "Origin",
    "Range",
    "If-Range",
    "If-None-Match",
    "If-Modified-Since",
    "Expect",
    "Upgrade",
    "Last-Event-ID",
    "MCP-Protocol-Version",
    "Mcp-Session-Id",
    "Mcp-Method",
    "Mcp-Name",
    "Content-Encoding",
    "User-Agent",
    "X-Requested-With",
]
TYPICAL = [
    "Sample",
    "Notes",
    "1",
    1,
    50,
    True,
    "today",
    "2027-03-04 10:00",
    "~/Documents",
    "someone@example.com",
    ["1"],
]


def _packed(value):
    return base64.urlsafe_b64encode(json.dumps(value).encode()).rstrip(b"=").decode()


class Fuzzer:
    def __init__(self, trial, subject):
        self.subject, self.junk, self.pick, self.chance = (
            subject,
            Junk(trial.random),
            trial.random.choice,
            trial.random.random,
        )
        self.actions = [action for action in declared_actions() if action.tier is not Tier.UNSAFE]
        self.restore()

    def restore(self):
        """The owner's fuzzed forms sign out, pause, decide and revoke, and a fuzzed refresh is a replay."""
        self.subject.store.state.set_paused(False)
        self.owner = signed_in(self.subject)
        self.owner.close()
        self.subject.close_agents()
        self.me = self.subject.agent(*(tier for tier in SCOPES if tier is not Tier.UNSAFE))
        self.session = open_session(self.me)
        self.victim = self.subject.agent(name=f"{PRIVATE} {self.me.record.id}")
        self.ids = [ask_to_mail(self.victim).id, str(self.victim.record.id)]
        with suppress(AssertionError):  # The fuzzing may have used up the strangers' allowances.
            self.client = OAuthClient(self.subject, grant_types=["authorization_code", "refresh_token", DEVICE_GRANT])
            self.tokens = self.client.connect()
            self.code = pairing_code(self.client.authorize(state="other"))
            self.ids.append(self.subject.store.pairings.waiting(self.code).id)

    def every_path(self):
        return dict.fromkeys(re.sub(r"{.*?}", each, route.path) for route in ROUTES for each in self.ids)

    def page(self):
        route, owner = self.pick(ROUTES), self.chance() < 0.6
        method = self.pick(sorted(getattr(route, "methods", None) or ["GET"]) * 9 + ["PUT", "OPTIONS"])
        template = route.path if hasattr(route, "methods") else route.path + "/{file}"
        path = re.sub(r"{(\w+).*?}", lambda match: quote(encoded(self._part(match[1]))), template)
        fields = self._fields(route.path)
        headers = {"Cookie": "; ".join(map("=".join, self.owner.cookies.items()))} if owner else {}
        if method != "POST":
            return not owner, self._request(method, f"{path}?{self._form(fields)}", headers, b"")
        if route.path == "/oauth/register" or self.chance() < 0.1:
            good = self.client.registration | {"jwks": {"keys": [{"kty": "EC"}]}, "scope": "read"}
            kind, body = "application/json", json.dumps(self.junk.damaged(good)).encode()
        elif self.chance() < 0.1:
            part = b'--a\r\nContent-Disposition: form-data; name="csrf"; filename="a"\r\n\r\nSample\r\n--a--\r\n'
            kind, body = self.pick(["multipart/form-data; boundary=a", "multipart/form-data"]), self.junk.bytes(part)
        else:
            kind, body = "application/x-www-form-urlencoded", self._form(fields | {"csrf": self.owner.csrf}).encode()
        return not owner, self._request(method, path, headers | {"Content-Type": kind}, body)

    def message(self):
        method, params = self.pick(
            [
                ("initialize", HELLO),
                ("tools/call", STATUS),
                ("tools/call", {"name": "gateway", "arguments": {"action": "batch", "calls": [{"tool": "hs_health"}]}}),
                ("tools/call", STATUS | {"requestState": "a", "inputResponses": {"approval": {"action": "decline"}}}),
                ("tools/list", {"cursor": "a"}),
                ("resources/read", {"uri": "hs://windows"}),
                ("notifications/cancelled", {"requestId": 1}),
                ("ping", {"_meta": {"progressToken": 1}}),
            ]
        )
        legacy = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        good, headers = self.pick([(legacy, {}), (legacy, self.session), modern(method, params)])
        body = json.dumps(self.junk.damaged(good) if self.chance() < 0.7 else good).encode()
        path = self.pick(["/mcp"] * 9 + ["/sse", f"/sse/messages?{self._form({'session_id': self.junk.text()})}"])
        return self._as_agent(path, headers, self.junk.bytes(body) if self.chance() < 0.2 else body)

    def action(self):
        action = self.pick(self.actions)
        given = {"action": action.name}
        for name in action.signature.public_names.values():
            if self.chance() < 0.7:
                given[name] = self.junk.value() if self.chance() < 0.4 else self.pick(TYPICAL)
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": action.tool, "arguments": given}}
        return self._as_agent("/mcp", {}, json.dumps(call).encode())

    def _as_agent(self, path, headers, body):
        return False, self._request(
            "POST", path, self.me.headers | headers | {"Content-Type": "application/json"}, body
        )

    def _part(self, name):
        good = {"id": self.ids, "verb": ["pause", "resume"], "format": ["csv", "jsonl"]}.get(
            name, ["/mcp", "console.css"]
        )
        return self.pick(good) if self.chance() < 0.7 else self.junk.text(*good)

    def _fields(self, path):
        claims = {"iss": self.client.id, "sub": self.client.id, "aud": self.subject.url, "exp": 2**31, "jti": "a"}
        signed = {"type": "webauthn.get", "challenge": "AAAA", "origin": self.subject.url}
        answer = {"id": "a", "response": {"clientDataJSON": _packed(self.junk.damaged(signed))}}
        if not path.startswith("/oauth"):
            good = {"name": "Sample", "scope": "read", "expires": "30d", "code": self.code, "day": "2027-01-02"}
            good |= {"endpoint": "https://fcm.googleapis.com/sample", "p256dh": "AAAA", "auth": "AAAA"}
            if self.chance() < 0.3:
                good |= dict.fromkeys(
                    ["signature", "credential"], json.dumps(self.pick([answer, self.junk.damaged(answer)]))
                )
            good |= {self.pick(FIELDS): self.junk.text() for _ in range(self.pick([0, 1, 3]))}
        else:
            good = dict(self.client.request().url.params) | {
                "redirect_uri": CALLBACK,
                "resource": f"{self.subject.url}/mcp",
            }
            good |= {
                "grant_type": self.pick(["authorization_code", "refresh_token", "client_credentials", DEVICE_GRANT])
            }
            good |= dict.fromkeys(["code", "refresh_token", "device_code", "token"], self.tokens["refresh_token"])
            good |= {"scope": "read", "code_verifier": self.client.verifier}
            if self.chance() < 0.3:
                parts = self.junk.damaged([{"alg": "ES256", "kid": "a"}, claims])
                good["client_assertion"] = ".".join(
                    map(_packed, [*(parts if isinstance(parts, list) else [parts]), "a"])
                )
                good["client_assertion_type"] = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"
        name = self.pick(list(good))
        return good | {name: self.junk.text(good[name])}

    def _form(self, fields):
        return urlencode({name: encoded(value) for name, value in fields.items()})

    def _request(self, method, path, headers, body):
        headers = {"Host": "localhost", "Content-Length": str(len(body))} | headers
        if self.chance() < 0.25:
            name = self.pick(HEADERS)
            good = headers.get(name) or self.pick(["Basic YTpi", "bytes=0-1", "Sat, 02 Jan 2027 10:00:00 GMT"])
            headers[name] = re.sub("[\r\n]", "", self.junk.text(good))
        head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        return encoded(f"{method} {path} HTTP/1.1\r\n{head}\r\n") + body


async def _examine(trial, fuzzer, stranger, request):
    """Sends one request and checks its answer. Gives the status, or None if it hung."""
    shown = request if len(request) < 1500 else re.sub(rb"(.{1,6}?)\1{20,}", rb"\1\1\1...", request)
    try:
        async with asyncio.timeout(trial.size(10, 60)), connected(fuzzer.subject) as wire:
            if request.startswith(b"HEAD"):
                wire.writer.write(request)
                status, body = int((await wire.reader.readuntil())[9:12]), b""
            else:
                status, body = await wire.exchange(request)
    except TimeoutError:
        trial.check("nothing hangs", False, shown)
        return None
    except GONE:
        status, body = 0, b""
    trial.check("nothing breaks", status != 500 and b"met a fault" not in body, shown)
    secrets = [fuzzer.victim.token.encode(), b"Traceback (most"]
    private = [PRIVATE.encode(), str(fuzzer.subject.home).encode(), b"someone@example.com"] * stranger
    trial.check("nothing leaks", not any(each in body for each in secrets + private), shown)
    return status


async def endpoints(trial):
    with Subject(trial, FAULTS_OFFLINE="1") as subject:
        fuzzer, statuses = Fuzzer(trial, subject), Counter()
        # A stranger first asks plainly for each page, so that finding a leak does not take luck.
        for path in fuzzer.every_path():
            await _examine(trial, fuzzer, True, raw_request("", path=path))
        kinds = [fuzzer.page] * 12 + [fuzzer.message] * 7 + [fuzzer.action] * trial.size(1, 6)
        for number in range(count := trial.size(500, 50_000)):
            stranger, request = trial.random.choice(kinds)()
            if (status := await _examine(trial, fuzzer, stranger, request)) is None:
                continue
            statuses[status] += 1
            if number % 200 == 199 or (status == 303 and re.match(rb"POST /(pause|sign-out)\b", request)):
                fuzzer.restore()
        log = subject.log.read_text()
        trial.check("no fault is logged", "Traceback" not in log and "mgw_" not in log, log[-2000:])
        trial.check("the input reaches the handlers", statuses[200] > count / 10 < statuses[400], statuses)
        trial.figures |= {"requests": count, "routes": len(ROUTES), "statuses": dict(sorted(statuses.items()))}
        trial.figures["MB at the end"] = round(subject.megabytes())
