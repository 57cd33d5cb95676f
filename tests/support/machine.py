"""Arranging and observing the simulated machine."""


def machine(world, **changes):
    """The document, after any changes."""
    with world.edit("machine") as document:
        document.update(changes)
    return document


def prints(world, program, arguments, text):
    with world.edit("printed") as printed:
        printed[program][arguments] = text
