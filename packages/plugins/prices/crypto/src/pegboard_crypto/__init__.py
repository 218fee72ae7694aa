"""Coin prices from CoinGecko, and the Fear and Greed Index from alternative.me."""

import decimal
import math
import re
from typing import Annotated

from pydantic import Field, StringConstraints

from pegboard import (
    Card,
    Context,
    Cursor,
    Header,
    InvalidArguments,
    Limit,
    LineChart,
    NotFound,
    Page,
    Plugin,
    Table,
    UpstreamError,
    exact_json,
    from_unix,
    json_list,
    percent_change,
    rounded,
    thinned,
    to_amount,
)
from pegboard_crypto.coins import Row, find_coins, to_coin, to_quote
from pegboard_crypto.models import (
    Coin,
    FearAndGreed,
    History,
    Market,
    Point,
    Price,
    Prices,
    Ranking,
    Reading,
    TrendingCoin,
)

plugin = Plugin(
    "crypto",
    title="Crypto prices",
    category="prices",
    icon="🪙",
    keywords=["cryptocurrency", "coin", "token", "bitcoin", "ethereum", "coingecko"],
    evidence="recorded replies",
    base_url="https://api.coingecko.com/api/v3",
    auth=Header(
        "x-cg-demo-api-key",
        env="COINGECKO_API_KEY",
        help="https://www.coingecko.com/en/developers/dashboard",
        optional=True,
    ),
    network=["api.alternative.me"],
    instructions="Ask for all the coins in one crypto_price call, since the service allows few "
    "requests. Many coins share a ticker: name the coin that was priced, and pass a rival's id "
    "if the user meant that one.",
)

Currency = Annotated[str, StringConstraints(pattern="^[A-Za-z]{3,5}$", to_lower=True)]
MOST_POINTS = 100
# Averaged prices arrive with sixteen digits, most of them noise.
SIGNIFICANT = decimal.Context(prec=8)


@plugin.tool(
    title="Coin prices",
    keywords=[
        "how much is bitcoin",
        "worth",
        "btc",
        "eth",
        "solana",
        "trading at",
        "market cap",
        "xrp",
        "dogecoin",
        "cardano",
        "bitcoin price",
        "up or down today",
    ],
    examples=[{"coins": ["BTC", "ethereum"], "currency": "usd"}],
    view=Table("prices", ["name", "symbol", "price", "change_24h_percent", "market_cap"]),
)
async def crypto_price(
    ctx: Context,
    coins: Annotated[list[str], Field(min_length=1, max_length=50)],
    currency: Currency = "usd",
) -> Prices:
    """The current price of cryptocurrencies, with their change over 24 hours.

    Args:
        coins: Tickers, names or CoinGecko ids, such as "BTC" or "ethereum".
        currency: The code of the currency to price them in, such as "usd", "eur" or "btc".
    """
    found = await find_coins(ctx, coins, currency)
    return Prices(
        currency=currency.upper(),
        prices=[
            Price(
                **dict(to_quote(coin.best)),
                asked=name,
                other_matches=list(map(to_coin, coin.rivals)),
            )
            for name, coin in found.items()
        ],
        unknown=[name for name in coins if name not in found],
    )


@plugin.tool(
    title="Find a coin",
    keywords=["look up", "token", "which coin", "symbol", "altcoin", "coingecko id"],
    examples=[{"query": "uni"}],
    cache=900,
    view=Table("items"),
)
async def crypto_search(
    ctx: Context,
    query: Annotated[str, Field(min_length=1)],
    limit: Limit = 10,
    cursor: Cursor = None,
) -> Page[Coin]:
    """Find cryptocurrencies by part of a name or ticker, the largest first.

    Args:
        query: What the coin is called.
    """
    reply = await ctx.http.get("/search", params={"query": query}, cache=900)
    coins = sorted(map(to_coin, reply.json()["coins"]), key=lambda coin: coin.rank or math.inf)
    return Page.of(coins, limit, cursor)


@plugin.tool(
    title="Largest coins",
    keywords=["top ten", "biggest", "ranking", "leaderboard", "market cap"],
    examples=[{"limit": 2}],
    view=Table("items", ["rank", "name", "price", "change_24h_percent", "market_cap"]),
)
async def crypto_top(
    ctx: Context, currency: Currency = "usd", limit: Limit = 10, cursor: Cursor = None
) -> Ranking:
    """The largest cryptocurrencies by market value, down to the 250th.

    Args:
        currency: The code of the currency to price them in, such as "usd" or "eur".
    """
    params = {"vs_currency": currency, "order": "market_cap_desc", "per_page": 250}
    rows = json_list(await ctx.http.get("/coins/markets", params=params, cache=60))
    return Ranking.of([to_quote(row) for row in rows], limit, cursor, currency=currency.upper())


