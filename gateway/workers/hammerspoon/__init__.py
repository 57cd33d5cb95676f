"""The Hammerspoon worker, and the Spoon that connects to it."""

from gateway.workers.hammerspoon.worker import Hammerspoon

__all__ = ["Hammerspoon"]
