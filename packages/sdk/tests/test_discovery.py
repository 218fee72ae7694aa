import sys

import pytest

from pegboard import Board, ConfigError

CODE = """
plugin = Plugin("{id}"{options})

@plugin.tool{tool_options}
def {id}_hello({parameter}: str = "") -> str:
    return "hello"
"""


def code(id, options="", tool_options="", parameter="name"):
    return CODE.format(id=id, options=options, tool_options=tool_options, parameter=parameter)


def test_a_plugin_is_imported_only_when_it_is_called(install, make_board, run):
    install("lazy", code("lazy"))
    board = make_board("lazy")

    assert [spec.name for spec in board.tools + board.search("hello")] == ["lazy_hello"] * 2
    assert run(board.call("lazy_hello", {"nmae": "x"})).error.type == "InvalidArguments"
    assert "made_lazy" not in sys.modules
    assert run(board.call("lazy_hello")).data == "hello"


def test_on_startup(install):
    install("eager", code("eager", ", on_startup=True"))
    with Board(["eager"]):
        assert "made_eager" in sys.modules


@pytest.mark.parametrize(
    "change",
    [
        {"options": ', network=["*"]'},
        {"options": ', base_url="https://elsewhere.example"'},
        {"tool_options": '(effect="write")'},
        {"tool_options": '(name="stale_other")'},
        {"parameter": "other"},
    ],
)
def test_code_that_differs_from_its_manifest_is_refused(install, make_board, run, change):
    install("stale", code("stale", **change), manifest_code=code("stale"))
    result = run(make_board("stale").call("stale_hello"))
    assert (result.error.type, result.data) == ("PluginError", None)
    assert "pegboard build" in result.content


def test_broken_plugins_do_not_stop_the_others(install, make_board, run):
    install("good", code("good"))
    install("crash", "raise SystemExit('no')", manifest_code=code("crash"))
    (install("torn", code("torn")) / "pegboard.json").write_text("{")
    newer = install("newer", code("newer")) / "pegboard.json"
    newer.write_text(newer.read_text().replace('"format": 1', '"format": 2'))
    board = make_board("good", "crash", "torn", "newer")

    assert list(board.problems) == ["torn", "newer"]
    assert "upgrade Pegboard" in board.problems["newer"]
    assert "crash fails to import" in run(board.call("crash_hello")).content
    assert "torn cannot be used" in run(board.call("torn_hello")).content
    assert run(board.call("good_hello")).success


def test_a_tool_name_cannot_be_taken_twice(install, make_board):
    install("one", code("one"))
    install("two", code("two", tool_options='(name="one_hello")'))
    assert "both have a tool one_hello" in make_board("one", "two").problems["two"]


def test_unknown_names_get_a_suggestion(install, make_board, run):
    install("greeter", code("greeter"))
    with pytest.raises(ConfigError, match="Did you mean greeter"):
        Board(["greter"])
    assert "Did you mean greeter_hello" in run(make_board("greeter").call("greeter_helo")).content
