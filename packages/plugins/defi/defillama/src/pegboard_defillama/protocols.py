"""Tools for what protocols and chains hold and earn."""

from datetime import datetime
from decimal import Decimal
from typing import Literal

from pegboard import (
    Card,
    Context,
    Cursor,
    Limit,
    NotFound,
    Table,
    best_match,
    fold,
    from_unix,
    rounded,
    shorten,
    whole,
)
from pegboard_defillama import service
from pegboard_defillama.definition import Name, plugin
from pegboard_defillama.figures import (
    change_over,
    is_chain,
    largest_first,
    slug_of,
    spellings,
)
from pegboard_defillama.models import (
    Chain,
    Flow,
    Flows,
    Hack,
    Protocol,
    ProtocolRow,
    Ranking,
)


@plugin.tool(
    title="Largest DeFi protocols",
    keywords=["biggest", "top", "ranking", "lending", "liquid staking", "total value locked"],
    examples=[{"category": "Lending", "limit": 2}],
    timeout=60,
    view=Table("items"),
)
async def defillama_protocols(
    ctx: Context,
    category: Name | None = None,
    chain: Name | None = None,
    limit: Limit = 15,
    cursor: Cursor = None,
) -> Ranking[ProtocolRow]:
    """The DeFi apps that hold the most deposits (TVL). Each version of an app has its own row.

    Args:
        category: Such as "Lending", "Dexs" or "Liquid Staking".
        chain: Count only what is held on this chain, such as "Base". Changes are then unknown.
    """
    listed, as_of = await service.fetch_protocols(ctx)
    if category:
        categories = spellings(category, (row.category for row in listed), "category")
        rows = [row for row in listed if row.category in categories]
    else:
        rows = [row for row in listed if row.category != "CEX"]
    chains: set[str] = set()
    if chain:
        chains = spellings(chain, (name for row in listed for name in row.chains or ()), "chain")
        rows = [row for row in rows if chains.intersection(row.chains or ())]

    def tvl(row: service.ListedProtocol) -> Decimal | None:
        on_chain = (amount for name, amount in row.by_chain.items() if name in chains)
        return next(on_chain, None) if chain else row.tvl

    ranked = [
        ProtocolRow(
            name=row.name,
            slug=row.slug,
            category=row.category,
            tvl_usd=whole(tvl(row)),
            change_1d_percent=None if chain else rounded(row.change_1d),
            change_7d_percent=None if chain else rounded(row.change_7d),
        )
        for row in largest_first(rows, tvl)
    ]
    return Ranking.of(ranked, limit, cursor, as_of=as_of)


@plugin.tool(
    title="One DeFi protocol",
    keywords=["total value locked", "aave", "uniswap", "exploit", "growing", "outflows"],
    examples=[{"name": "Aave"}],
    timeout=90,
    view=Card("name"),
)
async def defillama_protocol(ctx: Context, name: Name) -> Protocol:
    """How much is deposited in one DeFi app, on which chains, its trend, and its known hacks.

    Args:
        name: Its name or slug. "Aave" is all its versions together, and "Aave V3" is one.
    """
    slug, rivals = slug_of(name), []
    try:
        detail = await service.fetch_protocol(ctx, slug)
    except NotFound:
        listed, _ = await service.fetch_protocols(ctx)
        ranked = largest_first(listed, lambda row: row.tvl)
        choice = best_match(name, ranked, lambda row: (row.name, row.symbol), what="protocol")
        slug = choice.best.slug or slug_of(choice.best.name)
        rivals = [row.name for row in choice.rivals]
        detail = await service.fetch_protocol(ctx, slug)

    series = sorted(detail.series or (), key=lambda point: point.date)
    chains = [
        Chain(name=n, tvl_usd=whole(tvl)) for n, tvl in detail.by_chain.items() if is_chain(n)
    ]
    hacks = [
        Hack(date=from_unix(hack.date).date(), technique=hack.technique, lost_usd=hack.amount)
        for hack in largest_first(detail.hacks or (), lambda hack: hack.date)[:5]
    ]
    return Protocol(
        name=detail.name,
        slug=slug,
        description=detail.description and shorten(detail.description, 400),
        url=detail.url,
        tvl_usd=whole(series[-1].tvl) if series else None,
        as_of=from_unix(series[-1].date) if series else None,
        change_7d_percent=change_over(series, 7),
        change_30d_percent=change_over(series, 30),
        staking_usd=whole(detail.by_chain.get("staking")),
        borrowed_usd=whole(detail.by_chain.get("borrowed")),
        largest_chains=largest_first(chains, lambda chain: chain.tvl_usd)[:10],
        chain_count=len(chains),
        hacks=None if detail.hacks is None else hacks,
        other_matches=rivals,
    )


