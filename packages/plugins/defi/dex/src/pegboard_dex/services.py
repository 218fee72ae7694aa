"""Reading pools from DEX Screener and GeckoTerminal."""

import decimal
from decimal import Decimal
from typing import Any

from pegboard import (
    Context,
    cursor_number,
    exact_json,
    from_unix,
    shorten,
    to_amount,
    utc_now,
    whole,
)
from pegboard_dex.models import Pool, Pools, Token, warning_for
from pegboard_dex.names import chain_name, network_name, same_address

GECKO = "https://api.geckoterminal.com/api/v2"
GECKO_PAGE, GECKO_MOST = 20, 200
FOUR_DIGITS = decimal.Context(prec=4)


def screener_figure(pair: dict[str, Any], group: str, name: str) -> Decimal | None:
    return to_amount((pair.get(group) or {}).get(name))


def screener_token(pairs: list[dict[str, Any]]) -> Token:
    """The token that all these pairs have as their base."""

    def total(group: str, name: str) -> Decimal | None:
        known = [n for pair in pairs if (n := screener_figure(pair, group, name)) is not None]
        return sum(known, Decimal(0)) if known else None

    token, volume = pairs[0]["baseToken"], total("volume", "h24")
    return Token(
        chain=pairs[0]["chainId"],
        address=token["address"],
        symbol=shorten(token["symbol"], 30),
        name=shorten(token["name"], 60),
        pools=len(pairs),
        volume_24h_usd=whole(volume),
        warning=warning_for(total("liquidity", "usd"), volume),
    )


def screener_pool(pair: dict[str, Any], token: str) -> Pool:
    """A pair, priced for `token`. The service's own figures are always for the base token."""
    base, quote = pair["baseToken"], pair["quoteToken"]
    price, change = to_amount(pair.get("priceUsd")), screener_figure(pair, "priceChange", "h24")
    if not same_address(token, base["address"]):
        in_quote = to_amount(pair.get("priceNative"))
        # Both come with as few as four digits.
        price = FOUR_DIGITS.divide(price, in_quote) if price and in_quote else None
        change = None
    liquidity = screener_figure(pair, "liquidity", "usd")
    volume = screener_figure(pair, "volume", "h24")
    created = pair.get("pairCreatedAt")
    return Pool(
        chain=pair["chainId"],
        dex=pair["dexId"],
        pool=pair["pairAddress"],
        pair=shorten(f"{base['symbol']} / {quote['symbol']}", 60),
        token=token,
        price_usd=price,
        change_24h_percent=None if change is None else float(change),
        liquidity_usd=whole(liquidity),
        volume_24h_usd=whole(volume),
        created=from_unix(created / 1000) if created else None,
        warning=warning_for(liquidity, volume),
    )


def gecko_pool(row: dict[str, Any]) -> Pool:
    pool, related = row["attributes"], row["relationships"]
    # Ids are "network_address", and either part can hold an underscore.
    network = row["id"][: -len(pool["address"]) - 1]
    # A pool that has not been measured yet is given a reserve of zero.
    liquidity = to_amount(pool["reserve_in_usd"]) or None
    volume = to_amount(pool["volume_usd"]["h24"])
    return Pool(
        chain=chain_name(network),
        dex=related["dex"]["data"]["id"],
        pool=pool["address"],
        pair=shorten(pool["name"], 60),
        token=related["base_token"]["data"]["id"].removeprefix(f"{network}_"),
        price_usd=pool["base_token_price_usd"],
        change_24h_percent=pool["price_change_percentage"]["h24"],
        liquidity_usd=whole(liquidity),
        volume_24h_usd=whole(volume),
        created=pool["pool_created_at"],
        warning=warning_for(liquidity, volume),
    )


async def gecko_pools(
    ctx: Context, listing: str, chain: str | None, limit: int, cursor: str | None
) -> Pools:
    start = cursor_number(cursor)
    pages_before, skip = divmod(start, GECKO_PAGE)
    reply = await ctx.http.get(
        GECKO + "/networks/{listing}",
        path={"listing": [network_name(chain), listing] if chain else listing},
        params={"page": pages_before + 1},
        cache=30,
    )
    rows = exact_json(reply)["data"]
    pools = [gecko_pool(row) for row in rows[skip : skip + limit]]
    end = start + len(pools)
    more = skip + limit < len(rows) or (len(rows) == GECKO_PAGE and end < GECKO_MOST)
    return Pools(items=pools, next_cursor=str(end) if more else None, as_of=utc_now())
