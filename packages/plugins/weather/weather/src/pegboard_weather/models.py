"""What the tools return. A reading with a default is one that a report can do without."""

import datetime as dt

from pydantic import BaseModel, Field


class Place(BaseModel):
    name: str
    latitude: float
    longitude: float
    country_code: str | None = None
    timezone: str | None = None


class Located(BaseModel):
    place: Place
    other_matches: list[str] = Field(description="Other places that the name could have meant.")


class Places(BaseModel):
    places: list[Place] = Field(description="The likeliest comes first.")


class Report(Located):
    timezone: str
    units: dict[str, str]


class Current(Report):
    as_of: dt.datetime
    conditions: str | None = None
    temperature: float
    feels_like: float | None = None
    humidity_percent: float | None = None
    precipitation: float | None = Field(None, description="In the last 15 minutes.")
    wind_speed: float | None = None
    wind_gusts: float | None = None
    wind_from_degrees: float | None = None


class PastDay(BaseModel):
    date: dt.date
    conditions: str | None = None
    high: float | None
    low: float | None
    precipitation: float | None = None
    wind_speed: float | None = Field(None, description="The day's highest.")


class Day(PastDay):
    precipitation_chance_percent: float | None = None
    uv_index: float | None = None
    sunrise: dt.datetime | None = None
    sunset: dt.datetime | None = None


class Forecast(Report):
    days: list[Day]


class Hour(BaseModel):
    time: dt.datetime
    conditions: str | None = None
    temperature: float | None
    precipitation: float | None = Field(None, description="In the hour before.")
    precipitation_chance_percent: float | None = None
    wind_speed: float | None = None


class Hourly(Report):
    hours: list[Hour]


class History(Report):
    days: list[PastDay]
    next_start: dt.date | None = Field(description="Pass this as start for the remaining days.")


class AirQuality(Report):
    as_of: dt.datetime
    rating: str | None = Field(description="The band of us_aqi.")
    us_aqi: float | None
    european_aqi: float | None
    pm2_5: float | None
    pm10: float | None
    ozone: float | None = None
    nitrogen_dioxide: float | None = None
    birch_pollen: float | None = None
    grass_pollen: float | None = None
    ragweed_pollen: float | None = None


class SeaDay(BaseModel):
    """Heights and periods are the day's highest."""

    date: dt.date
    wave_height: float | None
    wave_period_seconds: float | None = None
    waves_from_degrees: float | None = None
    swell_height: float | None = None
    swell_period_seconds: float | None = None


class Marine(Report):
    water_temperature: float | None = Field(description="At the surface, now.")
    days: list[SeaDay]
