"""Bitcoin, read through mempool.space. Nothing here signs."""

import math
import re
from datetime import datetime
from decimal import Decimal
from typing import Annotated, Any

from pydantic import BaseModel, Field

from pegboard import (
    Amount,
    Card,
    Context,
    InvalidArguments,
    Plugin,
    exact_json,
    from_base_units,
    from_unix,
    utc_now,
)

plugin = Plugin(
    "bitcoin",
    title="Bitcoin",
    category="defi",
    icon="🪙",
    keywords=["btc", "crypto", "blockchain", "mempool", "satoshis"],
    evidence="recorded replies",
    base_url="https://mempool.space/api",
    instructions="Unconfirmed coins can still be taken back, so keep them apart from a balance. "
    "One of a transaction's outputs is usually the sender's change. For the price, use "
    "crypto_price.",
)

Text = Annotated[str, Field(max_length=200)]
# Base58 or bech32, on the main and test networks.
ADDRESS = r"[123mn][1-9A-HJ-NP-Za-km-z]{25,34}|(?i:(bc|tb|bcrt)1[02-9ac-hj-np-z]{11,71})"
MOST_LISTED = 20
TYPICAL_VBYTES = 141  # one SegWit input and two outputs


class Reading(BaseModel):
    as_of: datetime = Field(default_factory=utc_now)


class Address(Reading):
    address: str
    balance_btc: Amount = Field(description="Confirmed.")
    pending_btc: Amount = Field(description="The unconfirmed change, negative for spending.")
    received_btc: Amount
    transactions: int
    pending_transactions: int


class Part(BaseModel):
    address: str | None
    btc: Amount


class Transaction(Reading):
    txid: str
    confirmations: int = Field(description="Zero while it waits for a block.")
    block: int | None
    time: datetime | None
    fee_btc: Amount
    fee_sat_per_vbyte: Amount
    output_btc: Amount = Field(description="All outputs together, change included.")
    input_count: int
    output_count: int
    inputs: list[Part] = Field(description="The 20 largest. Empty for newly mined coins.")
    outputs: list[Part] = Field(description="The 20 largest.")


class Fees(Reading):
    unit: str = "sat/vB"
    next_block: Amount
    half_hour: Amount
    hour: Amount
    economy: Amount
    minimum: Amount
    typical_fee_btc: Amount = Field(description="A simple payment at the half-hour rate.")


@plugin.tool(
    title="Bitcoin balance",
    keywords=["wallet", "funds", "received", "incoming payment", "cold storage"],
    examples=[{"address": "bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t4"}],
    view=Card("balance_btc"),
)
async def bitcoin_address(ctx: Context, address: Text) -> Address:
    """How much bitcoin an address holds, and how much is still unconfirmed.

    Args:
        address: One address, starting with bc1, 1 or 3.
    """
    if not re.fullmatch(ADDRESS, address := address.strip()):
        # Neither sent nor repeated, because it may be a private key pasted by mistake.
        raise InvalidArguments(
            "That is not a Bitcoin address. Give one that starts with bc1, 1 or 3, and never a "
            "key or a seed phrase."
        )
    stats = (await ctx.http.get("/address/{address}", path={"address": address})).json()
    confirmed, pending = stats["chain_stats"], stats["mempool_stats"]
    return Address(
        address=address,
        balance_btc=btc(confirmed["funded_txo_sum"] - confirmed["spent_txo_sum"]),
        pending_btc=btc(pending["funded_txo_sum"] - pending["spent_txo_sum"]),
        received_btc=btc(confirmed["funded_txo_sum"]),
        transactions=confirmed["tx_count"],
        pending_transactions=pending["tx_count"],
    )


@plugin.tool(
    title="Bitcoin transaction",
    keywords=["stuck", "pending", "arrived", "track payment", "hash", "confirmations"],
    examples=[{"txid": "5e" * 32}],
    view=Card("txid"),
)
async def bitcoin_transaction(ctx: Context, txid: Text) -> Transaction:
    """Whether a Bitcoin transaction is confirmed, whom it pays, and its fee.

    Args:
        txid: The transaction's id.
    """
    if not re.fullmatch(r"[0-9a-f]{64}", txid := txid.strip().lower()):
        raise InvalidArguments("That is not a transaction's id. Give 64 hex digits, with no 0x.")
    sent = (await ctx.http.get("/tx/{txid}", path={"txid": txid})).json()
    block, time, confirmations = None, None, 0
    if (status := sent["status"])["confirmed"]:
        block, time = status["block_height"], from_unix(status["block_time"])
        tip = int((await ctx.http.get("/blocks/tip/height")).text)
        confirmations = max(tip - block, 0) + 1  # the tip may come from a server that lags
    return Transaction(
        txid=txid,
        confirmations=confirmations,
        block=block,
        time=time,
        fee_btc=btc(sent["fee"]),
        fee_sat_per_vbyte=round(Decimal(sent["fee"]) * 4 / sent["weight"], 2),
        output_btc=btc(sum(output["value"] for output in sent["vout"])),
        input_count=len(sent["vin"]),
        output_count=len(sent["vout"]),
        inputs=largest([spent["prevout"] for spent in sent["vin"] if not spent["is_coinbase"]]),
        outputs=largest(sent["vout"]),
    )


@plugin.tool(
    title="Bitcoin fees",
    keywords=["sat/vb", "miner fee", "congestion", "cheap", "cost to send"],
    examples=[{}],
    cache=15,
    view=Card("half_hour"),
)
async def bitcoin_fees(ctx: Context) -> Fees:
    """The fee rate to pay now for a Bitcoin transaction to confirm sooner or later."""
    rates = exact_json(await ctx.http.get("/v1/fees/recommended"))
    return Fees(
        next_block=rates["fastestFee"],
        half_hour=rates["halfHourFee"],
        hour=rates["hourFee"],
        economy=rates["economyFee"],
        minimum=rates["minimumFee"],
        typical_fee_btc=btc(math.ceil(rates["halfHourFee"] * TYPICAL_VBYTES)),
    )


def btc(satoshis: int) -> Decimal:
    return from_base_units(satoshis, 8)


def largest(outputs: list[dict[str, Any]]) -> list[Part]:
    return [
        Part(address=output.get("scriptpubkey_address"), btc=btc(output["value"]))
        for output in sorted(outputs, key=lambda output: -output["value"])[:MOST_LISTED]
    ]
