"""Mission Control's spaces."""

from typing import Annotated

from pydantic import Field

from gateway.agents import Tier
from gateway.tools.action import single
from gateway.tools.call import Call
from gateway.tools.lists import exactly_one


@single(Tier.OBSERVE)
async def hs_list_spaces(call: Call) -> object:
    """List desktops (spaces).

    `position` is the desktop's number in Mission Control, and a full-screen app has none. `order` is its place on its
    own screen. Mission Control is not opened.
    """
    return await call.hs("spaces.list")


@single(Tier.CONTROL)
async def hs_goto_space(
    call: Call,
    id: Annotated[int, Field(ge=0, lt=2**53)] | None = None,
    position: Annotated[int, Field(ge=1, le=16)] | None = None,
) -> object:
    """Go to a space, by id or position.

    Mission Control shows for a moment. Where macOS ignores that route, as macOS 26 does, Control-arrow is pressed
    instead, which works on the screen that has the pointer. That second route is unconfirmed on a Mac.
    """
    exactly_one(id=id, position=position)
    return await call.hs("spaces.go", id=id, position=position, deadline=30)
