import json
import sys
from contextlib import suppress

import pytest

from pegboard import DefinitionError
from pegboard.authoring.project import Project
from pegboard_host.building import build_project
from pegboard_host.validation import validate

GOOD = '''
from pydantic import BaseModel, SecretStr

plugin = Plugin("ID")

class Node(BaseModel):
    children: list["Node"]

@plugin.tool(examples=[{"name": "x"}])
def ID_hello(name: str) -> str:
    """Greet someone by name.

    Args:
        name: Who to greet.
    """
    return name
'''
RAW = 'plugin.add_tool("ID_raw", "Does a thing.", {{"type": "object", {}}}, print)\nclass'


@pytest.fixture
def check(pegboard, monkeypatch):
    """Validates the good plugin with one piece of its code or its pyproject.toml replaced."""
    monkeypatch.setattr(sys, "path", list(sys.path))

    def changed(old="", new=""):
        folder = pegboard.project("demo", GOOD.replace(old, new).replace("ID", "demo"), build=False)
        pyproject = folder / "pyproject.toml"
        if old in GOOD:
            with suppress(DefinitionError):
                build_project(Project.at(folder))
        else:
            pyproject.write_text(pyproject.read_text().replace(old, new))
            manifest = Project.at(folder).describe()
            Project.at(folder).manifest_path.write_text(manifest.dumps())
        return validate(folder)

    yield changed
    sys.modules.pop("pegboard_demo", None)


def test_a_good_plugin_has_nothing_to_fix(check):
    assert check().to_json() == {"valid": True, "errors": [], "warnings": []}


@pytest.mark.parametrize(
    ("rule", "old", "new"),
    [
        ("load", 'Plugin("ID")', 'Plugin("Bad Id")'),
        ("load", "return name", "return ("),
        ("load", "class Node", "plugin.tool(name='ID_hello')(lambda: 1)\nclass Node"),
        ("id", 'Plugin("ID")', 'Plugin("a_name_that_goes_on_and_on")'),
        ("version", '"0.1.0"', '"first"'),
        ("category", '"ID")', '"ID", category="wether")'),
        ("evidence", '"ID")', '"ID", evidence="tried live")'),
        ("no-tools", "@plugin.tool", "#"),
        ("tool-name", "tool(", 'tool(name="demo.hello", '),
        ("tool-name", "def ID_hello", "def ID_" + "x" * 36),
        ("tool-clash", "def ID_hello", "def time_now"),
        ("tool-clash", "def ID_hello", "def run_code"),
        ("schema", "name: str)", "name: str, tree: Node | None = None)"),
        ("schema", "class Node", RAW.format('"anyOf": [{"required": ["a"]}]') + " Node"),
        ("schema", "class Node", RAW.format('"properties": {"a": {"type": "array"}}') + " Node"),
        ("schema", "class Node", RAW.format('"properties": {"a b": {}}') + " Node"),
        ("schema", "class Node", RAW.format('"properties": {"a": {"pattern": "(?=x)"}}') + " Node"),
        ("schema", "class Node", RAW.format('"required": 5') + " Node"),
        ("schema", "name: str)", f"name: str, deep: {'list[' * 11}int{']' * 11} = [])"),
        ("example", '{"name": "x"}', '{"nmae": "x"}'),
        (
            "view",
            "}])\ndef ID_hello(name: str) -> str",
            '}], view=Table("rows"))\ndef ID_hello(name: str) -> Page[int]',
        ),
        ("entry-point", 'demo = "pegboard_demo', 'other = "pegboard_demo'),
        ("secret-default", "name: str)", 'name: str, api_key: str = "abc")'),
        ("secret-default", "name: str)", 'name: str = "postgres://me:hunter2@db/app")'),
        ("bypass", "return name", "import httpx as h; return h.get(name).text"),
        ("bypass", "return name", "from socket import socket; socket()"),
        ("bypass", "return name", "return open(name).read()"),
        ("bypass", "return name", "from pathlib import Path; p = Path(name) / 'a'; p.read_text()"),
        ("bypass", "return name", "import subprocess; subprocess.run(name)"),
        ("bypass", "return name", "return eval(name)"),
        ("bypass", "return name", "exec(name)"),
    ],
)
def test_each_error(check, rule, old, new):
    report = check(old, new)
    assert [problem.rule for problem in report.errors] == [rule]
    assert not report.valid
    assert report.errors[0].fix


@pytest.mark.parametrize(
    ("rule", "old", "new"),
    [
        ("tool-prefix", "def ID_hello", "def hello"),
        ("parameter", "name: Who to greet.", "other: Who to greet."),
        ("description", "Greet someone by name.", "Greet."),
        ("instructions", '"ID")', '"ID", instructions="Use it.")'),
        ("summary", "A plugin for the tests.", "Test plugin"),
    ],
)
def test_each_warning(check, rule, old, new):
    report = check(old, new)
    assert report.valid
    assert [problem.rule for problem in report.warnings] == [rule]


def test_declared_access_and_the_packages_own_data_are_fine(check):
    assert check('"ID")', '"ID", files="read")\ndef f(): open("x")').valid


def test_build_check_and_the_json_report(pegboard):
    folder = pegboard.project("demo", GOOD.replace("ID", "demo"))
    manifest, pyproject = folder / "src/pegboard_demo/pegboard.json", folder / "pyproject.toml"
    pegboard("build", "demo", "--check")
    before = manifest.read_text()
    pegboard.project("demo", GOOD.replace("ID", "demo").replace("Greet", "Welcome"), build=False)
    pyproject.write_text(
        "# mine\n" + pyproject.read_text().replace('demo = "pegboard_demo:plugin"', "")
    )

    assert "pegboard build demo" in pegboard("build", "demo", "--check", status=1).stderr
    assert manifest.read_text() == before
    errors = pegboard.json("validate", "demo", status=1)["errors"]
    assert [error["rule"] for error in errors] == ["manifest", "entry-point"]

    pegboard("build", "demo")
    assert json.loads(manifest.read_text())["tools"][0]["description"].startswith("Welcome")
    assert pyproject.read_text().startswith("# mine\n")
    assert pegboard.json("validate", "demo")["valid"]
