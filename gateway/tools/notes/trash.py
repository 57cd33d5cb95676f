"""Telling which folder is Recently Deleted. The dictionary has no mark for it, and its name is translated."""

from collections.abc import Mapping
from typing import Literal

from gateway.tools.lists import fold

Trash = Literal["yes", "no", "maybe"]

_NAMES = {
    fold(name)
    for names in (
        "Recently Deleted|Zuletzt gelöscht|Recent verwijderd|Suppressions récentes|Supprimés récemment",
        "Récemment supprimés|Eliminado recientemente|Eliminados recientemente|Eliminadas recientemente",
        "Eliminati di recente|Eliminate di recente|Apagadas recentemente|Apagados recentemente",
        "Nylig slettet|Senest slettet|Senast raderade|Äskettäin poistetut|Ostatnio usunięte|Nedávno smazané",
        "Nedávno vymazané|Son Silinenler|Недавно удаленные|Недавно удалённые|Нещодавно видалені",
        "最近删除|最近刪除|最近削除した項目|최근 삭제된 항목",
    )
    for name in names.split("|")
}
_KNOWN_LANGUAGES = {"Notes", "Notizen", "Notities", "Notatki", "メモ", "备忘录"}
"""The default folder's name in the languages where the trash, if there is one, has a name above."""


def trash_among(names: Mapping[str, str], default: str | None) -> dict[str, Trash]:
    """For one account's folders, by id. In an unknown language, any but the default folder may be the trash."""
    found = {id for id, name in names.items() if fold(name) in _NAMES}
    sure = found or names.get(default or "") in _KNOWN_LANGUAGES
    return {id: "yes" if id in found else "no" if sure or id == default else "maybe" for id in names}
