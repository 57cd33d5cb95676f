"""Apple Reminders."""

from gateway.tools.action import Tool

tool = Tool("apple_reminders", "Reminders. Name one by text or id. A due date may have a time.", app="Reminders")
