"""Apple Calendar."""

from gateway.tools.action import Tool

tool = Tool(
    "apple_calendar", "Calendar. Dates are ISO 8601, today or tomorrow. `duration` is in hours.", app="Calendar"
)
