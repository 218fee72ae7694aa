"""Requests to a Solana node and to Jupiter."""

from typing import Annotated, Any

from pydantic import BaseModel, Field, SecretStr

from pegboard import (
    Context,
    Env,
    InvalidArguments,
    NotConfigured,
    NotFound,
    ToolError,
    is_solana_address,
    json_list,
    json_rpc,
    map_all,
    shorten,
)
from pegboard_solana.models import Label

PUBLIC_NODE = "api.mainnet-beta.solana.com"
MAINNET_GENESIS = "5eykt4UsFv8P8NJdTREpY1vzqKqZKvdpKuc147dw2N9d"
TOKEN_PROGRAMS = [
    "TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA",
    "TokenzQdBNbLqP5VEhdkAS6EPFLC1PHnBqCXEpPxuEb",
]
KNOWN_MINTS = {
    "SOL": "So11111111111111111111111111111111111111112",
    "USDC": "EPjFWdd5AufqSSqeM2qN1xzybapC8G4wEGGkZwyTDt1v",
}
PARSED = {"encoding": "jsonParsed"}


class Config(BaseModel):
    node: Annotated[SecretStr | None, Env("SOLANA_RPC_URL")] = Field(
        default=None, description="Your own mainnet node's URL, in place of the public one."
    )


def checked_address(text: str) -> str:
    if not is_solana_address(text.strip()):
        # Not repeated in the message, because it may be a private key pasted by mistake.
        raise InvalidArguments(
            "That is not a Solana address. Give 32 to 44 base58 characters, in their exact case. "
            "Any token can take any ticker, so name a token by its mint address."
        )
    return text.strip()


def mint_of(token: str) -> str:
    return KNOWN_MINTS.get(token.strip().upper()) or checked_address(token)


async def ask(ctx: Context[Config], method: str, *params: Any) -> Any:
    return await json_rpc(ctx, await node_url(ctx), method, *params)


async def node_url(ctx: Context[Config]) -> str:
    if not ctx.config.node:
        return f"https://{PUBLIC_NODE}"
    url = ctx.config.node.get_secret_value()
    # SOLANA_RPC_URL often points at devnet, whose free SOL would pass for the real thing.
    genesis = await ctx.remember(
        "genesis", lambda: json_rpc(ctx, url, "getGenesisHash"), seconds=3600
    )
    if genesis != MAINNET_GENESIS:
        raise NotConfigured(
            "That node is not on Solana's mainnet. Correct `node` or SOLANA_RPC_URL."
        )
    return url


async def fetch_account(ctx: Context[Config], address: str) -> tuple[dict[str, Any], Any]:
    """An account, and its data if the node can parse that."""
    account = (await ask(ctx, "getAccountInfo", address, PARSED))["value"]
    if account is None:
        raise NotFound(f"{address} has no account: it is unfunded or closed. Check the address.")
    return account, account["data"]["parsed"] if isinstance(account["data"], dict) else {}


async def fetch_mint(ctx: Context[Config], mint: str) -> dict[str, Any]:
    _, parsed = await fetch_account(ctx, mint)
    if parsed.get("type") != "mint":
        raise InvalidArguments(f"{mint} is not a token's mint. solana_account tells what it is.")
    info: dict[str, Any] = parsed["info"]
    return info


def extensions_of(mint: dict[str, Any]) -> list[str]:
    return [item["extension"] for item in mint.get("extensions", ())]


async def fetch_token_accounts(ctx: Context[Config], owner: str) -> list[dict[str, Any]]:
    """Each of the two token programs knows only its own accounts."""
    replies = await map_all(
        lambda program: ask(ctx, "getTokenAccountsByOwner", owner, {"programId": program}, PARSED),
        TOKEN_PROGRAMS,
    )
    return [row["account"]["data"]["parsed"]["info"] for reply in replies for row in reply["value"]]


async def fetch_labels(ctx: Context[Config], mints: list[str]) -> dict[str, Label]:
    """Names by mint. Amounts are right without them, so a failure leaves them unknown."""
    try:
        reply = await ctx.http.get(
            "/tokens/v2/search", params={"query": ",".join(mints)}, cache=600
        )
    except ToolError as error:
        ctx.log.warning("Token names are unavailable: %s", error.message)
        return {}
    return {
        row["id"]: Label(
            name=shorten(row["name"], 60),
            symbol=shorten(row["symbol"], 30),
            verified=row.get("isVerified"),
        )
        for row in json_list(reply)
    }
