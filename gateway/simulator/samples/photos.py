"""A small photo library, with one album inside a folder."""

from datetime import datetime, timedelta

from gateway.simulator.events.objects import Node, install, node
from gateway.simulator.world import World


def media_item(number: int, filename: str, date: datetime, **more: object) -> Node:
    """`subjects` stands for what Photos has recognised in the picture."""
    blank: dict[str, object] = {"name": None, "description": None, "favorite": False, "subjects": [], "data": None}
    return node("media item", blank | {"id": f"SAMPLE-{number}/L0/001", "filename": filename, "date": date} | more)


def fill(world: World) -> None:
    def ago(days: int) -> datetime:
        return datetime.now().astimezone() - timedelta(days=days)

    def album(number: int, name: str, *items: int) -> Node:
        holds = [f"SAMPLE-{each}/L0/001" for each in items]
        return node("album", {"id": f"SAMPLE-{number}/L0/040", "name": name, "holds": holds})

    install(
        world,
        "Photos",
        {},
        media_item(1, "IMG_0001.png", ago(30), name="Sample beach", favorite=True, subjects=["sea"]),
        media_item(2, "IMG_0002.png", ago(1), description="A sample birthday cake"),
        media_item(3, "IMG_0003.png", ago(7), subjects=["dog"]),
        album(11, "Sample holiday", 1, 3),
        node("folder", {"id": "SAMPLE-21/L0/020", "name": "Sample family"}, album(12, "Sample birthdays", 2)),
    )
