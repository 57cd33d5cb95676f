"""The four forms of a call's result. Every result passes through here, where secrets are removed."""

import base64
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import orjson

from gateway import clock
from gateway.credentials import redact
from gateway.errors import CallError
from gateway.store.approvals import Approval, Preview
from gateway.tools.plan import Picture


@dataclass(slots=True)
class Outcome:
    result: str
    """`ok`, `pending`, `dry_run` or an error's code."""
    json: bytes
    """The structured content."""
    prose: str | None = None
    """The readable text, where that is more than the JSON."""
    images: Sequence[dict[str, str]] = ()
    """MCP image blocks."""
    approval: Approval | None = None
    """The request that a pending call waits on."""

    @classmethod
    def ok(cls, value: object) -> Self:
        if not isinstance(value, Picture):
            return cls("ok", _encode({"status": "ok", "result": value}))
        image = {"type": "image", "data": base64.b64encode(value.data).decode(), "mimeType": value.mime_type}
        return cls("ok", _encode({"status": "ok", "result": dict(value.details)}), images=[image])

    @classmethod
    def pending(cls, approval: Approval, url: str) -> Self:
        expires_at = clock.iso(approval.expires_at)
        how = f'call the tool `gateway` with {{"action": "wait", "approval_id": "{approval.id}"}}'
        if approval.status == "pending":
            prose = (
                f"Nothing has happened yet. This needs the owner's approval: {approval.preview.summary}\n"
                f"Give the owner this link, which is good until {expires_at}: {url}\n"
                f"To get the result, {how}, again and again until it is no longer pending."
            )
        else:
            prose = f"The owner has approved this, and it has not finished yet. To get the result, {how}."
        body = {"status": "pending", "approval": {"id": approval.id, "url": url, "expires_at": expires_at}}
        return cls("pending", _encode(body), prose, approval=approval)

    @classmethod
    def dry_run(cls, preview: Preview, needs_approval: bool, may_read: bool) -> Self:
        shown = asdict(preview) if may_read else {"summary": preview.summary, "undo": preview.undo}
        json = _encode({"status": "dry_run", "preview": shown | {"needs_approval": needs_approval}})
        return cls("dry_run", json, f"This was a dry run, and nothing has happened. {json.decode()}")

    @classmethod
    def error(cls, error: CallError, may_read: bool = False) -> Self:
        message = f"{error.message} {error.private[:4000]}" if may_read and error.private else error.message
        body: dict[str, object] = {"code": error.code, "message": message, "hint": error.hint}
        if error.retry_after is not None:
            body["retry_after"] = error.retry_after
        prose = redact(f"{error.code}: {message} {error.hint}".rstrip().encode()).decode()
        return cls(error.code, _encode({"status": "error", "error": body}), prose)

    @classmethod
    def of_steps(cls, names: Sequence[str], outcomes: Sequence[Outcome | str]) -> Self:
        """A batch's result, which is an error if a step failed. A step that did not run has only a status."""
        ran = [each for each in outcomes if isinstance(each, Outcome)]
        steps: list[dict[str, Any]] = [
            {"call": name} | ({"status": each} if isinstance(each, str) else orjson.loads(each.json))
            for name, each in zip(names, outcomes, strict=True)
        ]
        images = [image for each in ran for image in each.images]
        for number, step in enumerate(steps, 1):
            if error := step.get("error"):
                # The step's own words, such as "Nothing was changed. Try again.", are not true of the whole batch.
                message = f"Step {number} failed, so none after it ran. Of that step alone: {error['message']}"
                hint = "The steps marked ok took effect, so do not repeat them." if len(ran) > 1 else error["hint"]
                json = _encode({"status": "error", "error": error | {"message": message, "hint": hint, "steps": steps}})
                return cls(error["code"], json, f"{error['code']}: {message} {json.decode()}", images)
        return cls("ok", _encode({"status": "ok", "result": {"steps": steps}}), images=images)

    @property
    def is_error(self) -> bool:
        return self.result not in ("ok", "pending", "dry_run")

    def content(self) -> list[dict[str, str]]:
        return [{"type": "text", "text": self.prose or self.json.decode()}, *self.images]

    def as_duplicate(self) -> Self:
        note = "This is the result of the identical call just before it. It did not run again."
        json = _encode(orjson.loads(self.json) | {"duplicate": True})
        return replace(self, json=json, prose=f"{note} {self.prose or json.decode()}")

    def packed(self, needs: Collection[str] = ()) -> bytes:
        """For keeping until the agent collects it, when it must still hold the tiers that it `needs`."""
        return orjson.dumps([self.result, orjson.Fragment(self.json), self.prose, self.images, sorted(needs)])

    @classmethod
    def unpacked(cls, packed: bytes, completed_at: float, tiers: Collection[str]) -> Self:
        """A kept outcome, marked with when it came about."""
        result, body, prose, images, needs = orjson.loads(packed)
        if lost := [tier for tier in needs if tier not in tiers]:
            message = f"That request ended with `{result}`, but this agent no longer holds the {lost[0]} tier."
            raise CallError("not_allowed", message, "Do not repeat it.")
        when = clock.iso(completed_at)
        return cls(result, _encode(body | {"completed_at": when}), prose and f"{prose} (At {when}.)", images)


def _encode(body: dict[str, Any]) -> bytes:
    return redact(orjson.dumps(body))
