"""Reading the granted wallets through the chains' own plugins.

This is the only module that sees an address. What leaves it names a wallet instead.
"""

import re
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Literal

from pegboard import Context, EvmChain, ToolError, is_solana_address, map_all
from pegboard_portfolio.config import Config, normal
from pegboard_portfolio.models import Gap, Holding

# Bech32 has two lengths, and a Solana address that happens to start with "bc1" has neither.
BITCOIN = r"bc1([a-z0-9]{39}|[a-z0-9]{59})|[13][1-9A-HJ-NP-Za-km-z]{25,33}"
MOST_SOLANA_PAGES = 5

Chain = Literal[EvmChain, "solana", "bitcoin", "unknown"]


@dataclass
class Account:
    """One wallet on one chain, and what has been read of it."""

    wallet: str
    chain: Chain
    address: str = field(repr=False)
    holdings: list[Holding] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)

    async def ask(self, ctx: Context[Config], tool: str, **arguments: Any) -> Any:
        """A tool's data, or None with a gap noted, so that one failure does not lose the rest."""
        try:
            return await ctx.call(tool, address=self.address, **arguments)
        except ToolError as error:
            self.miss(f"{tool} failed: {error.message}")
            return None

    def hold(self, amount: str, symbol: str | None, token: str | None = None) -> None:
        if held := Decimal(amount):
            self.holdings.append(
                Holding(
                    wallet=self.wallet, chain=self.chain, token=token, symbol=symbol, amount=held
                )
            )

    def miss(self, reason: str, token: str | None = None) -> None:
        # A service's error may repeat the address, or its digits inside a request's data.
        if len(digits := self.address.removeprefix("0x")) > 20:
            reason = re.sub(f"(?i)(0x)?{re.escape(digits)}", "[its address]", reason)
        self.gaps.append(Gap(wallet=self.wallet, chain=self.chain, token=token, reason=reason))


async def read_wallets(ctx: Context[Config]) -> tuple[list[Holding], list[Gap]]:
    """Every balance that is not zero, and everything that could not be read."""
    # Without a grant, `ctx.wallets` raises an error that tells the user how to give one.
    # Keyed by address, so that one granted under two names is counted once.
    granted = {normal(address): (name, address) for name, address in ctx.wallets.items()}
    accounts = [
        Account(name, chain, address)
        for name, address in granted.values()
        for chain in chains_of(address, ctx.config)
    ]
    await map_all(lambda account: read_account(ctx, account), accounts)
    return (
        [holding for account in accounts for holding in account.holdings],
        [gap for account in accounts for gap in account.gaps],
    )


def chains_of(address: str, config: Config) -> list[Chain]:
    if address.startswith("0x"):
        return list(dict.fromkeys(config.chains))
    if re.fullmatch(BITCOIN, normal(address)):
        return ["bitcoin"]
    return ["solana" if is_solana_address(address) else "unknown"]


async def read_account(ctx: Context[Config], account: Account) -> None:
    match account.chain:
        case "unknown":
            account.miss("Its address is not an EVM, Solana or Bitcoin one. Correct the config.")
        case "bitcoin":
            if found := await account.ask(ctx, "bitcoin_address"):
                account.hold(found["balance_btc"], "BTC")
        case "solana":
            await read_solana(ctx, account)
        case chain:
            await read_evm(ctx, account, chain)


async def read_evm(ctx: Context[Config], account: Account, chain: EvmChain) -> None:
    if coin := await account.ask(ctx, "evm_balance", chain=chain):
        account.hold(coin["balance"], coin["symbol"])
    tokens = ctx.config.tokens_on(chain)
    if tokens and (
        found := await account.ask(ctx, "evm_token_balance", chain=chain, tokens=tokens)
    ):
        for row in found["balances"]:
            if row["error"]:
                account.miss(row["error"], row["token"])
            else:
                account.hold(row["balance"], row["symbol"], row["token"])


async def read_solana(ctx: Context[Config], account: Account) -> None:
    cursor = None
    tokens: dict[str, Any] = {}
    for _ in range(MOST_SOLANA_PAGES):
        page = await account.ask(ctx, "solana_wallet", names=False, limit=100, cursor=cursor)
        if not page:
            break
        if not cursor:
            account.hold(page["sol"], "SOL")
        tokens |= {row["mint"]: row for row in page["items"] if ctx.config.counts(row["mint"])}
        if not (cursor := page["next_cursor"]):
            break
    else:
        account.miss(f"Only its first {MOST_SOLANA_PAGES * 100} tokens were read.")
    for mint, row in tokens.items():
        if row["rescaled"]:
            account.miss("Its issuer scales the amount, so a price may be for another unit.", mint)
        else:
            account.hold(row["amount"], None, mint)
