"""`install` and `uninstall`."""

import asyncio
from typing import Annotated

from cyclopts import Parameter

from pegboard import Board, Manifest, PermissionDenied, shorten
from pegboard_host.cli.options import ConfigFile, open_board
from pegboard_host.cli.output import can_ask, confirm, say, tell
from pegboard_host.installing.installer import Installer


def install(
    source: str,
    /,
    *,
    yes: Annotated[bool, Parameter(alias="-y")] = False,
    trust: bool = False,
    index: str | None = None,
    registry: str | None = None,
    config: ConfigFile = None,
) -> None:
    """Install or update someone's plugin. It runs in a sandbox, and only after you agree.

    Args:
        source: A folder, a wheel, a git URL, a package's name, or hub:owner/id.
        yes: Agree to its permissions without being asked.
        trust: Let it run its own build, or run outside the sandbox where it must.
        index: A package index to look in first.
        registry: Where hub: looks. PEGBOARD_REGISTRY by default.
    """

    def agree(manifest: Manifest, origin: str, rights: list[str], is_update: bool) -> bool:
        say(_one_line(f"{manifest.id} {manifest.version}, from {origin}"))
        say(f'Its author says: "{_one_line(manifest.summary)}"')
        say("This update wants more than you agreed to:" if is_update else "If you agree, it:")
        for right in rights or ["Reaches nothing outside itself"]:
            say(f"  - {' '.join(right.split())}")
        if not yes and not can_ask():
            raise PermissionDenied("Nothing was changed. To agree, run this again with --yes.")
        return yes or confirm("Install it?")

    installer = Installer(open_board(config=config))
    record = installer.install(source, agree, trust=trust, index=index, hub=registry)
    id = record["manifest"]["id"]
    say(f"Installed {id} {record['version']}. Restart any server that should offer it.")
    if problem := open_board([id], config=config).problems.get(id):
        tell(problem)


def _one_line(text: str) -> str:
    """A stranger's text must not pass for lines of ours, or push ours off the screen."""
    return shorten(" ".join(text.split()), 300)


def uninstall(id: str, /, *, delete_data: bool = False, config: ConfigFile = None) -> None:
    """Remove a plugin that `install` added. Its settings stay, and so does what it stored.

    Args:
        id: The plugin.
        delete_data: Also delete what it stored for you.
    """
    board = open_board(config=config)
    Installer(board).uninstall(id)
    if delete_data:
        asyncio.run(_delete_data(board, id))
    say(f"Removed {id}. What it stored was {'deleted' if delete_data else 'kept'}.")


async def _delete_data(board: Board, id: str) -> None:
    plugins, store = board.caller.config.plugins, board.caller.shared.store
    accounts = [id, *(name for name, given in plugins.items() if given.get("plugin") == id)]
    for space in (board.caller.key("storage", account) for account in accounts):
        for key in await store.items(space):
            await store.take(space, key)
    await board.aclose()
