from pegboard import Board, NotConfigured, PermissionDenied


def test_the_tools_are_off_by_default(pegboard_home):
    assert Board(["shell"]).tools == []


def test_nothing_runs_without_bubblewrap(tools, monkeypatch):
    monkeypatch.setenv("PATH", "")
    tools.fails("shell_run", NotConfigured, "Install bubblewrap", command="echo x > ran")
    assert not list(tools.root.iterdir())


def test_it_cannot_start_outside_the_roots(tools):
    tools.fails("shell_run", PermissionDenied, "outside", command="pwd", folder="..")
