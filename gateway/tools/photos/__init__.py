"""Photos."""

from gateway.tools.action import Tool

tool = Tool("apple_photos", "Photos. `filename` and album names also take ids.", app="Photos")
