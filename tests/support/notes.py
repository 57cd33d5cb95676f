"""Protected calls with effects that are easy to see, for tests of the gateway itself."""

from tests.support.events import objects


def new_note(agent, title="Scratch note", body="Sample text."):
    return agent.ok("apple_notes.create", title=title, body=body)["id"]


def note_titles(agent):
    return [note["title"] for note in agent.ok("apple_notes.list", limit=200)["items"]]


def ask_to_mail(agent, body="Sample text.", **more):
    return agent.ask("apple_mail.send", to="someone@example.com", subject="Sample", body=body, **more)


def sent_mail(world):
    return objects(world, "Mail").children("sent message")


def mail_step(to):
    """A step of a batch."""
    return {
        "tool": "apple_mail",
        "arguments": {"action": "send", "to": to, "subject": "Sample", "body": "Sample text."},
    }
