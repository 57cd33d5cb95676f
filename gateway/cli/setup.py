"""`setup` and `tunnel`."""

from argparse import BooleanOptionalAction

from gateway.cli.common import Commands, Options, command
from gateway.errors import OwnerError
lazy from gateway.install.setup import change_tunnel, set_up, uninstall
lazy from gateway.install.steps import Steps, naming_file_errors

_VENDORS = ["tailscale", "cloudflare", "ngrok"]


def add_commands(commands: Commands) -> None:
    whole, part = command(commands, "setup", setup), command(commands, "tunnel", tunnel)
    whole.add_argument("--tunnel", type=str.lower, choices=_VENDORS, help="set up this tunnel without asking")
    whole.add_argument("--keep-awake", action=BooleanOptionalAction, help="keep the Mac awake while it is on power")
    whole.add_argument("--uninstall", action="store_true", help="remove what setup installed, and keep your data")
    part.add_argument("vendor", type=str.lower, choices=[*_VENDORS, "off"])
    for parser in (whole, part):
        parser.add_argument("--hostname", metavar="NAME", help="the lasting public name, for cloudflare and ngrok")
        parser.add_argument("--dry-run", action="store_true", help="say what would change, and change nothing")


def setup(options: Options) -> None:
    """Install the gateway as a service, and walk through permissions, tunnel and passkey. Safe to run again."""
    if options.uninstall and (options.tunnel or options.hostname or options.keep_awake is not None):
        raise OwnerError("--uninstall goes with no other option but --dry-run.")
    if options.hostname and not options.tunnel:
        raise OwnerError("--hostname needs --tunnel cloudflare or --tunnel ngrok.")
    with naming_file_errors():
        if options.uninstall:
            uninstall(Steps(options.dry_run))
        else:
            set_up(Steps(options.dry_run), options.tunnel, options.hostname, options.keep_awake)


def tunnel(options: Options) -> None:
    """Give the gateway a lasting public address, and keep its tunnel running."""
    with naming_file_errors():
        change_tunnel(Steps(options.dry_run), options.vendor, options.hostname)
