"""FRED, from the Federal Reserve Bank of St. Louis."""

from typing import Any

from pegboard import Context, NotConfigured, NotFound, Page, UpstreamError, explanation
from pegboard_macro.models import About, Point, Series

URL = "https://api.stlouisfed.org/fred"
MISSING = "."


async def search(ctx: Context, query: str, limit: int, offset: int) -> Page[About]:
    reply = await fetch(ctx, "/series/search", search_text=query, limit=limit, offset=offset)
    return Page.at(offset, [to_about(row) for row in reply["seriess"]], reply["count"])


async def series(ctx: Context, name: str, yearly_change: bool) -> Series:
    (row,) = (await fetch(ctx, "/series", series_id=name.strip().upper()))["seriess"]
    about = to_about(row)
    if yearly_change:
        about.units = "Percent change from a year earlier"
    units = "pc1" if yearly_change else "lin"
    reply = await fetch(ctx, "/series/observations", series_id=about.id, units=units)
    return Series(
        **dict(about),
        updated=row["last_updated"][:10],
        points=[
            Point(period=point["date"], value=point["value"])
            for point in reply["observations"]
            if point["value"] != MISSING
        ],
    )


def to_about(row: dict[str, Any]) -> About:
    return About(
        source="fred",
        id=row["id"],
        title=row["title"],
        units=row["units"],
        frequency=row["frequency"],
        seasonal_adjustment=row["seasonal_adjustment"],
        last_observation=row["observation_end"],
    )


async def fetch(ctx: Context, path: str, **params: str | int) -> Any:
    if not ctx.has_key():
        raise NotConfigured(
            "FRED needs a free key as the setting `token`: run `pegboard login macro`. Yearly "
            'figures need none with source="world_bank".'
        )
    query = {"file_type": "json", **params}
    reply = await ctx.http.get(URL + path, params=query, accept=(400,), cache=600)
    if reply.is_success:
        return reply.json()
    # A wrong key and an unknown series are both a 400.
    reason = explanation(reply)
    if "api_key" in reason:
        raise NotConfigured("FRED rejected the key. Run `pegboard login macro`.")
    error = NotFound if "does not exist" in reason else UpstreamError
    raise error(f"FRED answered: {reason} Find the id with macro_search.")
