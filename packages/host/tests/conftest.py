import asyncio
import json
import os
import subprocess
import sys
import textwrap
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest
import tomlkit

COMMAND = [sys.executable, "-m", "pegboard_host"]
SUPPORT = Path(__file__).with_name("support")
PYPROJECT = """\
[project]
name = "pegboard-{id}"
version = "{version}"
description = "A plugin for the tests."
dependencies = {dependencies}

[project.entry-points."pegboard.plugins"]
{id} = "pegboard_{id}:plugin"

[build-system]
requires = ["uv_build>=0.14,<0.15"]
build-backend = "uv_build"
"""


class Shell:
    """Runs `pegboard` as a user does: in a process, with a home folder of its own."""

    command = COMMAND

    def __init__(self, folder, home):
        self.folder, self.home, self.user = folder / "work", home, folder / "user"
        self.folder.mkdir()
        self.user.mkdir()
        kept = {n: v for n, v in os.environ.items() if not n.startswith(("XDG_", "TELEGRAM_"))}
        user = dict.fromkeys(("HOME", "USERPROFILE", "APPDATA"), str(self.user))
        self.env = kept | user | {"PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring"}

    def __call__(self, *words, status=0, stdin=""):
        done = subprocess.run(
            [*COMMAND, *map(str, words)],
            cwd=self.folder,
            env=self.env,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )
        assert done.returncode == status, done.stdout + done.stderr
        assert 'Traceback (most recent call last):\n  File "/' not in done.stderr
        return done

    def json(self, *words, **options):
        return json.loads(self(*words, "--json", **options).stdout)

    def configure(self, **config):
        (self.home / "config.toml").write_text(tomlkit.dumps(config))

    def use_keyring(self):
        self.env["PYTHON_KEYRING_BACKEND"] = "folder_keyring.FolderKeyring"
        self.env["PYTHONPATH"] = str(SUPPORT)

    def project(self, id, code, version="0.1.0", dependencies=(), build=True):
        """A plugin's project folder, from the body of its module."""
        folder = self.folder / id
        (package := folder / "src" / f"pegboard_{id}").mkdir(parents=True, exist_ok=True)
        needs = json.dumps(["pegboard-sdk", *dependencies])
        (folder / "pyproject.toml").write_text(
            PYPROJECT.format(id=id, version=version, dependencies=needs)
        )
        imports = "import asyncio, os, sys, time\nfrom pegboard import *\n"
        (package / "__init__.py").write_text(imports + textwrap.dedent(code), encoding="utf-8")
        if build:
            self("build", folder)
        return folder


@pytest.fixture
def pegboard(tmp_path, pegboard_home):
    return Shell(tmp_path.resolve(), pegboard_home)


@pytest.fixture
def run():
    with asyncio.Runner() as runner:
        yield runner.run


@pytest.fixture
def spawn(pegboard):
    """Starts `pegboard` with pipes, and stops it after the test."""
    with ExitStack() as stack:

        def start(*words, **options):
            pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
            options = {"env": pegboard.env, "cwd": pegboard.folder, **pipes, **options}
            process = stack.enter_context(subprocess.Popen([*COMMAND, *map(str, words)], **options))
            stack.callback(process.kill)
            return process

        yield start


@pytest.fixture
def serve_http(spawn):
    """Starts the HTTP server, and returns the process with its `url` and what it `said`."""

    def start(*words):
        process = spawn("serve", "--http", "0", *words)
        process.said = ""
        while "Serving " not in process.said:
            process.said += (line := process.stderr.readline().decode())
            assert line, process.said
        process.url = process.said.split()[-1]
        return process

    return start


@pytest.fixture
def modern_call():
    """One tool call over HTTP in revision 2026-07-28, with no client library."""

    def call(url, tool, arguments=None, token=None, **headers):
        meta = {
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
        }
        params = {"name": tool, "arguments": arguments or {}, "_meta": meta}
        headers |= {"Authorization": f"Bearer {token}"} if token else {}
        headers |= {
            "MCP-Protocol-Version": "2026-07-28",
            "Mcp-Method": "tools/call",
            "Mcp-Name": tool,
        }
        headers |= {"Accept": "application/json, text/event-stream", "Connection": "close"}
        return client.post(
            url,
            json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params},
            headers=headers,
        )

    with httpx.Client(timeout=30) as client:
        yield call


@pytest.fixture(scope="module")
def weather_service(servers):
    """Stands in for Open-Meteo. `before` runs ahead of each answer."""

    def answer(request):
        service.before(request)
        query = request.url.params
        days = [f"2026-10-{day:02}" for day in range(1, int(query["forecast_days"]) + 1)]
        daily = {name: [3] * len(days) for name in query["daily"].split(",")}
        daily["temperature_2m_max"] = [float(query["latitude"]) / 2] * len(days)
        daily |= {"time": days} | {
            name: [f"{d}T07:00" for d in days] for name in ("sunrise", "sunset")
        }
        return httpx.Response(
            200, json={"timezone": "GMT", "utc_offset_seconds": 0, "daily": daily}
        )

    class Service:
        url = servers.http(answer)

        def before(self, request):
            """Nothing, unless a test replaces it."""

    service = Service()
    return service
