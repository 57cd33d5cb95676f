import pytest

TEXT = "public.utf8-plain-text"


def test_text_is_set_read_and_cleared(agent, world):
    me, text = agent("capture", "write"), '"Grüße"\r\n🎉]]'
    me.ok("apple_clipboard.set", text=text)
    assert world.read("clipboard")["items"] == [{TEXT: text}]
    assert me.ok("apple_clipboard.get") == {"text": text, "partial": False, "types": [TEXT]}
    assert me.error("apple_clipboard.set", text="a\0b")["code"] == "invalid_arguments"
    me.ok("apple_clipboard.clear")
    assert me.ok("apple_clipboard.get") == {"text": None, "partial": False, "types": []}


@pytest.mark.parametrize("extra", [0, 1])
def test_long_text_is_cut_and_says_so(agent, world, extra):
    world.write("clipboard", {"items": [{TEXT: "é" * (200_000 + extra)}], "count": 2})
    held = agent("capture").ok("apple_clipboard.get")
    assert (len(held["text"]), held["partial"]) == (200_000, bool(extra))


@pytest.mark.parametrize("mark", ["org.nspasteboard.ConcealedType", "com.agilebits.onepassword"])
def test_what_a_password_manager_copied_is_refused(agent, world, mark):
    world.write("clipboard", {"items": [{TEXT: "sample-secret"}, {mark: ""}], "count": 2})
    error = agent("capture", "read").error("apple_clipboard.get")
    assert (error["code"], "sample-secret" in str(error)) == ("not_allowed", False)


def test_a_change_that_did_not_take_is_an_error(agent, world):
    with world.edit("clipboard") as clipboard:
        clipboard["stuck"] = True
    me = agent("write")
    assert me.error("apple_clipboard.set", text="new")["code"] == me.error("apple_clipboard.clear")["code"] == "failed"
