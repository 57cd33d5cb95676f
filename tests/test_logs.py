import subprocess
import sys

from gateway.credentials import new_secret
from gateway.logs import KEPT, MAX_BYTES, errors_file, rotate_errors

LOGGING = """
import logging, pathlib, sys
from gateway.logs import start_logging
start_logging(pathlib.Path(sys.argv[1]))
for line in range(700):
    logging.root.handle(logging.LogRecord("", logging.ERROR, "", line, sys.argv[2] + " " + "x" * 7000, None, None))
"""


def test_the_services_log_rotates_and_holds_no_secret(tmp_path):
    secret, errors = new_secret(), errors_file(tmp_path)
    errors.parent.mkdir()
    with errors.open("a") as stream:
        subprocess.run([sys.executable, "-c", LOGGING, tmp_path, secret], stderr=stream, check=True)
    logs = [path.read_text() for path in errors.parent.glob("gateway.log*")]
    assert (len(logs), errors.read_text()) == (KEPT + 1, "")
    assert all("[secret removed]" in log and secret not in log and len(log) <= MAX_BYTES for log in logs)


def test_launchds_file_is_emptied_while_it_stays_open(tmp_path):
    errors = errors_file(tmp_path)
    errors.parent.mkdir()
    with errors.open("a") as held:
        print("x" * MAX_BYTES, file=held, flush=True)
        rotate_errors(tmp_path)
        print("later", file=held)
    assert (errors.read_text(), errors.with_name("errors.log.1").stat().st_size) == ("later\n", MAX_BYTES + 1)
