"""Economic statistics from the World Bank and FRED."""

from typing import Annotated

from pydantic import Field

from pegboard import (
    Context,
    Cursor,
    InvalidArguments,
    Limit,
    LineChart,
    NotFound,
    Page,
    Plugin,
    QueryKey,
    Table,
    cursor_number,
)
from pegboard_macro import fred, world_bank
from pegboard_macro.models import About, Series, Source

plugin = Plugin(
    "macro",
    title="Economic data",
    category="prices",
    icon="🏛️",
    keywords=["economy", "statistics", "world bank", "fred", "federal reserve"],
    evidence="recorded replies",
    base_url="https://api.worldbank.org/v2",
    auth=QueryKey(
        "api_key",
        url=fred.URL,
        env="FRED_API_KEY",
        help="https://fredaccount.stlouisfed.org/apikeys",
        optional=True,
    ),
    network=["api.stlouisfed.org"],
    instructions="The World Bank covers every country by year, a year or two late. FRED is "
    "current for the US: UNRATE, FEDFUNDS, DGS10, and CPIAUCSL with yearly_change for inflation. "
    "Give the period and the units with each figure.",
)

Year = Annotated[int, Field(ge=1600, le=2200)]


@plugin.tool(
    title="Find economic data",
    keywords=["indicator", "dataset", "debt", "trade", "poverty", "emissions", "wages", "literacy"],
    examples=[{"query": "inflation"}],
    view=Table("items", ["id", "title"]),
)
async def macro_search(
    ctx: Context,
    query: Annotated[str, Field(min_length=2, max_length=200)],
    source: Source = "world_bank",
    limit: Limit = 10,
    cursor: Cursor = None,
) -> Page[About]:
    """Find an economic or social statistic by its topic, and the id to read it with.

    Args:
        query: A few words of its title, with no country for the World Bank.
        source: The World Bank for any country by year; FRED, with a key, for recent US data.
    """
    if source == "fred":
        return await fred.search(ctx, query, limit, cursor_number(cursor))
    return Page.of(await world_bank.search(ctx, query), limit, cursor)


@plugin.tool(
    title="Economic data series",
    keywords=[
        "economy",
        "cpi",
        "interest rate",
        "population",
        "treasury yield",
        "recession",
        "fed funds rate",
        "mortgage rates",
        "cost of living",
        "how many people live in",
        "jobless",
        "life expectancy",
    ],
    examples=[{"series": "inflation", "country": "Germany", "limit": 3}],
    view=LineChart("points", x="period", y=["value"]),
)
async def macro_series(
    ctx: Context,
    series: str,
    country: str | None = None,
    source: Source = "world_bank",
    start_year: Year | None = None,
    end_year: Year | None = None,
    yearly_change: bool = False,
    limit: Annotated[int, Field(ge=1, le=500)] = 30,
    cursor: Cursor = None,
) -> Series:
    """A country's GDP, inflation, unemployment or another statistic over time, oldest first.

    Args:
        series: An id from macro_search. For the World Bank, also "gdp", "gdp growth",
            "gdp per capita", "inflation", "unemployment", "population" or "life expectancy".
        country: For the World Bank: a name, an ISO code, a region or "World".
        source: The World Bank for any country by year; FRED, with a key, for recent US data.
        start_year: The first year.
        end_year: The last year.
        yearly_change: For FRED: give the percent change from a year earlier, not the level.
        limit: How many of the latest points in those years.
    """
    if source == "fred":
        if country:
            raise InvalidArguments("A FRED series covers one fixed place. Leave out country.")
        found = await fred.series(ctx, series, yearly_change)
    elif yearly_change:
        raise InvalidArguments("yearly_change is for FRED. Search the World Bank for 'growth'.")
    elif not country:
        raise InvalidArguments('Name a country, or "World". For a FRED id, pass source="fred".')
    else:
        found = await world_bank.series(ctx, series, country)

    years = range(start_year or 0, (end_year or 9999) + 1)
    points = [point for point in found.points if int(point.period[:4]) in years]
    if not points:
        raise NotFound(f"{found.title} has no values there for those years. Try other years.")
    page = Page.of(sorted(points, key=lambda point: point.period, reverse=True), limit, cursor)
    return found.model_copy(update={"points": page.items[::-1], "next_cursor": page.next_cursor})
