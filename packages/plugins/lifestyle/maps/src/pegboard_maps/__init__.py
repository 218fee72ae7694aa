"""Places from Nominatim and routes from OSRM, both on OpenStreetMap's data."""

from typing import Annotated

from pydantic import BaseModel, Field

from pegboard import Card, Context, Cursor, Limit, NotFound, Page, Plugin, Table, UpstreamError
from pegboard_maps.directions import read_step
from pegboard_maps.models import Address, Mode, Nearby, Neighbour, Places, Route, Step
from pegboard_maps.places import (
    DAY,
    DETAILS,
    box_around,
    geocode,
    locate,
    metres_between,
    read_place,
    search,
)

ROUTERS = "https://routing.openstreetmap.de"


class Config(BaseModel):
    car_url: str = Field(f"{ROUTERS}/routed-car", description="The OSRM server for driving.")
    bike_url: str = Field(f"{ROUTERS}/routed-bike", description="The OSRM server for cycling.")
    foot_url: str = Field(f"{ROUTERS}/routed-foot", description="The OSRM server for walking.")


plugin = Plugin(
    "maps",
    title="Maps",
    category="lifestyle",
    icon="🗺️",
    keywords=["openstreetmap", "location", "travel", "place"],
    evidence="recorded replies",
    config=Config,
    base_url="https://nominatim.openstreetmap.org",
    network=["{car_url}", "{bike_url}", "{foot_url}"],
    pace="1/second",  # counted for each host, wherever the user moves it
    instructions="Add the town to a street or business name, and check that the place chosen is "
    "the one meant. Travel times leave out traffic. Credit OpenStreetMap.",
)

MOST_MATCHES = 40  # Nominatim's own limit
STEPS_PER_PAGE = 40
FAR_FROM_A_ROAD_M = 500

Text = Annotated[str, Field(min_length=1, max_length=300)]


@plugin.tool(
    title="Find a place",
    keywords=[
        "where is",
        "locate",
        "postcode",
        "zip code",
        "gps",
        "opening hours",
        "address of",
        "street",
        "phone number",
        "museum",
        "monument",
    ],
    examples=[{"query": "Brandenburg Gate, Berlin"}],
    view=Table("places", ["address", "kind", "latitude", "longitude"]),
)
async def maps_geocode(
    ctx: Context[Config], query: Text, limit: Annotated[int, Field(ge=1, le=MOST_MATCHES)] = 5
) -> Places:
    """Find an address, landmark or business on the map, with its coordinates.

    Args:
        query: What to find, best with its town.
        limit: The most matches to return.
    """
    return Places(places=await geocode(ctx, query, limit))


@plugin.tool(
    title="Address at coordinates",
    keywords=["where am i", "what is here", "gps", "which street", "reverse geocode"],
    examples=[{"latitude": 52.5163, "longitude": 13.3777}],
    view=Card("address"),
)
async def maps_reverse(
    ctx: Context[Config],
    latitude: Annotated[float, Field(ge=-90, le=90)],
    longitude: Annotated[float, Field(ge=-180, le=180)],
) -> Address:
    """The address closest to a pair of coordinates.

    Args:
        latitude: Degrees north; negative for south.
        longitude: Degrees east; negative for west.
    """
    params = {"lat": latitude, "lon": longitude, **DETAILS}
    row = (await ctx.http.get("/reverse", params=params, cache=DAY)).json()
    if "error" in row:  # sent with HTTP 200
        raise NotFound(
            f"There is no address at {latitude}, {longitude} ({row['error']}). It may be at sea, "
            "or the two numbers may be swapped."
        )
    return Address(**dict(read_place(row)))


