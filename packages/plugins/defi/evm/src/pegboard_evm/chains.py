"""The chains, and the user's nodes for them."""

from typing import Literal, NamedTuple

from pydantic import BaseModel, Field, SecretStr

Chain = Literal["ethereum", "base", "arbitrum", "optimism", "polygon", "bsc", "avalanche"]


class Network(NamedTuple):
    id: int
    coin: str
    public_node: str


NETWORKS: dict[Chain, Network] = {
    "ethereum": Network(1, "ETH", "ethereum-rpc.publicnode.com"),
    "base": Network(8453, "ETH", "base-rpc.publicnode.com"),
    "arbitrum": Network(42161, "ETH", "arbitrum-one-rpc.publicnode.com"),
    "optimism": Network(10, "ETH", "optimism-rpc.publicnode.com"),
    "polygon": Network(137, "POL", "polygon-bor-rpc.publicnode.com"),
    "bsc": Network(56, "BNB", "bsc-rpc.publicnode.com"),
    "avalanche": Network(43114, "AVAX", "avalanche-c-chain-rpc.publicnode.com"),
}


class Config(BaseModel):
    nodes: dict[Chain, SecretStr] = Field(
        default={}, description="Your own node's URL for any chain, in place of the public one."
    )
