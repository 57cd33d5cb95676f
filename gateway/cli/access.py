"""`open`, `pause` and `resume`."""

import sys
lazy import webbrowser

lazy import segno

from gateway.cli.common import Commands, Options, command, open_store
from gateway.errors import OwnerError
from gateway.home import server_is_running, state_folder


def add_commands(commands: Commands) -> None:
    parser = command(commands, "open", open_console)
    parser.add_argument(
        "--public", action="store_true", help="sign in at the public address, with a QR code for a phone"
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the link")
    command(commands, "pause", pause)
    command(commands, "resume", resume)


def open_console(options: Options) -> None:
    """Print and open a one-time sign-in link for the console."""
    if not server_is_running(state_folder()):
        raise OwnerError(
            f"No gateway is running on {state_folder()}. Start `mac-gateway serve`, or set MAC_GATEWAY_HOME."
        )
    with open_store() as store:
        local, public = store.state.get("local_url"), store.state.get("url")
        if local is None or public is None:
            raise OwnerError("The gateway is still starting. Try again in a moment.")
        if options.public and public == local:
            raise OwnerError("There is no public address yet. Set `public_url`, and restart the gateway.")
        link = store.sign_in.new_link(public if options.public else local)
    print(f"This link signs you in. It works once, within two minutes:\n\n  {link}\n", flush=True)
    if options.public:
        segno.make(link, error="L").terminal(compact=True, border=2)
        print("\nScan this with your phone, then choose “Add a passkey”.")
    elif public != local:
        print("For a QR code that signs in a phone at the public address: mac-gateway open --public")
    if not (options.no_browser or options.public) and sys.stdout.isatty():
        webbrowser.open(link)


def pause(options: Options) -> None:
    """Refuse every agent's calls until `resume`."""
    with open_store() as store:
        store.state.set_paused(True)
    print("All agents are paused.")


def resume(options: Options) -> None:
    """Let agents call again after `pause`."""
    with open_store() as store:
        store.state.set_paused(False)
    print("Agents can call again.")
