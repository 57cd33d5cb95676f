"""Putting mail on the simulated Mac, and seeing what left it."""

import time

from gateway.simulator import mail_store as store
from gateway.simulator.samples.mail import INBOX

RECEIPT, TRASHED, ERASED, NEWSLETTER, QUESTION, ANSWER, ARCHIVED, PICNIC, REPORT, CODE = range(12001, 12011)


def letter(subject="Sample", body="Sample text.", sender="Sample Sender <sender@example.com>", **headers):
    return store.letter(sender, headers.pop("to", "owner@example.com"), subject, body, **headers)


def deliver(world, message=None, source=None, box=INBOX, at=None, **columns):
    """The new message's id. `source` is what its file holds, where that is not `message` itself."""
    message = message or letter()
    with store.opened(world.home) as db:
        id = store.add(db, box, message, at or time.time(), **columns)
        store.write(world.home / store.file_of(db, id), store.emlx(source or message.as_bytes()))
    return id


def with_file(name, data=b"Sample data", kind="application/octet-stream"):
    message = letter()
    message.add_attachment(data, *kind.split("/"), filename=name)
    return message


def ids(listing):
    return [item["id"] for item in listing["items"]]
