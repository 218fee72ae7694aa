"""What the tools return."""

import datetime as dt
from typing import Any

from pydantic import BaseModel, Field

from pegboard import Page


class Entity(BaseModel):
    id: str
    name: str
    state: str | None = Field(description="Null when Home Assistant does not know it.")
    unit: str | None
    kind: str | None = Field(description="The device class. For a door or window, on is open.")
    available: bool
    changed: dt.datetime


class State(Entity):
    attributes: dict[str, Any]
    other_matches: list[str] = Field(description="Other entities that the name could have meant.")


class Change(BaseModel):
    time: dt.datetime
    state: str


class History(Page[Change]):
    """Newest first, ending with the state at the start. Pass next_cursor as cursor for more."""

    entity: Entity
    other_matches: list[str] = Field(description="Other entities that the name could have meant.")
    lowest: float | None = Field(description="Over the whole period, if the states are numbers.")
    highest: float | None


class Service(BaseModel):
    service: str
    fields: list[str] = Field(description="What data may hold.")


class Called(BaseModel):
    service: str
    entity: str | None
    changed: list[Entity] = Field(description="Up to 20. A slow device may report only later.")
    response: Any = Field(description="The answer of a service that gives one.")