@plugin.tool(
    title="Trending coins",
    keywords=["hot", "popular", "hype", "buzz", "memecoin", "hot crypto", "talking about"],
    examples=[{}],
    cache=600,
    view=Table(),
)
async def crypto_trending(ctx: Context) -> list[TrendingCoin]:
    """The cryptocurrencies that people searched for most on CoinGecko in the last 24 hours."""
    reply = exact_json(await ctx.http.get("/search/trending"))
    return [to_trending(entry["item"]) for entry in reply["coins"]]


@plugin.tool(
    title="Coin price history",
    keywords=[
        "chart",
        "trend",
        "bitcoin last month",
        "performance",
        "gone up",
        "past year",
        "btc",
        "crashed",
        "this week",
    ],
    examples=[{"coin": "bitcoin", "days": 3}],
    cache=300,
    view=LineChart("points", x="time", y=["price"]),
)
async def crypto_history(
    ctx: Context,
    coin: str,
    days: Annotated[int, Field(ge=1, le=365)] = 30,
    currency: Currency = "usd",
) -> History:
    """How a cryptocurrency's price moved over the last days, up to a year.

    Args:
        coin: A ticker, name or CoinGecko id.
        days: How far back to go.
        currency: The code of the currency to price it in, such as "usd" or "eur".
    """
    found = (await find_coins(ctx, [coin], currency))[coin]
    reply = await ctx.http.get(
        "/coins/{id}/market_chart",
        path={"id": found.best["id"]},
        params={"vs_currency": currency, "days": days},
    )
    points = [
        Point(time=from_unix(milliseconds / 1000), price=SIGNIFICANT.create_decimal(price))
        for milliseconds, price in exact_json(reply)["prices"]
        if price is not None
    ]
    if not points:
        raise NotFound(f"CoinGecko has no prices for {found.best['name']} then. Try more days.")
    return History(
        coin=to_coin(found.best),
        other_matches=[to_coin(row) for row in found.rivals],
        currency=currency.upper(),
        change_percent=percent_change(points[0].price, points[-1].price) if points[1:] else None,
        lowest=min(points, key=lambda point: point.price),
        highest=max(points, key=lambda point: point.price),
        points=thinned(points, MOST_POINTS),
    )


@plugin.tool(
    title="Crypto market overview",
    keywords=["dominance", "total market cap", "global", "overall", "how is crypto doing"],
    examples=[{"currency": "usd"}],
    view=Card("market_cap"),
)
async def crypto_market(ctx: Context, currency: Currency = "usd") -> Market:
    """The value and trading volume of the whole crypto market, and Bitcoin's share of it.

    Args:
        currency: The code of the currency to measure in, such as "usd" or "eur".
    """
    market = exact_json(await ctx.http.get("/global", cache=300))["data"]
    if currency not in market["total_market_cap"]:
        raise InvalidArguments(f"CoinGecko has no totals in {currency.upper()}. Try USD or EUR.")
    return Market(
        currency=currency.upper(),
        market_cap=round(market["total_market_cap"][currency]),
        volume_24h=round(market["total_volume"][currency]),
        market_cap_change_24h_percent=round(market["market_cap_change_percentage_24h_usd"], 2),
        bitcoin_share_percent=round(market["market_cap_percentage"]["btc"], 2),
        ether_share_percent=round(market["market_cap_percentage"]["eth"], 2),
        as_of=from_unix(market["updated_at"]),
    )


@plugin.tool(
    title="Fear and Greed Index",
    keywords=["sentiment", "panic", "bullish", "bearish", "scared"],
    examples=[{"days": 2}],
    cache=600,
    view=LineChart("readings", x="date", y=["value"]),
)
async def crypto_fear_greed(
    ctx: Context, days: Annotated[int, Field(ge=1, le=365)] = 7
) -> FearAndGreed:
    """The mood of the crypto market by day, from 0 (extreme fear) to 100 (extreme greed).

    Args:
        days: How many daily readings to give.
    """
    reply = (await ctx.http.get("https://api.alternative.me/fng/", params={"limit": days})).json()
    if error := reply["metadata"]["error"]:
        raise UpstreamError(f"alternative.me answered: {error}. Try again later.")
    readings = [
        Reading(
            date=from_unix(row["timestamp"]).date(),
            value=row["value"],
            mood=row["value_classification"],
        )
        for row in reversed(reply["data"])
    ]
    if not readings:
        raise UpstreamError("alternative.me sent no readings. Try again later.")
    return FearAndGreed(latest=readings[-1], readings=readings)


def to_trending(item: Row) -> TrendingCoin:
    figures = item.get("data", {})
    # The market value is text for display, such as "$521,967,819".
    dollars = re.fullmatch(r"\$([0-9][0-9,]*(\.[0-9]+)?)", figures.get("market_cap") or "")
    return TrendingCoin(
        **dict(to_coin(item)),
        price_usd=figures.get("price"),
        change_24h_percent=rounded(figures.get("price_change_percentage_24h", {}).get("usd")),
        market_cap_usd=to_amount(dollars and dollars[1].replace(",", "")) or None,
    )
