"""What a node cannot tell: an address's history, and a contract's source."""

import json
import re
from typing import Any

from pegboard import (
    Context,
    EvmChain,
    NotConfigured,
    Page,
    PermissionDenied,
    RateLimitExceeded,
    UpstreamError,
    bad_cursor,
    chain_id,
    from_base_units,
    from_unix,
    shorten,
)
from pegboard_evm.chains import NETWORKS, Config
from pegboard_evm.models import Contract, Transfer

ACTIONS = {"coin": "txlist", "token": "tokentx", "internal": "txlistinternal"}


async def ask(ctx: Context[Config], chain: EvmChain, **params: Any) -> list[dict[str, Any]]:
    if not ctx.has_key():
        raise NotConfigured(
            "This needs an Etherscan key. Run `pegboard login evm` to set `token`, or set "
            "ETHERSCAN_API_KEY."
        )
    body = (await ctx.http.get("/api", params={"chainid": chain_id(chain), **params})).json()
    # Every answer is HTTP 200, and an empty list has status "0", as an error does.
    empty = body["result"] == [] and re.fullmatch(r"No .+ found", body["message"])
    if (body["status"] == "1" and isinstance(body["result"], list)) or empty:
        rows: list[dict[str, Any]] = body["result"]
        return rows
    reason = str(body["result"] or body["message"]).rstrip(".")
    said, words = f"Etherscan refused: {reason}.", reason.lower()
    if "limit reached" in words or "too many" in words:
        raise RateLimitExceeded(f"{said} Wait, then try again.")
    if "api key" in words:
        raise NotConfigured(f"{said} Run `pegboard login evm`.")
    if "not supported for this chain" in words:
        raise PermissionDenied(f"{said} The tools that use a node still work on {chain}.")
    raise UpstreamError(f"{said} Check the arguments, or try again later.")


async def list_transfers(
    ctx: Context[Config], address: str, chain: EvmChain, kind: str, limit: int, cursor: str | None
) -> Page[Transfer]:
    # Pages are counted from the newest row, so the cursor fixes that row's block and their size.
    newest, page = None, 1
    if cursor:
        if not (found := re.fullmatch(r"([0-9]{1,12})-([0-9]{1,5})-([1-9][0-9]?|100)", cursor)):
            raise bad_cursor()
        newest, page, limit = map(int, found.groups())
    paging = {"sort": "desc", "endblock": newest, "page": page, "offset": limit}
    rows = await ask(ctx, chain, module="account", action=ACTIONS[kind], address=address, **paging)
    more = len(rows) == limit
    return Page(
        items=[read_transfer(row, chain, is_token=kind == "token") for row in rows],
        next_cursor=f"{newest or rows[0]['blockNumber']}-{page + 1}-{limit}" if more else None,
    )


def read_transfer(row: dict[str, Any], chain: EvmChain, *, is_token: bool) -> Transfer:
    decimals = row["tokenDecimal"] if is_token else "18"
    return Transfer(
        time=from_unix(row["timeStamp"]),
        transaction=row["hash"],
        sender=row["from"],
        recipient=row["to"] or row["contractAddress"] or None,
        token=row["contractAddress"] if is_token else None,
        symbol=(shorten(row["tokenSymbol"], 60) or None) if is_token else NETWORKS[chain].coin,
        amount=from_base_units(row["value"], int(decimals)) if decimals else None,
        base_units=row["value"],
        failed=not is_token and row["isError"] == "1",  # a failed call leaves no token transfer
    )


async def add_source(ctx: Context[Config], chain: EvmChain, contract: Contract) -> None:
    rows = await ask(
        ctx, chain, module="contract", action="getsourcecode", address=contract.address
    )
    source = rows[0]
    contract.verified = bool(source["SourceCode"])
    contract.runs_code_of = contract.runs_code_of or source["Implementation"] or None
    if contract.verified:
        contract.name, contract.compiler = source["ContractName"], source["CompilerVersion"]
        contract.functions = [
            f"{item['name']}({','.join(given['type'] for given in item['inputs'])})"
            for item in json.loads(source["ABI"])
            if item["type"] == "function"
            and item.get("stateMutability") not in ("view", "pure")
            and not item.get("constant")
        ][:60]
