"""The official SDK, imported so that a server starts in half the time.

Nothing in it is changed. Work that a server may never need is put off until it does.
"""

import importlib.util
import sys
from typing import Any

from pydantic import BaseModel


def _postpone(package: str) -> None:
    """Make a package's submodules importable, and run its `__init__` only if that is used."""
    spec = importlib.util.find_spec(package)
    if package in sys.modules or not (spec and spec.loader):
        return
    module, loader = importlib.util.module_from_spec(spec), spec.loader

    def finish(name: str) -> Any:
        del module.__getattr__
        loader.exec_module(module)
        return getattr(module, name)

    module.__getattr__ = finish  # type: ignore[method-assign]
    sys.modules[package] = module
    parent, _, child = package.rpartition(".")
    if parent:
        setattr(sys.modules[parent], child, module)


# These two import the SDK's client and its high-level server.
_postpone("mcp")
_postpone("mcp.server")

# It defines hundreds of models, of which a server uses a dozen. Compile each on first use.
BaseModel.model_config["defer_build"] = True
try:
    import mcp_types as types
    from mcp.server.context import ServerRequestContext
    from mcp.server.lowlevel import Server
    from mcp.shared.exceptions import MCPError
    from mcp.shared.message import SessionMessage
    from mcp_types.version import MODERN_PROTOCOL_VERSIONS
finally:
    del BaseModel.model_config["defer_build"]

__all__ = [
    "MODERN_PROTOCOL_VERSIONS",
    "MCPError",
    "Server",
    "ServerRequestContext",
    "SessionMessage",
    "types",
]
