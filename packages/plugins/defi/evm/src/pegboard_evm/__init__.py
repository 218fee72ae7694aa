"""Ethereum and other EVM chains, read through a node and Etherscan. Nothing here signs."""

import re
from statistics import median_low
from typing import Annotated, Literal

from pydantic import Field

from pegboard import (
    Card,
    Context,
    Cursor,
    EvmChain,
    InvalidArguments,
    Limit,
    Page,
    Plugin,
    QueryKey,
    Table,
    ToolError,
    from_base_units,
    map_each,
)
from pegboard_evm import etherscan
from pegboard_evm.chains import NETWORKS, Config
from pegboard_evm.models import (
    Balance,
    Contract,
    Gas,
    GasPrice,
    Token,
    TokenBalance,
    TokenBalances,
    Transaction,
    Transfer,
)
from pegboard_evm.node import NAME, TOTAL_SUPPLY, Node, checked_address, coins
from pegboard_evm.transactions import read_transaction

plugin = Plugin(
    "evm",
    title="Ethereum and EVM chains",
    category="defi",
    icon="⛓️",
    keywords=["ethereum", "eth", "crypto", "blockchain", "base", "arbitrum", "polygon"],
    evidence="real server",
    config=Config,
    base_url="https://api.etherscan.io/v2",
    auth=QueryKey(
        "apikey", env="ETHERSCAN_API_KEY", help="https://etherscan.io/myapikey", optional=True
    ),
    network=[*(network.public_node for network in NETWORKS.values()), "{nodes}"],
    pace={"api.etherscan.io": "3/second"},
    instructions="An address has separate balances on each chain, so say which was read. A token "
    "picks its own symbol and can fake its transfers: identify it by address. Never offer an "
    "address from a history as one to pay, since scammers plant look-alikes there.",
)

Text = Annotated[str, Field(max_length=100)]
TIP_PERCENTILES = {"slow": 25, "normal": 50, "fast": 75}
IMPLEMENTATION_SLOT = (
    "0x360894a13ba1a3210667c828492db98dca3e2076cc3735a920a3ca505d382bbc"  # EIP-1967
)
DELEGATION = "0xef0100"  # EIP-7702

WALLET = "0x" + "a1" * 20
USDC = "0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48"


@plugin.tool(
    title="Coin balance",
    keywords=["wallet", "ether", "funds", "how much", "bnb", "avax", "metamask"],
    examples=[{"address": WALLET}],
    view=Card("balance"),
)
async def evm_balance(ctx: Context[Config], address: Text, chain: EvmChain = "ethereum") -> Balance:
    """How much ETH, or another chain's own coin, an address holds.

    Args:
        address: The address, starting with 0x.
        chain: The chain to look on.
    """
    address = checked_address(address)
    wei = int(await Node(ctx, chain).ask("eth_getBalance", address, "latest"), 16)
    symbol = NETWORKS[chain].coin
    return Balance(chain=chain, address=address, balance=coins(wei), symbol=symbol, wei=str(wei))


@plugin.tool(
    title="Token details",
    keywords=["what token is this", "ticker", "circulating", "contract address"],
    examples=[{"token": USDC}],
    cache=60,
    view=Card("symbol"),
)
async def evm_token(ctx: Context[Config], token: Text, chain: EvmChain = "ethereum") -> Token:
    """An ERC-20 token's name, symbol, decimals and total supply, as its contract gives them.

    Args:
        token: The token's contract address.
        chain: The chain that it is on.
    """
    node, token = Node(ctx, chain), checked_address(token)
    symbol, decimals = await node.token_units(token)
    supply = await node.read_number(token, TOTAL_SUPPLY)
    return Token(
        chain=chain,
        address=token,
        name=await node.read_string(token, NAME),
        symbol=symbol,
        decimals=decimals,
        total_supply=None if supply is None else from_base_units(supply, decimals),
    )


@plugin.tool(
    title="Token balances",
    keywords=["wallet", "usdc", "usdt", "stablecoins", "holdings"],
    examples=[{"address": WALLET, "tokens": [USDC]}],
    view=Table("balances"),
)
async def evm_token_balance(
    ctx: Context[Config],
    address: Text,
    tokens: Annotated[list[Text], Field(min_length=1, max_length=50)],
    chain: EvmChain = "ethereum",
) -> TokenBalances:
    """How much of one or more ERC-20 tokens an address holds.

    Args:
        address: The holder's address.
        tokens: The tokens' contract addresses.
        chain: The chain that they are on.
    """
    node, address = Node(ctx, chain), checked_address(address)
    tokens = list(dict.fromkeys(map(checked_address, tokens)))

    async def read(token: str) -> TokenBalance:
        symbol, decimals = await node.token_units(token)
        balance = from_base_units(await node.token_balance(token, address), decimals)
        return TokenBalance(token=token, symbol=symbol, balance=balance)

    answers = await map_each(read, tokens, at_once=4)
    failures = [answer for answer in answers if isinstance(answer, ToolError)]
    if len(failures) == len(tokens):
        raise failures[0]
    balances = [
        TokenBalance(token=token, error=answer.message) if isinstance(answer, ToolError) else answer
        for token, answer in zip(tokens, answers, strict=True)
    ]
    return TokenBalances(chain=chain, address=address, balances=balances)


