import pytest

TITLE = "Mum’s café budget"


@pytest.mark.parametrize(
    ("tool", "create", "search", "change", "name", "more"),
    [
        ("apple_notes", "create", "search", "append", "title", {"text": "x"}),
        ("apple_calendar", "create_event", "search", "get", "title", {}),
        ("apple_reminders", "add", "list", "complete", "text", {}),
    ],
)
def test_words_are_found_in_any_order_and_with_a_typed_apostrophe(agent, tool, create, search, change, name, more):
    me = agent()
    id = me.ok(f"{tool}.{create}", **{name: TITLE})["id"]
    found = {"budget mum": [id], "BUDGET CAFÉ mum's": [id], '"café budget"': [id], '"budget café"': [], "mum dad": []}
    for query, expected in found.items():
        assert [each["id"] for each in me.ok(f"{tool}.{search}", query=query)["items"]] == expected
    assert me.ok(f"{tool}.{change}", **{name: "mum's café budget"}, **more)["id"] == id
