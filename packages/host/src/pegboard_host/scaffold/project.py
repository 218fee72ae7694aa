"""Laying a new plugin's files out, in the workspace or on their own."""

from __future__ import annotations

import json
import re
import shutil
import zipfile
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from string import Template
from urllib.parse import urlsplit
from urllib.request import url2pathname

from pegboard import ConfigError, did_you_mean
from pegboard.authoring.plugin import ID_PATTERN
from pegboard.authoring.project import Project
from pegboard.core.disk import state_dir
from pegboard.core.manifest import CATEGORIES
from pegboard.runtime.library import Library
from pegboard_host.building import build_project
from pegboard_host.scaffold.workspace import PLUGINS_FOLDER, register_plugins, workspace_above
from pegboard_host.validation.declaration import LONGEST_ID

_TEMPLATES = Path(__file__).with_name("templates")


@dataclass(frozen=True)
class Draft:
    """What is particular to a new plugin: its code and tests, by path in its project."""

    summary: str
    readme: str
    files: dict[str, str]


def template(name: str, /, **values: str) -> str:
    return Template((_TEMPLATES / f"{name}.txt").read_text("utf-8")).substitute(values)


def title_of(id: str) -> str:
    return id.replace("_", " ").capitalize()


def starter(id: str, category: str, *, key: bool) -> Draft:
    variable = f"{id.upper()}_TOKEN"
    auth = f'    auth=Bearer(env="{variable}", help="https://example.com/keys"),\n'
    names = {"id": id, "title": title_of(id), "category": category}
    code = template("plugin.py", **names, auth=auth * key, auth_import="Bearer, " * key)
    sends_key = '    assert request.headers["authorization"] == f"Bearer {FAKE_KEY}"\n'
    tests = template(
        "test.py",
        id=id,
        key_check=sends_key * key,
        key_import="from pegboard.testing import FAKE_KEY\n" * key,
    )
    setup = f"Run `pegboard login {id}`, or set `{variable}`." if key else "It needs no key."
    summary = f"Look things up in {title_of(id)}."
    files = {f"src/pegboard_{id}/__init__.py": code, f"tests/test_{id}.py": tests}
    return Draft(summary, f"{summary} {setup}", files)


def check_names(id: str, category: str) -> None:
    if not re.fullmatch(ID_PATTERN, id) or len(id) > LONGEST_ID:
        raise ConfigError(
            f"{id!r} cannot be an id. Use up to {LONGEST_ID} lower-case letters, digits and single "
            "underscores, starting with a letter."
        )
    if id in ("sdk", "host", "workspace", *Library(state_dir()).ids()):
        raise ConfigError(f"There is already a plugin or package called {id}. Pick another id.")
    if category not in CATEGORIES:
        hint = did_you_mean(category, CATEGORIES) or f" Use one of {', '.join(CATEGORIES)}."
        raise ConfigError(f"There is no category {category!r}.{hint}")


def create(
    id: str, category: str, draft: Draft, directory: Path | None
) -> tuple[Path, Path | None]:
    """Write the project. Returns its folder, and the workspace if it joined one."""
    workspace = None if directory else workspace_above(Path.cwd())
    name = f"pegboard-{id.replace('_', '-')}"
    folder = directory or (workspace / PLUGINS_FOLDER / category / id if workspace else Path(name))
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise ConfigError(f"{folder} is not empty. Name another folder with --directory.")
    pyproject = template("pyproject.toml", id=id, name=name, summary=_toml(draft.summary))
    files = {
        "pyproject.toml": pyproject + ("" if workspace else _standalone_settings()),
        "README.md": f"# {title_of(id)}\n\n{draft.readme}\n",
        f"src/pegboard_{id}/py.typed": "",
        **({} if workspace else {".gitignore": template("gitignore")}),
        **draft.files,
    }
    was_there = folder.exists()
    try:
        for path, text in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text, "utf-8", newline="\n")
        build_project(Project.at(folder))
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)  # half a project would break the workspace
        if was_there:
            folder.mkdir(exist_ok=True)
        raise
    if workspace:
        register_plugins(workspace)
    return folder, workspace


def _standalone_settings() -> str:
    """Take the SDK from where this one came, since no index has it under its name."""
    return template("standalone.toml", source=_sdk_source())


def _sdk_source() -> str:
    for name in ("pegboard-sdk", "pegboard"):
        try:
            origin = json.loads(metadata.distribution(name).read_text("direct_url.json") or "{}")
        except metadata.PackageNotFoundError:
            continue
        if vcs := origin.get("vcs_info"):
            place = f"git = {_toml(origin['url'])}, rev = {_toml(vcs['commit_id'])}"
            return f'{{ {place}, subdirectory = "packages/sdk" }}'
        path = Path(
            url2pathname(urlsplit(origin.get("url", "")).path), origin.get("subdirectory", "")
        )
        if name == "pegboard-sdk" and origin.get("url", "").startswith("file:") and path.is_dir():
            return f"{{ path = {_toml(str(path))} }}"
    return f"{{ path = {_toml(str(_repack_sdk()))} }}"


def _repack_sdk() -> Path:
    """The SDK came as a wheel that may be gone by tomorrow, so make that wheel again."""
    sdk = metadata.distribution("pegboard-sdk")
    wheel = state_dir() / "sdk" / f"pegboard_sdk-{sdk.version}-py3-none-any.whl"
    wheel.parent.mkdir(parents=True, exist_ok=True)
    from_installer = ("RECORD", "INSTALLER", "REQUESTED", "direct_url.json", "uv_cache.json")
    files = [f for f in sdk.files or () if f.suffix != ".pyc" and f.name not in from_installer]
    with zipfile.ZipFile(wheel, "w") as archive:
        for file in files:
            archive.writestr(file.as_posix(), file.read_binary())
        record = f"pegboard_sdk-{sdk.version}.dist-info/RECORD"
        archive.writestr(record, "".join(f"{name},,\n" for name in [*archive.namelist(), record]))
    return wheel


def _toml(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
