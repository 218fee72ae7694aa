import pytest

from pegboard import InvalidArguments, NotFound, PermissionDenied

NO_NEWLINE = "\\ No newline at end of file\n"


def diff(name, body):
    return f"--- a/{name}\n+++ b/{name}\n@@ -1 +1 @@\n{body}"


def creation(name):
    return f"--- /dev/null\n+++ b/{name}\n@@ -0,0 +1 @@\n+new\n"


def test_patch(tools, todo):
    patch = "--- a/todo.md\n+++ b/todo.md\n@@ -1 +1,2 @@\n # To do\n+- [ ] Buy tea\n"
    [file] = tools.ok("files_patch", patch=patch)["files"]
    assert (file["path"], file["lines_added"], file["lines_removed"]) == ("todo.md", 1, 0)
    assert todo.read_text().startswith("# To do\n- [ ] Buy tea\n- [ ] Call the bank\n")


@pytest.mark.parametrize(
    ("before", "patch", "after"),
    [
        ("a\nb\nc\n", "@@ -40,9 +40,1 @@\n a\n-b\n+B\n c\n", "a\nB\nc\n"),
        ("a\nb\n", "```diff\n@@ ... @@\n-b\n+B\n```\n", "a\nB\n"),
        ("a\n\nb\n", "@@\na\n\n-b\n+B\n\n\n", "a\n\nB\n"),
        ("a  \nb\n", "@@\n a\n-b\n+B\n", "a  \nB\n"),
        ("a\nb\nc\n", "@@\n b\n-c\n+C\n@@\n-a\n+A\n b\n", "A\nb\nC\n"),
        ("x\ny\nx\n", "@@ -3 +3 @@\n-x\n+X\n", "x\ny\nX\n"),
        ("-- a\nb\n", "@@\n--- a\n+++ a\n b\n", "++ a\nb\n"),
        ("a\nb\n", "@@\r\n-a\r\n+A\r\n", "A\nb\n"),
        ("a\r\nb\nc\r\n", "@@\n-a\n-b\n+A\n+B\n c\n", "A\r\nB\nc\r\n"),
        ("\ufeffa\r\n", "@@\n-a\n+A\n", "\ufeffA\r\n"),
        ("\ufeffa\n", "@@\n-\ufeffa\n+\ufeffA\n", "\ufeffA\n"),
        ("a\r\nb", "@@\n b\n+c\n", "a\r\nb\r\nc"),
        ("a", f"@@\n-a\n{NO_NEWLINE}+a\n", "a\n"),
        ("a\n", f"@@\n-a\n+a\n{NO_NEWLINE}", "a"),
        ("", "@@\n+a\n", "a\n"),
    ],
)
def test_diffs_as_models_write_them(tools, put, before, patch, after):
    file = put("a.txt", before)
    tools.ok("files_patch", path="a.txt", patch=patch)
    assert file.read_bytes() == after.encode()


def test_several_files_as_git_writes_them(tools, put):
    a, b = put("a.txt", "a\n"), put("é.txt", "b\n")
    patch = (
        diff("a.txt", "-a\n+A\n")
        + 'diff --git x y\nindex 1..2 100644\n--- "a/\\303\\251.txt"\n+++ "b/\\303\\251.txt"\n'
        + "@@ -1 +1 @@\n-b\n+B\ndiff --git a/new/c.txt b/new/c.txt\nnew file mode 100644\n"
        + creation("new/c.txt")
        + diff("./a.txt", " A\n+again\n")
    )
    files = tools.ok("files_patch", patch=patch)["files"]
    assert [file["created"] for file in files] == [False, False, True, False]
    assert (a.read_text(), b.read_text()) == ("A\nagain\n", "B\n")
    assert (tools.root / "new/c.txt").read_text() == "new\n"


@pytest.mark.parametrize(
    ("rest", "error", "says"),
    [
        (diff("b.txt", "-milk!\n+x\n"), InvalidArguments, "nearest match is at line 1"),
        (diff("b.txt", "-tea\n+x\n"), InvalidArguments, "fits at lines 2, 3"),
        (diff("b.txt", "+x\n"), InvalidArguments, "no context"),
        (diff("b.txt", "-milk\n@@\n-milk\n+x\n"), InvalidArguments, "overlaps"),
        (diff("b.txt", " milk\n"), InvalidArguments, "changes nothing"),
        ("--- a/b.txt\n+++ /dev/null\n@@\n-milk\n", InvalidArguments, "files_delete"),
        ("diff --git a/b.txt b/c\nrename from b.txt\n", InvalidArguments, "files_move"),
        (creation("b.txt"), InvalidArguments, "already exists"),
        (diff("c.txt", "-a\n+b\n"), NotFound, "c.txt"),
        (creation("c.txt") + creation(".git/config"), PermissionDenied, ".git"),
    ],
)
def test_all_or_nothing(tools, put, rest, error, says):
    put("a.txt", "a\n")
    put("b.txt", "milk\ntea\ntea\n")
    tools.fails("files_patch", error, says, patch=diff("a.txt", "-a\n+A\n") + rest)
    left = {file.name: file.read_text() for file in tools.root.iterdir()}
    assert left == {"a.txt": "a\n", "b.txt": "milk\ntea\ntea\n"}


def test_a_patch_must_say_what_it_changes(tools, todo):
    tools.fails("files_patch", InvalidArguments, "names no file", patch="@@\n-a\n+b\n")
    tools.fails("files_patch", InvalidArguments, "above", path="todo.md", patch="+a\n@@\n-b\n")
    both = diff("a", "-a\n") + diff("b", "-b\n")
    tools.fails("files_patch", InvalidArguments, "several files", path="todo.md", patch=both)
