"""Apple Mail."""

from gateway.tools.action import Tool
from gateway.workers.applescript import application

MAIL = application("Mail", "com.apple.mail")

tool = Tool("apple_mail", "Mail.", app="Mail")
