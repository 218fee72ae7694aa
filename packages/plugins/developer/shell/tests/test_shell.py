from unittest.mock import AsyncMock

import pytest

from pegboard import Board, Context, Finished, NotConfigured, PermissionDenied


@pytest.fixture
def prints(monkeypatch):
    """Stands in for a program that prints the given text."""

    def patch(stdout):
        run = AsyncMock(return_value=Finished(0, stdout, "", truncated=False))
        monkeypatch.setattr(Context, "run", run)
        return run

    return patch


def test_a_command_is_confined_and_offline(tools, prints):
    run = prints("2 todo.md\n")
    assert tools.ok("shell_run", command="wc -l todo.md")["stdout"] == "2 todo.md\n"
    assert run.call_args.args == (["/bin/sh", "-c", "wc -l todo.md"],)
    assert run.call_args.kwargs["confinement"].network is False


def test_python_reads_its_program_from_standard_input(tools, prints):
    run = prints(f"{2**100}\n")
    assert tools.ok("shell_python", code="print(2 ** 100)")["stdout"] == f"{2**100}\n"
    assert run.call_args.kwargs["stdin"] == b"print(2 ** 100)"


def test_the_tools_are_off_by_default(pegboard_home):
    assert Board(["shell"]).tools == []


def test_nothing_runs_without_bubblewrap(tools, monkeypatch):
    monkeypatch.setenv("PATH", "")
    tools.fails("shell_run", NotConfigured, "Install bubblewrap", command="echo x > ran")
    assert not list(tools.root.iterdir())


def test_it_cannot_start_outside_the_roots(tools):
    tools.fails("shell_run", PermissionDenied, "outside", command="pwd", folder="..")
