"""A transaction, put together from its receipt, its block and its logs."""

from typing import Any

from pegboard import (
    NotFound,
    ToolError,
    UpstreamError,
    from_base_units,
    from_unix,
    map_all,
    shorten,
)
from pegboard_evm.chains import NETWORKS
from pegboard_evm.models import Movement, Transaction
from pegboard_evm.node import Node, coins, is_revert

TRANSFER_EVENT = "0xddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef"
MOST_TRANSFERS = 20


async def read_transaction(node: Node, hash: str) -> Transaction:
    sent = await node.ask("eth_getTransactionByHash", hash)
    if sent is None:
        raise NotFound(
            f"The {node.chain} node knows no such transaction. It may be on another chain, "
            "dropped, or older than the node keeps. Check the hash and the chain."
        )
    result = Transaction(
        chain=node.chain,
        hash=hash,
        status="pending" if sent["blockNumber"] is None else "unknown",
        sender=sent["from"],
        recipient=sent.get("to"),
        value=coins(int(sent["value"], 16)),
        symbol=NETWORKS[node.chain].coin,
    )
    if (receipt := await node.ask("eth_getTransactionReceipt", hash)) is None:
        return result

    result.block = int(receipt["blockNumber"], 16)
    result.fee = coins(fee_paid(receipt))
    if block := await node.ask("eth_getBlockByNumber", receipt["blockNumber"], False):
        result.time = from_unix(int(block["timestamp"], 16))
    match receipt.get("status"):  # receipts had none until October 2017
        case "0x1":
            result.status, result.created_contract = "succeeded", receipt.get("contractAddress")
        case "0x0":
            result.status = "failed"
            result.likely_reason = await revert_reason(node, sent, result.block)
        case _:
            result.status = "unknown"
    logs = [log for log in receipt["logs"] if is_token_transfer(log)]
    result.token_transfer_count = len(logs)
    result.token_transfers = await map_all(lambda log: movement(node, log), logs[:MOST_TRANSFERS])
    return result


def fee_paid(receipt: dict[str, Any]) -> int:
    """Gas, and what only some receipts have: the price of blobs and a rollup's fee for data."""
    gas = int(receipt["gasUsed"], 16) * int(receipt["effectiveGasPrice"], 16)
    blobs, blob_price, data = (
        int(receipt.get(name) or "0x0", 16) for name in ("blobGasUsed", "blobGasPrice", "l1Fee")
    )
    return gas + blobs * blob_price + data


def is_token_transfer(log: dict[str, Any]) -> bool:
    """An NFT's transfer has the same event, with its id as a fourth topic."""
    return len(log["topics"]) == 3 and log["topics"][0] == TRANSFER_EVENT and len(log["data"]) == 66


async def movement(node: Node, log: dict[str, Any]) -> Movement:
    units = int(log["data"], 16)
    try:
        symbol, decimals = await node.token_units(log["address"])
        amount = from_base_units(units, decimals)
    except ToolError:
        symbol, amount = None, None
    return Movement(
        sender=f"0x{log['topics'][1][-40:]}",
        recipient=f"0x{log['topics'][2][-40:]}",
        token=log["address"],
        symbol=symbol,
        amount=amount,
        base_units=str(units),
    )


async def revert_reason(node: Node, sent: dict[str, Any], block: int) -> str | None:
    """A receipt gives no reason, so the call is simulated. That needs the old block's state."""
    call = {name: sent.get(name) for name in ("from", "to", "value", "gas")}
    try:
        await node.ask("eth_call", call | {"data": sent["input"]}, hex(block - 1))
    except ToolError as error:
        if isinstance(error, UpstreamError) and is_revert(error):
            return shorten(str(error.details["message"]), 300)
    return None
