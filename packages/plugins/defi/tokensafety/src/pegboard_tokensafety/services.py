"""Requests to GoPlus and RugCheck. No failure may be taken for a clean result."""

from typing import Any, Literal

from pegboard import (
    Context,
    EvmChain,
    InvalidArguments,
    NotFound,
    RateLimitExceeded,
    ToolError,
    UpstreamError,
    chain_id,
    exact_json,
    is_evm_address,
    is_solana_address,
)

Chain = Literal[EvmChain, "solana"]
UNKNOWN = "The answer is unknown; do not take it as safe."
# GoPlus sends these with HTTP 200.
FAILURES: dict[int, tuple[type[ToolError], str]] = {
    2: (UpstreamError, "It is still gathering data, so try again in 15 s."),
    2004: (InvalidArguments, "Check the address."),
    2018: (InvalidArguments, "It does not cover this chain."),
    2020: (NotFound, "Check the address and the chain."),
    2021: (NotFound, "Check the address and the chain."),
    4029: (RateLimitExceeded, "Try again in a minute."),
}


def goplus_chain(chain: Chain) -> int | str:
    return chain if chain == "solana" else chain_id(chain)


def checked_address(text: str, chain: Chain) -> str:
    """The address as GoPlus keys its replies."""
    text = text.strip()
    if chain == "solana" and is_solana_address(text):
        return text
    if chain != "solana" and is_evm_address(text):
        return text.lower()
    raise InvalidArguments(
        f"That is not an address on {chain}. Check the chain. A ticker will not do, since any "
        "token can take any ticker."
    )


async def get(ctx: Context, url: str, /, **params: Any) -> Any:
    try:
        return exact_json(await ctx.http.get(url, params=params))
    except ToolError as error:
        error.message += f" {UNKNOWN}"
        raise


async def goplus(ctx: Context, url: str, /, **params: Any) -> Any:
    body = await get(ctx, url, **params)
    if body["code"] != 1:
        error, remedy = FAILURES.get(body["code"], (UpstreamError, "Try again later."))
        raise error(f"GoPlus answered {body['code']}: {body.get('message')}. {remedy} {UNKNOWN}")
    if body.get("result") is None:
        raise NotFound(f"GoPlus has no record of that. {UNKNOWN}")
    return body["result"]


async def goplus_token(ctx: Context, address: str, chain: Chain) -> dict[str, Any]:
    url = "/v1/solana/token_security"
    if chain != "solana":
        url = f"/v1/token_security/{chain_id(chain)}"
    token: dict[str, Any] | None = (await goplus(ctx, url, contract_addresses=address)).get(address)
    if not token:
        raise NotFound(f"GoPlus knows no token {address} on {chain}. Check the chain. {UNKNOWN}")
    return token


async def rugcheck(ctx: Context, mint: str, report: str) -> dict[str, Any]:
    body: dict[str, Any] = await get(ctx, f"https://api.rugcheck.xyz/v1/tokens/{mint}/{report}")
    if "risks" not in body:
        raise UpstreamError(f"RugCheck sent no report. Try again later. {UNKNOWN}")
    return body
