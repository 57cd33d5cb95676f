"""`python -m gateway.simulator.hammerspoon MAC_HOME SOCKET` runs until its standard input closes."""

import os
import signal
import sys
import threading
from pathlib import Path

from gateway.simulator.hammerspoon.host import Host


def exit_with_parent() -> None:
    while os.read(0, 4096):
        pass
    # The main thread may be in Lua that never returns.
    os._exit(0)


if len(sys.argv) != 3:
    sys.exit("usage: python -m gateway.simulator.hammerspoon MAC_HOME SOCKET")
signal.signal(signal.SIGINT, signal.SIG_DFL)
threading.Thread(target=exit_with_parent, daemon=True).start()
while True:
    Host(Path(sys.argv[1]), Path(sys.argv[2])).run_until_reload()
