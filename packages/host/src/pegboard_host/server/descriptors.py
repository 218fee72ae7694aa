"""Keeping the protocol's streams away from plugins, and noticing when the client is gone."""

import os
import sys
from contextlib import suppress
from pathlib import Path


class Descriptors:
    """Takes descriptors 0 and 1 for the protocol.

    From then on a plugin, or a child of one, reads nothing from standard input, and what it
    prints goes to standard error.
    """

    def __init__(self) -> None:
        self._parents = {pid: _parent_of(pid) for pid in _launchers()}
        sys.stdout.flush()
        self.input, self.output = os.dup(0), os.dup(1)
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        if sys.platform == "win32":  # there a child inherits handles, not descriptors
            from mcp.os.win32.utilities import rebind_std_handle_to_fd

            rebind_std_handle_to_fd(0)
            rebind_std_handle_to_fd(1)

    def client_died(self) -> bool:
        """A launcher that outlives the client keeps the pipes open, but gets a new parent."""
        return any(_parent_of(pid) != parent for pid, parent in self._parents.items())


def _launchers() -> list[int]:
    """This process, and those above it that only pass the client's pipes along."""
    chain = [os.getpid()]
    while (parent := _parent_of(chain[-1])) and _pipes(parent) & _pipes(chain[0]):
        chain.append(parent)
    return chain


def _pipes(pid: int) -> set[str]:
    with suppress(OSError):
        ends = {os.readlink(f"/proc/{pid}/fd/{descriptor}") for descriptor in (0, 1)}
        return {end for end in ends if end.startswith(("pipe:", "socket:"))}
    return set()


def _parent_of(pid: int) -> int | None:
    if pid == os.getpid():
        return os.getppid()
    with suppress(OSError):  # only Linux tells of other processes this way
        return int(Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[1])
    return None
