"""`apple_system`: the Mac as a whole."""

from gateway.tools.action import Tool

tool = Tool("apple_system")
