"""Tools that read the chain."""

import json
import math
import re
from decimal import Decimal
from typing import Annotated, Any

from pydantic import Field

from pegboard import (
    EXACT,
    Card,
    Context,
    Cursor,
    Limit,
    Page,
    Table,
    UpstreamError,
    bad_cursor,
    from_base_units,
    from_unix,
    shorten,
    without_none,
)
from pegboard_solana.definition import Text, plugin
from pegboard_solana.models import (
    Account,
    Holding,
    Label,
    Network,
    PriorityFees,
    Token,
    Transaction,
    Wallet,
)
from pegboard_solana.services import (
    KNOWN_MINTS,
    Config,
    ask,
    checked_address,
    extensions_of,
    fetch_account,
    fetch_labels,
    fetch_mint,
    fetch_token_accounts,
    mint_of,
)

SIGNATURE = r"[1-9A-HJ-NP-Za-km-z]{64,88}"
SYSTEM_PROGRAM = "1" * 32
WALLET = "Ada" + "1" * 41


@plugin.tool(
    title="Wallet balances",
    keywords=["holdings", "how much", "funds", "coins", "bags"],
    examples=[{"address": WALLET}],
    view=Table("items", ["symbol", "amount", "mint", "verified"]),
)
async def solana_wallet(
    ctx: Context[Config],
    address: Text,
    names: bool = True,
    limit: Limit = 20,
    cursor: Cursor = None,
) -> Wallet:
    """The SOL and tokens that a Solana wallet holds. Staked SOL is left out.

    Args:
        address: The wallet's address.
        names: Look up the tokens' names and symbols.
    """
    address = checked_address(address)
    lamports = (await ask(ctx, "getBalance", address))["value"]
    held = holdings(await fetch_token_accounts(ctx, address))
    page = Wallet.of(held, limit, cursor, address=address, sol=from_base_units(lamports, 9))
    if names and page.items:
        labels = await fetch_labels(ctx, [item.mint for item in page.items])
        page.items = [
            item.model_copy(update=dict(labels.get(item.mint, {}))) for item in page.items
        ]
    return page


def holdings(accounts: list[dict[str, Any]]) -> list[Holding]:
    """One for each mint, however many accounts hold it. Indivisible ones, mostly NFTs, go last."""
    found: dict[str, Holding] = {}
    for account in sorted(accounts, key=lambda a: (not a["tokenAmount"]["decimals"], a["mint"])):
        mint, held = account["mint"], account["tokenAmount"]
        if amount := Decimal(held["uiAmountString"]):
            rescaled = amount != from_base_units(held["amount"], held["decimals"])
            holding = found.setdefault(mint, Holding(mint=mint, amount=Decimal(), rescaled=False))
            holding.amount = EXACT.add(holding.amount, amount)
            holding.rescaled |= rescaled  # rounding hides it in a very small balance
    return list(found.values())


@plugin.tool(
    title="Identify an address",
    keywords=["what is this address", "owner", "explorer", "solscan"],
    examples=[{"address": WALLET}],
    view=Card("kind"),
)
async def solana_account(ctx: Context[Config], address: Text) -> Account:
    """Whether a Solana address is a wallet, a token's mint, a token account or a program.

    Args:
        address: Any address.
    """
    address = checked_address(address)
    account, parsed = await fetch_account(ctx, address)
    if account["executable"]:
        kind = "program"
    elif parsed:
        kind = f"{account['data']['program']} {parsed['type']}"
    else:
        kind = "wallet" if account["owner"] == SYSTEM_PROGRAM else "program data"
    info = parsed["info"] if parsed.get("type") == "account" else {}
    return Account(
        address=address,
        kind=kind,
        sol=from_base_units(account["lamports"], 9),
        owner_program=account["owner"],
        mint=info.get("mint"),
        wallet=info.get("owner"),
    )


