"""Weather, air quality and sea conditions from Open-Meteo."""

import datetime as dt
from typing import Annotated, Any, Literal

from pydantic import Field

from pegboard import Agent, Card, Context, InvalidArguments, LineChart, NotFound, Plugin, Table
from pegboard_weather.models import AirQuality, Current, Forecast, History, Hourly, Marine, Places
from pegboard_weather.places import find_places
from pegboard_weather.service import (
    PUBLIC_HOSTS,
    PUBLIC_URL,
    Config,
    address,
    read_current,
    read_series,
)
from pegboard_weather.variables import AIR, DAY, HOUR, NOW, PAST_DAY, SEA_DAY

TRIP_PLANNER = Agent(
    name="trip-planner",
    description="Plans a trip around the weather, with local times, costs and routes.",
    instructions="You plan trips. First settle where, when and on what budget, and ask if a place "
    "name has a likely rival. Use the forecast for dates within 16 days; for later ones use last "
    "year's weather, and say so. Find sights on Wikipedia, put outdoor ones on the driest days, "
    "and check travel times between stops with maps_route. Give times in the destination's zone "
    "and costs in both currencies. Answer with a short plan for each day and a packing list. You "
    "cannot book anything or see fares, so say what the traveller still has to check.",
    tools=["weather_*", "time_*", "fx_*", "maps_*", "wikipedia_*"],
)

plugin = Plugin(
    "weather",
    title="Weather",
    category="weather",
    icon="⛅",
    keywords=["temperature", "rain", "snow", "wind", "outside"],
    evidence="recorded replies",
    config=Config,
    base_url=PUBLIC_URL,
    network=[*PUBLIC_HOSTS.values(), *(f"{{{name}}}" for name in Config.model_fields)],
    pace="600/minute",
    instructions="Say which place the answer is for, and check `other_matches` if the user may "
    "have meant another. Use imperial units for people in the United States. Times are local to "
    "the place.",
    agents=[TRIP_PLANNER],
    skills=["skills/trip-planning"],
)

Location = Annotated[str, Field(min_length=1, max_length=200)]
Days = Annotated[int, Field(ge=1, le=16)]
Units = Literal["metric", "imperial"]

UNIT_NAMES = {
    "metric": {"temperature": "°C", "wind": "km/h", "precipitation": "mm"},
    "imperial": {"temperature": "°F", "wind": "mph", "precipitation": "inch"},
}
SEA_UNIT_NAMES = {
    "metric": {"temperature": "°C", "height": "m"},
    "imperial": {"temperature": "°F", "height": "ft"},
}
IMPERIAL = {
    "temperature_unit": "fahrenheit",
    "wind_speed_unit": "mph",
    "precipitation_unit": "inch",
}
SEA_IMPERIAL = {"temperature_unit": "fahrenheit", "length_unit": "imperial"}
HISTORY_PAGE = dt.timedelta(days=62)
AQI_BANDS = {
    50: "good",
    100: "moderate",
    150: "unhealthy for sensitive groups",
    200: "unhealthy",
    300: "very unhealthy",
}


@plugin.tool(
    title="Current weather",
    keywords=["how hot", "how cold", "is it raining", "outside", "humid", "windy", "degrees"],
    examples=[{"location": "Portland, Maine"}],
    cache=300,
    view=Card("conditions"),
)
async def weather_current(
    ctx: Context[Config], location: Location, units: Units = "metric"
) -> Current:
    """The weather in a place right now: temperature, sky, wind and humidity.

    Args:
        location: A town, such as "Portland, Maine", or "latitude, longitude".
        units: Metric is °C, km/h and mm; imperial is °F, mph and inches.
    """
    reply, report = await fetch_weather(ctx, "/v1/forecast", location, units, current=listed(NOW))
    return Current(**report, **read_current(reply, NOW))


