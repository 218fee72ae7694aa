"""DefiLlama's replies, cut down while they are decoded.

One protocol can be 30 MB of daily token balances. msgspec skips every field that is not declared
here without building it, where `json.loads` would take several times the reply's size.
"""

from datetime import datetime
from decimal import Decimal
from typing import TypeVar

import msgspec
from msgspec import Struct, field

from pegboard import Context, NotFound, UpstreamError, in_thread, utc_now

T = TypeVar("T")
KEPT_SECONDS = 300
LARGEST_REPLY = 80_000_000


class ListedProtocol(Struct):
    name: str
    slug: str | None = None
    tvl: Decimal | None = None
    symbol: str | None = None
    category: str | None = None
    chains: list[str] | None = None
    by_chain: dict[str, Decimal | None] = field(name="chainTvls", default_factory=dict)
    change_1d: float | None = None
    change_7d: float | None = None


class Point(Struct):
    date: float
    tvl: Decimal | None = field(name="totalLiquidityUSD")


class Incident(Struct):
    date: float
    technique: str | None = None
    amount: Decimal | None = None


class ProtocolDetail(Struct):
    name: str
    series: list[Point] | None = field(name="tvl")
    by_chain: dict[str, Decimal | None] = field(name="currentChainTvls", default_factory=dict)
    description: str | None = None
    url: str | None = None
    hacks: list[Incident] | None = None


class ListedChain(Struct):
    name: str
    tvl: Decimal | None


class ListedPool(Struct, rename="camel"):
    pool: str
    chain: str
    project: str
    symbol: str
    tvl_usd: Decimal
    apy: float | None
    apy_base: float | None = None
    apy_reward: float | None = None
    apy_mean: float | None = field(name="apyMean30d", default=None)
    pool_meta: str | None = None
    stablecoin: bool | None = None
    il_risk: str | None = None
    outlier: bool | None = None


class PoolList(Struct):
    data: list[ListedPool]


class Supply(Struct):
    dollars: Decimal | None = field(name="peggedUSD", default=None)


class PeggedAsset(Struct, rename="camel"):
    name: str
    symbol: str
    circulating: Supply
    circulating_prev_week: Supply | int = 0  # the service's 0 means that it has no record
    peg_mechanism: str | None = None
    yield_bearing: bool = False
    price: Decimal | None = None

    @property
    def week_ago(self) -> Decimal | None:
        supply = self.circulating_prev_week
        return supply.dollars if isinstance(supply, Supply) else None


class PeggedList(Struct, rename="camel"):
    pegged_assets: list[PeggedAsset]


class Earner(Struct):
    name: str
    category: str | None = None
    total24h: Decimal | None = None
    total7d: Decimal | None = None
    total30d: Decimal | None = None


class Overview(Struct):
    protocols: list[Earner]
    total24h: Decimal | None = None


async def fetch(
    ctx: Context,
    url: str,
    shape: type[T],
    *,
    path: dict[str, str] | None = None,
    params: dict[str, str] | None = None,
) -> tuple[T, datetime]:
    """A reply in this shape, and when it was fetched. The reply's bytes are not kept."""

    async def download() -> tuple[T, datetime]:
        reply = await ctx.http.get(
            url, path=path or {}, params=params or {}, max_bytes=LARGEST_REPLY
        )
        value = await in_thread(lambda: msgspec.json.decode(reply.content, type=shape))
        return value, utc_now()

    return await ctx.remember(f"{url} {path} {params}", download, seconds=KEPT_SECONDS)


async def fetch_protocols(ctx: Context) -> tuple[list[ListedProtocol], datetime]:
    return await fetch(ctx, "/protocols", list[ListedProtocol])


async def fetch_protocol(ctx: Context, slug: str) -> ProtocolDetail:
    try:
        return (await fetch(ctx, "/protocol/{slug}", ProtocolDetail, path={"slug": slug}))[0]
    except UpstreamError as error:
        if error.details.get("status") != 400:
            raise
        raise NotFound(f"DefiLlama has no protocol {slug!r}. Try defillama_protocols.") from None


async def fetch_overview(
    ctx: Context, kind: str, chain: str | None, **params: str
) -> tuple[Overview, datetime]:
    url = f"/overview/{kind}" + ("/{chain}" if chain else "")
    params |= {"excludeTotalDataChart": "true", "excludeTotalDataChartBreakdown": "true"}
    return await fetch(ctx, url, Overview, path={"chain": chain} if chain else None, params=params)
