"""Takes the manual's screenshot from the demo. Run it with `python -m tests.console.screenshot`."""

import tempfile
from pathlib import Path

from tests.support.browser import PHONE, launched
from tests.support.gateways import ProcessGateway
from tests.support.needs import ROOT
from tests.support.passkeys import enrol

BODY = "Hello,\n\nThe review is now at 3 pm on Thursday, in the same room.\n\nSample Sender"


def main():
    with tempfile.TemporaryDirectory() as folder, ProcessGateway(Path(folder)) as demo, launched() as browser:
        page = browser.new_page(viewport=PHONE, device_scale_factor=2)
        enrol(page, demo)
        agent = demo.agent("protected", name="Sample assistant")
        page.goto(agent.ask("apple_mail.send", to="colleague@example.com", subject="The review moves", body=BODY).url)
        # Off a Mac, Inter is the nearest thing to an iPhone's own font.
        page.evaluate("document.body.style.fontFamily = '-apple-system, Inter, system-ui'")
        page.screenshot(path=ROOT / "docs/images/approval.png")


if __name__ == "__main__":
    main()
