import pytest

from tests.support.hammerspoon import eventually
from tests.support.machine import machine, prints
from tests.support.needs import shared


@pytest.fixture
def me(agent):
    me = agent("control", "observe")
    yield me
    me.ok("apple_tts.stop")


def test_text_is_spoken_as_text_and_is_never_an_option_or_a_command(me, world):
    me.ok("hs_speak", text="-o /tmp/sample.aiff 🎉\n'", voice="samantha", rate=180.4)
    me.ok("apple_tts.say", text="[[[volm 0]] quiet")
    eventually(lambda: len(machine(world)["spoken"]) == 2)
    assert machine(world)["spoken"] == [
        {"arguments": ["-v", "Samantha", "-r", "180"], "text": "-o /tmp/sample.aiff 🎉\n'"},
        {"arguments": [], "text": "[ [ [volm 0]] quiet"},
    ]


def test_an_unknown_voice_and_a_failure_to_speak_are_errors(me, world):
    assert me.error("hs_speak", text="Sample", voice="--output-file=x")["code"] == "not_found"
    machine(world, stuck=True)
    assert me.error("hs_speak", text="Sample")["code"] == "failed"
    assert machine(world)["spoken"] == []


def test_speech_waits_its_turn_in_a_bounded_queue(me, world):
    machine(world, speech_seconds=60)
    assert me.ok("hs_speak", text="first") == {"state": "speaking"}
    assert [me.ok("hs_speak", text="later")["ahead"] for _ in range(20)] == list(range(1, 21))
    assert me.error("hs_speak", text="too much")["code"] == "conflict"


def test_stop_ends_only_what_the_gateway_started(me, world):
    machine(world, speech_seconds=60, spoken=[{"text": "the owner's"}])
    me.ok("hs_speak", text="first")
    me.ok("hs_speak", text="second")
    assert me.ok("apple_tts.stop") == {"stopped": 2}
    assert me.ok("apple_tts.stop") == {"stopped": 0}
    assert [(each["text"], "stopped" in each) for each in machine(world)["spoken"]] == [
        ("the owner's", False),
        ("first", True),
    ]


def test_real_voices_are_listed(me, world):
    prints(world, "say", "-v ?", shared("reference/cli/say-voices.txt").read_text())
    voices = me.ok("hs_list_voices")["voices"]
    assert me.ok("apple_tts.list_voices")["voices"] == voices
    assert len(voices) == 8
    assert voices[3] == {"name": "Eddy (German (Germany))", "language": "de_DE"}
    assert voices[6] == {"name": "Majed", "language": "ar_001"}
