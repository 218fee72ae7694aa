"""Finding the coins that people name, in few requests, since keyless callers get very few."""

import math
from collections import defaultdict
from typing import Any

from pegboard import Choice, Context, NotFound, fold, json_list, rounded
from pegboard_crypto.models import Coin, Quote

Row = dict[str, Any]
MOST_RIVALS = 3


async def find_coins(ctx: Context, names: list[str], currency: str) -> dict[str, Choice[Row]]:
    """The market row for each name that is known, in at most three requests for all of them."""
    words = {name: fold(name).removeprefix("$") for name in names}
    # A comma would be read as two names, and a blank as no filter at all.
    wanted = sorted({word for word in words.values() if word and "," not in word})

    rows = await fetch_rows(ctx, currency)
    names_of_largest = {fold(row[field]) for row in rows for field in ("id", "name")}
    tickers_of_largest = {fold(row["symbol"]) for row in rows}
    tickers = [
        word for word in wanted if word in tickers_of_largest or word not in names_of_largest
    ]
    ids = [as_id(word) for word in tickers if word not in tickers_of_largest]
    if tickers:
        rows += await fetch_rows(ctx, currency, symbols=",".join(tickers), include_tokens="all")
    if ids:
        rows += await fetch_rows(ctx, currency, ids=",".join(ids))

    ranked = sorted({row["id"]: row for row in rows}.values(), key=standing)
    called = defaultdict(list)
    for row in ranked:
        for key in {row["id"], as_id(fold(row["symbol"])), as_id(fold(row["name"]))}:
            called[key].append(row)
    found = {}
    for name, word in words.items():
        # Exact matches only: the price of a coin with a similar name is a wrong price.
        if word and (matches := called[as_id(word)]):
            found[name] = Choice(matches[0], matches[1 : 1 + MOST_RIVALS])
    if not found:
        raise NotFound(
            f"Unknown coin: CoinGecko has none called {', '.join(map(repr, names))}. "
            "Find its id with crypto_search."
        )
    return found


async def fetch_rows(ctx: Context, currency: str, **filters: str) -> list[Row]:
    """The 250 largest coins that pass the filters, wrapped and staked ones included."""
    params = {"vs_currency": currency, "per_page": 250, "include_rehypothecated": True, **filters}
    return json_list(await ctx.http.get("/coins/markets", params=params, cache=60))


def as_id(word: str) -> str:
    return word.replace(" ", "-")


def standing(row: Row) -> float:
    """Wrapped and staked coins have no ordinary rank, and must still beat their imitators."""
    return row.get("market_cap_rank_with_rehypothecated") or row["market_cap_rank"] or math.inf


def to_coin(row: Row) -> Coin:
    return Coin(
        id=row["id"], symbol=row["symbol"].upper(), name=row["name"], rank=row["market_cap_rank"]
    )


def to_quote(row: Row) -> Quote:
    return Quote(
        **dict(to_coin(row)),
        price=row["current_price"],
        change_24h_percent=rounded(row["price_change_percentage_24h"]),
        market_cap=row["market_cap"] or None,  # zero when the supply is not known
        volume_24h=row["total_volume"],
        as_of=row["last_updated"],
    )
