import pytest

from gateway.tools.mail import readable
from gateway.tools.mail.readable import MAX_TAGS
from tests.support.mail import deliver


def from_html(html):
    return readable.from_html(html, readable.Effort())


@pytest.mark.parametrize(
    "html",
    [
        "<div hidden>unseen</div>",
        '<div style="DISPLAY : none"><b style="display:block">unseen</b></div>',
        '<span style="visibility:hidden">unseen</span>',
        '<span style="opacity:0">unseen</span>',
        '<span style="font-size:0"><b style="font-size:2em">unseen</b></span>',
        '<span style="font:1px Arial">unseen</span>',
        '<div style="max-height:0;overflow:hidden">unseen</div>',
        '<div style="position:absolute;left:-9999px">unseen</div>',
        '<span style="color:#FEFEFE">unseen</span>',
        '<span style="color:transparent">unseen</span>',
        '<table bgcolor="000000"><tr><td><font color="black">unseen</font></td></tr></table>',
        '<style>div > .a {display:none !important}</style><div><i class="a" style="display:inline">unseen</i></div>',
        "<style>a:not(b), body div i {display:none}</style><div><b><i>unseen</i></b></div>",
        "<style>@media screen {#a {color:rgb(255 255 255)}}</style><i id=a>unseen</i>",
    ],
)
def test_hidden_text_is_left_out_and_reported(html):
    assert from_html(f"Seen{html}") == ("Seen", True)


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("a<!-- b --><script>c</script><img alt='d'>\u200b\U000e0041", "a"),
        ('<div style="font-size:0"><div style="font-size:14px">a</div></div>', "a"),
        ('<div style="background:#000"><p style="color:#fff">a</p></div>', "a"),
        ('<div style="background:url(x.png)"><p style="color:#fff">a</p></div>', "a"),
        ("<style>@media (max-width:400px) {p {display:none}} p:::{color:red}</style><p>a</p>", "a"),
        ("<p>a\n  b&amp;c</p><p>d<br>e</p><ul><li>f<li>g</ul>", "a b&c\n\nd\ne\n\n- f\n- g"),
        ("<table><tr><td>a<td>b<tr><td>c</table>", "a b\nc"),
        ('<a href="https://example.com/a b">c</a> <a href="javascript:x">d</a>', "c <https://example.com/a%20b> d"),
        ("می\u200cخواهم", "می\u200cخواهم"),
        ("<style>div p, p:hover {display:none}</style><div></div><p>a</p>", "a"),
        ("<style>a div div div div div div {display:none}</style>" + "<div>" * 200 + "a", "a"),
        ("", ""),
    ],
)
def test_what_a_person_sees_is_kept(html, text):
    assert from_html(html) == (text, False)


def test_markup_past_the_limit_is_cut_and_says_so():
    assert from_html("a" + "<br>" * MAX_TAGS + "b<br>")[0] == "a\n[The rest of this message is too long to read.]"


def test_markup_that_takes_too_much_work_is_an_error(agent, world, monkeypatch):
    me, head = agent("read"), b"Content-Type: text/html\n\n"
    nested = deliver(world, source=head + b"<p style='color:" + b"(" * 5000 + b"'>a")
    assert me.error("apple_mail.read_body", id=nested)["code"] == "failed"
    monkeypatch.setattr(readable, "MAX_SECONDS", -1)
    assert me.error("apple_mail.read_body", id=deliver(world, source=head + b"<p>a"))["code"] == "failed"
