"""Which hosts a plugin may reach, and which addresses count as public."""

from __future__ import annotations

import asyncio
import ipaddress
import socket
from dataclasses import dataclass
from urllib.parse import urlsplit

from pegboard.core.errors import PermissionDenied

_NAT64 = ipaddress.ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ipaddress.ip_network("2000::/3")
_PROTOCOL_ASSIGNMENTS = ipaddress.ip_network("192.0.0.0/24")  # global to some Python releases


@dataclass(frozen=True, slots=True)
class HostRule:
    """An exact host, "*.example.com" or "*"; on any port, or on one."""

    pattern: str
    port: int | None = None
    public_only: bool = False

    @classmethod
    def parse(cls, text: str, *, public_only: bool = False) -> HostRule:
        """Read a host, `host:port`, or a URL, which stands for its host and port."""
        if text.startswith("*"):
            return cls(text.lower(), public_only=public_only or text == "*")
        parts = urlsplit(text if "://" in text else f"//{text}")
        if not parts.hostname:
            raise ValueError("it names no host")
        port = parts.port or {"http": 80, "https": 443}.get(parts.scheme)
        return cls(parts.hostname.rstrip(".").encode("idna").decode(), port, public_only)

    def matches(self, host: str, port: int) -> bool:
        if self.port not in (None, port):
            return False
        if self.pattern.startswith("*"):
            return host.endswith(self.pattern[1:])
        return host == self.pattern


def find_rule(rules: list[HostRule], host: str, port: int) -> HostRule | None:
    """The rule that allows this host, preferring any to "*"."""
    host = host.lower().rstrip(".")
    matching = [rule for rule in rules if rule.matches(host, port)]
    return min(matching, key=lambda rule: (rule.pattern == "*", rule.public_only), default=None)


def is_public(address: str) -> bool:
    """Whether an IP address is on the public internet, also when IPv6 wraps an IPv4 one."""
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        wrapped = ipaddress.IPv4Address(ip.packed[-4:]) if ip in _NAT64 else None
        if inner := ip.ipv4_mapped or ip.sixtofour or wrapped:
            return is_public(str(inner))
        return ip in _GLOBAL_UNICAST and ip.is_global
    return ip.is_global and not ip.is_multicast and ip not in _PROTOCOL_ASSIGNMENTS


def require_public(address: str) -> None:
    if not is_public(address):
        raise PermissionDenied(
            f"{address} is a private or local address, and this tool reaches only the public "
            "web. Use a public address, or have the user allow this one in the plugin's settings."
        )


def require_public_name(host: str) -> None:
    """Refuse what is plainly not public, without a look-up."""
    name = host.rstrip(".")
    try:
        require_public("127.0.0.1" if f".{name}".endswith(".localhost") else name)
    except ValueError:  # not an IP address, so it is checked once it is resolved
        return


async def require_public_lookup(host: str) -> None:
    """Resolve and check a name, for when someone else will dial it."""
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except OSError:
        raise PermissionDenied(
            f"{host} cannot be looked up here, so it is not known to be public. Check the address."
        ) from None
    for *_, address in found:
        require_public(str(address[0]))
