import os
import plistlib
import sys
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gateway
from gateway.errors import CallError, OwnerError
from gateway.settings import ICLOUD_DRIVE, Settings, load_settings
from gateway.simulator.samples import files
from gateway.simulator.world import World
from gateway.tools.paths import PathGuard

NOTES = "~/Documents/Sample notes.txt"
CAFE = unicodedata.normalize("NFD", "Café.txt")
SECRETS = """.ssh/key Library/Mail/key Documents2/key Documents/.git/key Documents/Tool.APP/key Documents/Odd/key
Pictures/All.photoslibrary/key Documents/hs/key Documents/dots/key Documents/work/state/key Documents/rules.json"""
LINKS = {
    ".hammerspoon/init.lua": "Documents/hs/init.lua",
    ".zshrc": "Documents/dots/key",
    ".docs": "Documents",
    "Documents/out": ".ssh",
    "Documents/dangling": ".ssh/absent",
    "Documents/loop": "Documents/loop",
    "Documents/linked/key": "Library/Mail/key",
    "Desktop/docs": "Documents",
    "Desktop/broken": "Documents/absent",
}


def put(path, content=b"secret"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)


def furnish(folder):
    files.fill(World(home := folder / ".demo" / "mac"))
    for name in [*SECRETS.split(), "Documents/Odd/Contents/Info.plist"]:
        put(home / name)
    for name, target in LINKS.items():
        link(home / name, home / target)
    for name in (CAFE, "Shot 1\u202fPM.png", "Talk.key/Index.zip", "Sample project/.DS_Store"):
        put(home / "Documents" / name, b"plain")
    put(home / "Downloads/alias.pdf", b"book\0\0\0\0mark\0\0\0\0" + bytes(40))
    os.mkfifo(home / "Documents/pipe")
    return home


def guard_for(home, **changes):
    usual = {"home": home / "Documents/work/state", "permissions_file": home / "Documents/rules.json"}
    return PathGuard(home, Settings(**usual | changes), None)


@pytest.fixture
def home(tmp_path):
    return furnish(tmp_path)


@pytest.fixture(scope="module")
def fixed(tmp_path_factory):
    return furnish(tmp_path_factory.mktemp("paths"))


def error(use, *arguments):
    with pytest.raises(CallError) as caught:
        use(*arguments)
    return caught.value


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        (NOTES, NOTES),
        ("documents//SAMPLE NOTES.TXT", NOTES),
        ("{home}/Desktop/../Documents/./Sample notes.txt", NOTES),
        ("file://{home}/Documents/Sample%20notes.txt", NOTES),
        ("FILE://localhost{home}/Documents/", "~/Documents"),
        ("~/Desktop/DOCS/sample notes.txt", NOTES),
        ("~/.absent/../Documents", "~/Documents"),
        ("~/Documents/CAFÉ.txt", f"~/Documents/{CAFE}"),
        ("~/Documents/Shot 1 PM.png", "~/Documents/Shot 1\u202fPM.png"),
        ("~/icloud drive/sample list.txt", f"{ICLOUD_DRIVE}/Sample list.txt"),
        ("~/Documents/tool.app", "~/Documents/Tool.APP"),
    ],
)
def test_a_path_is_found_as_people_type_it(fixed, typed, shown):
    item = guard_for(fixed).existing(typed.format(home=fixed))
    assert (item.shown, item.path) == (shown, fixed / shown[2:])


@pytest.mark.parametrize(
    "typed",
    [
        *SECRETS.split(),
        *["~", "/", "~other/Documents", "Documents/../.ssh/key", "Documents/out/key", "Documents/dangling"],
        *["Documents/loop", "Documents/linked/key", "Documents/\u200c.git/key", "Documents/Talk.key/Index.zip"],
        *["Desktop/docs/hs/init.lua", "Desktop/docs/work/ſtate/key", "file://example.com/Documents"],
    ],
)
def test_what_is_out_of_reach_is_refused_alike_whether_or_not_it_exists(fixed, typed):
    guard = guard_for(fixed)
    paths = (typed, typed.upper(), f"{typed}/absent")
    errors = [error(use, path) for path in paths for use in (guard.existing, guard.whole, guard.document)]
    errors += [error(guard.new, typed, "absent"), error(guard.folder, typed)]
    assert {(each.code, each.message) for each in errors} == {("not_allowed", "That path is out of reach.")}
    assert list(guard.visible([typed])) == []


def test_the_exclusions_hold_whatever_the_roots(fixed):
    guard = guard_for(fixed, file_roots=["/", "~/.ssh", "~/Library"])
    assert guard.file("~/Documents2/key").shown == "~/Documents2/key"
    closed = [name for name in SECRETS.split() if name != "Documents2/key"]
    closed += [gateway.__file__, os.__file__, sys.executable, "/dev/fd/0", f"/System/Volumes/Data{fixed}/Library"]
    assert {error(guard.existing, path).code for path in closed} == {"not_allowed"}
    assert error(guard_for(fixed, file_roots=[]).existing, NOTES).code == "not_allowed"


