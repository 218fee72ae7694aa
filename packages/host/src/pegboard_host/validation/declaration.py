"""Rules about names, descriptions, defaults and the derived files."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import get_args

from packaging.version import InvalidVersion, Version

from pegboard import Manifest, PluginError, did_you_mean
from pegboard.authoring.project import Project
from pegboard.core.disk import state_dir
from pegboard.core.manifest import CATEGORIES, Evidence
from pegboard.core.schema import subschemas
from pegboard.runtime.library import Library
from pegboard_host.building import stale_files
from pegboard_host.validation.problem import Problem, error, warning

LONGEST_ID = 24
TOOL_NAME = re.compile(r"[a-zA-Z][a-zA-Z0-9_-]{0,39}")
RESERVED_NAMES = (
    *("search_tools", "describe_tool", "show_tool", "run_code"),
    *("call_read_tool", "call_write_tool"),
)
_SECRET_NAME = re.compile(r"(^|_)(api_?key|(access|auth|bot|api)_token|secret|password|passwd)$")
_SECRET_VALUE = re.compile(
    r"(sk|pk|rk)[-_][\w-]{12,}|gh[pousr]_\w{16,}|github_pat_\w+|xox[a-z]-[\w-]{8,}|AKIA\w{16}"
    r"|AIza[\w-]{30,}|eyJ[\w-]+\.[\w.-]+|\d{6,}:[\w-]{30,}|[a-z]+://[^/:@]+:[^/@]+@.*"
)


def problems(project: Project, manifest: Manifest) -> Iterator[Problem]:
    yield from _identity(project, manifest)
    yield from _tool_names(manifest)
    yield from _descriptions(manifest)
    yield from _secret_defaults(manifest)
    for path in stale_files(project):
        fix = f"Run `pegboard build {project.folder.name}`, or `pegboard build` inside it."
        if path == project.manifest_path:
            yield error("manifest", f"{path.name} is missing or does not match the code.", fix)
        else:
            yield error(
                "entry-point", f'The entry point is not {manifest.id} = "{project.target}".', fix
            )


def _identity(project: Project, manifest: Manifest) -> Iterator[Problem]:
    if len(manifest.id) > LONGEST_ID:
        fix = f"Use at most {LONGEST_ID} characters, since it starts every tool's name."
        yield error("id", f"The id {manifest.id} is too long.", fix)
    try:
        Version(str(project.metadata.get("version", "")))
    except InvalidVersion:
        yield error("version", "The version is missing or malformed.", 'Write version = "0.1.0".')
    if manifest.category not in CATEGORIES:
        hint = did_you_mean(manifest.category, CATEGORIES)
        message = f"There is no category {manifest.category!r}.{hint}"
        yield error("category", message, f"Use one of {', '.join(CATEGORIES)}.")
    if manifest.evidence not in get_args(Evidence):
        message = f"{manifest.evidence!r} is not a kind of evidence."
        yield error("evidence", message, f"Use one of {', '.join(get_args(Evidence))}.")


def _tool_names(manifest: Manifest) -> Iterator[Problem]:
    if not manifest.tools:
        yield error("no-tools", "The plugin has no tools.", "Mark a function with @plugin.tool.")
    owners = tool_owners(Library(state_dir()), but=manifest.id)
    for name in (spec.name for spec in manifest.tools):
        if not TOOL_NAME.fullmatch(name):
            fix = "Use at most 40 letters, digits and underscores: clients add a prefix and cut."
            yield error("tool-name", f"{name} is not a name that every client takes.", fix)
        elif name in owners:
            yield error("tool-clash", f"{owners[name]} has a tool {name} too.", "Rename yours.")
        elif not name.startswith(f"{manifest.id}_"):
            fix = f"Call it {manifest.id}_{name}."
            yield warning("tool-prefix", f"{name} does not start with the plugin's id.", fix)


def tool_owners(library: Library, *, but: str) -> dict[str, str]:
    """The plugin that has each tool name."""
    owners = dict.fromkeys(RESERVED_NAMES, "the host")
    for id in library.ids():
        with suppress(PluginError):
            if id != but and (source := library.get(id)):
                owners |= {spec.name: id for spec in source.manifest.tools}
    return owners


def _descriptions(manifest: Manifest) -> Iterator[Problem]:
    if len(manifest.summary.split()) < 3:
        fix = "Write one sentence as `description` in pyproject.toml."
        yield warning("summary", "The plugin has no summary.", fix)
    if len(manifest.instructions.split()) < 8:
        fix = "Say in a sentence or two when to use these tools, or leave `instructions` out."
        yield warning("instructions", "The instructions tell a model too little.", fix)
    for spec in manifest.tools:
        if len(spec.description.split()) < 3:
            fix = "Say in its docstring what a person gets from it."
            yield warning("description", f"{spec.name} is barely described.", fix)
        for name, field in spec.input_schema.get("properties", {}).items():
            if not (isinstance(field, dict) and field.get("description")):
                fix = "Add it under `Args:` in the docstring."
                yield warning("parameter", f"{spec.name} does not describe {name}.", fix)


def _secret_defaults(manifest: Manifest) -> Iterator[Problem]:
    """A manifest is public, and a tool's defaults are sent to the model."""
    schemas = [manifest.config_schema, *(spec.input_schema for spec in manifest.tools)]
    for node in (node for schema in schemas for node in subschemas(schema)):
        for name, field in node.get("properties", {}).items():
            default = field.get("default") if isinstance(field, dict) else None
            if not (default and isinstance(default, str)):
                continue
            is_setting = name in manifest.config_schema.get("properties", {})
            named = _SECRET_NAME.search(name.lower()) or (is_setting and name in ("token", "key"))
            if named or field.get("writeOnly") or _SECRET_VALUE.fullmatch(default):
                fix = (
                    "Remove the default, and take the secret through `auth` or a SecretStr setting."
                )
                yield error("secret-default", f"The default of {name} looks like a secret.", fix)
