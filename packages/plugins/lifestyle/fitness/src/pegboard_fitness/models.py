"""What the tools return."""

import datetime as dt

from pydantic import BaseModel, Field


class Exercise(BaseModel):
    id: str
    name: str
    category: str
    muscles: list[str]
    secondary_muscles: list[str]
    equipment: list[str]
    instructions: str | None
    licence: str
    author: str | None


class Activity(BaseModel):
    id: str
    name: str
    sport: str
    start: dt.datetime = Field(description="In the local time of the activity.")
    distance_km: float | None
    moving_minutes: float
    climb_m: float | None
    speed_kmh: float | None
    pace_per_km: str | None = Field(description="Minutes and seconds.")
    average_heart_rate: float | None


class Total(BaseModel):
    sport: str
    period: str
    activities: int
    distance_km: float
    moving_hours: float
    climb_m: float


class Stats(BaseModel):
    """Only activities that are visible to everyone are counted."""

    totals: list[Total]
