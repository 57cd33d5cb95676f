"""Preview: opening and closing documents."""

from gateway.simulator.events.documents import DocumentApp


class Simulated(DocumentApp):
    pass
