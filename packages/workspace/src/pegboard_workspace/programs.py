"""Installs the real servers and clients that the integration tests run against.

They go into `.tools`, apart from the few that come from the system's package manager.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

TOOLS = Path(".tools").absolute()
BIN = TOOLS / "bin"

# Each maps a program to the package that has it.
DEBIAN = {
    "bwrap": "bubblewrap",
    "chromium": "chromium",
    "dovecot": "dovecot-imapd",
    "initdb": "postgresql",
    "postgres": "postgresql",
    "rg": "ripgrep",
}
CONDA = {
    "actionlint": "actionlint",
    "mongod": "mongodb=8",
    "node": "nodejs=24",
    "npm": "nodejs=24",
    "ntfy": "ntfy=2",
    "valkey-server": "valkey-server=9",
    "weed": "seaweedfs=4",
}
PYTHON = {
    "pypi-server": "pypiserver==2.4.3",
    "radicale": "radicale==3.9.4",
    "synapse_homeserver": "matrix-synapse==1.163.2",
}
NODE = {
    "anvil": "@foundry-rs/anvil@1.7.1",
    "conformance": "@modelcontextprotocol/conformance@0.2.0-alpha.12",
    "esbuild": "esbuild@0",
    "mcp-inspector": "@modelcontextprotocol/inspector@2.19.0",
}
NODE_LIBRARIES = ["@modelcontextprotocol/ext-apps@2.2.0"]
OPENCLAW = {"openclaw": "openclaw@2026.9.6"}


def install(*, openclaw: bool = False) -> None:
    BIN.mkdir(parents=True, exist_ok=True)
    os.environ["PATH"] = f"{BIN}{os.pathsep}{os.environ['PATH']}"
    _install_debian()
    for program, package in _missing(CONDA).items():
        # One environment for each, since their libraries do not all agree.
        prefix = TOOLS / "conda" / package.partition("=")[0]
        if not (prefix / "bin" / program).exists():
            _run("micromamba", "create", "-qy", "-p", str(prefix), "-c", "conda-forge", package)
        _link(prefix / "bin" / program)
    for package in _missing(PYTHON).values():
        places = {"UV_TOOL_DIR": str(TOOLS / "python"), "UV_TOOL_BIN_DIR": str(BIN)}
        _run("uv", "tool", "install", "-q", "--no-config", "-p", sys.executable, package, **places)
    _install_node(NODE, NODE_LIBRARIES, TOOLS / "node")
    if openclaw:
        _install_node(OPENCLAW, [], TOOLS / "openclaw")


def _install_debian() -> None:
    def find(program: str) -> str | None:
        folders = [*Path("/usr/lib/postgresql").glob("*/bin"), "/usr/sbin", "/usr/bin"]
        return shutil.which(program, path=os.pathsep.join(map(str, folders)))

    if packages := sorted({package for name, package in DEBIAN.items() if not find(name)}):
        apt = ["apt-get", "-qq"] if os.geteuid() == 0 else ["sudo", "apt-get", "-qq"]
        _run(*apt, "update")
        quietly = {"DEBIAN_FRONTEND": "noninteractive"}
        _run(*apt, "install", "-y", "--no-install-recommends", *packages, **quietly)
    for program in _missing(DEBIAN):
        _link(Path(find(program) or program))


def _install_node(programs: dict[str, str], libraries: list[str], prefix: Path) -> None:
    if missing := _missing(programs):
        options = ["--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
        _run("npm", "install", *options, "--prefix", str(prefix), *programs.values(), *libraries)
        modules = prefix / "node_modules"
        for program in missing:
            # anvil's launcher would stand between a test and the process that it must stop.
            native = modules.glob(f"@foundry-rs/{program}-*/bin/{program}")
            _link(next(native, modules / ".bin" / program))


def _missing(programs: dict[str, str]) -> dict[str, str]:
    return {name: package for name, package in programs.items() if not (BIN / name).exists()}


def _link(program: Path) -> None:
    if not os.access(program, os.X_OK):
        program.chmod(0o755)
    (BIN / program.name).unlink(missing_ok=True)
    (BIN / program.name).symlink_to(program)


def _run(*command: str, **variables: str) -> None:
    print("$", *command, flush=True)
    subprocess.run(command, env=os.environ | variables, check=True)


if __name__ == "__main__":
    install(openclaw="--openclaw" in sys.argv)
