"""Apple events, described as data and replayed by one child process for each app."""

from gateway.workers.applescript.events import App, Event, Kind, Ref, Term, Test, application, its
from gateway.workers.applescript.failures import AppError, NotRunning
from gateway.workers.applescript.worker import AppleScript

__all__ = [
    "App",
    "AppError",
    "AppleScript",
    "Event",
    "Kind",
    "NotRunning",
    "Ref",
    "Term",
    "Test",
    "application",
    "its",
]
