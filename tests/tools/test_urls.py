import plistlib
import socket
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gateway.errors import CallError
from gateway.settings import Settings
from gateway.tools import urls
from gateway.tools.urls import checked_url, is_gateway_page, origin

SETTINGS = Settings(home=Path("state"), public_url="https://mac.example.com")

LOCAL = """127.0.0.1 127.9.9.9:8765 127.1 2130706433 0x7f000001 0X7F.1 0177.0.0.1 017700000001 127.0.0.1. 0 0.0.0.0 0x
[::1] [::] [0:0:0:0:0:0:0:1] [::ffff:127.0.0.1] [::ffff:7f00:1] [::127.0.0.1] [::ffff:0:0] localhost LocalHost.
a.localhost
ｌｏｃａｌｈｏｓｔ ①②⑦。０。０。１ %6cocalhost %31%32%37.1 local\u00adhost example.com@localhost localhost\\@example.com
localhost#@example.com /localhost \\localhost mac.example.com MAC.example.com.:8443 mac。example。com m%61c.example.com
sample-mac.local Sample-Mac.LOCAL. sample-mac sample-mac.lan"""


@pytest.fixture(autouse=True)
def _named(monkeypatch):
    monkeypatch.setattr(socket, "gethostname", lambda: "Sample-Mac.lan")


def refusal(url):
    with pytest.raises(CallError) as caught:
        checked_url(url, SETTINGS)
    return caught.value


@pytest.mark.parametrize("host", [*LOCAL.split(), "local\thost", "127.0.\n0.1"])
def test_the_gateway_and_this_mac_are_refused_in_any_spelling(host):
    for start in ("http://", " HTTPS://", "http:"):
        assert "own addresses" in refusal(f"{start}{host}/x").message


def test_the_bonjour_name_is_refused_when_the_host_name_differs(tmp_path, monkeypatch):
    names = tmp_path / "preferences.plist"
    names.write_bytes(plistlib.dumps({"System": {"Network": {"HostNames": {"LocalHostName": "Sample-Book"}}}}))
    monkeypatch.setattr(urls, "_SYSTEM_NAMES", names)
    monkeypatch.setattr(urls, "_bonjour_name", urls._bonjour_name.__wrapped__)
    assert refusal("http://sample-book.local").code == "not_allowed"


@pytest.mark.parametrize(
    ("code", "typed"),
    [
        ("not_allowed", ["file:///x", "java\nscript:1", "data:,x", "shortcuts://x", "tel:1", "127.0.0.1:80"]),
        ("not_allowed", ["https://example.org@example.com", "view-source:https://example.com"]),
        (
            "invalid_arguments",
            ["", "-a", "two words", "http://", 'http://a"b.com', "http://127.0.0.1..", "http://\ud800"],
        ),
        ("invalid_arguments", ["https://example.com/" + "a" * 8000]),
    ],
)
def test_other_schemes_disguises_and_malformed_urls_are_refused(code, typed):
    assert [refusal(each).code for each in typed] == [code] * len(typed)


@pytest.mark.parametrize(
    ("typed", "opened"),
    [
        (" HTTPS://Example.COM:443 ", "https://example.com/"),
        ("example.com:8443/a b?q=é#top", "https://example.com:8443/a%20b?q=%C3%A9#top"),
        ("http://example.com\\@localhost", "http://example.com/@localhost"),
        ("http://bücher.example/a|b%20%?x[]=1#a#b", "http://xn--bcher-kva.example/a%7Cb%20%25?x%5B%5D=1#a%23b"),
        ("http://[2001:db8::1]/", "http://[2001:db8::1]/"),
        ("http://127.example.com", "http://127.example.com/"),
        ("http://@localhost.example.com", "http://localhost.example.com/"),
        ("http://printer.local", "http://printer.local/"),
    ],
)
def test_a_web_url_is_normalised(typed, opened):
    assert checked_url(typed, SETTINGS) == opened


@settings(derandomize=True, database=None, deadline=None)
@given(st.text())
def test_what_is_opened_is_plain_ascii_and_passes_again_unchanged(rest):
    url = checked_url(f"https://example.com/{rest}", SETTINGS)
    assert (checked_url(url, SETTINGS), origin(url)) == (url, "https://example.com")
    assert all(" " < character <= "~" and character not in '"\\<>`' for character in url)


def test_origins_are_those_of_a_browser():
    typed = ["HTTP://u@Example.com:80/a", "https://example.com:80", "about:blank", ""]
    assert list(map(origin, typed)) == ["http://example.com", "https://example.com:80", None, None]


def test_only_the_gateways_pages_are_hidden():
    hidden = ["https://MAC.example.com./a", "http://localhost:8765/", "view-source:http://[::1]:8765/a"]
    shown = ["http://localhost:3000/", "https://example.com:8765/", "favorites://", ""]
    assert [url for url in hidden + shown if is_gateway_page(url, SETTINGS)] == hidden