@plugin.tool(
    title="Token details",
    keywords=["mint authority", "decimals", "token-2022", "renounced", "what token is this"],
    examples=[{"token": "USDC"}],
    cache=60,
    view=Card("symbol"),
)
async def solana_token(ctx: Context[Config], token: Text) -> Token:
    """A Solana token's name and supply, and who can mint more or freeze its holders.

    Args:
        token: Its mint address, or "USDC".
    """
    mint = mint_of(token)
    info = await fetch_mint(ctx, mint)
    # The mint that wraps SOL keeps no count, and always says zero.
    supply = (
        None if mint == KNOWN_MINTS["SOL"] else from_base_units(info["supply"], info["decimals"])
    )
    return Token(
        **dict((await fetch_labels(ctx, [mint])).get(mint, Label())),
        mint=mint,
        decimals=info["decimals"],
        supply=supply,
        mint_authority=info["mintAuthority"],
        freeze_authority=info["freezeAuthority"],
        extensions=extensions_of(info),
    )


@plugin.tool(
    title="Recent transactions",
    keywords=["history", "activity", "signatures", "failed", "last used"],
    examples=[{"address": WALLET, "limit": 2}],
    view=Table("items", ["time", "succeeded", "signature"]),
)
async def solana_transactions(
    ctx: Context[Config], address: Text, limit: Limit = 10, cursor: Cursor = None
) -> Page[Transaction]:
    """The transactions that name a Solana address, newest first, and whether each went through.

    Args:
        address: Any address. Tokens sent to a wallet may show only under its token account.
    """
    if cursor and not re.fullmatch(SIGNATURE, cursor):
        raise bad_cursor()
    options = without_none({"limit": limit + 1, "before": cursor or None})
    rows = await ask(ctx, "getSignaturesForAddress", checked_address(address), options)
    items = [
        Transaction(
            signature=row["signature"],
            time=from_unix(row["blockTime"]) if row["blockTime"] else None,
            slot=row["slot"],
            succeeded=row["err"] is None,
            error=None if row["err"] is None else json.dumps(row["err"]),
            memo=row["memo"] and shorten(row["memo"], 200),
        )
        for row in rows[:limit]
    ]
    return Page(items=items, next_cursor=items[-1].signature if len(rows) > limit else None)


@plugin.tool(
    title="Network status",
    keywords=["tps", "outage", "down", "speed", "throughput"],
    examples=[{}],
    cache=10,
    view=Card("epoch"),
)
async def solana_network(ctx: Context[Config]) -> Network:
    """How busy Solana is: its slot, its epoch, and transactions a second over five minutes."""
    epoch = await ask(ctx, "getEpochInfo")
    samples = await ask(ctx, "getRecentPerformanceSamples", 5)
    seconds = sum(sample["samplePeriodSecs"] for sample in samples)

    def rate(field: str) -> int | None:
        counts = [sample.get(field) for sample in samples]
        return round(sum(counts) / seconds) if seconds and None not in counts else None

    return Network(
        slot=epoch["absoluteSlot"],
        epoch=epoch["epoch"],
        epoch_percent_done=round(100 * epoch["slotIndex"] / epoch["slotsInEpoch"], 1),
        transactions_per_second=rate("numTransactions"),
        non_vote_per_second=rate("numNonVoteTransactions"),
    )


@plugin.tool(
    title="Priority fees",
    keywords=["gas", "congestion", "compute unit price", "tip", "not landing"],
    examples=[{}],
    cache=5,
    view=Card("median"),
)
async def solana_priority_fees(
    ctx: Context[Config], accounts: Annotated[list[Text], Field(max_length=128)] | None = None
) -> PriorityFees:
    """The lowest priority fee that got a transaction into recent Solana blocks.

    Args:
        accounts: The accounts that yours will write to, such as a pool. Without them the answer
            is the floor for the whole network, which is often zero.
    """
    addresses = [checked_address(address) for address in accounts or ()]
    rows = await ask(ctx, "getRecentPrioritizationFees", addresses)
    if not (fees := sorted(row["prioritizationFee"] for row in rows)):
        raise UpstreamError("The node has no recent fees. Try again later, or set another `node`.")
    median, p75, p95 = (fees[math.ceil(len(fees) * rank / 100) - 1] for rank in (50, 75, 95))
    return PriorityFees(blocks=len(fees), median=median, p75=p75, p95=p95)
