"""Safari and Chrome."""

from gateway.tools.action import Tool

safari = Tool("apple_safari", "id: a tab's, else the front tab.", app="Safari")
chrome = Tool("apple_chrome", safari.description, app="Google Chrome")
