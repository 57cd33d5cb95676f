"""Walking through the public address as a client does, and recognising what tunnels do wrong."""

import asyncio
import re
from typing import Any

import httpx2

from gateway.checks import Check, Subject, edge_fault, tunnel
from gateway.diagnosis.probe import Probes

SECONDS = 10
_BOTS = ("Claude-User", "ChatGPT-User")
_BROWSER = "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 Version/18.0 Safari/605.1.15"
_WHOLE_HOST = "Have the tunnel pass every path and header of this host name on unchanged, and cache nothing."
_PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}


class _Fault(Exception):
    """Its arguments are a check's detail and fix."""


async def walk(subject: Subject, probes: Probes, silence: float) -> list[Check]:
    found, url = await tunnel(subject), subject.settings.url
    if found[0].state != "ok":
        return found + name_checks(url)
    async with await asyncio.to_thread(httpx2.AsyncClient, timeout=SECONDS) as client:
        steps = {
            "Discovery": _discovery(client, url),
            "AI clients": _bots(client, url),
            "Browsers": _browsers(client, url),
            "Event streams": _streams(client, url, probes),
        } | ({"Silent answers": _silence(client, url, probes, silence)} if silence else {})
        results = await asyncio.gather(*steps.values(), return_exceptions=True)
    for name, result in zip(steps, results, strict=True):
        match result:
            case list():
                found += result
            case _Fault():
                found.append(Check(name, "fault", *result.args))
            case httpx2.HTTPError():
                found.append(Check(name, "fault", f"The request broke off ({type(result).__name__}).", _WHOLE_HOST))
            case _:
                raise result
    return found + name_checks(url)


def name_checks(url: str) -> list[Check]:
    host = httpx2.URL(url).host
    if host.endswith(".trycloudflare.com"):
        detail = "A quick tunnel's name changes at each start, which strands passkeys and clients."
        return [Check("Lasting name", "warning", detail, "Run `mac-gateway tunnel cloudflare --hostname NAME`.")]
    if re.fullmatch(r"[\d.]+|.*:.*", host):
        detail = f"Browsers allow no passkey at {host}, which is not a name."
        return [Check("Lasting name", "warning", detail, "Put a host name in `public_url`. localhost will do.")]
    return []


async def _discovery(client: httpx2.AsyncClient, url: str) -> list[Check]:
    refusal = await client.post(f"{url}/mcp", json=_PING)
    _expect(refusal, 401)
    named = re.search(r'resource_metadata="([^"]+)"', refusal.headers.get("www-authenticate", ""))
    if named is None:
        raise _Fault("The 401 from /mcp has lost its WWW-Authenticate header, so clients cannot sign in.", _WHOLE_HOST)
    _same(named[1], f"{url}/.well-known/oauth-protected-resource/mcp")
    for address in (named[1], named[1].removesuffix("/mcp")):
        resource = _json(await client.get(address), 200)
        _same(resource.get("resource"), f"{url}/mcp")
        _same(resource.get("authorization_servers"), [url])
    server = _json(await client.get(f"{url}/.well-known/oauth-authorization-server"), 200)
    _same(server.get("issuer"), url)
    for key, path in (("registration_endpoint", "register"), ("token_endpoint", "token")):
        _same(server.get(key), f"{url}/oauth/{path}")
        # An empty request makes nothing, and only the gateway refuses it in JSON.
        _json(await client.post(server[key]), 400)
    return [Check("Discovery", "ok", "A client finds its way from /mcp to registration and tokens.")]


async def _bots(client: httpx2.AsyncClient, url: str) -> list[Check]:
    plain, *named = await asyncio.gather(
        *(client.post(f"{url}/mcp", json=_PING, headers={"User-Agent": name}) for name in ("mac-gateway", *_BOTS))
    )
    if refused := [name for name, each in zip(_BOTS, named, strict=True) if each.status_code != plain.status_code]:
        detail = f"The tunnel turns away {' and '.join(refused)}. Such a client gets a token, and then nothing works."
        raise _Fault(detail, "In Cloudflare, turn off Block AI bots for this domain, or skip it for this host name.")
    return [Check("AI clients", "ok", f"{' and '.join(_BOTS)} are treated like any other client, from this Mac.")]


