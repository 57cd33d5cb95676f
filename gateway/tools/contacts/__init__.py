"""Apple Contacts."""

from gateway.tools.action import Tool

tool = Tool("apple_contacts", "Contacts. `name` also takes an id.")
