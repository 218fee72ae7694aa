"""The World Bank's World Development Indicators."""

import re
from collections.abc import Mapping
from typing import Any

from pegboard import Choice, Context, InvalidArguments, NotFound, best_match, exact_json, fold
from pegboard_macro.models import About, Point, Series

DEVELOPMENT_INDICATORS = 2
EVERYDAY_SERIES = {
    "gdp": "NY.GDP.MKTP.CD",
    "gdp growth": "NY.GDP.MKTP.KD.ZG",
    "gdp per capita": "NY.GDP.PCAP.CD",
    "inflation": "FP.CPI.TOTL.ZG",
    "unemployment": "SL.UEM.TOTL.ZS",
    "population": "SP.POP.TOTL",
    "life expectancy": "SP.DYN.LE00.IN",
}
# Names that the World Bank does not use. Left to a search, "UK" would find Ukraine.
EVERYDAY_COUNTRIES = {
    **dict.fromkeys(("uk", "britain", "great britain"), "GBR"),
    **dict.fromkeys(("us", "usa", "america", "united states of america"), "USA"),
    **dict.fromkeys(("korea", "south korea"), "KOR"),
    "north korea": "PRK",
    "czech republic": "CZE",
    "eurozone": "EMU",
    "ivory coast": "CIV",
    "laos": "LAO",
    "slovakia": "SVK",
    "turkey": "TUR",
    "uae": "ARE",
    "vietnam": "VNM",
}


async def search(ctx: Context, query: str) -> list[About]:
    """The service has no search, so its list of about 1,500 indicators is searched here."""
    _, rows = await fetch(ctx, "/indicator", source=DEVELOPMENT_INDICATORS)
    words, usual = re.findall(r"\w+", fold(query)), EVERYDAY_SERIES.get(fold(query))
    found = [
        About(source="world_bank", id=row["id"], title=row["name"])
        for row in rows
        if all(word in fold(f"{row['name']} {row['id']}") for word in words)
    ]
    # A short title is the headline figure; longer ones are its breakdowns.
    return sorted(found, key=lambda about: (about.id != usual, len(about.title)))


async def series(ctx: Context, name: str, country: str) -> Series:
    indicator = EVERYDAY_SERIES.get(fold(name), name.strip())
    if not re.fullmatch(r"\w+(\.\w+)+", indicator):
        raise InvalidArguments(
            f"{name!r} is not a World Bank id. Find one with macro_search, or, for one of FRED's, "
            'pass source="fred".'
        )
    place = await find_country(ctx, country)
    path = {"country": place.best["id"], "indicator": indicator}
    meta, rows = await fetch(ctx, "/country/{country}/indicator/{indicator}", path)
    if not rows:
        raise NotFound(f"The World Bank has no {indicator} for {place.best['name']}. Try another.")
    return Series(
        source="world_bank",
        id=indicator,
        title=rows[0]["indicator"]["value"],
        country=place.best["name"],
        other_matches=[row["name"] for row in place.rivals],
        updated=meta.get("lastupdated"),
        points=[Point(period=r["date"], value=r["value"]) for r in rows if r["value"] is not None],
    )


async def find_country(ctx: Context, name: str) -> Choice[Any]:
    _, rows = await fetch(ctx, "/country")
    name = EVERYDAY_COUNTRIES.get(fold(name).replace(".", ""), name)
    return best_match(name, rows, lambda r: (r["name"], r["id"], r["iso2Code"]), what="country")


async def fetch(
    ctx: Context, url: str, path: Mapping[str, str] | None = None, **params: int
) -> tuple[dict[str, Any], list[Any]]:
    """Every row in one page, which none of these lists comes near filling."""
    query = {"format": "json", "per_page": 20_000, **params}
    reply = exact_json(await ctx.http.get(url, path=path or {}, params=query, cache=3600))
    if messages := reply[0].get("message"):  # sent with HTTP 200
        reason = messages[0]["value"].strip().rstrip(".")
        raise NotFound(f"The World Bank answered: {reason}. Find the id with macro_search.")
    meta, rows = reply
    return meta, [] if rows is None else rows
