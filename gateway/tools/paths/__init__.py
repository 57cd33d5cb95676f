"""The one path guard. All of it touches the disk, so use it inside work given to `Databases.files`."""

from gateway.tools.paths.guard import PathGuard
from gateway.tools.paths.items import Destination, Item
from gateway.tools.paths.names import DOCUMENTS, IMAGES, MOVIES, TEXTS, ending, valid_name

__all__ = ["DOCUMENTS", "IMAGES", "MOVIES", "TEXTS", "Destination", "Item", "PathGuard", "ending", "valid_name"]
