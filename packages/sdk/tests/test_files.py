import errno
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pegboard import Context, InvalidArguments, NotFound, PermissionDenied, Plugin, ToolError
from pegboard.capabilities.roots import Roots
from pegboard.core.disk import move_whole

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs links and modes")


def files_plugin(access="write"):
    plugin = Plugin("disk", files=access)

    async def do(ctx: Context, method: str, values: list, options: dict | None = None):
        if method.startswith("write"):
            values[1] = values[1].encode()
        return await getattr(ctx.files, method)(*values, **options or {})

    plugin.tool(name="read")(do)
    plugin.tool(name="write", effect="write")(do)
    return plugin


@pytest.fixture
def tools(tools_for):
    return tools_for(files_plugin())


def put(path, text="text"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def test_access_must_be_declared(tools_for):
    write = {"method": "write", "values": ["a.txt", "x"]}
    for access, tool, says in [
        (None, "write", 'files="read"'),
        ("read", "write", 'files="write"'),
        ("write", "read", 'effect="write"'),
    ]:
        tools = tools_for(files_plugin(access))
        tools.fails(tool, PermissionDenied, says, **write)
        assert not list(tools.root.iterdir())


def test_a_board_grants_no_folder_by_itself(make_board, run):
    result = run(make_board(files_plugin()).call("read", {"method": "list", "values": []}))
    assert "--root" in result.error.message


@posix_only
def test_nothing_outside_the_roots_is_reached(tools):
    outside = put(tools.root.with_name("root-old") / "a.txt", "private")
    (tools.root / "link.txt").symlink_to(outside)
    (tools.root / "folder").symlink_to(outside.parent)
    (tools.root / "dangling").symlink_to(outside.with_name("new.txt"))

    for path in (str(outside), "../root-old/a.txt", "link.txt", "folder/a.txt", "dangling"):
        tools.fails("read", PermissionDenied, "--root", method="read", values=[path])
        overwrite = {"values": [path, "x"], "options": {"overwrite": True}}
        tools.fails("write", PermissionDenied, method="write", **overwrite)
    assert tools.ok("read", method="search", values=["private"])["matches"] == []
    tools.ok("write", method="delete", values=["link.txt"])
    assert [path.read_text() for path in outside.parent.iterdir()] == ["private"]


@posix_only
def test_a_root_may_itself_be_a_link(make_board, run, tmp_path):
    (tmp_path / "link").symlink_to(put(tmp_path / "real" / "a.txt").parent)
    board = make_board(files_plugin(), roots=[tmp_path / "link"])
    for path in ("a.txt", str(tmp_path / "link" / "a.txt")):
        assert run(board.call("read", {"method": "read", "values": [path]})).data == "text"


@pytest.mark.parametrize("name", [".env", "app/.ENV.local", ".ssh/config", "keys/id_rsa", "a.pem"])
def test_credential_files_are_out_of_reach(tools, name):
    put(tools.root / name, "private")
    tools.fails("read", PermissionDenied, "credentials", method="read", values=[name])
    tools.fails("write", PermissionDenied, method="move", values=[name.split("/")[0], "moved"])
    assert tools.ok("read", method="search", values=["private"])["matches"] == []
    assert tools.ok("read", method="find", values=["*"]) == []


def test_pegboards_own_files_are_out_of_reach(make_board, run, pegboard_home):
    put(pegboard_home / "config.toml", "")
    board = make_board(files_plugin(), roots=[pegboard_home.parent], approve=lambda _: True)
    path = str(pegboard_home / "config.toml")
    result = run(board.call("write", {"method": "delete", "values": [path]}))
    assert "Pegboard's own" in result.content


def test_nothing_is_written_under_git(tools):
    tools.fails("write", PermissionDenied, ".git", method="write", values=[".git/hooks/x", "x"])


def test_nothing_is_overwritten_unasked(tools):
    first, second = put(tools.root / "a.txt", "a"), put(tools.root / "b.txt", "b")
    tools.fails("write", InvalidArguments, "overwrite", method="write", values=["a.txt", "x"])
    tools.fails("write", InvalidArguments, "overwrite", method="move", values=["a.txt", "b.txt"])
    assert tools.ok("write", method="write_new", values=["a.txt", "c"])["path"] == "a-2.txt"
    assert (first.read_text(), second.read_text()) == ("a", "b")
    assert len(list(tools.root.iterdir())) == 3


@posix_only
def test_a_replaced_file_keeps_its_mode_and_a_pipe_is_not_opened(tools):
    script = put(tools.root / "run.sh")
    script.chmod(0o750)
    os.mkfifo(tools.root / "pipe")
    tools.ok("write", method="write", values=["run.sh", "new"], options={"overwrite": True})
    assert (script.read_text(), script.stat().st_mode & 0o777) == ("new", 0o750)
    tools.fails("read", InvalidArguments, "not a regular file", method="read", values=["pipe"])


def test_a_missing_file_gets_a_suggestion(tools):
    put(tools.root / "notes.txt")
    tools.fails("read", NotFound, "Did you mean notes.txt", method="read", values=["note.txt"])


@pytest.mark.parametrize("ripgrep", [True, False])
def test_search_is_the_same_with_and_without_ripgrep(tools, monkeypatch, ripgrep):
    if not ripgrep:
        monkeypatch.setenv("PATH", "")
    elif not shutil.which("rg"):
        pytest.skip("ripgrep is not installed")
    put(tools.root / "a/crlf.txt", "one\r\ncost £5\r\n")
    put(tools.root / "b.txt", "cost £5".encode("cp1252"))
    put(tools.root / "c.txt", "cost £5".encode("utf-16"))
    put(tools.root / "binary.bin", b"\0\1\2\3\x80" * 50 + b"cost 55")
    put(tools.root / "node_modules/x.txt", "cost £5")
    put(tools.root / ".hidden/x.txt", "cost £5")

    for pattern in ("^cost .5$", "£", r"(?<=cost )\S"):
        assert tools.ok("read", method="search", values=[pattern])["matches"] == [
            {"path": path, "line": line, "text": "cost £5"}
            for path, line in (("a/crlf.txt", 2), ("b.txt", 1), ("c.txt", 1))
        ]
    assert tools.ok("read", method="search", values=["cost"], options={"limit": 2})["more"]
    tools.fails("read", InvalidArguments, "regular expression", method="search", values=["("])


@pytest.fixture(scope="module")
def maze(tmp_path_factory):
    folder = tmp_path_factory.mktemp("maze").resolve()
    put(folder / "root/sub/a")
    (folder / "root/up").symlink_to(folder)
    (folder / "root/sub/back").symlink_to(folder / "root")
    (folder / "root/loop").symlink_to(folder / "root/loop")
    return folder / "root"


@posix_only
@given(
    st.lists(st.sampled_from(["..", ".", "", "sub", "up", "back", "loop", "root", "a", ".env"])),
    st.booleans(),
)
def test_no_path_resolves_outside_the_root(maze, parts, follow):
    try:
        real = Roots([maze]).resolve("/".join(parts), follow=follow)
    except ToolError:
        return
    reached = os.path.realpath(real if follow or real == maze else real.parent)
    assert os.path.commonpath([reached, maze]) == str(maze)
    assert ".env" not in real.parts


@pytest.fixture
def other_disk(tmp_path):
    if not os.path.isdir("/dev/shm") or os.stat("/dev/shm").st_dev == tmp_path.stat().st_dev:
        pytest.skip("needs a second file system")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        yield Path(folder)


def test_a_move_to_another_disk_is_all_or_nothing(tmp_path, other_disk, monkeypatch):
    (tmp_path / "album").mkdir()
    (source := tmp_path / "album/a.txt").write_text("new")
    (target := other_disk / "a.txt").write_text("old")

    def fill_the_disk(source, target, **options):
        Path(target).write_text("n")
        raise OSError(errno.ENOSPC, "No space left on device")

    copy_file = shutil.copyfile
    monkeypatch.setattr(shutil, "copyfile", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        move_whole(source, target, overwrite=True)
    monkeypatch.setattr(shutil, "copyfile", copy_file)
    assert [source.read_text(), *map(Path.read_text, other_disk.iterdir())] == ["new", "old"]

    move_whole(source.parent, other_disk / "album", overwrite=False)
    assert ((other_disk / "album/a.txt").read_text(), source.parent.exists()) == ("new", False)
