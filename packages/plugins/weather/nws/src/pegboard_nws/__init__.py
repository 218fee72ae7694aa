"""Warnings and forecasts from the US National Weather Service."""

import datetime as dt
from typing import Annotated, Any

from pydantic import BaseModel, Field

from pegboard import (
    Context,
    Cursor,
    InvalidArguments,
    Limit,
    NotFound,
    Page,
    Plugin,
    Table,
    shorten,
)

plugin = Plugin(
    "nws",
    title="US National Weather Service",
    category="weather",
    icon="🌪️",
    keywords=["noaa", "united states", "severe weather", "storm"],
    evidence="recorded replies",
    base_url="https://api.weather.gov",
    uses=["weather_places"],
    instructions="These cover only the United States and its territories. Say which place the "
    "answer is for, and pass on an alert's instruction as it is written.",
)

# None is for bare coordinates, on which the service decides.
COVERED = {"US", "PR", "VI", "GU", "AS", "MP", None}
SEVERITIES = {"Extreme": 0, "Severe": 1, "Moderate": 2, "Minor": 3}

Location = Annotated[str, Field(min_length=1, max_length=200)]


class Spot(BaseModel):
    name: str
    other_matches: list[str]
    point: str
    details: dict[str, Any]


class Alert(BaseModel):
    id: str
    event: str
    severity: str
    urgency: str
    certainty: str
    headline: str | None
    area: str
    starts: dt.datetime | None
    ends: dt.datetime | None = Field(description="When the hazard ends, if that is known.")
    expires: dt.datetime = Field(description="When this message lapses, unless it is renewed.")
    description: str | None
    instruction: str | None


class Alerts(Page[Alert]):
    """The most severe come first. Pass next_cursor back as cursor for more."""

    place: str
    other_matches: list[str] = Field(description="Other places that the name could have meant.")
    as_of: dt.datetime


class Period(BaseModel):
    name: str | None
    start: dt.datetime
    temperature_f: float | None = Field(description="A day's high, a night's low, or the hour's.")
    precipitation_chance_percent: float | None
    wind: str | None
    forecast: str


class Forecast(BaseModel):
    place: str
    other_matches: list[str] = Field(description="Other places that the name could have meant.")
    timezone: str
    as_of: dt.datetime
    periods: list[Period]


@plugin.tool(
    title="US weather alerts",
    keywords=["tornado", "hurricane", "flood", "blizzard", "wildfire", "heat", "emergency"],
    examples=[{"location": "Portland, Maine"}],
    cache=60,
    view=Table("items", ["event", "severity", "area", "ends"]),
)
async def nws_alerts(
    ctx: Context,
    location: Location | None = None,
    state: Annotated[str, Field(pattern="^[A-Za-z]{2}$")] | None = None,
    limit: Limit = 5,
    cursor: Cursor = None,
) -> Alerts:
    """The severe weather warnings, watches and advisories in force for a US place or state.

    Args:
        location: A town, such as "Portland, Maine", or "latitude, longitude".
        state: In place of a location, a whole state by its code, such as "TX".
    """
    if location and not state:
        spot = await find_spot(ctx, location)
        place, rivals, where = spot.name, spot.other_matches, {"point": spot.point}
    elif state and not location:
        place, rivals, where = state.upper(), [], {"area": state.upper()}
    else:
        raise InvalidArguments('Give either a location, such as "Austin, TX", or a state.')
    reply = (await ctx.http.get("/alerts/active", params={"status": "actual", **where})).json()
    alerts = [read_alert(feature["properties"]) for feature in reply["features"]]
    alerts.sort(key=lambda alert: (SEVERITIES.get(alert.severity, len(SEVERITIES)), alert.id))
    return Alerts.of(
        alerts, limit, cursor, place=place, other_matches=rivals, as_of=reply["updated"]
    )


@plugin.tool(
    title="Official US forecast",
    keywords=["weather.gov", "tonight", "wind chill", "snowfall", "forecaster"],
    examples=[{"location": "Portland, Maine", "periods": 2}],
    cache=600,
    view=Table("periods"),
)
async def nws_forecast(
    ctx: Context,
    location: Location,
    hourly: bool = False,
    periods: Annotated[int, Field(ge=1, le=72)] = 14,
) -> Forecast:
    """The official forecast for a US place in words, for each day and night of the coming week.

    Args:
        location: A town, such as "Portland, Maine", or "latitude, longitude".
        hourly: Give hours instead of days and nights.
        periods: How many days and nights, or hours.
    """
    spot = await find_spot(ctx, location)
    grid = spot.details
    if not grid.get("forecast"):
        raise NotFound(f"The service has no forecast for {spot.name}. Use weather_forecast.")
    # Built from its parts, since the link in the reply would ignore a changed base_url.
    url = "/gridpoints/{gridId}/{gridX},{gridY}/forecast" + ("/hourly" if hourly else "")
    cell = {name: grid[name] for name in ("gridId", "gridX", "gridY")}
    forecast = (await ctx.http.get(url, path=cell)).json()["properties"]
    return Forecast(
        place=spot.name,
        other_matches=spot.other_matches,
        timezone=grid["timeZone"],
        as_of=forecast["updateTime"],
        periods=[read_period(row) for row in forecast["periods"][:periods]],
    )


async def find_spot(ctx: Context, location: str) -> Spot:
    """The likeliest place that the service covers. Elsewhere, no alerts would read as safe."""
    places = (await ctx.call("weather_places", name=location, limit=100))["places"]
    place = next((place for place in places if place["country_code"] in COVERED), None)
    if not place:
        raise not_covered(places[0]["name"])
    # More than four decimals costs a redirect.
    point = f"{round(place['latitude'], 4)},{round(place['longitude'], 4)}"
    reply = await ctx.http.get(f"/points/{point}", accept=(404,), cache=86400)
    if not reply.is_success:
        raise not_covered(place["name"])
    rivals = [other["name"] for other in places if other is not place][:5]
    return Spot(
        name=place["name"], other_matches=rivals, point=point, details=reply.json()["properties"]
    )


def not_covered(name: str) -> NotFound:
    return NotFound(
        f"The National Weather Service does not cover {name}. Use weather_forecast for its "
        "weather, and that country's own service for warnings."
    )


def read_alert(row: Any) -> Alert:
    return Alert(
        id=row["id"],
        event=row["event"],
        severity=row["severity"],
        urgency=row["urgency"],
        certainty=row["certainty"],
        headline=row["headline"],
        area=shorten(row["areaDesc"], 300),
        starts=row["onset"],
        ends=row["ends"],
        expires=row["expires"],
        description=row["description"] and shorten(row["description"], 1500),
        instruction=row["instruction"],
    )


def read_period(row: Any) -> Period:
    return Period(
        name=row["name"] or None,
        start=row["startTime"],
        temperature_f=row["temperature"],
        precipitation_chance_percent=row["probabilityOfPrecipitation"]["value"],
        wind=" ".join(filter(None, (row["windDirection"], row["windSpeed"]))) or None,
        forecast=row["detailedForecast"] or row["shortForecast"],
    )
