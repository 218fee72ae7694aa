"""Web addresses as people give them."""

import re

_SCHEME = re.compile(r"[^/?#]*://")  # only at the start, since a path may hold another address


def with_scheme(address: str) -> str:
    """The address, with `https://` in front if it names no scheme."""
    address = address.strip()
    return address if _SCHEME.match(address) else f"https://{address}"
