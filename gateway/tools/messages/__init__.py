"""Apple Messages."""

from gateway.tools.action import Tool
from gateway.workers.applescript import application

MESSAGES = application("Messages", "com.apple.MobileSMS")
STORE = "Library/Messages/chat.db"

tool = Tool("apple_messages", "Messages.", app="Messages")
