"""Numbers: opening, making and exporting documents."""

from gateway.simulator.events.documents import IWorkApp


class Simulated(IWorkApp):
    ENDING = ".numbers"
