"""The plugin, on which the other modules register their tools."""

from typing import Annotated

from pydantic import Field

from pegboard import Header, Plugin
from pegboard_solana.services import PUBLIC_NODE, Config

plugin = Plugin(
    "solana",
    title="Solana",
    category="defi",
    icon="🟣",
    keywords=["sol", "crypto", "blockchain", "spl", "jupiter", "phantom"],
    evidence="recorded replies",
    config=Config,
    base_url="https://api.jup.ag",
    auth=Header(
        "x-api-key", env="JUPITER_API_KEY", help="https://developers.jup.ag/portal", optional=True
    ),
    network=[PUBLIC_NODE, "{node}"],
    pace={"api.jup.ag": "30/minute"},
    instructions="Addresses are case-sensitive. Name a token by its mint address, since wallets "
    "are sent imitations with well-known tickers. A quote only estimates a swap, and makes none.",
)

Text = Annotated[str, Field(max_length=100)]
