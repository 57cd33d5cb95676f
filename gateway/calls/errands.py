"""Answering the commands' questions."""

import asyncio
import logging
import sqlite3
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import Any

import orjson

from gateway.errors import OwnerError
from gateway.store import Store
from gateway.store.changes import Changes

logger = logging.getLogger(__name__)


async def run_errands(store: Store, changes: Changes, handlers: Mapping[str, Callable[..., Awaitable[object]]]) -> None:
    async def run(errand: int, kind: str, question: dict[str, Any]) -> None:
        reply: dict[str, object]
        try:
            reply = {"result": orjson.Fragment(orjson.dumps(await handlers[kind](**question)))}
        except OwnerError as error:
            reply = {"error": str(error)}
        except Exception:
            logger.exception("The errand %s broke", kind)
            reply = {"error": "The running gateway met a fault, which its log describes."}
        with suppress(sqlite3.Error):
            store.errands.answer(errand, reply)

    async with asyncio.TaskGroup() as group:
        while not changes.stopping:
            with suppress(sqlite3.Error):
                for errand in store.errands.take():
                    group.create_task(run(*errand))
            await changes.next(5)
