"""`list`, `search` and `inspect`, which read only manifests."""

from dataclasses import asdict

from pegboard import Board, ConfigError, did_you_mean
from pegboard.core.manifest import Json
from pegboard.runtime.account import Account, Entry
from pegboard_host import wording
from pegboard_host.cli.options import AsJson, ConfigFile, FromFolder, open_board
from pegboard_host.cli.output import print_json, print_table, say, tell


def list_plugins(
    plugin: str | None = None,
    /,
    *,
    as_json: AsJson = False,
    config: ConfigFile = None,
    source: FromFolder = None,
) -> int:
    """List the plugins, or one plugin's tools."""
    board = open_board([plugin] if plugin else [], config=config, source=source)
    if as_json:
        print_json([_with_status(account) for account in board.accounts])
    elif plugin or source:
        _print_tools(board, board.entries)
    else:
        rows = (
            (a.name, str(len(a.manifest.tools)), _status(a), a.manifest.summary)
            for a in board.accounts
        )
        print_table(("Plugin", "Tools", "Status", "Summary"), rows)
    for problem in (board.problems if plugin else board.caller.problems).values():
        tell(problem)
    return 0 if board.accounts or not plugin else 1


def _with_status(account: Account) -> Json:
    return account.manifest.to_json() | {"account": account.name, "problem": account.problem}


def _status(account: Account) -> str:
    if missing := account.settings.missing():
        joint = ", " if missing[0].required else " or "
        return f"needs {joint.join(setting.name for setting in missing)}"
    return "see doctor" if account.problem else "ready"


def _print_tools(board: Board, entries: list[Entry]) -> None:
    rows = ((e.spec.name, e.spec.effect, _rule(board, e), e.spec.summary) for e in entries)
    print_table(("Tool", "Effect", "Rule", "Summary"), rows)


def _rule(board: Board, entry: Entry) -> str:
    policy, spec = board.caller.policy, entry.spec
    if spec.optional and not policy.enables(spec.name):
        return "off"
    rule = policy.rule(spec.name) or ("allow" if spec.effect == "read" else "ask")
    return rule if isinstance(rule, str) else "allow some"


def search(*words: str, limit: int = 5, as_json: AsJson = False, config: ConfigFile = None) -> None:
    """Find tools by what you want done, best first.

    Args:
        words: The task, in everyday words.
        limit: How many tools.
    """
    if not words:
        raise ConfigError('Say what you want done: pegboard search "rain tomorrow".')
    board = open_board(config=config)
    entries = [board.find(spec.name) for spec in board.search(" ".join(words), limit, unready=True)]
    if as_json:
        print_json([asdict(entry.spec) | {"problem": entry.account.problem} for entry in entries])
    elif entries:
        rows = ((e.spec.name, _status(e.account), e.spec.summary) for e in entries)
        print_table(("Tool", "Status", "Summary"), rows)
    else:
        tell("No tool matches. Try other words, or see `pegboard list`.")


def inspect(
    name: str,
    /,
    *,
    runtime: bool = False,
    as_json: AsJson = False,
    config: ConfigFile = None,
    source: FromFolder = None,
) -> int:
    """Show a plugin or a tool in full.

    Args:
        name: The plugin or tool.
        runtime: Also load the plugin, and compare its code with its manifest.
    """
    board = open_board(config=config, source=source)
    entry = board.caller.entries.get(name)
    account = entry.account if entry else board.caller.accounts.get(name)
    if problem := board.caller.problems.get(name):
        tell(problem)
        return 1
    if not account:
        hint = did_you_mean(name, [*board.caller.accounts, *board.caller.entries])
        raise ConfigError(f"There is no plugin or tool {name}.{hint or ' See `pegboard list`.'}")
    fault, facts = None, asdict(entry.spec) if entry else _with_status(account)
    if runtime:
        from pegboard_host.diagnosis import check_code

        fault = facts["runtime_problem"] = check_code(account)
    if as_json:
        print_json(facts)
        return int(bool(fault))
    _show_tool(entry) if entry else _show_plugin(board, account)
    if runtime:
        say(f"\n{fault or 'The code loads, and matches its manifest.'}")
    return int(bool(fault))


def _show_tool(entry: Entry) -> None:
    spec = entry.spec
    say(f"{spec.name} ({spec.effect})\n\n{spec.description}\n")
    print_table(("Parameter", "Type", "Default", "Meaning"), wording.parameters(spec.input_schema))
    say(f"\nReturns {wording.type_name(spec.output_schema) if spec.output_schema else 'text'}")


def _show_plugin(board: Board, account: Account) -> None:
    manifest = account.manifest
    say(f"{manifest.title} {manifest.version}: {manifest.summary}")
    say(f"Evidence: {manifest.evidence}\n{account.problem or 'Ready.'}\n")
    for sentence in wording.permissions(manifest) or ["Reaches nothing outside itself"]:
        say(f"- {sentence}")
    if settings := account.settings.known.values():
        say()
        rows = ((s.name, "required" * s.required, s.env or "", s.help) for s in settings)
        print_table(("Setting", "", "Variable", "Meaning"), rows)
    say()
    _print_tools(board, [entry for entry in board.entries if entry.account is account])
