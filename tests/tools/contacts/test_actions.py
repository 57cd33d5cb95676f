import pytest

from gateway.simulator.apps.contacts import identifier, person
from tests.support.events import arrange, editing, objects, sent


def names(result):
    return [item["name"] for item in result["items"]]


def values(me, name, way):
    return [each["value"] for each in me.ok("apple_contacts.get", name=name)[way]]


def test_people_are_listed_by_name_in_pages(agent):
    me = agent("read")
    first = me.ok("apple_contacts.list", limit=2)
    rest = me.ok("apple_contacts.list", cursor=first["next_cursor"])
    assert names(first) == ["Example Dental", "Sample Colleague"]
    assert (first["partial"], rest["partial"], len(rest["items"])) == (True, False, 4)


def test_search_finds_names_firms_numbers_and_addresses(agent):
    me = agent("read")
    for query in ("fiancee SAMPLE", "+1 202 555 0143", "555-0143", "fiancee@"):
        assert names(me.ok("apple_contacts.search", query=query)) == ["Sample Fiancée"]
    assert names(me.ok("apple_contacts.search", query="ltd")) == ["Sample Colleague"]
    assert names(me.ok("apple_contacts.search", query="nobody")) == []
    assert me.error("apple_contacts.search", query=" ")["code"] == "invalid_arguments"


def test_events_do_not_grow_with_the_people(agent, world):
    me = agent("read")
    me.ok("apple_contacts.search", query="sample")
    few = len(sent(world))
    with editing(world, "Contacts") as root:
        for number in range(100, 300):
            root.add(person(number, "Sample", str(number)))
    assert me.ok("apple_contacts.search", query="sample")["total"] == 205
    assert len(sent(world)) == 2 * few


def test_a_card_has_plain_labels_and_birthdays(agent):
    me = agent("read")
    card = me.ok("apple_contacts.get", name="colleague")
    assert (card["organization"], card["note"], card["birthday"]) == ("Example Ltd", "Prefers mornings.", None)
    assert [(each["label"], each["value"]) for each in card["phones"]] == [("mobile", "+1 202 555 0101")]
    assert card["addresses"] == [{"label": "work", "value": "1 Sample Street\nSampletown"}]
    assert [me.ok("apple_contacts.get", id=identifier(n))["birthday"] for n in (2, 3)] == ["--03-04", "1990-05-06"]


def test_groups_list_their_members(agent):
    me = agent("read")
    assert names(me.ok("apple_contacts.groups")) == ["Team", "Family"]
    assert names(me.ok("apple_contacts.group_members", name="team")) == ["Sample Colleague", "Sample Namesake"]
    assert me.error("apple_contacts.group_members", name="Club")["code"] == "not_found"


def test_a_new_person_is_saved(agent, world):
    me = agent("read", "write")
    made = me.ok(
        "apple_contacts.create", first_name='A "B"', last_name="", phone="+1 202 555 0188", email="a@b.example"
    )
    assert made["name"] == 'A "B"'
    assert values(me, made["id"], "phones") + values(me, made["id"], "emails") == ["+1 202 555 0188", "a@b.example"]
    assert objects(world, "Contacts")["unsaved"] is False


@pytest.mark.parametrize("bad", [{"first_name": " "}, {"first_name": "a\nb"}, {"phone": "soon"}, {"email": "a@"}])
def test_a_bad_card_is_refused_before_anything_is_sent(agent, world, bad):
    error = agent("write").error("apple_contacts.create", **{"first_name": "Sample", "last_name": ""} | bad)
    assert (error["code"], sent(world)) == ("invalid_arguments", [])


def test_a_number_is_replaced_only_once_it_is_clear_which(agent):
    me, change = agent("read", "protected"), {"name": "Sample Fiancée", "phone": "202 555 0199"}
    assert me.error("apple_contacts.update_phone", **change)["code"] == "ambiguous"
    assert me.error("apple_contacts.update_phone", **change, replaces="fax")["code"] == "not_found"
    request = me.ask("apple_contacts.update_phone", **change, replaces="+44 20 7946 0958")
    assert request.preview.facts["From"] == "020 7946 0958 (home)"
    request.approve()
    assert values(me, "Sample Fiancée", "phones") == ["(202) 555-0143", "202 555 0199"]


def test_an_address_is_replaced_or_added(agent):
    me = agent("read", "protected")
    for name in ("Sample Friend", "Example Dental"):
        me.approved("apple_contacts.update_email", name=name, email="new@example.com")
        assert values(me, name, "emails") == ["new@example.com"]


@pytest.mark.parametrize(
    ("action", "more"),
    [("delete", {}), ("update_phone", {"phone": "12345"}), ("update_email", {"email": "a@b.example"})],
)
def test_changes_refuse_unclear_names_and_tell_an_agent_without_read_nothing(agent, action, more):
    me = agent("protected")
    for name, code in {"Sample Namesake": "ambiguous", "Friend": "not_found", " ": "not_found"}.items():
        error = me.error(f"apple_contacts.{action}", name=name, **more)
        assert error["code"] == code
        assert "ABPerson" not in str(error)
    assert "Sample" not in str(me.approved(f"apple_contacts.{action}", id=identifier(2), **more))


def test_delete_removes_only_the_person_that_was_approved(agent, world):
    me = agent("read", "protected")
    request = me.ask("apple_contacts.delete", name="Sample Friend")
    with editing(world, "Contacts") as root:
        root.add(person(99, "Sample", "Friend"), 0)
    assert request.approve()["status"] == "ok"
    assert [each["id"] for each in me.ok("apple_contacts.search", query="friend")["items"]] == [identifier(99)]


@pytest.mark.parametrize(("action", "ignored"), [("delete", "delete"), ("delete", "save"), ("update_phone", "set")])
def test_a_change_that_contacts_ignores_is_a_failure(agent, world, action, ignored):
    arrange(world, "Contacts", ignores_writes=[ignored])
    more = {} if action == "delete" else {"phone": "12345"}
    answer = agent("protected").ask(f"apple_contacts.{action}", name="Sample Friend", **more).approve()
    assert answer["error"]["code"] == "failed"
