"""Apple Contacts."""

from gateway.tools.action import Tool

tool = Tool("apple_contacts", "Contacts. Give a person's name or id.", app="Contacts")
