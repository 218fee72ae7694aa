"""An Agent Plugins bundle, which OpenClaw installs: the server, and the plugins' skills."""

import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

from pegboard.core.disk import write_atomically
from pegboard.core.manifest import SDK_VERSION, Json, Skill

_SCHEMAS = "https://agent-plugins.org/schemas/1.0.0"


def bundle_files(entry: Json, skills: list[Skill]) -> dict[str, str]:
    # A bundle's command must lie inside it, so a small launcher stands in for ours.
    command = [entry["command"], *entry["args"]]
    if os.name == "nt":
        launcher, script = "serve.cmd", f"@{subprocess.list2cmdline(command).replace('%', '%%')}\n"
    else:
        launcher, script = "serve.sh", f"#!/bin/sh\nexec {shlex.join(command)}\n"
    server = {"type": "stdio", "command": f"./{launcher}", "env": entry.get("env", {})}
    about = {"name": "pegboard", "version": SDK_VERSION, "description": "Pegboard's tools."}
    documents = {
        "plugin.json": {"$schema": f"{_SCHEMAS}/plugin.schema.json", **about},
        "mcp.json": {"$schema": f"{_SCHEMAS}/mcp.schema.json", "mcpServers": {"pegboard": server}},
    }
    return {
        **{name: json.dumps(document, indent=2) + "\n" for name, document in documents.items()},
        launcher: script,
        **{f"skills/{re.sub(r'[^a-z0-9-]', '-', s.name)}/SKILL.md": s.text for s in skills},
    }


def write_bundle(folder: Path, files: dict[str, str], *, replace_skills: bool) -> None:
    if replace_skills:
        shutil.rmtree(folder / "skills", ignore_errors=True)
    for name, text in files.items():
        write_atomically(folder / name, text.encode(), mode=0o755 if ".sh" in name else 0o644)
