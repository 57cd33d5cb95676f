"""Runs `mac-gateway`, which kills itself outright before or after one method: `CRASH_AT=before:add`."""

import os
import signal
import sys

from gateway.cli import main
from gateway.store.approvals import Approvals

when, name = os.environ["CRASH_AT"].split(":")
original = getattr(Approvals, name)


def crashing(*arguments, **options):
    if when == "after":
        original(*arguments, **options)
    os.kill(os.getpid(), signal.SIGKILL)


setattr(Approvals, name, crashing)
sys.exit(main())
