import pytest

from gateway.text import for_terminal


@pytest.mark.parametrize("text", ["plain\ttext\n", "naïve 日本語 עברית", "🎉 ❤️ 👨‍👩‍👧 🏳️‍🌈 👩🏽‍💻"])
def test_ordinary_text_is_shown_as_it_is(text):
    assert for_terminal(text) == text


@pytest.mark.parametrize(
    "character", "\x00\r\x1b\x7f\x9b\xa0\xad\u200b\u200d\u202e\u2066\u2028\u3164\ufe0f\ufeff\U000e0041\U000e0100"
)
def test_what_could_hide_is_shown_by_its_number(character):
    assert for_terminal(f"a{character}b") == f"a<U+{ord(character):04X}>b"


def test_selectors_cannot_be_piled_on_an_emoji_to_carry_a_message():
    assert for_terminal("❤\ufe0f\ufe0f\u200d") == "❤\ufe0f<U+FE0F><U+200D>"
