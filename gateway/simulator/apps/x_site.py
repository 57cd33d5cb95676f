"""x.com, as the steps of the shipped page script see it. Its state is Safari's property `x`.

While `accepts` is false, X's server turns everything down.
"""

from typing import Any
from urllib.parse import parse_qsl, urlsplit

from gateway.simulator.events.objects import Node, unmodelled

_LIMIT = 280


def post(id: int, author: str, text: str) -> dict[str, object]:
    flags: dict[str, object] = {"partial": False, "liked": False, "reposted": False}
    return {"id": str(id), "author": author, "text": text, "time": "2026-01-15T09:30:00.000Z", **flags}


def step(app: Node, tab: Node, url: str, data: dict[str, Any]) -> object:
    site, page = app["x"], tab["page"]
    asked = dict(parse_qsl(urlsplit(url).query))
    page.setdefault("text", asked.get("text", ""))
    if data["step"] == "look":
        counts = {name: site[name] for name in ("account", "posts", "notifications", "messages")}
        return counts | {"composing": page["text"]}
    answer = _compose(site, page, asked, data) if "mark" in data else _react(site, page, data)
    app["x"], tab["page"] = site, page
    return answer


def _react(site: dict[str, Any], page: dict[str, Any], data: dict[str, Any]) -> bool:
    posts = {each["id"]: each for each in site["posts"]}
    if data["step"] == "repost":
        if menu := page.pop("menu", None):
            posts[menu]["reposted"] = site["accepts"]
        return bool(menu)
    if data["post"] not in posts or data["account"] != site["account"] or "menu" in page:
        return False
    if data["button"] == "like":
        posts[data["post"]]["liked"] = site["accepts"]
    else:
        page["menu"] = data["post"]
    return True


def _compose(site: dict[str, Any], page: dict[str, Any], asked: dict[str, str], data: dict[str, Any]) -> object:
    if (asked.get("text"), asked.get("in_reply_to")) == (data["text"], data["reply_to"]):
        page.setdefault("mark", data["mark"])
    if page.get("mark") != data["mark"]:
        return None if data["step"] == "composer" else False
    ready = page["text"] == data["text"] and site["account"] == data["account"]
    match data["step"]:
        case "composer":
            return {
                "ready": ready,
                "open": bool(page["text"]),
                "notice": "notice" in page,
                "posted": page.get("posted"),
            }
        case "send":
            if (pressed := ready and len(page["text"]) <= _LIMIT) and site["accepts"]:
                made = post(9000 + len(site["posts"]), site["account"], page["text"])
                site["posts"].insert(0, made | {"reply_to": asked.get("in_reply_to")})
                page.update(text="", notice=True, posted=made["id"])
            return pressed
        case "leave":
            page["asking"] = ready
            return ready
        case "keep":
            if (pressed := page.pop("asking", False)) and site["accepts"]:
                site["drafts"].append(page["text"])
                page.update(text="", notice=True)
            return pressed
    raise unmodelled(f"the step {data['step']!r} on X")
