"""What the tools return."""

from typing import Literal

from pydantic import BaseModel, Field

from pegboard import Page

Mode = Literal["driving", "cycling", "walking"]


class Credited(BaseModel):
    attribution: str = "© OpenStreetMap contributors, ODbL"


class Point(BaseModel):
    address: str
    latitude: float
    longitude: float


class Chosen(Point):
    other_matches: list[str] = Field(description="Other places that the name could have meant.")


class Place(Point):
    name: str | None
    kind: str
    postcode: str | None
    country_code: str | None
    opening_hours: str | None
    phone: str | None
    website: str | None


class Places(Credited):
    places: list[Place] = Field(description="The likeliest comes first.")


class Address(Credited, Place):
    pass


class Neighbour(Place):
    distance_m: int = Field(description="In a straight line.")


class Nearby(Credited, Page[Neighbour]):
    """The closest come first. Pass next_cursor back as cursor for more."""

    centre: Chosen
    note: str | None


class Step(BaseModel):
    instruction: str
    distance_m: int = Field(description="From here to the next step.")


class Route(Credited):
    origin: Chosen
    destination: Chosen
    mode: Mode
    distance_km: float
    duration_minutes: float = Field(description="Without traffic.")
    note: str | None
    steps: list[Step]
    next_cursor: str | None = Field(description="Pass this as cursor for the remaining steps.")
