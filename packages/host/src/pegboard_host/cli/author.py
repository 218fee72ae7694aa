"""The commands for a plugin's author."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from pegboard import ConfigError
from pegboard.authoring.project import Project
from pegboard_host import validation
from pegboard_host.building import build_project, stale_files
from pegboard_host.cli.options import AsJson
from pegboard_host.cli.output import print_json, say, tell
from pegboard_host.scaffold.project import check_names, create, starter


def build(folder: Path = Path(), /, *, check: bool = False) -> int:
    """Write a plugin's manifest, and bring its entry point into line.

    Args:
        folder: The plugin's project folder.
        check: Write nothing, and fail if anything is stale.
    """
    project = Project.at(folder)
    changed = list(stale_files(project)) if check else build_project(project)
    for path in map(os.path.relpath, changed):
        if check:
            tell(f"{path} is stale. Run `pegboard build {folder}`.")
        else:
            say(f"Wrote {path}")
    if not changed:
        say("Up to date.")
    return int(check and bool(changed))


def validate(folder: Path = Path(), /, *, as_json: AsJson = False) -> int:
    """Check a plugin, and say how to fix each problem. Errors fail; warnings do not.

    Args:
        folder: The plugin's project folder.
    """
    report = validation.validate(folder)
    if as_json:
        print_json(report.to_json())
    else:
        show_report(report)
    return int(not report.valid)


def show_report(report: validation.Report) -> None:
    for problem in report.errors + report.warnings:
        say(f"{problem.level} [{problem.rule}] {problem.message} {problem.fix}")
    if report.valid:
        say("Valid, but see the warnings." if report.warnings else "Valid.")


def new(
    id: str,
    /,
    *,
    category: str = "other",
    directory: Path | None = None,
    key: bool = False,
    openapi: Path | None = None,
    operation: Sequence[str] = (),
    base_url: str | None = None,
) -> None:
    """Start a plugin: in Pegboard's repository as one of its own, and elsewhere on its own.

    Args:
        id: Its name, such as "tides".
        category: Its shelf in the catalogue.
        directory: Make a standalone project in this folder.
        key: The service needs a key.
        openapi: Write the tools from this OpenAPI file.
        operation: With --openapi, an operation's id or path, or a glob. May be repeated.
        base_url: With --openapi, the service's address, if the file gives none or a wrong one.
    """
    check_names(id, category)
    if openapi:
        from pegboard_host.scaffold.openapi import draft_from_spec

        draft = draft_from_spec(id, category, openapi, operation, base_url)
    elif operation or base_url:
        raise ConfigError("--operation and --base-url go with --openapi SPEC.")
    else:
        draft = starter(id, category, key=key)
    folder, workspace = create(id, category, draft, directory)
    place = shlex.quote(os.path.relpath(folder))
    say(f"Made {place}. Edit src/pegboard_{id}/__init__.py there, then:")
    if workspace:
        say(f"  uv run pytest {place}\n  uv run nox -s generate validate")
    else:
        say(f"  cd {place}\n  uv run pytest\n  pegboard build\n  pegboard validate")
