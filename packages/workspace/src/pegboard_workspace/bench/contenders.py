"""Commands that start each contender with the same tools."""

import compileall
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

PEGBOARD = str(Path(sys.executable).with_name("pegboard"))
PEERS = ("mcp", "fastmcp")
_PLUGIN = """\
from pegboard import Context, Plugin
from pegboard_workspace.bench.workload import Fetched, lookup_tool

plugin = Plugin("bench", base_url="https://service.example")
for number in range({tools}):
    plugin.tool(lookup_tool(number))
"""
_FETCH_TOOL = '''

@plugin.tool
async def bench_fetch(ctx: Context, name: str) -> Fetched:
    """Fetch one value from the service."""
    reply = await ctx.http.get("/value", params={"name": name})
    return Fetched(name=name, value=reply.json()["value"])
'''


@dataclass(frozen=True)
class Setup:
    """An installed plugin with `tools` tools, and a home in which only rate limits are lifted."""

    folder: Path
    tools: int

    @classmethod
    def make(cls, parent: Path, tools: int, service: str | None = None) -> "Setup":
        folder = parent / f"{tools}-{'http' if service else 'local'}"
        setup = cls(folder, tools)
        if folder.exists():
            return setup
        config = '[rate_limits]\n"*" = "none"\n'
        files = {
            "pyproject.toml": '[project]\nname = "pegboard-bench"\nversion = "1"\n',
            "src/pegboard_bench/__init__.py": _PLUGIN.format(tools=tools)
            + _FETCH_TOOL * bool(service),
            "src/pegboard_bench-1.dist-info/METADATA": "Name: pegboard-bench\nVersion: 1\n",
            "src/pegboard_bench-1.dist-info/entry_points.txt": (
                "[pegboard.plugins]\nbench = pegboard_bench:plugin\n"
            ),
            "home/config.toml": config
            + f'[plugins.bench]\nbase_url = "{service}"\n' * bool(service),
        }
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        subprocess.run([PEGBOARD, "build", folder], check=True, stdout=subprocess.DEVNULL)
        compileall.compile_dir(folder, quiet=1)
        return setup

    @property
    def env(self) -> dict[str, str]:
        own = {"PEGBOARD_HOME": str(self.folder / "home"), "PYTHONPATH": str(self.folder / "src")}
        return os.environ | own

    def command(self, contender: str) -> list[str]:
        if contender == "pegboard":
            return [PEGBOARD, "serve", "bench", "--expose", "all"]
        return [sys.executable, "-m", "pegboard_workspace.bench.peers", contender, str(self.tools)]
