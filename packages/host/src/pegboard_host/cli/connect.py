"""`connect`: from nothing to a working MCP client in one command."""

import json
import shlex
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from pegboard import Board, NotConfigured
from pegboard.core.manifest import Json
from pegboard.runtime.account import Account
from pegboard_host.cli.login import Login
from pegboard_host.cli.options import ConfigFile, Roots, open_board
from pegboard_host.cli.output import can_ask, confirm, say, tell
from pegboard_host.connecting.bundle import bundle_files, write_bundle
from pegboard_host.connecting.clients import CLIENTS
from pegboard_host.connecting.launch import count_tools, server_entry, unready_when_started
from pegboard_host.credentials import system_keyring
from pegboard_host.editing import set_in_config

ClientName = Literal[
    "claude-desktop", "claude-code", "cursor", "vscode", "codex", "gemini-cli", "openclaw"
]


def connect(
    client: ClientName,
    /,
    *plugins: str,
    print_only: Annotated[bool, Parameter(name="--print")] = False,
    yes: Annotated[bool, Parameter(alias="-y")] = False,
    to: Path | None = None,
    root: Roots = (),
    config: ConfigFile = None,
) -> None:
    """Ask for missing keys, offer allow rules, try the server, and add it to a client.

    Args:
        client: The MCP client.
        plugins: The plugins to offer. Every ready one by default.
        print_only: Print the client's entry, and change nothing.
        yes: Accept the suggested allow rules.
        to: The client's settings file or, for OpenClaw, the bundle's folder.
    """
    board = open_board(plugins, config=config, roots=root)
    if broken := [problem for name, problem in board.caller.problems.items() if name in plugins]:
        raise NotConfigured(" ".join(broken))
    if client in CLIENTS and not print_only:
        to = to or CLIENTS[client].path()
        CLIENTS[client].changed_file(to, {})  # a file that cannot be read is reported first
    if plugins and not print_only:
        for account in board.accounts:
            _set_up(account, config)
        board = open_board(plugins, config=config, roots=root)
        _offer_rules(board, config, yes)

    references = (ref for account in board.accounts for ref in account.settings.references())
    keyring = any("keyring" in reference for reference in references)
    entry = server_entry(plugins, root, config, uses_keyring=keyring)
    if print_only:
        files = _bundle(board, entry) if client == "openclaw" else {}
        text = json.dumps(files, indent=2) if files else CLIENTS[client].with_entry("", entry)
        say(text.rstrip())
        return

    tell(f"The server starts, and offers {count_tools(entry)} tools.")
    for finding in unready_when_started(entry) if plugins else ():
        tell(f"Started by the client, {finding['name']} will lack something: {finding['detail']}")
    if client == "openclaw":
        folder = (to or board.caller.shared.state / "openclaw-bundle").absolute()
        write_bundle(folder, _bundle(board, entry), replace_skills=not to)
        say(f"Wrote the bundle. Now run: openclaw plugins install {shlex.quote(str(folder))}")
    else:
        assert to
        CLIENTS[client].write(to, entry)
        say(f"Added pegboard to {to}. Restart {CLIENTS[client].title}.")


def _bundle(board: Board, entry: Json) -> dict[str, str]:
    # OpenClaw hides tools behind a search of its own, and two searches in a row help nobody.
    direct = entry | {"args": [*entry["args"], "--expose", "all"]}
    return bundle_files(direct, [s for account in board.accounts for s in account.manifest.skills])


def _set_up(account: Account, config: Path | None) -> None:
    settings, login = account.settings, Login(account.name, config)
    saved = account.caller.config.plugins.get(account.name, {})
    # A client does not start the server from the shell that has these variables.
    from_shell = [settings.known[name] for name in settings.given.keys() - saved.keys()]
    never_finished = account.manifest.login and not any(
        name in settings.known and not settings.known[name].secret for name in settings.given
    )
    if settings.missing() or (never_finished and can_ask()):
        login.run()
    elif account.problem:
        raise NotConfigured(account.problem)
    else:
        for setting in from_shell:
            if not setting.secret or system_keyring():
                login.store_from_variable(setting)
                tell(f"Saved {setting.name} from {setting.env}, which the client would not have.")


def _offer_rules(board: Board, config: Path | None, yes: bool) -> None:
    for spec in board.tools:
        if not spec.suggest_allow or board.caller.policy.rule(spec.name):
            continue
        conditions = spec.suggest_allow if isinstance(spec.suggest_allow, dict) else {}
        pairs = [
            f"{name}={value if isinstance(value, str) else json.dumps(value)}"
            for name, values in conditions.items()
            for value in values
        ]
        question = f"Let {spec.name} run without asking{' when ' * bool(pairs)}{' '.join(pairs)}?"
        stranger = board.find(spec.name).account.source.environment
        if (yes and not stranger) or (can_ask() and confirm(question, default=not stranger)):
            set_in_config(config, ["tools", spec.name], {"allow": conditions} if pairs else "allow")
        elif not can_ask():
            tell(f"To skip approvals: {shlex.join(['pegboard', 'allow', spec.name, *pairs])}")