async def _browsers(client: httpx2.AsyncClient, url: str) -> list[Check]:
    page = await client.get(f"{url}/healthz", headers={"User-Agent": _BROWSER, "Accept": "text/html"})
    if page.text == "ok":
        return [Check("Browsers", "ok", "Approval links open directly.")]
    if "ngrok-error-code" in page.headers or "ERR_NGROK_6024" in page.text:
        detail = "ngrok shows its warning page before links, and to clients that run in a browser."
        return [Check("Browsers", "warning", detail, "Choose Visit Site once in each browser, or use a paid plan.")]
    detail, fix = edge_fault(page)
    return [Check("Browsers", "warning", f"For a browser, the address {detail}.", fix or _WHOLE_HOST)]


async def _streams(client: httpx2.AsyncClient, url: str, probes: Probes) -> list[Check]:
    with probes.open() as probe:
        async with client.stream("GET", url + probe.path) as response:
            await anext(response.aiter_bytes(), None)
            buffered = probe.ended.is_set()
    if probe.headers is None:
        detail = "Something else answers at this address: the request never reached this gateway."
        return [Check("Identity", "fault", detail, "Stop the other gateway's tunnel, or correct `public_url`.")]
    kept = probe.headers["host"].lower() == httpx2.URL(url).netloc.decode()
    found = [Check("Host", "ok", "The tunnel keeps the Host." if kept else "The tunnel rewrites the Host: no harm.")]
    if buffered:
        detail = "The tunnel holds event streams back. Plain calls work, but /sse and live approval pages do not."
        found.append(Check("Event streams", "warning", detail, "Use a named tunnel, and turn off any buffering."))
    else:
        found.append(Check("Event streams", "ok", "Events arrive as they are sent."))
    inside = "tailscale-user-login" in probe.headers or httpx2.URL(url).host.endswith(".ts.net")
    if inside and "tailscale-funnel-request" not in probe.headers:
        detail = "These requests stayed inside your tailnet, so they say nothing about clients outside it."
        fix = f"Open {url}/healthz on a phone with Tailscale off. If that fails, run `mac-gateway tunnel tailscale`."
        found.append(Check("Outsiders", "unknown", detail, fix))
    return found


async def _silence(client: httpx2.AsyncClient, url: str, probes: Probes, seconds: float) -> list[Check]:
    with probes.open(seconds) as probe:
        try:
            async with client.stream("GET", url + probe.path, timeout=seconds + SECONDS) as response:
                if response.status_code == 200:
                    return [Check("Silent answers", "ok", f"An answer that took {seconds:g} s arrived.")]
        except httpx2.HTTPError:
            pass
    detail = f"The tunnel cuts a request that stays silent for {seconds:g} s, so a call that slow loses its answer."
    return [Check("Silent answers", "warning", detail, "Raise the tunnel's timeout. Cloudflare's is 100 to 125 s.")]


def _expect(response: httpx2.Response, status: int) -> None:
    if response.status_code != status:
        detail, fix = edge_fault(response)
        raise _Fault(f"{response.url.path} {detail}.", fix or _WHOLE_HOST)


def _json(response: httpx2.Response, status: int) -> dict[str, Any]:
    _expect(response, status)
    try:
        return dict(response.json())
    except ValueError, TypeError:
        raise _Fault(f"{response.url.path} is not JSON.", edge_fault(response)[1] or _WHOLE_HOST) from None


def _same(found: object, expected: object) -> None:
    """Also keeps the walk from following an address that is not the gateway's."""
    if found != expected:
        raise _Fault(f"Discovery names {found!r:.200} where {expected!r} belongs.", _WHOLE_HOST)
