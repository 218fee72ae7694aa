"""What the user wants counted."""

from functools import cached_property
from typing import Annotated, get_args

from pydantic import BaseModel, Field

from pegboard import EvmChain

EvmAddress = Annotated[str, Field(pattern=r"^0x[0-9a-fA-F]{40}$")]

# Where Circle issues it.
USDC: dict[EvmChain, str] = {
    "ethereum": "0xa0b86991c6218b36c1d19d4a2e9eb0ce3606eb48",
    "base": "0x833589fcd6edb6e08f4c7c32d4f71b54bda02913",
    "arbitrum": "0xaf88d065e77c8cc2239327c5edb3a432268e5831",
    "optimism": "0x0b2c639c533813f4aa9d7837caf62653d097ff85",
    "polygon": "0x3c499c542cef5e3811e1192ce70d8cc03d5c3359",
    "avalanche": "0xb97ef9ef8734c71904d8002f8b6bc66dd9c48a6e",
}


class Config(BaseModel):
    chains: list[EvmChain] = Field(
        default=list(get_args(EvmChain)),
        min_length=1,
        description="The chains on which to look up each 0x address.",
    )
    tokens: dict[EvmChain, Annotated[list[EvmAddress], Field(max_length=49)]] = Field(
        default={}, description="ERC-20 contracts to count besides USDC, by chain."
    )
    ignore: list[str] = Field(
        default=[], description="Addresses of tokens to leave out, such as unwanted airdrops."
    )

    def tokens_on(self, chain: EvmChain) -> list[str]:
        usdc = [USDC[chain]] if chain in USDC else []
        return [token for token in usdc + self.tokens.get(chain, []) if self.counts(token)]

    def counts(self, token: str) -> bool:
        return normal(token) not in self.ignored

    @cached_property
    def ignored(self) -> set[str]:
        return set(map(normal, self.ignore))


def normal(address: str) -> str:
    """One spelling of an address. Case matters only in base58."""
    return address.lower() if address.lower().startswith(("0x", "bc1")) else address
