"""Reading a chain through its JSON-RPC node."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from pegboard import (
    Context,
    EvmChain,
    InvalidArguments,
    NotConfigured,
    NotFound,
    UpstreamError,
    chain_id,
    from_base_units,
    is_evm_address,
    json_rpc,
    shorten,
)
from pegboard_evm.chains import NETWORKS, Config

# The selectors of ERC-20's functions.
NAME, SYMBOL, DECIMALS = "0x06fdde03", "0x95d89b41", "0x313ce567"
TOTAL_SUPPLY, BALANCE_OF = "0x18160ddd", "0x70a08231"


def checked_address(text: str) -> str:
    """The address in lower case. In mixed case it carries a checksum, which catches a typo."""
    from eth_utils.address import is_checksum_address, is_checksum_formatted_address

    text = text.strip()
    if not is_evm_address(text):
        # Not repeated in the message, because it may be a private key pasted by mistake.
        raise InvalidArguments(
            "That is not an address. Give 0x and 40 hex digits, not a ticker or an ENS name."
        )
    if is_checksum_formatted_address(text) and not is_checksum_address(text):
        raise InvalidArguments(f"{text} fails its checksum, so it has a typo. Copy it again.")
    return text.lower()


def coins(wei: int) -> Decimal:
    return from_base_units(wei, 18)


def is_revert(error: UpstreamError) -> bool:
    return error.details.get("code") == 3 or "revert" in str(error.details.get("message")).lower()


@dataclass(frozen=True)
class Node:
    ctx: Context[Config]
    chain: EvmChain

    async def ask(self, method: str, *params: Any) -> Any:
        return await json_rpc(self.ctx, await self._url(), method, *params)

    async def _url(self) -> str:
        if not (own := self.ctx.config.nodes.get(self.chain)):
            return f"https://{NETWORKS[self.chain].public_node}"
        url = own.get_secret_value()
        # Another chain's node would answer every question, with believable wrong numbers.
        found = await self.ctx.remember(
            f"chain id {self.chain}", lambda: json_rpc(self.ctx, url, "eth_chainId"), seconds=3600
        )
        if int(found, 16) != (wanted := chain_id(self.chain)):
            raise NotConfigured(
                f"The node set for {self.chain} serves chain {int(found, 16)}, not {wanted}. "
                "Correct `nodes` in the config."
            )
        return url

    async def read(self, contract: str, data: str) -> bytes:
        """What a contract's function returns; nothing if it reverts or does not exist."""
        try:
            result = await self.ask("eth_call", {"to": contract, "data": data}, "latest")
        except UpstreamError as error:
            if is_revert(error):
                return b""
            raise
        return bytes.fromhex(result.removeprefix("0x"))

    async def read_number(self, contract: str, data: str) -> int | None:
        result = await self.read(contract, data)
        return int.from_bytes(result[:32]) if len(result) >= 32 else None

    async def read_string(self, contract: str, data: str) -> str | None:
        from eth_abi.abi import decode
        from eth_abi.exceptions import DecodingError

        result = await self.read(contract, data)
        try:
            # Early tokens, such as MKR, return a padded word instead of a string.
            raw = result.rstrip(b"\0") if len(result) == 32 else decode(["bytes"], result)[0]
        except (DecodingError, OverflowError):
            return None
        return shorten(raw.decode(errors="replace"), 60) or None

    async def token_units(self, token: str) -> tuple[str | None, int]:
        """A token's symbol and decimals. Assuming 18 could be wrong a trillion times over."""

        async def read_units() -> tuple[str | None, int]:
            decimals = await self.read_number(token, DECIMALS)
            if decimals is None or decimals > 255:
                raise self.no_token(token)
            return await self.read_string(token, SYMBOL), decimals

        return await self.ctx.remember(f"units {self.chain} {token}", read_units, seconds=3600)

    async def token_balance(self, token: str, owner: str) -> int:
        units = await self.read_number(token, BALANCE_OF + owner[2:].zfill(64))
        if units is None:
            raise self.no_token(token)
        return units

    def no_token(self, token: str) -> NotFound:
        return NotFound(
            f"{token} does not answer as an ERC-20 token on {self.chain}. Check the address and "
            "the chain."
        )
