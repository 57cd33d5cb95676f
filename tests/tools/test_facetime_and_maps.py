from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.support.agents import expect


def opened(world):
    return [url for each in world.read("opened") for url in each["urls"]]


@pytest.mark.parametrize(
    ("action", "contact", "url", "name"),
    [
        ("call", "sample friend", "facetime://+12025550102", "Sample Friend"),
        ("audio", "+1 (202) 555-0101", "facetime-audio://+12025550101", "Sample Colleague"),
        ("call", " O'Sample+a@Example.com", "facetime://o%27sample+a@example.com", "Not in Contacts"),
    ],
)
def test_facetime_calls_whom_the_owner_saw(agent, world, action, contact, url, name):
    request = agent("protected").ask(f"apple_facetime.{action}", contact=contact)
    assert (request.preview.facts["Name"], opened(world)) == (name, [])
    assert "to" not in expect("ok", request.approve())["result"]
    assert opened(world) == [url]


def test_facetime_neither_guesses_nor_takes_parameters(agent):
    me = agent("protected")
    for code, contacts in {
        "ambiguous": ["Sample Namesake", "Sample Fiancée"],
        "not_found": ["Friend", "2025550100?a=b", "*21*2025550100"],
        "invalid_arguments": [" ", "a@example.com?b=c", "a/b@example.com", "a@b@example.com", "202 555 0100;1"],
    }.items():
        for contact in contacts:
            error = me.error("apple_facetime.call", contact=contact)
            assert (error["code"], "0143" in error["message"]) == (code, False), contact


def test_a_place_stays_one_value_in_the_maps_url(agent, world):
    me, place = agent("control"), "-a Café + Bar &daddr=x#y%20\n?z"
    me.ok("apple_maps.open", query=place)
    me.ok("apple_maps.directions", **{"from": place, "to": "Sampletown"})
    assert me.error("apple_maps.open", query=" ")["code"] == "invalid_arguments"
    assert [(url[:8], parse_qsl(urlsplit(url).query)) for url in opened(world)] == [
        ("maps://?", [("q", place)]),
        ("maps://?", [("saddr", place), ("daddr", "Sampletown")]),
    ]
