"""Places from Nominatim, and the distances between them."""

import math
import re
from typing import Any

from pegboard import Context, NotFound, json_list, parse_coordinates
from pegboard_maps.models import Chosen, Place, Point

DETAILS = {"format": "jsonv2", "addressdetails": 1, "extratags": 1}
DAY = 86400  # the usage policy asks clients to keep results

_EARTH_RADIUS_M = 6_371_000


async def search(ctx: Context[Any], text: str, limit: int, **area: Any) -> list[Place]:
    # Square brackets would be read as a filter on tags.
    params = {"q": re.sub(r"[\[\]]", " ", text).strip(), "limit": limit, **DETAILS, **area}
    reply = await ctx.http.get("/search", params=params, cache=DAY)
    return [read_place(row) for row in json_list(reply)]


async def geocode(ctx: Context[Any], text: str, limit: int = 5) -> list[Place]:
    if places := await search(ctx, text, limit):
        return places
    raise NotFound(
        f"OpenStreetMap has no place called {text!r}. Try fewer words, such as street and town."
    )


async def locate(ctx: Context[Any], text: str) -> Chosen:
    """Coordinates as they are, or else the likeliest place of that name."""
    if found := parse_coordinates(text):
        lat, lon = found
        return Chosen(address=f"{lat}, {lon}", latitude=lat, longitude=lon, other_matches=[])
    best, *rivals = await geocode(ctx, text)
    return Chosen(**dict(best), other_matches=[rival.address for rival in rivals])


def read_place(row: Any) -> Place:
    address, tags = row["address"], row.get("extratags") or {}
    return Place(
        address=row["display_name"],
        latitude=round(float(row["lat"]), 6),
        longitude=round(float(row["lon"]), 6),
        name=row.get("name") or None,
        kind=row["type"],
        postcode=address.get("postcode"),
        country_code=address.get("country_code", "").upper() or None,
        opening_hours=tags.get("opening_hours"),
        phone=tags.get("phone") or tags.get("contact:phone"),
        website=tags.get("website") or tags.get("contact:website"),
    )


def box_around(centre: Point, radius_m: int) -> str:
    """West, south, east and north of a circle, cut at the edges of the map."""
    tall = math.degrees(radius_m / _EARTH_RADIUS_M)
    wide = tall / math.cos(math.radians(centre.latitude))
    edges = (
        *(max(centre.longitude - wide, -180), max(centre.latitude - tall, -90)),
        *(min(centre.longitude + wide, 180), min(centre.latitude + tall, 90)),
    )
    return ",".join(f"{edge:.5f}" for edge in edges)


def metres_between(one: Point, other: Point) -> int:
    """The great-circle distance, by the haversine formula."""
    first, second = math.radians(one.latitude), math.radians(other.latitude)
    across = math.radians(other.longitude - one.longitude)
    haversine = math.sin((second - first) / 2) ** 2
    haversine += math.cos(first) * math.cos(second) * math.sin(across / 2) ** 2
    return round(2 * _EARTH_RADIUS_M * math.asin(math.sqrt(min(haversine, 1))))
