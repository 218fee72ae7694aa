"""The `pegboard` command. Each command's module is imported only when that command runs."""

import gc
import io
import os
import sys

from cyclopts import App, CycloptsError, Group, Parameter

from pegboard.core.errors import ConfigError, DefinitionError, ToolError
from pegboard.core.manifest import SDK_VERSION

# Name, module and function, and summary, by group. `--help` needs nothing but this.
COMMANDS = {
    "Use tools": [
        ("list", "browse:list_plugins", "List the plugins, or one plugin's tools."),
        ("search", "browse:search", "Find tools by what you want done."),
        ("inspect", "browse:inspect", "Show a plugin or a tool in full."),
        ("call", "call:call", "Call a tool."),
        ("run", "run:run", "Run a Python script that calls tools."),
        ("serve", "serve:serve", "Offer the tools to an MCP client."),
    ],
    "Set up": [
        ("connect", "connect:connect", "Set up plugins and add them to an MCP client."),
        ("login", "login:login", "Store a plugin's key, or sign in to its service."),
        ("doctor", "doctor:doctor", "Say why a tool is missing or failing."),
    ],
    "Other people's plugins": [
        ("install", "install:install", "Install a plugin, to run in the sandbox."),
        ("uninstall", "install:uninstall", "Remove an installed plugin."),
    ],
    "Stay in control": [
        ("allow", "control:allow", "Let a tool run without asking."),
        ("deny", "control:deny", "Hide a tool and refuse its calls."),
        ("approve", "control:approve", "Approve one waiting call, or list those that wait."),
        ("log", "control:log", "Show the latest calls."),
    ],
    "Write plugins": [
        ("new", "author:new", "Start a plugin."),
        ("build", "author:build", "Write a plugin's manifest."),
        ("validate", "author:validate", "Check a plugin, and say how to fix each problem."),
        ("publish", "publish:publish", "Check a plugin, upload it and write its registry entry."),
    ],
}


def main() -> None:
    # Starting up makes many objects and no garbage. Commands that stay running switch it back on.
    gc.disable()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    status = run(sys.argv[1:])
    gc.freeze()  # spares the collection at exit
    sys.exit(status)


def make_app() -> App:
    app = App(
        name="pegboard",
        help="Tools for AI agents.",
        version=SDK_VERSION,
        help_format="plaintext",
        default_parameter=Parameter(negative=()),
        result_action="return_int_as_exit_code_else_zero",
    )
    app.register_install_completion_command()
    for order, (title, commands) in enumerate(COMMANDS.items()):
        group = Group(title, sort_key=order)
        for name, target, summary in commands:
            app.command(f"{__name__}.{target}", name=name, help=summary, group=group)
    return app


def run(words: list[str]) -> int:
    """Run a command line. 0 is success, 1 a failed call or check, and 2 wrong usage."""
    if words[:1] == ["--config"]:  # it reads naturally in front, too
        words = [*words[2:3], *words[:2], *words[3:]]
    try:
        status: int = make_app()(words, exit_on_error=False)
        sys.stdout.flush()
    except CycloptsError:
        return 2
    except (ConfigError, DefinitionError, ToolError) as error:
        print(f"pegboard: {error}", file=sys.stderr)
        return 2 if isinstance(error, ConfigError) else 1
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        print(f"pegboard: {error}. Check the path, the disk and its permissions.", file=sys.stderr)
        return 1
    return status
