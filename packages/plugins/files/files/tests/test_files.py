import pytest

from pegboard import Board, InvalidArguments, NotFound, PermissionDenied
from pegboard_files import plugin


def test_read_gives_a_small_file_exactly(tools, todo):
    result = tools.call("files_read", path="todo.md")
    assert result.content == result.data["text"] == todo.read_text()
    assert result.data["next_cursor"] is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_read_in_any_common_encoding(tools, put, encoding):
    text = "The café's price is £5\r\n\tand no more \n\nend"
    put("a.txt", text.encode(encoding))
    assert tools.call("files_read", path="a.txt").content == text


def test_read_an_empty_file(tools, put):
    put("a.txt", "")
    assert tools.ok("files_read", path="a.txt")["text"] == ""


def test_a_long_file_comes_in_parts_that_say_how_to_go_on(tools, put):
    text = "".join(f"line {number}\n" for number in range(1, 5001))
    put("long.txt", text)

    results = [tools.call("files_read", path="long.txt")]
    while cursor := results[-1].data["next_cursor"]:
        assert results[-1].content.endswith(f'of 5000. For more, pass cursor="{cursor}".]')
        results.append(tools.call("files_read", path="long.txt", cursor=cursor))

    assert len(results) == 3
    assert "".join(result.data["text"] for result in results) == text
    assert results[1].content.startswith(f"line {results[1].data['first_line']}\n")
    assert tools.call("files_read", path="long.txt", line=5000).content == "line 5000\n"
    tools.fails("files_read", InvalidArguments, "ends at line 5000", path="long.txt", line=5001)


def test_an_image_is_known_by_its_bytes(tools, put):
    image = put("photo.png", b"\xff\xd8\xff\xe0\0\x10JFIF\0").read_bytes()
    [media] = tools.call("files_read", path="photo.png").media
    assert (media.data, media.mime_type) == (image, "image/jpeg")


def test_read_explains_what_it_cannot_read(tools, put, todo):
    put("a.bin", bytes(range(256)))
    put("a.pdf", "%PDF-1.4\n")
    tools.fails("files_read", InvalidArguments, "not a text file", path="a.bin")
    tools.fails("files_read", InvalidArguments, "pdf_read", path="a.pdf")
    tools.fails("files_read", NotFound, "Did you mean todo.md", path="todo.mb")


def test_list(tools, put, todo):
    put("ideas/garden.md", "Garlic")
    items = tools.ok("files_list", path=".")["items"]
    assert [(item["path"], item["kind"], item["bytes"]) for item in items] == [
        ("ideas", "folder", None),
        ("todo.md", "file", 57),
    ]
    assert tools.ok("files_list", limit=1, cursor="1")["items"] == items[1:]


def test_find_by_glob_or_part_of_a_name(tools, put, todo):
    put("ideas/Garden.md", "Garlic")
    put("ideas/plan.txt", "Dig")

    def paths(**arguments):
        page = tools.ok("files_find", **arguments)
        return [item["path"] for item in page["items"]], page["next_cursor"]

    assert paths(pattern="*.md") == (["ideas/Garden.md", "todo.md"], None)
    assert paths(pattern="garden") == (["ideas/Garden.md"], None)
    assert paths(pattern="*.md", limit=1) == (["ideas/Garden.md"], "1")
    assert paths(pattern="*.md", limit=1, cursor="1") == (["todo.md"], None)


def test_search(tools, put, todo):
    put("ideas/garden.md", "Garlic\r\n  TODO: order bulbs\r\n")
    result = tools.call("files_search", pattern="TODO")
    assert result.content == (
        "ideas/garden.md:2: TODO: order bulbs\ntodo.md:3: - [ ] TODO: book the dentist"
    )
    assert result.data["matches"][0] == {
        "path": "ideas/garden.md",
        "line": 2,
        "text": "  TODO: order bulbs",
    }


def test_search_pages_and_filters(tools, put):
    put("a.txt", "tea\nTea\ntea\n")
    put("b.md", "tea\n")
    query = {"pattern": "tea", "glob": "*.txt", "ignore_case": True, "limit": 2}
    first = tools.call("files_search", **query).content
    assert first == 'a.txt:1: tea\na.txt:2: Tea\n[For more, pass cursor="2".]'
    assert tools.call("files_search", **query, cursor="2").content == "a.txt:3: tea"
    assert tools.call("files_search", pattern="coffee").content == "No matches."


def test_write(tools):
    content = "# Garden\n\nPlant garlic in October.\n"
    assert tools.ok("files_write", path="ideas/garden.md", content=content)["bytes"] == 35
    assert (tools.root / "ideas/garden.md").read_bytes() == content.encode()


def test_move(tools, todo):
    tools.ok("files_move", source="todo.md", destination="archive/todo.md")
    assert not todo.exists()
    assert (tools.root / "archive/todo.md").read_text().startswith("# To do")


def test_delete_goes_to_the_trash(tools, todo):
    assert tools.ok("files_delete", path="todo.md") == {"moved_to_trash": "todo.md"}
    assert not todo.exists()
    assert (tools.trash / "todo.md").read_text().startswith("# To do")


def test_nothing_is_replaced_without_overwrite(tools, put):
    a, b = put("a.txt", "a"), put("b.txt", "b")
    tools.fails("files_write", InvalidArguments, "overwrite", path="b.txt", content="c")
    tools.fails("files_move", InvalidArguments, "overwrite", source="a.txt", destination="b.txt")
    assert (a.read_text(), b.read_text()) == ("a", "b")

    tools.ok("files_write", path="a.txt", content="c", overwrite=True)
    tools.ok("files_move", source="a.txt", destination="b.txt", overwrite=True)
    assert b.read_text() == "c"


def test_only_a_write_that_replaces_nothing_is_offered_unasked(tools):
    offered = {tool.name: tool.suggest_allow for tool in tools.manifest.tools if tool.suggest_allow}
    assert offered == {"files_write": {"overwrite": [False]}}


def test_a_folder_with_a_like_name_is_out_of_reach_also_through_a_link(tools):
    outside = tools.root.with_name(f"{tools.root.name}-old") / "a.txt"
    outside.parent.mkdir()
    outside.write_text("private")
    (tools.root / "link.txt").symlink_to(outside)

    for path in (str(outside), f"../{outside.parent.name}/a.txt", "link.txt"):
        tools.fails("files_read", PermissionDenied, "outside", path=path)
        tools.fails("files_edit", PermissionDenied, "outside", path=path, old="private", new="")
        tools.fails("files_patch", PermissionDenied, "outside", path=path, patch="@@\n-private")
        tools.fails("files_write", PermissionDenied, path=path, content="", overwrite=True)
    assert tools.ok("files_search", pattern="private")["matches"] == []
    assert outside.read_text() == "private"


def test_a_granted_link_is_allowed_and_further_roots_are_listed(tools, todo, tmp_path):
    (tmp_path / "notes").symlink_to(tools.root)
    (other := tmp_path.resolve() / "other").mkdir()
    board = Board([plugin], config={}, roots=[tmp_path / "notes", other])

    read = tools.run(board.call("files_read", {"path": str(tmp_path / "notes/todo.md")}))
    listed = tools.run(board.call("files_list", {}))
    tools.run(board.aclose())

    assert read.content == todo.read_text()
    assert [item["path"] for item in listed.data["items"]] == [str(other), "todo.md"]
