import fcntl

import httpx
import pytest

pytestmark = pytest.mark.integration


def test_a_command_works_in_the_root(tools):
    (tools.root / "todo.md").write_text("tea\nmilk\n")
    assert tools.call("shell_run", command="wc -l todo.md").content == "2 todo.md\n[exit 0]"
    failed = tools.ok("shell_run", command="echo hi > new.txt; echo oops >&2; exit 3")
    assert (failed["exit_code"], failed["stderr"]) == (3, "oops\n")
    assert (tools.root / "new.txt").read_text() == "hi\n"


def test_python(tools):
    assert tools.ok("shell_python", code="print(2 ** 100)")["stdout"] == f"{2**100}\n"


def test_files_outside_and_credentials_inside_are_hidden(tools, monkeypatch):
    monkeypatch.setenv("SOME_TOKEN", "private")
    outside = tools.root.parent / "outside.txt"
    secrets = [outside, tools.root / "app/.env", tools.root / ".ssh/config"]
    for path in (*secrets, tools.root / ".git/config"):
        path.parent.mkdir(exist_ok=True)
        path.write_text("private" if path in secrets else "kept")
    (tools.root / "link").symlink_to(outside)
    names = f"{outside} link app/.env .ssh/config"
    command = (
        f"cat {names}; env; grep -r priv .; for f in {names} .git/config; do echo x > $f; done"
    )

    assert "private" not in tools.call("shell_run", command=command).content

    assert [path.read_text() for path in secrets] == ["private"] * 3
    assert (tools.root / ".git/config").read_text() == "kept"


def test_pegboards_own_folder_cannot_be_swapped(tools, monkeypatch):
    home = tools.root / "dotfiles" / "pegboard"
    monkeypatch.setenv("PEGBOARD_HOME", str(home))
    command = (
        "mv dotfiles moved; mkdir -p dotfiles/pegboard; echo x > dotfiles/pegboard/config.toml"
    )
    assert tools.ok("shell_run", command=command)["exit_code"] != 0
    assert not (home / "config.toml").exists()


@pytest.mark.parametrize("network", [False, True])
def test_there_is_no_network_unless_configured(tools, servers, network):
    address = servers.http(lambda request: httpx.Response(200, text="reached"))
    tools.configure(network=network)
    code = f"import urllib.request as r; print(r.urlopen({address!r}).read())"
    assert ("b'reached'" in tools.ok("shell_python", code=code)["stdout"]) == network


def test_output_is_bounded(tools):
    data = tools.ok("shell_run", command="yes | head -c 50000000")
    assert data["truncated"]
    assert len(data["stdout"]) < 15_100


def test_a_timeout_ends_even_a_process_that_detached(tools):
    command = "setsid flock lock sh -c 'echo held; sleep 60' & sleep 60"
    data = tools.ok("shell_run", command=command, timeout=2)
    assert (data["exit_code"], data["stdout"]) == (None, "held\n")
    with (tools.root / "lock").open() as file:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)  # raises while the holder lives