@plugin.tool(
    title="Largest chains",
    keywords=["biggest", "layer 2", "networks", "ecosystem", "total value locked", "l2"],
    examples=[{"limit": 2}],
    view=Table("items"),
)
async def defillama_chains(
    ctx: Context, name: Name | None = None, limit: Limit = 15, cursor: Cursor = None
) -> Ranking[Chain]:
    """Blockchains ranked by how much is deposited in their DeFi apps (TVL).

    Args:
        name: Only this chain, such as "Solana".
    """
    rows, as_of = await service.fetch(ctx, "/v2/chains", list[service.ListedChain])
    if name:
        names = spellings(name, (row.name for row in rows), "chain")
        rows = [row for row in rows if row.name in names]
    chains = [Chain(name=row.name, tvl_usd=whole(row.tvl)) for row in rows]
    ranked = largest_first(chains, lambda chain: chain.tvl_usd)
    return Ranking.of(ranked, limit, cursor, as_of=as_of)


@plugin.tool(
    title="Protocol fees and revenue",
    keywords=["earnings", "profitable", "income", "makes the most money"],
    examples=[{"measure": "revenue", "limit": 2}],
    timeout=60,
    view=Table("items"),
)
async def defillama_fees(
    ctx: Context,
    measure: Literal["fees", "revenue"] = "fees",
    chain: Name | None = None,
    name: Name | None = None,
    limit: Limit = 15,
    cursor: Cursor = None,
) -> Flows:
    """The crypto apps and chains that take in the most fees, by day, week and month.

    Args:
        measure: "fees" is all that users pay; "revenue" is the part that the protocol keeps.
        chain: Count only this chain, such as "Solana".
        name: Only those with this in their name.
    """
    fetched = await service.fetch_overview(ctx, "fees", chain, dataType=f"daily{measure.title()}")
    return flows(*fetched, name, limit, cursor)


@plugin.tool(
    title="DEX trading volume",
    keywords=["swaps", "busiest", "market share", "most traded", "dex ranking"],
    examples=[{"chain": "Solana", "limit": 2}],
    timeout=60,
    view=Table("items"),
)
async def defillama_dex_volume(
    ctx: Context,
    chain: Name | None = None,
    name: Name | None = None,
    limit: Limit = 15,
    cursor: Cursor = None,
) -> Flows:
    """Decentralised exchanges ranked by trading volume, by day, week and month.

    Args:
        chain: Count only this chain, such as "Solana".
        name: Only those with this in their name.
    """
    return flows(*await service.fetch_overview(ctx, "dexs", chain), name, limit, cursor)


def flows(
    overview: service.Overview, as_of: datetime, name: str | None, limit: int, cursor: str | None
) -> Flows:
    ranked = [
        Flow(
            name=row.name,
            category=row.category,
            usd_24h=whole(row.total24h),
            usd_7d=whole(row.total7d),
            usd_30d=whole(row.total30d),
        )
        for row in largest_first(overview.protocols, lambda row: row.total24h)
        if fold(name or "") in fold(row.name)
    ]
    return Flows.of(ranked, limit, cursor, as_of=as_of, market_usd_24h=whole(overview.total24h))
