"""The checks before a release: the wheel as its users will get it."""

from __future__ import annotations

import asyncio
import re
import zipfile
from collections.abc import Callable
from pathlib import Path

import httpx

from pegboard import InvalidArguments, UpstreamError
from pegboard.capabilities.roots import is_credential
from pegboard.runtime.library import Source
from pegboard_host.installing.candidate import Candidate
from pegboard_host.installing.fetching import Fetched, build_wheel, pinned_file
from pegboard_host.installing.uv import unpack
from pegboard_host.sandbox.confine import is_available
from pegboard_host.sandbox.runner import SandboxRunner

MAX_WHEEL_BYTES = 10_000_000
OSV = "https://api.osv.dev"


def checked_wheel(
    folder: Path,
    work: Path,
    index: str | None,
    audit_url: str | None,
    report: Callable[[str], None],
) -> tuple[Path, Candidate]:
    wheel = build_wheel(folder, work, trust=True)
    report(f"Built {wheel.name}.")
    report(f"It unpacks to {_check_contents(wheel) / 1000:,.0f} KB.")
    fetched = Fetched(str(folder), pinned_file(wheel), index)
    candidate = Candidate.unpack(fetched, work / "trial", work)
    report(try_out(candidate, work, audit_url))
    return wheel, candidate


def try_out(candidate: Candidate, work: Path, audit_url: str | None) -> str:
    """Audit its dependencies, install them, and load it as an installed plugin."""
    libraries = candidate.pin_libraries(work)
    audited = audit(libraries, audit_url) if audit_url else "The audit was skipped."
    unpack(libraries, candidate.environment / "libraries", work, candidate.fetched.index)
    manifest = candidate.manifest
    trusted = manifest.permissions.sockets or manifest.permissions.processes or not is_available()
    source = Source(manifest, candidate.target, None, candidate.environment, trusted)
    asyncio.run(_load(source))
    return f"{audited}\nIt installs, and loads {'outside' if trusted else 'in'} the sandbox."


async def _load(source: Source) -> None:
    runner = SandboxRunner()
    try:
        await runner.check(source)
    finally:
        await runner.aclose()


def _check_contents(wheel: Path) -> int:
    with zipfile.ZipFile(wheel) as archive:
        files = archive.infolist()
    if secret := next((f for f in files if any(map(is_credential, f.filename.split("/")))), None):
        raise InvalidArguments(f"The wheel holds {secret.filename}, which may be secret. Move it.")
    if (size := sum(file.file_size for file in files)) > MAX_WHEEL_BYTES:
        largest = max(files, key=lambda file: file.file_size).filename
        raise InvalidArguments(
            f"The wheel unpacks to {size / 10**6:.0f} MB, over the limit of "
            f"{MAX_WHEEL_BYTES // 10**6} MB. Its largest file is {largest}."
        )
    return size


def audit(pinned: str, url: str) -> str:
    """Ask an OSV server about each pinned version."""
    if not (packages := re.findall(r"^([\w.-]+)==(\S+)", pinned, re.MULTILINE)):
        return "It has no dependencies to audit."
    queries = [{"package": {"name": n, "ecosystem": "PyPI"}, "version": v} for n, v in packages]
    try:
        reply = httpx.post(
            f"{url.rstrip('/')}/v1/querybatch", json={"queries": queries}, timeout=30
        )
        found = [
            f"{name} {version}: {', '.join(flaw['id'] for flaw in result['vulns'])}"
            for (name, version), result in zip(
                packages, reply.raise_for_status().json()["results"], strict=True
            )
            if result.get("vulns")
        ]
    except (httpx.HTTPError, ValueError, LookupError) as error:
        raise UpstreamError(
            f"The dependency audit got no answer from {url} ({error}). Try again, or pass "
            "--skip-audit."
        ) from None
    if found:
        listed = "; ".join(found)
        raise InvalidArguments(
            f"Dependencies have known flaws ({listed}). Upgrade or replace them."
        )
    return f"No known flaw in its {len(packages)} dependencies."
