"""Commands and Python, confined to the granted folders by bubblewrap."""

import os
import sys
from typing import Annotated

from pydantic import BaseModel, Field

from pegboard import Confinement, Context, NotConfigured, Plugin, Reply


class Config(BaseModel):
    network: bool = Field(
        default=False, description="Let programs use the network, the local one included."
    )


plugin = Plugin(
    "shell",
    title="Shell",
    category="developer",
    icon="🐚",
    keywords=["terminal", "command line", "script"],
    evidence="local",
    config=Config,
    files="write",
    processes=True,
    private=True,
    instructions="Programs see the system's tools and the granted folders, and by default have no "
    "network. Nothing is kept between calls except what is written to those folders.",
)

Seconds = Annotated[int, Field(ge=1, le=300)]
SHOWN_CHARACTERS = 15_000


class Outcome(BaseModel):
    exit_code: int | None = Field(description="None if it was stopped at the timeout.")
    stdout: str
    stderr: str
    truncated: bool


@plugin.tool(
    title="Run a command",
    effect="destructive",
    optional=True,
    keywords=[
        "bash",
        "execute",
        "make",
        "compile",
        "unzip",
        "run the tests",
        "git",
        "npm",
        "install",
    ],
    examples=[{"command": "wc -l todo.md"}],
    timeout=330,
)
async def shell_run(
    ctx: Context[Config], command: str, folder: str = ".", timeout: Seconds = 60
) -> Reply[Outcome]:
    """Run a shell command in the granted folders.

    Args:
        command: A line for /bin/sh.
        folder: Where it starts.
        timeout: Seconds after which it is stopped, with all that it started.
    """
    return await run_confined(ctx, ["/bin/sh", "-c", command], b"", folder, timeout)


@plugin.tool(
    title="Run Python",
    effect="destructive",
    optional=True,
    keywords=["calculate", "snippet", "interpreter", "process files", "evaluate"],
    examples=[{"code": "print(2 ** 100)"}],
    timeout=330,
)
async def shell_python(
    ctx: Context[Config], code: str, folder: str = ".", timeout: Seconds = 60
) -> Reply[Outcome]:
    """Run Python with its standard library in the granted folders.

    Args:
        code: The program. Print what you want to see.
        folder: Where it starts.
        timeout: Seconds after which it is stopped, with all that it started.
    """
    python = os.path.realpath(sys.executable)
    own_files = (python, os.path.join(os.path.realpath(sys.base_prefix), "lib"))
    command = [python, "-u", "-X", "utf8", "-"]
    return await run_confined(ctx, command, code.encode(), folder, timeout, own_files)


async def run_confined(
    ctx: Context[Config],
    command: list[str],
    stdin: bytes,
    folder: str,
    timeout: int,
    also_read: tuple[str, ...] = (),
) -> Reply[Outcome]:
    confinement = Confinement(ctx.config.network, also_read)
    done = await ctx.run(command, stdin=stdin, cwd=folder, timeout=timeout, confinement=confinement)
    if done.exit_code == 1 and done.stderr.startswith("bwrap: "):
        raise NotConfigured(
            f"The sandbox did not start, so nothing ran: {done.stderr.strip()}. Check that this "
            "system allows user namespaces."
        )
    stdout, stderr = both_ends(done.stdout), both_ends(done.stderr)
    cut = done.truncated or (stdout, stderr) != (done.stdout, done.stderr)
    outcome = Outcome(exit_code=done.exit_code, stdout=stdout, stderr=stderr, truncated=cut)
    status = f"stopped after {timeout} s" if done.exit_code is None else f"exit {done.exit_code}"
    advice = "; output was cut, so send it to a file to get it all" * cut
    parts = (stdout.rstrip("\n"), stderr and f"[stderr]\n{stderr.rstrip()}", f"[{status}{advice}]")
    return Reply("\n".join(filter(None, parts)), outcome)


def both_ends(text: str) -> str:
    """The cause of a failure is as often at the end as at the start."""
    half = SHOWN_CHARACTERS // 2
    return text if len(text) <= SHOWN_CHARACTERS else f"{text[:half]}\n[…]\n{text[-half:]}"
