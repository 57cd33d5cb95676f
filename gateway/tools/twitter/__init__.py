"""X, through the owner's signed-in Safari."""

from gateway.tools.action import Tool

tool = Tool("apple_twitter", "X, in Safari's front tab or `tab`, which must be on x.com.", app="Safari")
