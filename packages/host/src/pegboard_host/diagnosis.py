"""Why a tool is missing, and whether a service still answers as its plugin expects."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass

from pegboard import Board, NotConfigured, ToolError, map_all
from pegboard.runtime.account import Account, Entry

_FAILING = ("not installed", "broken", "stale", "fails to import", "drift", "unreachable")


@dataclass(frozen=True)
class Finding:
    name: str  # of a plugin or a tool
    status: str
    detail: str = ""

    @property
    def is_failure(self) -> bool:
        return self.status in _FAILING


async def diagnose(board: Board, *, live: bool) -> list[Finding]:
    findings = [
        Finding(name, "not installed" if "not installed" in problem else "broken", problem)
        for name, problem in board.problems.items()
        if name in board.caller.problems
    ]
    to_try = []
    for account in board.accounts:
        findings.append(finding := await _examine(account))
        for entry in (entry for entry in board.entries if entry.account is account):
            if (obstacle := board.caller.obstacle(entry)) and obstacle.message != account.problem:
                denied = board.caller.policy.rule(entry.spec.name) == "deny"
                status = "denied" if denied else "optional" if entry.spec.optional else "withdrawn"
                findings.append(Finding(entry.spec.name, status, obstacle.message))
            elif live and finding.status == "ready" and _can_try(entry):
                to_try.append(entry)
    return findings + await map_all(lambda entry: _try_example(board, entry), to_try, at_once=4)


async def _examine(account: Account) -> Finding:
    try:
        await _check_code(account)
        if account.problem:
            raise NotConfigured(account.problem)
        await account.load()
    except NotConfigured as error:
        return Finding(account.name, "not configured", account.caller.redactor.error(error).message)
    except ToolError as error:
        status = "stale" if error.details.get("stale") else "fails to import"
        return Finding(account.name, status, account.caller.redactor.error(error).message)
    wants = account.manifest.permissions
    if wants.files and not account.caller.folders:
        return Finding(account.name, "ready", "No folder is granted: use --root, or set `roots`.")
    return Finding(account.name, "ready")


async def _check_code(account: Account) -> None:
    await account.caller.shared.runner_for(account.source).check(account.source)


def check_code(account: Account) -> str | None:
    """Load a plugin where it would run, and say how it differs from its manifest."""

    async def check() -> str | None:
        try:
            await _check_code(account)
        except ToolError as error:
            return error.message
        finally:
            await account.caller.shared.aclose()
        return None

    return asyncio.run(check())


def _can_try(entry: Entry) -> bool:
    manifest = entry.account.manifest
    has_service = manifest.base_url or manifest.permissions.network or manifest.permissions.uses
    return bool(has_service and entry.spec.effect == "read" and entry.spec.examples)


async def _try_example(board: Board, entry: Entry) -> Finding:
    name = entry.spec.name
    if not (error := (await board.call(name, entry.spec.examples[0], whole=True)).error):
        return Finding(name, "works")
    # An example of a private plugin names things that this user's account need not have.
    not_theirs = entry.account.manifest.permissions.private and error.type == "NotFound"
    refused = ("NotConfigured", "ApprovalRequired", "RateLimitExceeded", "PermissionDenied")
    if not_theirs or error.type in refused:
        return Finding(name, "not tried", error.message)
    down = error.type == "Timeout" or error.details.get("unreachable")
    return Finding(name, "unreachable" if down else "drift", error.message)
