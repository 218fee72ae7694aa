"""What the sandbox costs: `files` installed as a stranger, beside the same wheel under pip."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from pegboard_workspace.wheels import build_wheels

_WARM = """
import asyncio, statistics, time
from pegboard import Board

async def main():
    async with Board(["files"], config={"rate_limits": {"*": "none"}}, roots=["."]) as board:
        times = []
        for _ in range(1000):
            started = time.perf_counter()
            (await board.call("files_read", {"path": "a.txt"})).unwrap()
            times.append(time.perf_counter() - started)
    print(statistics.median(times) * 1000)

asyncio.run(main())
"""


@dataclass(frozen=True)
class Installation:
    folder: Path

    @classmethod
    def make(cls, parent: Path, *, sandboxed: bool) -> "Installation":
        made = cls(parent / ("sandboxed" if sandboxed else "trusted"))
        wheels = {path.name.split("-")[0]: path for path in build_wheels(Path(), parent / "wheels")}
        files, core = wheels["pegboard_files"], [wheels["pegboard_sdk"], wheels["pegboard_host"]]
        environment = made.folder / "env"
        subprocess.run(["uv", "venv", "-q", "-p", sys.executable, environment], check=True)
        install = ["uv", "pip", "install", "-q", "--compile-bytecode", "-p", str(environment)]
        subprocess.run([*install, *core, *([] if sandboxed else [files])], check=True)
        (made.folder / "a.txt").write_text("hello")
        if sandboxed:
            made.run("pegboard", "install", str(files), "--yes")
        return made

    def run(self, program: str, *arguments: str) -> str:
        env = os.environ | {"PEGBOARD_HOME": str(self.folder / "home")}
        command = [str(self.folder / "env/bin" / program), *arguments]
        return subprocess.check_output(command, cwd=self.folder, env=env, text=True)

    def warm_milliseconds(self) -> float:
        return float(self.run("python", "-c", _WARM))
