"""The chains, and the user's nodes for them."""

from typing import NamedTuple

from pydantic import BaseModel, Field, SecretStr

from pegboard import EvmChain


class Network(NamedTuple):
    coin: str
    public_node: str


NETWORKS: dict[EvmChain, Network] = {
    "ethereum": Network("ETH", "ethereum-rpc.publicnode.com"),
    "base": Network("ETH", "base-rpc.publicnode.com"),
    "arbitrum": Network("ETH", "arbitrum-one-rpc.publicnode.com"),
    "optimism": Network("ETH", "optimism-rpc.publicnode.com"),
    "polygon": Network("POL", "polygon-bor-rpc.publicnode.com"),
    "bsc": Network("BNB", "bsc-rpc.publicnode.com"),
    "avalanche": Network("AVAX", "avalanche-c-chain-rpc.publicnode.com"),
}


class Config(BaseModel):
    nodes: dict[EvmChain, SecretStr] = Field(
        default={}, description="Your own node's URL for any chain, in place of the public one."
    )
