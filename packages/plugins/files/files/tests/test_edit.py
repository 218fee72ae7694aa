import pytest

from pegboard import InvalidArguments


def test_edit(tools, todo):
    data = tools.ok(
        "files_edit", path="todo.md", old="- [ ] Call the bank", new="- [x] Call the bank"
    )
    assert data == {"path": "todo.md", "encoding": "utf-8", "replacements": 1, "lines": [2]}
    assert todo.read_text() == "# To do\n- [x] Call the bank\n- [ ] TODO: book the dentist\n"


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        (b"a COST b", "COST", r"$$7 $& \1", rb"a $$7 $& \1 b"),
        (b"a (.*) b", " (.*)", "", b"a b"),
        (b"a\r\nb\r\nc\r\n", "a\nb", "a\nx\nb", b"a\r\nx\r\nb\r\nc\r\n"),
        (b"a\r\nb\r\n", "\nb", "", b"a\r\n"),
        (b"a\nb\n", "a\r\nb", "x\r\ny", b"x\ny\n"),
        (b"a\r\nb\nc\r\nd\n", "a\nb\nc\nd", "a\nB\nc\nd", b"a\r\nB\nc\r\nd\n"),
        (b"a\r\nb\nc\r\nd\n", "a\nb\nc\nd", "b\nc\nd", b"b\nc\r\nd\n"),
        (b"\xef\xbb\xbfone two", "one", "é", b"\xef\xbb\xbf\xc3\xa9 two"),
        (b"\xfe\xff\0a\0\r\0\n\0b", "a\nb", "b\né", b"\xfe\xff\0b\0\r\0\n\0\xe9"),
        (b"\xff\xfea\0b\0", "b", "c", b"\xff\xfea\0c\0"),
        (b"The price is \xa35 a month", "£5", "€6", b"The price is \x806 a month"),
        (b"plain", "plain", "Łódź 🌧", "Łódź 🌧".encode()),
    ],
)
def test_only_the_edit_changes(tools, put, before, old, new, after):
    file = put("a.txt", before)
    tools.ok("files_edit", path="a.txt", old=old, new=new)
    assert file.read_bytes() == after


@pytest.mark.parametrize(
    ("encoding", "word"), [("cp1250", "Łódź ťuká"), ("shift_jis", "東京、晴れ"), ("koi8-r", "Ёлка")]
)
def test_a_wrongly_guessed_encoding_does_no_harm(tools, put, encoding, word):
    file = put("a.txt", f"name = {word}\nsize = 1\n".encode(encoding))
    tools.ok("files_edit", path="a.txt", old="size = 1", new="size = 2")
    assert file.read_bytes() == f"name = {word}\nsize = 2\n".encode(encoding)


@pytest.mark.parametrize(
    ("before", "old", "new", "says"),
    [
        (b"tea\nmilk\ntea\n", "tea", "x", "2 times, at lines 1, 3"),
        (b"aaa", "aa", "x", "2 times, at line 1"),
        (b"a\n\tsend(mail)\n", "  send(mails)", "x", "at line 2. Copy it exactly:\n\tsend(mail)"),
        (b"tea\n", "xyz", "x", "Nothing in it is close"),
        (b"tea\n", "tea", "tea", "the same"),
        (b"The price is \xa35 a month", "month", "月", "cp1252, which has no '月'"),
        (b"\xff\xfea\0b", "a", "x", "Nothing was written"),
        ("住所は東京都です a".encode("cp932") + b"\xfa\x4a", "a", "x", "unusual cp932"),
    ],
)
def test_a_refused_edit_writes_nothing_and_says_why(tools, put, before, old, new, says):
    file = put("a.txt", before)
    tools.fails("files_edit", InvalidArguments, says, path="a.txt", old=old, new=new)
    assert file.read_bytes() == before


def test_replace_all(tools, put):
    file = put("a.txt", "tea\r\nmilk\ntea\n")
    data = tools.ok("files_edit", path="a.txt", old="tea", new="a\nb", replace_all=True)
    assert (data["lines"], file.read_bytes()) == ([1, 3], b"a\r\nb\r\nmilk\na\nb\n")


def test_concurrent_changes_through_any_name_all_land(tools, put):
    file = put("a.txt", "".join(f"<{number}>\n" for number in range(20)))
    (tools.root / "link.txt").symlink_to(file)
    edits = [
        ("files_edit", {"path": ("a.txt", "link.txt")[n % 2], "old": f"<{n}>", "new": f"[{n}]"})
        for n in range(10)
    ]
    patches = [
        ("files_patch", {"path": str(file), "patch": f"@@\n-<{n}>\n+[{n}]"}) for n in range(10, 20)
    ]

    assert all(result.success for result in tools.call_together(edits + patches))
    assert file.read_text() == "".join(f"[{number}]\n" for number in range(20))
