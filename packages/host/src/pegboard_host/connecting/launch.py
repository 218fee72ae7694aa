"""The command that a client runs, and a trial of it in the bare environment that clients give."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Sequence
from pathlib import Path

from pegboard import PluginError
from pegboard.core.manifest import Json

# Without these the server would look for its files, or for the network, in another way.
_CARRIED = (
    *("PEGBOARD_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "SSL_CERT_FILE", "SSL_CERT_DIR"),
    *("HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "https_proxy", "http_proxy", "no_proxy"),
)
_FOR_THE_KEYRING = ("DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR", "PYTHON_KEYRING_BACKEND")


def server_entry(
    plugins: Sequence[str], roots: Sequence[Path], config: Path | None, *, uses_keyring: bool
) -> Json:
    script = shutil.which("pegboard", path=sysconfig.get_path("scripts"))
    command, *arguments = [script] if script else [sys.executable, "-P", "-m", "pegboard_host"]
    arguments += ["serve", *plugins]
    for root in roots:
        arguments += ["--root", os.path.abspath(root.expanduser())]
    arguments += ["--config", os.path.abspath(config.expanduser())] if config else []
    names = _CARRIED + _FOR_THE_KEYRING * uses_keyring
    # A proxy's address with an @ in it holds a password.
    env = {n: os.environ[n] for n in names if os.environ.get(n) and not _holds_password(n)}
    if "PEGBOARD_HOME" in env:
        env["PEGBOARD_HOME"] = os.path.abspath(os.path.expanduser(env["PEGBOARD_HOME"]))
    return {"command": command, "args": arguments} | ({"env": env} if env else {})


def _holds_password(variable: str) -> bool:
    return variable.lower().endswith("_proxy") and "@" in os.environ[variable]


def _bare_environment(entry: Json) -> dict[str, str]:
    from mcp.client.stdio import get_default_environment

    path = {} if os.name == "nt" else {"PATH": os.defpath}
    return get_default_environment() | path | dict(entry.get("env", {}))


def count_tools(entry: Json) -> int:
    """Start the server with the official client, and list its tools."""
    from mcp import Client, StdioServerParameters
    from mcp.client.stdio import stdio_client

    server = StdioServerParameters(
        command=entry["command"],
        args=entry["args"],
        env=_bare_environment(entry),
        cwd=Path.home().anchor,
    )
    with tempfile.TemporaryFile("w+", encoding="utf-8") as complaints:

        async def ask() -> int:
            async with asyncio.timeout(60), Client(stdio_client(server, complaints)) as client:
                return len((await client.list_tools()).tools)

        try:
            return asyncio.run(ask())
        except Exception as error:
            complaints.seek(0)
            said = complaints.read()[-2000:].strip() or repr(error)
            raise PluginError(f"The server did not start, so nothing was written: {said}") from None


def unready_when_started(entry: Json) -> list[Json]:
    """What `doctor` finds there, where the keyring or a variable may be out of reach."""
    arguments = list(entry["args"])
    arguments[arguments.index("serve")] = "doctor"
    done = subprocess.run(
        [entry["command"], *arguments, "--json"],
        env=_bare_environment(entry),
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    findings = json.loads(done.stdout.splitlines()[-1]) if done.stdout else []
    return [
        item for item in findings if item["detail"] and item["status"] not in ("optional", "denied")
    ]