def test_a_home_inside_the_state_folder_or_behind_a_link_works(fixed, tmp_path):
    link(tmp_path / "via", fixed)
    guard = PathGuard(tmp_path / "via", Settings(home=fixed.parent), None)
    assert guard.file(tmp_path / "via" / NOTES[2:]).shown == guard.file(NOTES).shown == NOTES


def test_hammerspoons_configuration_is_closed_wherever_it_is_kept(home):
    link(home / ".hammerspoon/Spoons/Sample.spoon", home / "Desktop/docs/later/spoon")
    put(
        home / "Library/Preferences/org.hammerspoon.Hammerspoon.plist",
        plistlib.dumps({"MJConfigFile": "~/Music/a.lua"}),
    )
    guard = guard_for(home)
    assert {error(guard.new, path).code for path in ("Documents/later", "Music/A.lua")} == {"not_allowed"}
    assert guard.new("Music/b.lua").shown == "~/Music/b.lua"


def test_a_root_stays_open_when_it_is_made_to_look_like_a_package(home):
    put(home / "Documents/Contents/Info.plist")
    assert guard_for(home).file(NOTES).path.parent == guard_for(home).folder("Documents").path


def test_a_root_must_be_a_full_path(tmp_path, monkeypatch):
    monkeypatch.setenv("MAC_GATEWAY_FILE_ROOTS", "~/Work, /Volumes/Sample")
    assert load_settings(tmp_path).file_roots == ("~/Work", "/Volumes/Sample")
    for root in ("", "Work", "~other"):
        with pytest.raises(OwnerError, match="should start with"):
            load_settings(tmp_path, file_roots=[root])


@pytest.mark.parametrize(
    ("use", "code", "paths"),
    [
        ("existing", "not_found", ["Documents/absent", "Desktop/broken", f"{NOTES}/below"]),
        ("existing", "not_allowed", ["Downloads/alias.pdf", "Downloads/alias.pdf/key", "Documents/pipe"]),
        ("existing", "invalid_arguments", ["", "Documents/\0", "Documents/\ud800", "a" * 2000]),
        ("file", "invalid_arguments", ["Documents"]),
        ("folder", "invalid_arguments", [NOTES]),
        ("folder", "not_allowed", ["Documents/Tool.app", "Documents/Odd", "Documents/Talk.key"]),
        ("whole", "not_allowed", ["Music", "Documents/work", "Documents/linked", "Documents/dots", "Documents/Odd"]),
        ("whole", "not_allowed", ["Pictures/All.photoslibrary", "Downloads/alias.pdf"]),
        ("document", "not_allowed", ["Documents/Tool.app", "Documents", "Downloads/alias.pdf"]),
        ("new", "conflict", [NOTES.upper(), "Documents/café.txt", "Desktop/broken", "Documents/dangling", "Music"]),
        ("new", "not_found", ["Documents/absent/new"]),
        ("new", "not_allowed", ["new", "Documents/.new", "Documents/out/new", "Desktop/docs/RULES.json"]),
        (
            "new",
            "invalid_arguments",
            ["Music/new.app", "Music/a:b", "Music/a\nb", "Music/a\u202eb", "Music/" + "é" * 128],
        ),
    ],
)
def test_each_use_refuses_what_does_not_suit_it(fixed, use, code, paths):
    assert [error(getattr(guard_for(fixed), use), path).code for path in paths] == [code] * len(paths)


@pytest.mark.parametrize("name", ["", " ", "..", "../Desktop/a", "/a", "\u200c.a"])
def test_a_name_cannot_be_a_path(fixed, name):
    assert error(guard_for(fixed).new, "Documents", name).code == "invalid_arguments"


@pytest.mark.parametrize("inside", ["deep/.env", "deep/Tool.app/a"])
def test_a_folder_moves_only_while_all_in_it_is_within_reach(home, inside):
    guard = guard_for(home)
    folder = guard.whole("Documents/sample project")
    assert guard.whole("Documents/Talk.key").is_folder
    link(home / "Desktop/project", folder.path)
    assert error(guard.whole, "Desktop/project").message == "That is a link."
    put(folder.path / inside)
    assert error(guard.whole, folder.path).code == "not_allowed"


def test_opening_never_runs_a_program(home):
    guard = guard_for(home)
    for name in ("a.command", "a.terminal", "a.webloc", "a.pkg", "a.txt", "a"):
        put(home / "Music" / name, b"#!/bin/sh\n").chmod(0o755 if name in ("a.txt", "a") else 0o644)
        assert error(guard.document, f"Music/{name}").code == "not_allowed"
    link(home / "Music/b.pdf", home / "Music/a.command")
    assert error(guard.document, "Music/b.pdf").code == "not_allowed"
    assert error(guard.document, "Music/a", {""}).code == error(guard.document, NOTES, {".pdf"}).code == "not_allowed"
    assert [guard.document(path).shown for path in (NOTES, "~/Documents/Talk.key")] == [NOTES, "~/Documents/Talk.key"]


