"""`publish`."""

import os
import re
import tempfile
from pathlib import Path

from pegboard import ConfigError
from pegboard_host import validation
from pegboard_host.cli.author import show_report
from pegboard_host.cli.output import say
from pegboard_host.installing.fetching import sha256_of
from pegboard_host.installing.registry import OWNER_PATTERN, Entry
from pegboard_host.installing.uv import run_uv
from pegboard_host.publishing import OSV, checked_wheel


def publish(
    folder: Path = Path(),
    /,
    *,
    dry_run: bool = False,
    owner: str | None = None,
    index: str | None = None,
    upload_url: str | None = None,
    registry: Path = Path("registry"),
    audit_url: str = OSV,
    skip_audit: bool = False,
) -> int:
    """Validate, build, audit and try a plugin; then upload it and write its registry entry.

    uv takes the index's credentials from UV_PUBLISH_TOKEN, or UV_PUBLISH_USERNAME and
    UV_PUBLISH_PASSWORD.

    Args:
        folder: The plugin's project folder.
        dry_run: Stop after the checks.
        owner: Your GitHub name, under which the plugin is listed.
        index: The index that users install from. uv's default if omitted.
        upload_url: Where that index takes uploads, if not at its address without /simple.
        registry: The folder to write the entry into.
        audit_url: An OSV server, for the dependency audit.
        skip_audit: Go on without the audit.
    """
    owner = (owner or "").lower()
    if not dry_run and not re.fullmatch(OWNER_PATTERN, owner):
        raise ConfigError("Give --owner, your GitHub name; or --dry-run to run only the checks.")
    if index and not re.fullmatch(r"https?://[^\s@]+", index):
        raise ConfigError("--index goes into a public entry, so give an address with no password.")
    show_report(report := validation.validate(folder))
    if not report.valid:
        return 1
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        wheel, built = checked_wheel(folder, work, index, None if skip_audit else audit_url, say)
        if dry_run:
            say("Nothing was uploaded.")
            return 0
        entry = Entry(
            owner=owner,
            id=built.manifest.id,
            distribution=built.distribution,
            version=built.version,
            index=index,
            sha256=sha256_of(wheel),
            manifest=built.manifest.to_json(),
        )
        upload_url = upload_url or (index and re.sub(r"simple/?$", "", index))
        destination = ["--publish-url", upload_url] if upload_url else []
        run_uv("upload the wheel", "publish", *destination, wheel, cwd=work)
    path = os.path.relpath(entry.write(registry))
    say(
        f"Uploaded it, and wrote {path}. Send that file in a pull request to list hub:{entry.name}."
    )
    return 0
