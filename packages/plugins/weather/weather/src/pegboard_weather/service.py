"""Where Open-Meteo's services are, and how to read their replies."""

import datetime as dt
from collections.abc import Mapping
from typing import Any, Literal
from zoneinfo import ZoneInfo

from pydantic import BaseModel, Field

from pegboard import Context

Service = Literal["geocoding", "archive", "air_quality", "marine"]

PUBLIC_URL = "https://api.open-meteo.com"
PUBLIC_HOSTS: dict[Service, str] = {
    "geocoding": "geocoding-api.open-meteo.com",
    "archive": "archive-api.open-meteo.com",
    "air_quality": "air-quality-api.open-meteo.com",
    "marine": "marine-api.open-meteo.com",
}

# The WMO codes that Open-Meteo uses.
CONDITIONS = {
    0: "clear",
    1: "mainly clear",
    2: "partly cloudy",
    3: "overcast",
    45: "fog",
    48: "freezing fog",
    51: "light drizzle",
    53: "drizzle",
    55: "heavy drizzle",
    56: "light freezing drizzle",
    57: "heavy freezing drizzle",
    61: "light rain",
    63: "rain",
    65: "heavy rain",
    66: "light freezing rain",
    67: "heavy freezing rain",
    71: "light snow",
    73: "snow",
    75: "heavy snow",
    77: "snow grains",
    80: "light showers",
    81: "showers",
    82: "violent showers",
    85: "light snow showers",
    86: "heavy snow showers",
    95: "thunderstorm",
    96: "thunderstorm with hail",
    99: "thunderstorm with heavy hail",
}


class Config(BaseModel):
    geocoding_url: str | None = Field(None, description="A separate server for place names.")
    archive_url: str | None = Field(None, description="A separate server for past weather.")
    air_quality_url: str | None = Field(None, description="A separate server for air quality.")
    marine_url: str | None = Field(None, description="A separate server for sea conditions.")


def address(ctx: Context[Config], service: Service) -> str:
    """The public service has a host for each part, where a self-hosted one has them together."""
    own: str | None = getattr(ctx.config, f"{service}_url")
    if own:
        return own.rstrip("/")
    moved = ctx.http.base_url != PUBLIC_URL
    return ctx.http.base_url if moved else f"https://{PUBLIC_HOSTS[service]}"


def read_current(reply: Any, variables: Mapping[str, str]) -> dict[str, Any]:
    """The `current` block, under our names for its variables."""
    return _rename(reply, reply["current"], {"as_of": "time", **variables})


def read_series(
    reply: Any, block: Literal["hourly", "daily"], variables: Mapping[str, str]
) -> list[dict[str, Any]]:
    """A block of parallel arrays as rows, under our names for its variables."""
    columns = reply[block]
    names = {"date" if block == "daily" else "time": "time", **variables}
    rows = zip(*columns.values(), strict=True)
    return [_rename(reply, dict(zip(columns, row, strict=True)), names) for row in rows]


def _rename(reply: Any, values: Mapping[str, Any], names: Mapping[str, str]) -> dict[str, Any]:
    row = {ours: values[theirs] for ours, theirs in names.items() if theirs in values}
    for name in row.keys() & {"as_of", "time", "sunrise", "sunset"}:
        row[name] = row[name] and _local_time(reply, row[name])
    if (code := row.get("conditions")) is not None:
        row["conditions"] = CONDITIONS.get(code, f"WMO code {code}")
    return row


def _local_time(reply: Any, text: str) -> dt.datetime:
    """A whole reply is written at today's offset, even its times after the clocks change."""
    offset = dt.timezone(dt.timedelta(seconds=reply["utc_offset_seconds"]))
    moment = dt.datetime.fromisoformat(text).replace(tzinfo=offset)
    return moment.astimezone(ZoneInfo(reply["timezone"]))
