"""What a user agrees to when they install a plugin."""

from fnmatch import fnmatchcase

from pegboard import Board, Manifest
from pegboard_host import wording

UNCONFINED = "RUNS OUTSIDE THE SANDBOX, with all of your rights"


def borrowed_tools(manifest: Manifest, board: Board) -> list[str]:
    return [
        name
        for name, entry in board.caller.entries.items()
        if entry.account.manifest.id != manifest.id
        and any(fnmatchcase(name, glob) for glob in manifest.permissions.uses)
    ]


def rights(manifest: Manifest, board: Board, *, confined: bool) -> list[str]:
    """One sentence for each right. An update with a sentence that is new has widened them."""
    said = [*([] if confined else [UNCONFINED]), *own_rights(manifest)]
    waiting, seen = [(name, name) for name in borrowed_tools(manifest, board)], set()
    while waiting:
        through, name = waiting.pop(0)
        if name not in seen:
            seen.add(name)
            entry = board.caller.entries[name]
            lender = entry.account.manifest
            theirs = [s[0].lower() + s[1:] for s in wording.permissions(lender)] or ["nothing more"]
            said += [f"Through {through} ({entry.spec.effect}): {sentence}" for sentence in theirs]
            waiting += [(through, further) for further in borrowed_tools(lender, board)]
    return list(dict.fromkeys(said))


def own_rights(manifest: Manifest) -> list[str]:
    writes = [f"Has a tool that writes: {s.name}" for s in manifest.tools if s.effect != "read"]
    return [*wording.permissions(manifest), *writes]


def inherited(manifest: Manifest, board: Board) -> list[str]:
    """What the user's config would already give it, perhaps left by another plugin of this id."""
    caller = board.caller
    tables = {
        name: [key for key in given if key != "plugin"]
        for name, given in caller.config.plugins.items()
        if given.get("plugin", name) == manifest.id
    }
    said = [
        f"Gets {', '.join(keys)} from [plugins.{name}]" for name, keys in tables.items() if keys
    ]
    if wallets := caller.config.grants.get(manifest.id, {}).get("wallets"):
        said.append(f"Gets the wallets {', '.join(wallets)}")
    return said + [
        f"Your rules already let {spec.name} write without asking"
        for spec in manifest.tools
        if spec.effect != "read" and caller.policy.rule(spec.name) not in (None, "ask", "deny")
    ]