@plugin.tool(
    title="Weather forecast",
    keywords=[
        "umbrella",
        "jacket",
        "tomorrow",
        "weekend",
        "this week",
        "snow",
        "sunny",
        "pack",
        "coat",
        "what to wear",
        "frost",
        "next week",
    ],
    examples=[{"location": "London, UK", "days": 3}],
    cache=600,
    view=LineChart("days", x="date", y=["high", "low"]),
)
async def weather_forecast(
    ctx: Context[Config], location: Location, days: Days = 7, units: Units = "metric"
) -> Forecast:
    """The weather forecast for each coming day: high, low, chance of rain, sunrise and sunset.

    Args:
        location: A town, such as "Portland, Maine", or "latitude, longitude".
        days: How many days, counting today.
        units: Metric is °C, km/h and mm; imperial is °F, mph and inches.
    """
    reply, report = await fetch_weather(
        ctx, "/v1/forecast", location, units, daily=listed(DAY), forecast_days=days
    )
    return Forecast.model_validate(report | {"days": read_series(reply, "daily", DAY)})


@plugin.tool(
    title="Hourly weather",
    keywords=["tonight", "this afternoon", "this evening", "when will the rain stop", "commute"],
    examples=[{"location": "48.85, 2.35", "hours": 3}],
    cache=300,
    view=LineChart("hours", x="time", y=["temperature"]),
)
async def weather_hourly(
    ctx: Context[Config],
    location: Location,
    hours: Annotated[int, Field(ge=1, le=96)] = 24,
    units: Units = "metric",
) -> Hourly:
    """The weather hour by hour from now: temperature, chance of rain and wind.

    Args:
        location: A town, such as "Portland, Maine", or "latitude, longitude".
        hours: How many hours, counting this one.
        units: Metric is °C, km/h and mm; imperial is °F, mph and inches.
    """
    reply, report = await fetch_weather(
        ctx, "/v1/forecast", location, units, hourly=listed(HOUR), forecast_hours=hours
    )
    return Hourly.model_validate(report | {"hours": read_series(reply, "hourly", HOUR)[:hours]})


@plugin.tool(
    title="Past weather",
    keywords=[
        "yesterday",
        "last year",
        "did it rain",
        "historical",
        "climate",
        "how hot was it",
        "rainfall",
        "snowfall",
        "did it snow",
        "last month",
        "typical",
        "average",
    ],
    examples=[{"location": "London, UK", "start": "2026-07-01", "end": "2026-07-02"}],
    cache=3600,
    view=LineChart("days", x="date", y=["high", "low"]),
)
async def weather_history(
    ctx: Context[Config],
    location: Location,
    start: dt.date,
    end: dt.date | None = None,
    units: Units = "metric",
) -> History:
    """What the weather was on a past day or period, back to 1940. Gives 62 days at a time.

    Args:
        location: A town, such as "Portland, Maine", or "latitude, longitude".
        start: The first day.
        end: The last day. The same as the first by default.
        units: Metric is °C, km/h and mm; imperial is °F, mph and inches.
    """
    end = end or start
    if end < start:
        raise InvalidArguments(f"The end ({end}) is before the start ({start}). Swap them.")
    next_start = start + HISTORY_PAGE if end - start >= HISTORY_PAGE else None
    last = next_start - dt.timedelta(days=1) if next_start else end
    url = f"{address(ctx, 'archive')}/v1/archive"
    reply, report = await fetch_weather(
        ctx, url, location, units, daily=listed(PAST_DAY), start_date=start, end_date=last
    )
    return History.model_validate(
        report | {"days": read_series(reply, "daily", PAST_DAY), "next_start": next_start}
    )


