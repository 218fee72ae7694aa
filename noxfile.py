"""Run these with `uv run nox -s NAME`. What is more than a command is in packages/workspace."""

import os
from pathlib import Path

import nox

nox.options.default_venv_backend = "none"
nox.options.sessions = ["lint", "typecheck", "validate", "tests"]

TOOLS = Path(".tools/bin").absolute()


def run(session, *command, **env):
    """Run in the workspace's environment, with every package, extra and test dependency."""
    session.run("uv", "run", "--quiet", "--all-packages", "--all-extras", *command, env=env)


def task(session, name, *arguments):
    run(session, "python", "-m", f"pegboard_workspace.{name}", *arguments)


def run_with_programs(session, *command):
    run(session, *command, PATH=f"{TOOLS}{os.pathsep}{os.environ['PATH']}")


@nox.session
def lock(session):
    """Write uv.lock with the versions in .ci/pins.txt, whatever else the index offers."""
    pins = [f"--upgrade-package={pin}" for pin in Path(".ci/pins.txt").read_text().splitlines()]
    try:
        session.run("uv", "lock", "--quiet", *pins, log=False)
    except nox.command.CommandFailed:
        session.error("The pins cannot be met. Run `uv run nox -s generate -- upgrade`.")


@nox.session
def lint(session):
    """ruff, and the import layers."""
    run(session, "ruff", "check")
    run(session, "ruff", "format", "--check")
    run(session, "lint-imports", "--no-cache")


@nox.session
def typecheck(session):
    """mypy, strict, on all source."""
    sources = [*Path("packages").glob("*/src"), *Path("packages").glob("plugins/*/*/src")]
    run(session, "mypy", *map(str, sources))


@nox.session
def tests(session):
    """Every test that needs no server; or, after `--`, those of one package installed alone."""
    if session.posargs:
        task(session, "alone", *session.posargs)
    else:
        run(session, "pytest", "-q", "-n", "auto")


@nox.session
def integration(session):
    """Install real servers and clients, and run the tests that need them."""
    task(session, "programs")
    run_with_programs(
        session, "pytest", "-q", "-n2", "--dist=loadfile", "-m", "integration", *session.posargs
    )


@nox.session
def damage(session):
    """Repeat each tool's calls with damaged replies and generated arguments."""
    pytest = ["pytest", "-q", "-p", "pegboard_workspace.damage"]
    run(session, *pytest, "-n2", "--dist=loadfile", *session.posargs or ["packages/plugins"])
    if not session.posargs:  # these tools succeed only with Chromium
        browser = "packages/plugins/research/browser/tests/test_integration.py"
        task(session, "programs")
        run_with_programs(session, *pytest, "-m", "integration", browser)


@nox.session
def openclaw(session):
    """Install OpenClaw (650 MB), and complete a turn through our bundle."""
    task(session, "programs", "--openclaw")
    run_with_programs(session, "pytest", "-q", "-m", "openclaw")


@nox.session
def generate(session):
    """Rewrite every derived file: manifests, plugin lists and pins. `-- upgrade` moves the pins."""
    # The root's list of plugins may be what is wrong, and uv cannot sync until it is right.
    session.run("python", "-m", "pegboard_workspace.generate", "--root-only")
    if "upgrade" in session.posargs:
        session.run("uv", "lock", "--quiet", "--upgrade")
    else:
        lock(session)
    task(session, "generate")


@nox.session(requires=["lock"])
def validate(session):
    """Every plugin is valid and tested, and nothing derived is stale."""
    task(session, "checks")


@nox.session
def build(session):
    """The wheels of everything that is released, in dist/."""
    task(session, "wheels", "dist")


@nox.session
def catalogue(session):
    """The catalogue's data, with examples from the plugins' tests, in build/catalogue.json."""
    task(session, "catalogue")


@nox.session
def docs(session):
    """The manual, the reference and the catalogue, in site/."""
    task(session, "catalogue")
    task(session, "site")


@nox.session
def bench(session):
    """Pegboard beside the official SDK's MCPServer and FastMCP. Name rows after `--`."""
    command = ["--all-packages", "--no-dev", "--group", "bench", "--compile-bytecode"]
    where = {"UV_PROJECT_ENVIRONMENT": ".nox/bench", "VIRTUAL_ENV": None}
    session.run(
        "uv",
        "run",
        "-q",
        *command,
        "python",
        "-m",
        "pegboard_workspace.bench",
        *session.posargs,
        env=where,
    )
