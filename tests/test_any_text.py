"""Whatever an agent writes stays text: through both workers, and on the owner's page."""

import re

from hypothesis import example, given
from hypothesis import strategies as st

from tests.support.agents import expect
from tests.support.browser import sign_in
from tests.support.notes import ask_to_mail, sent_mail

AWKWARD = [
    '"',
    "'",
    "\\",
    "\n",
    "\r\n",
    "\t",
    "]]",
    "]=]",
    "--",
    "-e ",
    "$(id)",
    "`",
    "%s",
    "\0",
    "🎉",
    "👨‍👩‍👧",
    "\u202e",
    "<script>alert(1)</script>",
    "</dd>",
    "{{ 7*7 }}",
    "&amp;",
    '" & (do shell script "id") & "',
]
TEXTS = (
    st.lists(st.sampled_from(AWKWARD) | st.text(st.characters(codec="utf-8"), max_size=5), min_size=1, max_size=8)
    .map("".join)
    .filter(str.strip)
)
AS_WRITTEN = """element => {
    for (const mark of element.querySelectorAll('mark.unseen'))
        mark.replaceWith(String.fromCodePoint(parseInt(mark.textContent.slice(2), 16)));
    return element.textContent;
}"""


def test_any_text_crosses_to_hammerspoon_and_back_unchanged(agent):
    me = agent("unsafe")

    @given(TEXTS)
    @example("".join(AWKWARD))
    def check(text):
        # In a long string Lua drops a leading newline and folds carriage returns, so those two are escaped.
        literal = re.sub(r'["\\\n\r]', lambda match: f"\\{ord(match[0]):03}", text)
        assert me.approved("hs_eval", code=f'return "{literal}"')["value"] == text

    check()


def test_any_text_is_on_the_page_as_text_and_reaches_the_app_unchanged(gateway, agent, world, page):
    me, dialogs = agent("protected"), []
    page.on("dialog", lambda dialog: dialogs.append(dialog.dismiss()))
    sign_in(page, gateway)

    @given(TEXTS)
    @example("".join(AWKWARD))
    def check(text):
        request = ask_to_mail(me, text)
        page.goto(request.url)
        shown = page.locator("dt:text-is('Body') + dd")
        assert shown.locator("script, img, a").count() == 0
        assert not set(shown.text_content()) & set("\0\r\u202e")
        assert shown.evaluate(AS_WRITTEN) == text
        expect("ok", request.approve())
        assert sent_mail(world)[-1]["content"] == text

    check()
    assert dialogs == []
