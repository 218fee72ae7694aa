"""Blockchains and their addresses, named alike by every plugin so that tools compose."""

import re
from typing import Literal

EvmChain = Literal["ethereum", "base", "arbitrum", "optimism", "polygon", "bsc", "avalanche"]

_CHAIN_IDS: dict[EvmChain, int] = {
    "ethereum": 1,
    "base": 8453,
    "arbitrum": 42161,
    "optimism": 10,
    "polygon": 137,
    "bsc": 56,
    "avalanche": 43114,
}


def chain_id(chain: EvmChain) -> int:
    """The number by which nodes and services know a chain."""
    return _CHAIN_IDS[chain]


def is_evm_address(text: str) -> bool:
    """Whether it is 0x and 40 hex digits. Its checksum is not checked."""
    return bool(re.fullmatch(r"0x[0-9a-fA-F]{40}", text))


def is_solana_address(text: str) -> bool:
    """Whether it is base58, and about 32 bytes long."""
    return bool(re.fullmatch(r"[1-9A-HJ-NP-Za-km-z]{32,44}", text))
