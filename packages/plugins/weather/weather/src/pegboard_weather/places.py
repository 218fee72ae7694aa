"""From what a person calls a place to its coordinates."""

from collections.abc import Iterator
from typing import Any

from pegboard import Context, NotFound, fold, in_thread, parse_coordinates
from pegboard_weather.models import Place
from pegboard_weather.service import Config, address

_EVERYDAY_COUNTRIES = {"uk": "GB", "britain": "GB", "uae": "AE", "holland": "NL", "turkey": "TR"}


async def find_places(ctx: Context[Config], location: str) -> list[Place]:
    """Every place that `location` could mean, the likeliest first."""
    if found := parse_coordinates(location):
        latitude, longitude = found
        return [Place(name=f"{latitude}, {longitude}", latitude=latitude, longitude=longitude)]
    elsewhere: list[Any] = []
    for name, regions in _readings(location):
        rows = await _search(ctx, name)
        if inside := await in_thread(_within, rows, regions):
            return [_place(row) for row in inside]
        elsewhere = elsewhere or rows
    known = "; ".join(_place(row).name for row in elsewhere[:5])
    raise NotFound(
        f"No place matches {location!r}.{f' There are: {known}.' if known else ''} "
        'Give a town as in "Portland, Maine", or coordinates as in "48.85, 2.35".'
    )


def _readings(location: str) -> Iterator[tuple[str, list[str]]]:
    """Ways to split a name from its regions, since the service finds only a bare name."""
    parts = [part.strip() for part in location.split(",") if part.strip()]
    if parts:
        yield parts[0], parts[1:]
    if len(parts) == 1:
        words = parts[0].split()
        for count in range(1, min(len(words), 3)):  # "Portland Maine", "Albany New York"
            yield " ".join(words[:-count]), [" ".join(words[-count:])]


async def _search(ctx: Context[Config], name: str) -> list[Any]:
    reply = await ctx.http.get(
        f"{address(ctx, 'geocoding')}/v1/search",
        params={"name": name, "count": 100, "language": "en"},
        cache=86400,
    )
    return list(reply.json().get("results", ()))  # left out when nothing matches


def _within(rows: list[Any], regions: list[str]) -> list[Any]:
    if not regions:
        return rows
    inside = [row for row in rows if all(_lies_in(row, region) for region in regions)]
    # "Ontario, CA" is the city in California before it is the whole Canadian province.
    return sorted(inside, key=lambda row: row.get("feature_code", "").startswith("ADM"))


def _lies_in(row: Any, region: str) -> bool:
    """Whether a state, county or country, by name or by ISO code, holds this place."""
    import pycountry

    wanted, country = _plain(region), row.get("country_code")
    fields = ("admin1", "admin2", "admin3", "country", "country_code")
    names = {_plain(row[field]) for field in fields if row.get(field)}
    if wanted in names or not country:
        return wanted in names
    if state := pycountry.subdivisions.get(code=f"{country}-{wanted}"):  # type: ignore[no-untyped-call]
        return _plain(state.name) in names
    try:
        return bool(country == pycountry.countries.lookup(wanted).alpha_2)
    except LookupError:
        return bool(country == _EVERYDAY_COUNTRIES.get(wanted))


def _plain(name: str) -> str:
    return fold(name).replace(".", "").removeprefix("the ")


def _place(row: Any) -> Place:
    parts = (row["name"], row.get("admin1"), row.get("country"))
    return Place(
        name=", ".join(filter(None, parts)),
        latitude=row["latitude"],
        longitude=row["longitude"],
        country_code=row.get("country_code"),
        timezone=row.get("timezone"),
    )
