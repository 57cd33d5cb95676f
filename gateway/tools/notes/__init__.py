"""Apple Notes."""

from gateway.tools.action import Tool

tool = Tool("apple_notes", "Notes. Name a note by title or id.", app="Notes")