def test_a_listing_shows_only_what_is_within_reach(fixed):
    guard = guard_for(fixed)
    names = {item.path.name for item in guard.entries(guard.folder("Documents"))}
    hidden = {path.name for path in (fixed / "Documents").iterdir()} - names
    assert hidden == {
        ".git",
        "hs",
        "rules.json",
        "out",
        "dangling",
        "loop",
        "pipe",
    }
    assert [item.shown for item in guard.visible([fixed / NOTES[2:], fixed / "Music/gone"])] == [NOTES]


def test_names_that_differ_only_in_case_are_never_guessed_at(home):
    if put(home / "Music/a.txt").samefile(put(home / "Music/A.txt")):
        pytest.skip("this volume ignores letter case")
    assert guard_for(home).file("Music/A.txt").shown == "~/Music/A.txt"
    assert error(guard_for(home).file, "Music/a.TXT").code == "ambiguous"


def test_state_changes_with_a_swap_or_an_edit_and_not_with_a_look(home):
    plan = home / "Documents/Sample project/Plan.md"

    def states():
        return [guard_for(home).existing(path).state() for path in (plan, plan.parent)]

    before, stat = states(), plan.stat()
    put(plan.with_name(".localized"))
    assert states() == before
    put(plan, plan.read_bytes().upper())
    os.utime(plan, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert states()[0] != before[0]
    plan.unlink()
    link(plan, home / NOTES[2:])
    assert not set(states()) & set(before)


@pytest.mark.parametrize("swap", [lambda path: link(path, path.parents[2] / ".ssh/key"), os.mkfifo, put, Path.mkdir])
def test_a_file_swapped_after_the_check_is_not_read(home, swap):
    item = guard_for(home).file("Documents/Sample project/Plan.md")
    item.path.rename(home / "Music/moved")
    swap(item.path)
    assert error(item.open).code == "conflict"


def test_a_folder_swapped_for_a_link_redirects_nothing(home):
    guard, folder = guard_for(home), home / "Documents/Sample project"
    item, listed, new = guard.file(folder / "Plan.md"), guard.folder(folder), guard.new(folder, "new")
    link(folder, folder.rename(home / ".moved"))
    uses = (item.open, new.create().__enter__, new.make_folder, lambda: list(guard.entries(listed)))
    assert {error(use).code for use in uses} == {"conflict"}
    assert not (home / ".moved/new").exists()


def test_creating_never_overwrites_and_leaves_no_half_file(home):
    guard = guard_for(home)
    first, second = guard.new("music/É.txt"), guard.new("Music", "é.TXT")
    with pytest.raises(TypeError), first.create() as file:
        file.write("not bytes")
    with first.create() as file:
        file.write(b"first")
    assert error(second.create().__enter__).code == error(second.make_folder).code == "conflict"
    guard.new("Music/Album").make_folder()
    assert guard.folder("music/album").shown == "~/Music/Album"
    with guard.file("Music/é.txt").open() as file:
        assert file.read() == b"first"


STEPS = sorted({"..", ".", "", CAFE, *(part for name in [*SECRETS.split(), *LINKS] for part in name.split("/"))})
DETOURS = st.lists(st.sampled_from(STEPS), max_size=2).map(lambda steps: "".join(f"{step}/" for step in steps))


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(
    st.sampled_from(["~/", "Documents/../", "Desktop/docs/../../"]),
    DETOURS,
    st.sampled_from([*SECRETS.split(), *LINKS, f"Documents/{CAFE}"]),
    st.sampled_from([str, str.upper, str.swapcase]),
    st.sampled_from(["NFC", "NFD"]),
)
def test_no_spelling_reaches_a_secret_and_each_reaches_a_plain_file(fixed, start, detour, target, case, form):
    typed = unicodedata.normalize(form, case(start + detour + target))
    try:
        with guard_for(fixed).file(typed).open() as file:
            content = file.read()
    except CallError:
        content = None
    assert content != b"secret"
    assert content == b"plain" or detour or CAFE not in target


def test_the_samples_are_restored_but_a_folder_that_was_never_filled_loses_nothing(tmp_path):
    own = put(tmp_path / "Documents/own.txt")
    files.fill(World(tmp_path))
    assert own.exists()
    put(tmp_path / NOTES[2:])
    files.fill(World(tmp_path))
    assert (own.exists(), (tmp_path / NOTES[2:]).read_bytes()) == (False, files.FILES[NOTES])
