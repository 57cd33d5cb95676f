"""The Devices page: passkeys, notifications and signed-in browsers."""

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from gateway.console.site import HEADERS, Site, redirect
from gateway.console.wording import device_name


async def show(request: Request) -> Response:
    site = Site.of(request)
    site.owner(request)
    return site.render(request, "devices.html", tested="tested" in request.query_params)


async def key(request: Request) -> Response:
    site = Site.of(request)
    site.owner(request)
    return JSONResponse({"key": site.push.public_key()}, headers=HEADERS)


async def subscribe(request: Request) -> Response:
    """This takes no presence: a notification holds nothing private, and its link authorizes nothing."""
    site = Site.of(request)
    form = await site.form(request, presence=False)
    endpoint, p256dh, auth = (str(form.get(name, "")) for name in ("endpoint", "p256dh", "auth"))
    name = device_name(request.headers.get("user-agent", ""))
    site.push.subscribe(endpoint, p256dh, auth, site.owner(request).origin, name)
    return redirect("/devices")


async def unsubscribe(request: Request) -> Response:
    site = Site.of(request)
    await site.form(request, presence=False)
    site.store.subscriptions.remove(request.path_params["id"])
    return redirect("/devices")


async def send_test(request: Request) -> Response:
    site = Site.of(request)
    await site.form(request, presence=False)
    await site.push.send(lambda origin: {"title": "A test", "body": "Notifications work.", "url": f"{origin}/"}, 60)
    return redirect("/devices?tested")


ROUTES = [
    Route("/devices", show),
    Route("/push", subscribe, methods=["POST"]),
    Route("/push/key", key),
    Route("/push/test", send_test, methods=["POST"]),
    Route("/push/{id:row}/remove", unsubscribe, methods=["POST"]),
]
