"""A timed grant is only as narrow as its request's subjects, so every action that can ask must be accounted for."""

import pytest

from gateway.agents import Tier
from gateway.simulator.samples.messages import COLLEAGUE, FRIEND, STRANGER
from gateway.tools.registry import declared_actions
from tests.support import mail

CLOUD = "~/Library/Mobile Documents/com~apple~CloudDocs"
NOTES = "~/Documents/Sample notes.txt"
DOCUMENTS, SHARED, SAFARI = "folder ~/Documents", f"folder {CLOUD}", "app Safari"
KEYS = ["copy", "paste", "undo", "redo", "save", "select_all"]

NARROWED = {
    "apple_apps.quit": ({"name": "502"}, [SAFARI]),
    "apple_apps.force_quit": ({"name": "safari"}, [SAFARI]),
    "apple_windows.close": ({}, [SAFARI]),
    "hs_ui_press": ({"path": "/1/1/3", "expectLabel": "Reload"}, [SAFARI]),
    "apple_keyboard.type_text": ({"text": "Sample"}, [SAFARI]),
    "apple_keyboard.press_key": ({"combo": "a"}, [SAFARI]),
    **{f"apple_keyboard.{name}": ({}, [SAFARI]) for name in KEYS},
    "apple_finder.create_folder": ({"name": "New", "location": CLOUD}, [SHARED]),
    **{
        f"apple_finder.{name}": ({"path": NOTES, "destination": CLOUD}, [DOCUMENTS, SHARED])
        for name in ("copy", "move", "create_alias")
    },
    "apple_finder.rename": ({"path": "documents/sample notes.txt", "new_name": "New.txt"}, [DOCUMENTS]),
    "apple_finder.delete": ({"path": NOTES}, [DOCUMENTS]),
    "apple_finder.set_wallpaper": ({"path": "~/Pictures/Sample picture.png"}, ["folder ~/Pictures"]),
    "apple_finder.eject_disk": ({"name": "Sample Stick"}, ["folder /Volumes/Sample Stick"]),
    **dict.fromkeys(
        ["apple_finder.eject_all", "apple_system.eject_all_disks"],
        ({}, ["folder /Volumes/Sample Stick", "folder /Volumes/Sample Server"]),
    ),
    **{
        f"apple_iwork.{app}_export_pdf": ({"path": f"{CLOUD}/New.pdf"}, [DOCUMENTS, SHARED])
        for app in ("pages", "numbers", "keynote")
    },
    "apple_textedit.set_text": ({"text": "Sample"}, [DOCUMENTS]),
    "apple_textedit.save": ({}, [DOCUMENTS]),
    "apple_textedit.close": ({}, [DOCUMENTS]),
    "apple_photos.export": ({"filename": "SAMPLE-1/L0/001", "destination": CLOUD}, [SHARED]),
    "apple_mail.send": (
        {
            "to": "a@example.com",
            "cc": "b@example.com",
            "bcc": "c@example.com",
            "subject": "Sample",
            "body": "",
            "attachments": NOTES,
        },
        ["recipient a@example.com", "cc b@example.com", "bcc c@example.com", "attachments ~/Documents"],
    ),
    "apple_mail.reply": (
        {"id": mail.REPORT, "body": "", "all": True},
        ["recipient colleague@example.com", "cc team@example.com", "mailbox Work/INBOX"],
    ),
    "apple_mail.forward": (
        {"id": mail.REPORT, "to": "a@example.com"},
        ["recipient a@example.com", "attachments mailbox:INBOX", "mailbox Work/INBOX"],
    ),
    "apple_mail.save_attachment": (
        {"id": mail.REPORT, "attachment": "2", "folder": CLOUD},
        ["mailbox Work/INBOX", SHARED],
    ),
    "apple_mail.mark_all_read": ({}, ["mailbox Personal/INBOX", "mailbox Work/INBOX"]),
    "apple_mail.move_to_trash": ({"id": mail.RECEIPT}, ["mailbox On My Mac/Receipts"]),
    "apple_messages.send": (
        {"to": "Sample hikers", "text": "Sample"},
        [f"recipient {each}" for each in (COLLEAGUE, FRIEND, STRANGER)],
    ),
    **dict.fromkeys(
        ["apple_system.run_shortcut", "hs_run_shortcut"], ({"name": "Gateway Focus On"}, ["shortcut Gateway Focus On"])
    ),
    "hs_open_url": ({"url": "https://Example.COM./page"}, ["host example.com"]),
    **{
        f"apple_{browser}.{name}": (arguments, [f"host {host}" for host in hosts])
        for browser in ("safari", "chrome")
        for name, arguments, *hosts in (
            ("open_url", {"url": "example.org"}, "example.org"),
            ("new_tab", {"url": "example.org"}, "example.org"),
            ("close_tab", {}, "example.com"),
            ("close_window", {}, "example.com", "x.com"),
            ("reload", {}, "example.com"),
            ("js_execute", {"code": "1 + 1"}, "example.com"),
        )
    },
    "apple_safari.reading_list": ({"url": "example.org"}, ["host example.org"]),
    **dict.fromkeys(
        ["apple_facetime.call", "apple_facetime.audio"], ({"contact": "Sample Friend"}, [f"recipient {FRIEND}"])
    ),
    "hs_network": ({"host": "example.com"}, ["host example.com"]),
    "hs_default_browser": ({"bundleId": "com.apple.safari"}, ["app com.apple.Safari"]),
}
OPENED_FIRST = {
    "apple_textedit.": ("apple_textedit.open", NOTES),
    "apple_iwork.pages": ("apple_iwork.pages_open", "~/Documents/Sample letter.pages"),
    "apple_iwork.numbers": ("apple_iwork.numbers_open", "~/Documents/Sample costs.numbers"),
    "apple_iwork.keynote": ("apple_iwork.keynote_open", "~/Documents/Sample talk.key"),
}
GRANTED_WHOLE = {
    "apple_finder.empty_trash",
    *(f"apple_music.{name}" for name in ("add_to_playlist", "remove_from_playlist", "delete_playlist")),
    *(f"apple_system.{name}" for name in ("wifi_off", "bluetooth_off", "sleep")),
    *(f"apple_twitter.{name}" for name in ("post", "reply", "like", "retweet", "draft", "post_draft", "delete_draft")),
    *("hs_applescript", "hs_eval", "hs_reload_config", "hs_audio_volume", "hs_audio_set_device"),
}
TESTED_WITH_THEIR_APP = ("apple_calendar", "apple_contacts", "apple_notes", "apple_reminders")


def test_every_action_that_can_ask_is_narrowed_or_known_to_have_nothing_to_name():
    asking = {
        action.full_name
        for action in declared_actions()
        if (action.tier in (Tier.PROTECTED, Tier.UNSAFE) or action.protected_if)
        and action.supported
        and action.tool not in TESTED_WITH_THEIR_APP
    }
    assert asking == NARROWED.keys() | GRANTED_WHOLE


@pytest.mark.parametrize("name", NARROWED)
def test_a_request_names_all_that_it_reaches(agent, name):
    me, (arguments, expected) = agent(), NARROWED[name]
    for start, (opening, path) in OPENED_FIRST.items():
        if name.startswith(start):
            me.ok(opening, path=path)
    assert [" ".join(subject) for subject in me.ask(name, **arguments).stored.subjects] == expected
