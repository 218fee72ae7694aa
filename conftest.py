"""Rules for every test in the repository."""

import ipaddress
import sys

import pytest


def _refuse_other_machines(event, arguments):
    if event == "socket.connect" and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    elif event == "socket.getaddrinfo":
        host = arguments[0].decode() if isinstance(arguments[0], bytes) else arguments[0]
    else:
        return
    try:
        is_local = host in (None, "localhost") or ipaddress.ip_address(host).is_loopback
    except ValueError:
        is_local = False
    if not is_local:
        raise ConnectionRefusedError(f"A test tried to reach {host}.")


sys.addaudithook(_refuse_other_machines)


@pytest.fixture(autouse=True)
def _own_home(pegboard_home):
    """No test may touch the user's config or state."""