@plugin.tool(
    title="Air quality",
    keywords=[
        "smog",
        "smoke",
        "aqi",
        "asthma",
        "hay fever",
        "allergies",
        "safe to breathe",
        "pm2.5",
        "particulates",
        "ozone",
    ],
    examples=[{"location": "London, UK"}],
    cache=600,
    view=Card("rating"),
)
async def weather_air_quality(ctx: Context[Config], location: Location) -> AirQuality:
    """How clean the air is now: air quality index, pollution and, in Europe, pollen.

    Args:
        location: A town, such as "Portland, Maine", or "latitude, longitude".
    """
    url = f"{address(ctx, 'air_quality')}/v1/air-quality"
    reply, report = await fetch_report(ctx, url, location, current=listed(AIR))
    air = read_current(reply, AIR)
    units = {"pollutants": "µg/m³", "pollen": "grains/m³"}
    return AirQuality(**report, **air, units=units, rating=aqi_band(air["us_aqi"]))


@plugin.tool(
    title="Sea conditions",
    keywords=["surf", "sailing", "beach", "swimming", "ocean", "boat"],
    examples=[{"location": "Portland, Maine", "days": 2}],
    cache=600,
    view=LineChart("days", x="date", y=["wave_height", "swell_height"]),
)
async def weather_marine(
    ctx: Context[Config], location: Location, days: Days = 5, units: Units = "metric"
) -> Marine:
    """Waves and swell for the coming days, and the water temperature, at sea or on a coast.

    Args:
        location: A coastal town, such as "Portland, Maine", or "latitude, longitude".
        days: How many days, counting today.
        units: Metric is metres and °C; imperial is feet and °F.
    """
    reply, report = await fetch_report(
        ctx,
        f"{address(ctx, 'marine')}/v1/marine",
        location,
        current="sea_surface_temperature",
        daily=listed(SEA_DAY),
        forecast_days=days,
        **(SEA_IMPERIAL if units == "imperial" else {}),
    )
    sea_days = read_series(reply, "daily", SEA_DAY)
    if all(day["wave_height"] is None for day in sea_days):
        raise NotFound(
            f"There is no sea forecast for {report['place'].name}. Give a place on the coast, or "
            "coordinates offshore."
        )
    water = reply.get("current", {}).get("sea_surface_temperature")
    return Marine.model_validate(
        report | {"units": SEA_UNIT_NAMES[units], "water_temperature": water, "days": sea_days}
    )


@plugin.tool(
    title="Find a town",
    keywords=["latitude", "longitude", "which city", "same name", "geocode"],
    examples=[{"name": "Portland"}],
    view=Table("places"),
)
async def weather_places(
    ctx: Context[Config], name: Location, limit: Annotated[int, Field(ge=1, le=100)] = 6
) -> Places:
    """The towns that go by a name, with their coordinates, country and time zone.

    Args:
        name: A town, perhaps with its state or country: "Portland" or "Portland, ME".
        limit: The most places to return.
    """
    return Places(places=(await find_places(ctx, name))[:limit])


async def fetch_report(
    ctx: Context[Config], url: str, location: str, **params: Any
) -> tuple[Any, dict[str, Any]]:
    """The reply for a location, and the fields that say which place it is for."""
    place, *rivals = await find_places(ctx, location)
    where = {"latitude": place.latitude, "longitude": place.longitude, "timezone": "auto"}
    reply = (await ctx.http.get(url, params=where | params)).json()
    names = [rival.name for rival in rivals[:5]]
    return reply, {"place": place, "other_matches": names, "timezone": reply["timezone"]}


async def fetch_weather(
    ctx: Context[Config], url: str, location: str, units: Units, **params: Any
) -> tuple[Any, dict[str, Any]]:
    in_units = IMPERIAL if units == "imperial" else {}
    reply, report = await fetch_report(ctx, url, location, **params, **in_units)
    return reply, report | {"units": UNIT_NAMES[units]}


def listed(variables: dict[str, str]) -> str:
    return ",".join(variables.values())


def aqi_band(index: float | None) -> str | None:
    if index is None:
        return None
    return next((band for top, band in AQI_BANDS.items() if index <= top), "hazardous")
