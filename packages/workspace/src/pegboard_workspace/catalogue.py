"""The catalogue's data: each manifest in plain words, with examples from the plugins' tests."""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

from pegboard import Manifest, ToolSpec
from pegboard.authoring.project import Project
from pegboard.core.manifest import Json
from pegboard.runtime.settings import settings_of
from pegboard_host import wording
from pegboard_host.scaffold.workspace import plugin_folders

DATA_FILE = Path("build/catalogue.json")


def collect_examples(root: Path, folder: Path, *where: str) -> None:
    """Run the tests, which save each call that succeeds. Recordings are other people's."""
    env = {name: value for name, value in os.environ.items() if name != "PEGBOARD_RECORDINGS"}
    command = [sys.executable, "-m", "pytest", "-q", f"--pegboard-examples={folder}"]
    subprocess.run(
        [*command, *(where or ["-n2", "packages/plugins"])], cwd=root, env=env, check=True
    )


def plugins(root: Path, examples: Path) -> list[Json]:
    found = [_plugin(root, folder, examples) for folder in plugin_folders(root)]
    return sorted(found, key=lambda plugin: plugin["title"].casefold())


def _plugin(root: Path, folder: Path, examples: Path) -> Json:
    manifest = Manifest.read(Project.at(folder).manifest_path)
    shown = ("id", "title", "summary", "version", "category", "icon", "keywords", "evidence")
    return {name: getattr(manifest, name) for name in shown} | {
        "source": folder.relative_to(root).as_posix(),
        "readme": (folder / "README.md").read_text("utf-8").partition("\n")[2].strip(),
        "needs_key": manifest.needs_key,
        "needs_folder": bool(manifest.permissions.files) and not manifest.base_url,
        "writes": any(spec.effect != "read" for spec in manifest.tools),
        "permissions": wording.permissions(manifest),
        "settings": [
            asdict(item) | {"secret": item.secret} for item in settings_of(manifest).values()
        ],
        "tools": [_tool(spec, examples) for spec in manifest.tools],
    }


def _tool(spec: ToolSpec, examples: Path) -> Json:
    path = examples / f"{spec.name}.jsonl"
    calls = [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []

    def merit(call: Json) -> tuple[bool, bool, int]:
        size = len(json.dumps(call))
        return call["arguments"] in spec.examples, size < 2500, size if size < 2500 else -size

    return asdict(spec) | {"summary": spec.summary, "example": max(calls, key=merit, default=None)}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        collect_examples(Path(), Path(scratch))
        data = plugins(Path(), Path(scratch))
    DATA_FILE.parent.mkdir(exist_ok=True)
    DATA_FILE.write_text(json.dumps(data, ensure_ascii=False), "utf-8")
    print(f"Wrote {DATA_FILE}")
