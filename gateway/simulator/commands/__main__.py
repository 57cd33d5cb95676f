"""`python -m gateway.simulator.commands MAC_HOME PROGRAM ARGUMENT…`"""

import importlib
import importlib.util
import sys
from pathlib import Path

from gateway.simulator.commands import Exit, NotModelled
from gateway.simulator.world import World

SIMULATOR_FAILED = 125


def main(home: str, program: str, *arguments: str) -> int:
    module = f"{__package__}.{Path(program).name.replace('-', '_').replace('.', '_')}"
    try:
        if importlib.util.find_spec(module) is None:
            raise NotModelled
        printed = importlib.import_module(module).run(World(Path(home)), list(arguments))
        sys.stdout.buffer.write(printed.encode() if isinstance(printed, str) else printed)
    except Exit as failure:
        sys.stderr.write(failure.stderr)
        return failure.status
    except NotModelled:
        sys.stderr.write(f"The simulator does not model {[program, *arguments]}.")
        return SIMULATOR_FAILED
    except Exception as error:
        # Python's own status of 1 would pass for the program's.
        sys.excepthook(type(error), error, error.__traceback__)
        return SIMULATOR_FAILED
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