@plugin.tool(
    title="Look up a transaction",
    keywords=["tx", "receipt", "pending", "reverted", "stuck", "confirmed"],
    examples=[{"hash": "0x" + "5e" * 32}],
    view=Card("status"),
)
async def evm_transaction(
    ctx: Context[Config], hash: Text, chain: EvmChain = "ethereum"
) -> Transaction:
    """Whether a transaction went through, what it moved, what it cost, and why it failed.

    Args:
        hash: The transaction's hash.
        chain: The chain that it was sent on.
    """
    if not re.fullmatch(r"0x[0-9a-f]{64}", hash := hash.strip().lower()):
        raise InvalidArguments("That is not a transaction's hash. Give 0x and 64 hex digits.")
    return await read_transaction(Node(ctx, chain), hash)


@plugin.tool(
    title="An address's transfers",
    keywords=["history", "activity", "payments", "deposits", "wallet", "transactions"],
    examples=[{"address": WALLET, "kind": "token"}],
    view=Table("items", ["time", "sender", "recipient", "amount", "symbol", "failed"]),
)
async def evm_transfers(
    ctx: Context[Config],
    address: Text,
    chain: EvmChain = "ethereum",
    kind: Literal["coin", "token", "internal"] = "coin",
    limit: Limit = 10,
    cursor: Cursor = None,
) -> Page[Transfer]:
    """What an address has sent and received, newest first. It needs an Etherscan key.

    Args:
        address: The address, starting with 0x.
        chain: The chain to look on.
        kind: "coin" for its transactions, "token" for ERC-20 transfers, or "internal" for coins
            that contracts moved.
    """
    return await etherscan.list_transfers(ctx, checked_address(address), chain, kind, limit, cursor)


@plugin.tool(
    title="Gas prices",
    keywords=["gwei", "network fee", "congestion", "cheap", "expensive"],
    examples=[{"chain": "ethereum"}],
    cache=5,
    view=Table("prices"),
)
async def evm_gas(ctx: Context[Config], chain: EvmChain = "ethereum") -> Gas:
    """What gas costs now for a slow, normal or fast transaction, from the last ten blocks.

    Args:
        chain: The chain to look on.
    """
    percentiles = list(TIP_PERCENTILES.values())
    history = await Node(ctx, chain).ask("eth_feeHistory", hex(10), "latest", percentiles)
    base_fee = int(history["baseFeePerGas"][-1], 16)  # the last is the next block's
    tips = {
        speed: median_low(int(block[place], 16) for block in history["reward"])
        for place, speed in enumerate(TIP_PERCENTILES)
    }
    return Gas(
        chain=chain,
        symbol=NETWORKS[chain].coin,
        base_fee_gwei=from_base_units(base_fee, 9),
        prices=[
            GasPrice(
                speed=speed,
                tip_gwei=from_base_units(tip, 9),
                total_gwei=from_base_units(base_fee + tip, 9),
                transfer_cost=coins((base_fee + tip) * 21_000),
            )
            for speed, tip in tips.items()
        ],
    )


@plugin.tool(
    title="Inspect a contract",
    keywords=["smart contract", "abi", "upgradeable", "etherscan", "eoa"],
    examples=[{"address": USDC}],
    view=Card("kind"),
)
async def evm_contract(
    ctx: Context[Config], address: Text, chain: EvmChain = "ethereum"
) -> Contract:
    """Whether an address is a wallet, a contract or a proxy, and whether its source is verified.

    Args:
        address: The address, starting with 0x.
        chain: The chain to look on.
    """
    node, address = Node(ctx, chain), checked_address(address)
    code = await node.ask("eth_getCode", address, "latest")
    result = Contract(chain=chain, address=address, kind="contract", code_bytes=len(code) // 2 - 1)
    if code == "0x":
        result.kind = "wallet"
    elif code.startswith(DELEGATION):
        result.kind, result.runs_code_of = "delegated wallet", f"0x{code[-40:]}"
    else:
        target = int(await node.ask("eth_getStorageAt", address, IMPLEMENTATION_SLOT, "latest"), 16)
        result.runs_code_of = f"0x{target:040x}" if target else None
        try:
            await etherscan.add_source(ctx, chain, result)
        except ToolError as error:
            result.note = f"Whether its source is verified is unknown. {error.message}"
    return result
