"""The plugin, on which the other modules register their tools."""

from typing import Annotated

from pydantic import Field

from pegboard import Plugin

plugin = Plugin(
    "defillama",
    title="DefiLlama",
    category="defi",
    icon="🦙",
    keywords=["defi", "crypto", "tvl", "protocol", "blockchain"],
    evidence="recorded replies",
    base_url="https://api.llama.fi",
    network=["coins.llama.fi", "stablecoins.llama.fi", "yields.llama.fi"],
    instructions="TVL is the value deposited in a protocol, not its market cap. Rows can overlap, "
    "so do not add them up. A yield is a recent rate, not a promise: give its TVL and its 30-day "
    "mean with it.",
)

Name = Annotated[str, Field(min_length=1, max_length=100)]
