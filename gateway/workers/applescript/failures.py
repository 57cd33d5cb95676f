"""What an error number means to an agent. The text beside it is translated, and may quote private content."""

from gateway.errors import CallError, Code, LostInFlight

NOT_RUNNING = -600
NOT_PERMITTED = -1743
NO_SUCH_OBJECT = -1728
BAD_INDEX = -1719
NOT_INSTALLED = -10814
NOT_LAUNCHED = -10810
KEPT_CHANGING = -30001
"""Our own number: an app's elements changed during each attempt to read them."""


class Refusal(Exception):
    """In the child: macOS or the app answered with an error number."""

    def __init__(self, number: int, text: str = "") -> None:
        self.number = number
        self.text = text


class Unsupported(Exception):
    """In the child: the event cannot be expressed. The text names terms only, never values."""


class AppError(CallError):
    """An app's answer, for an action that expects a particular `number`."""

    def __init__(self, code: Code, message: str, hint: str, number: int, private: str) -> None:
        super().__init__(code, message, hint, private=private)
        self.number = number


class NotRunning(CallError):
    def __init__(self, app: str) -> None:
        super().__init__("unavailable", f"{app} is not running, so nothing was sent.", "Open it, and try again.")


_Meaning = tuple[Code, str, str]
_AUTOMATION: _Meaning = (
    "permission_needed",
    "macOS does not let the gateway control {app}.",
    "Ask the owner to allow {app} in System Settings > Privacy & Security > Automation, "
    "under the program that runs the gateway.",
)
_ACCESSIBILITY: _Meaning = (
    "permission_needed",
    "macOS does not let the gateway use accessibility features.",
    "Ask the owner to allow the program that runs the gateway in System Settings > Privacy & Security > Accessibility.",
)
_MISSING: _Meaning = ("not_found", "{app} has no such item.", "It may have been moved or deleted. List them again.")
_OTHER: _Meaning = ("failed", "{app} reported error {number}.", "Check the app's state before you try again.")
_MEANINGS: dict[int, _Meaning] = {
    NOT_PERMITTED: _AUTOMATION,
    -1744: _AUTOMATION,
    -25211: _ACCESSIBILITY,
    NO_SUCH_OBJECT: _MISSING,
    BAD_INDEX: _MISSING,
    -43: ("not_found", "{app} could not find the file.", "Check the path."),
    -128: ("denied", "Someone at the Mac cancelled this in {app}.", "Ask the owner before you try again."),
    -1708: ("unsupported", "This version of {app} does not handle that command.", ""),
    NOT_INSTALLED: ("unavailable", "{app} is not installed.", "Ask the owner to install it."),
    NOT_LAUNCHED: ("unavailable", "{app} could not be opened.", "Ask the owner to open it."),
    KEPT_CHANGING: ("conflict", "{app} kept changing while it was read.", "It may be syncing. Try again shortly."),
}


def unanswered(app: str) -> LostInFlight:
    return LostInFlight("timeout", f"{app} did not answer in time. A dialog or permission prompt may be open.")


def classify(app: str, number: int, text: str) -> CallError:
    if number == NOT_RUNNING:
        return NotRunning(app)
    if number == -1712:
        return unanswered(app)
    if number == -609:
        return LostInFlight("unavailable", f"{app} quit or stopped answering.")
    code, message, hint = _MEANINGS.get(number, _OTHER)
    return AppError(code, message.format(app=app, number=number), hint.format(app=app), number, text[:1000])


def classify_script(number: int, text: str) -> CallError:
    """A script can raise any number, and may have done part of its work first."""
    if number in (NOT_PERMITTED, -1744, -25211):
        return classify("an app that the script uses", number, text)
    hint = "Whatever it did before the error stays done."
    return AppError("failed", f"The script stopped with error {number}.", hint, number, text[:1000])
