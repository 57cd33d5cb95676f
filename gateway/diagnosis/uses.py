"""Every dictionary term and database column that the actions use.

The tests write uses.json from the events and queries that they see, and fail when it lacks one.
"""

import json
from pathlib import Path
from typing import Any

FILE = Path(__file__).with_name("uses.json")

ALTERNATIVES = [{"ZMTEPISODE.ZDURATION", "ZMTMEDIAENCLOSURE"}]
"""Tables and columns of which a store needs only one, because macOS versions lay it out differently."""


def load_uses() -> dict[str, Any]:
    """`apps` gives each app's `bundle_id` and `terms` by table. `stores` gives each store's columns by table."""
    uses: dict[str, Any] = json.loads(FILE.read_bytes())
    return uses