@plugin.tool(
    title="Places nearby",
    keywords=[
        "near me",
        "closest",
        "nearest",
        "around here",
        "coffee",
        "restaurant",
        "atm",
        "parking",
        "park",
        "gas station",
        "hotel",
        "supermarket",
    ],
    examples=[{"what": "pharmacy", "location": "Brandenburg Gate, Berlin"}],
    view=Table("items", ["name", "kind", "distance_m", "opening_hours"]),
)
async def maps_nearby(
    ctx: Context[Config],
    what: Text,
    location: Text,
    radius_m: Annotated[int, Field(ge=50, le=50_000)] = 1000,
    limit: Limit = 10,
    cursor: Cursor = None,
) -> Nearby:
    """Find cafes, shops, pharmacies or other places close to somewhere, with their distance.

    Args:
        what: One plain kind, such as "cafe", "supermarket" or "hotel", or a business's name.
        location: An address, a landmark, or "latitude, longitude".
        radius_m: How far to look, in metres.
    """
    centre = await locate(ctx, location)
    places = await search(ctx, what, MOST_MATCHES, viewbox=box_around(centre, radius_m), bounded=1)
    found = [Neighbour(**dict(place), distance_m=metres_between(centre, place)) for place in places]
    inside = [place for place in found if place.distance_m <= radius_m]
    inside.sort(key=lambda place: place.distance_m)
    crowded = "There are too many to list, so closer ones may be missing. Use a smaller radius."
    return Nearby.of(
        inside,
        limit,
        cursor,
        centre=centre,
        note=crowded if len(places) >= MOST_MATCHES else None,
    )


@plugin.tool(
    title="Directions",
    keywords=[
        "how do i get to",
        "how far",
        "commute",
        "bike",
        "on foot",
        "by car",
        "navigate",
        "route",
        "drive",
        "miles",
        "kilometres",
        "airport",
        "way to",
    ],
    examples=[
        {"origin": "Brandenburg Gate, Berlin", "destination": "52.5186, 13.3762", "mode": "walking"}
    ],
    view=Table("steps"),
)
async def maps_route(
    ctx: Context[Config],
    origin: Text,
    destination: Text,
    mode: Mode = "driving",
    cursor: Cursor = None,
) -> Route:
    """The distance, travel time and directions between two places, driving, cycling or walking.

    Args:
        origin: An address, a landmark, or "latitude, longitude".
        destination: Where to go, in the same form.
        mode: How to travel.
    """
    start, end = await locate(ctx, origin), await locate(ctx, destination)
    # The server decides the mode. OSRM ignores the profile that is named in the path.
    config = ctx.config
    server = {"driving": config.car_url, "cycling": config.bike_url, "walking": config.foot_url}
    ends = ";".join(f"{point.longitude:.6f},{point.latitude:.6f}" for point in (start, end))
    response = await ctx.http.get(
        f"{server[mode].rstrip('/')}/route/v1/driving/{ends}",
        params={"steps": True, "overview": False},
        accept=(400,),
        cache=DAY,
    )
    reply = response.json()
    if reply["code"] in ("NoRoute", "NoSegment"):
        raise NotFound(
            f"There is no {mode} route from {start.address} to {end.address}. Check both places, "
            "or try another mode."
        )
    if reply["code"] != "Ok":
        reason = reply.get("message", reply["code"])
        raise UpstreamError(f"The router refused the request: {reason}. Check both places.")
    route = reply["routes"][0]
    steps = [read_step(step) for step in route["legs"][0]["steps"]]
    page = Page[Step].of(steps, STEPS_PER_PAGE, cursor)
    # Each end is moved to the closest road, however far away that is.
    gap = max(waypoint["distance"] for waypoint in reply["waypoints"])
    short = f"One end of the route is {gap / 1000:.1f} km from the place asked for."
    return Route(
        origin=start,
        destination=end,
        mode=mode,
        distance_km=round(route["distance"] / 1000, 2),
        duration_minutes=round(route["duration"] / 60, 1),
        note=short if gap > FAR_FROM_A_ROAD_M else None,
        steps=page.items,
        next_cursor=page.next_cursor,
    )
