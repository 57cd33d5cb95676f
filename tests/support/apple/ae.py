"""Stands in for `aem.ae`, appscript's one compiled module. All the rest of appscript runs for real."""

import os
import sys
from copy import copy
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import quote, unquote

from tests.support import needs


class MacOSError(Exception):
    pass


class AEDesc:
    def __init__(self, type, data=b"", items=None):
        self.type, self.data, self.items, self.attributes = type, data, items, {}

    def isrecord(self):
        return isinstance(self.items, dict)

    def coerce(self, type):
        return AEDesc(type, self.data, copy(self.items))

    def count(self):
        return len(self.items)

    def getitem(self, index, type):
        return list(self.items.items())[index - 1] if self.isrecord() else (b"****", self.items[index - 1])

    def setitem(self, index, value):
        self.items.append(value)

    def getparam(self, key, type):
        return self.items[key]

    def setparam(self, key, value):
        assert isinstance(value, AEDesc)
        self.items[key] = value

    def setattr(self, key, value):
        self.attributes[key] = value

    def send(self, flags, timeout):
        mac.sent.append(self)
        return mac.reply(self)


class Mac:
    """What a test arranges and observes. An app's path is its bundle id."""

    def __init__(self):
        self.sdefs, self.pids, self.sent, self.launches = {}, {}, [], 0
        self.reply = lambda event: newdesc(b"null", b"")


mac = Mac()


def newdesc(type, data):
    return AEDesc(type, data.encode() if isinstance(data, str) else data)


def newlist():
    return AEDesc(b"list", items=[])


def newrecord():
    return AEDesc(b"reco", items={})


def newappleevent(suite, code, address, return_id, transaction):
    event = AEDesc(b"aevt", suite + code, {})
    event.address = address
    return event


def stringsforosstatus(number):
    return "", ""


def convertpathtourl(path, style):
    return "file://" + quote(path)


def converturltopath(url, style):
    return unquote(url.removeprefix("file://"))


def findapplicationforinfo(creator, bundle_id, name):
    if bundle_id not in mac.sdefs:
        raise MacOSError(-10814)
    return bundle_id


def psnforapplicationpath(path):
    if path not in mac.pids:
        raise MacOSError(-600)
    return newdesc(b"psn ", str(mac.pids[path]))


def launchapplication(path, event, flags):
    mac.launches += 1
    mac.pids[path] = 100 + mac.launches
    return psnforapplicationpath(path)


def scriptingdefinitionfromurl(url):
    return mac.sdefs[converturltopath(url, 0)]


def real_backend():
    """The shipped backend on the real appscript, with this module in place of macOS."""
    if "aem.ae" not in sys.modules:
        if find_spec("appscript") is None:
            folder = Path(os.environ.get("APPSCRIPT_DIR") or needs.ROOT / "build" / "appscript") / "aeosa"
            if not folder.is_dir():
                needs.missing("appscript is not unpacked (see docs/apple-events.md)")
            sys.path.append(str(folder))
        sys.modules["aem.ae"] = sys.modules[__name__]
    from gateway.workers.applescript.backend import RealApps

    return RealApps()
