"""All the connections together. Whoever holds the most gives way, and strangers count as one."""

import asyncio
import resource
from collections import defaultdict
from collections.abc import Collection

from gateway.protocol.connections import Connection

MAX_CONNECTIONS = 1024
MAX_HELD = 64 * 2**20
"""Bytes of unanswered requests and unread answers, for each agent, beyond its latest connection's."""
SWEEP_SECONDS = 1


class Crowd:
    def __init__(self, connections: Collection[Connection]) -> None:
        self._connections = connections
        # The rest are for the database, the workers, and connections that are accepted but not yet counted.
        self._most = min(MAX_CONNECTIONS, _raise_descriptor_limit(4 * MAX_CONNECTIONS) // 2)
        self._grown = 0

    def make_room(self) -> None:
        if len(self._connections) > self._most:
            largest = max(self._by_agent(), key=len)
            # Every new connection is a stranger's at first, so strangers' long polls must not outrank it.
            largest.sort(key=lambda each: (each.agent_id is not None and each.is_answering, each.active_at))
            # Several at once, so that a flood does not cost a sort for each connection.
            for connection in largest[: 1 + len(largest) // 8]:
                connection.cut_off()

    def note_held(self, size: int) -> None:
        """Memory can fill between two sweeps, so enough growth brings the next one forward."""
        self._grown += size
        if self._grown > MAX_HELD // 4:
            self._grown = 0
            asyncio.get_running_loop().call_soon(self._sweep)

    async def watch(self) -> None:
        while True:
            await asyncio.sleep(SWEEP_SECONDS)
            self._sweep()

    def _sweep(self) -> None:
        now = asyncio.get_running_loop().time()
        for group in self._by_agent():
            held = 0
            for connection in sorted(group, key=lambda each: -each.active_at):
                if connection.is_stalled(now) or (held > MAX_HELD and connection.held):
                    connection.cut_off()
                else:
                    held += connection.held

    def _by_agent(self) -> Collection[list[Connection]]:
        groups = defaultdict(list)
        for connection in self._connections:
            groups[connection.agent_id].append(connection)
        return groups.values()


def _raise_descriptor_limit(wanted: int) -> int:
    """macOS starts a process with 256, and lets it ask for more."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    possible = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    if soft != resource.RLIM_INFINITY and soft < possible:
        resource.setrlimit(resource.RLIMIT_NOFILE, (possible, hard))
    return possible
