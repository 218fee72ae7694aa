"""Chains and addresses, as people and the two services write them."""

import re

from pegboard import InvalidArguments

# DEX Screener's names, which the tools use, where GeckoTerminal's differ.
NETWORKS = {"ethereum": "eth", "polygon": "polygon_pos", "avalanche": "avax", "sui": "sui-network"}
CHAINS = {network: chain for chain, network in NETWORKS.items()} | {"bnb": "bsc", "sol": "solana"}


def chain_name(text: str) -> str:
    name = text.strip().lower()
    return CHAINS.get(name, name)


def network_name(text: str) -> str:
    chain = chain_name(text)
    return NETWORKS.get(chain, chain)


def checked_address(text: str) -> str:
    if not re.fullmatch(r"[\w:.-]{32,200}", text.strip(), re.ASCII):
        raise InvalidArguments(
            f"{text!r} is not an address. Any token can take any ticker, so get the address from "
            "the user or the project's own site. dex_search lists candidates."
        )
    return text.strip()


def same_address(one: str, other: str) -> bool:
    """Case matters in every kind of address but hexadecimal."""
    return one.lower() == other.lower() if one.startswith("0x") else one == other
